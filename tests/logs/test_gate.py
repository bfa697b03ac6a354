"""Log checks in a gate: their freshness, their provenance and what they prove."""

import hashlib
import shutil
import sys

import pytest
from harness import ROOT, ago, codes, states
from logs.auditing import GITHUB_TOKEN
from logs.writers import CALL, CLEAN, END, MAPPING, PROMPT, START, jsonl, mapped, native

CHECK = {"name": "smoke", "files": "logs/*.jsonl", "scenario": "S-1"}


def events(story=CLEAN, **fields):
    return [{**row, "time": ago(minutes=1), **fields} for row in native(story)]


def gate(repo, scenario=None, check=None, **keys):
    return repo.policy({"S-1": scenario or {}}, {"logs": [CHECK | (check or {})], **keys})


def run_of(commit, log, id="r", **fields):
    recorded = [{"path": "logs/a.jsonl", "sha256": hashlib.sha256(jsonl(log).encode()).hexdigest()}]
    run = {"type": "run", "id": id, "commit": commit, "time": ago(minutes=1), "provenance": "observed"}
    return [run | fields, {"type": "end", "run": id, "exit_code": 0, "records": 0, "logs": recorded}]


def test_each_name_must_lead_to_a_log(repo):
    gate(repo, check={"files": ["logs", "other.jsonl"]})
    decision = repo.put({"logs/a.jsonl": events()}).verify(produced_at="HEAD")
    (missing,) = [finding for finding in decision.findings if finding.code == "evidence-missing"]
    assert (missing.subject, missing.sources[0].path, states(decision)) == (
        "smoke",
        "qagate.yaml",
        {"S-1": "failed"},
    )


@pytest.mark.parametrize(
    ("streams", "produced_at", "state"),
    [
        pytest.param([None], None, "unverified", id="no source"),
        pytest.param([None], "HEAD", "passed", id="--produced-at"),
        pytest.param([None], "HEAD~", "stale", id="--produced-at an older commit"),
        pytest.param(["new"], None, "passed", id="the events' own commit"),
        pytest.param(["old"], "HEAD", "stale", id="which the flag does not override"),
        pytest.param(["new", "old"], None, "stale", id="one stream is old"),
        pytest.param(["new", None], None, "unverified", id="one stream names none"),
        pytest.param(["HEAD"], "HEAD", "failed", id="a name is never resolved"),
    ],
)
def test_where_a_log_came_from(repo, streams, produced_at, state):
    commits = {"old": gate(repo), "new": repo.commit({"app.py": "2"})}
    rows = []
    for number, name in enumerate(streams):
        first, *rest = events(stream=f"s{number}")
        rows += [{**first, "commit": commits.get(name, name)}, *rest]
    assert states(repo.put({"logs/a.jsonl": rows}).verify(produced_at=produced_at)) == {"S-1": state}


def test_a_check_is_as_stale_as_its_worst_log(repo):
    old, new = gate(repo, check={"scenario": None}), repo.commit({"app.py": "2"})
    repo.put({"logs/a.jsonl": events(commit=new), "logs/b.jsonl": events(commit=old)})
    repo.put({"other.jsonl": [{"scenario": "S-1", "status": "passed", "commit": new}]})
    (finding,) = repo.verify("other.jsonl").findings
    assert (finding.code, finding.effect, finding.subject) == ("evidence-stale", "block", "logs/b.jsonl")


@pytest.mark.parametrize(
    ("days", "keys"), [(3, {}), (0.5, {"max_age": "1h"})], ids=["than its commit", "than max_age"]
)
def test_a_log_may_be_too_old(repo, days, keys):
    gate(repo, **keys)
    repo.put({"logs/a.jsonl": events(time=ago(days=days))})
    assert states(repo.verify(produced_at="HEAD")) == {"S-1": "stale"}


def test_committing_a_log_does_not_make_it_stale(repo):
    repo.commit({"logs/a.jsonl": events(commit=gate(repo))})
    assert repo.verify().passed


def test_a_run_vouches_for_the_very_bytes_that_it_recorded(repo):
    head, log = gate(repo, {"levels": "L3", "matrix": {"os": "linux"}}, provenance="observed"), events()
    repo.put({"logs/a.jsonl": log, "run.jsonl": run_of(head, log, level="L3", env={"os": "linux"})})
    assert states(repo.verify()) == {"S-1@L3[os=linux]": "passed"}
    repo.put({"logs/a.jsonl": [*log, {"kind": "other"}]})
    assert not repo.verify(produced_at="HEAD", level="L3", env={"os": "linux"}).passed


def test_any_run_that_wrote_the_same_bytes_will_do_unless_the_log_names_another_commit(repo):
    old, new = gate(repo), repo.commit({"app.py": "2"})
    for log, state in ((events(), "passed"), (events(commit=old), "stale")):
        repo.put({"logs/a.jsonl": log, "run.jsonl": run_of(old, log) + run_of(new, log, "again")})
        assert states(repo.verify(produced_at="HEAD~")) == {"S-1": state}


def test_events_in_a_ledger_take_their_runs_source_and_count_towards_it(repo):
    head = gate(repo, check={"files": "run.jsonl"}, provenance="observed")
    run = {"type": "run", "id": "r", "commit": head, "provenance": "observed"}
    repo.put({"run.jsonl": [run, *events(run="r"), {"type": "end", "run": "r", "records": len(CLEAN)}]})
    assert (repo.verify().findings, states(repo.verify())) == ((), {"S-1": "passed"})
    repo.commit({"app.py": "2"})
    assert states(repo.verify(produced_at="HEAD")) == {"S-1": "stale"}


def test_a_log_for_another_build_is_stale(repo):
    repo.put({"logs/a.jsonl": events(commit=gate(repo), facts={"build": 7})})
    assert [repo.verify(facts={"build": build}).passed for build in "78"] == [True, False]


def test_a_fault_can_be_waived_and_a_secret_cannot(repo):
    terms = {"subject": "smoke", "reason": "known", "owner": "qa", "expires": "2999-01-01"}
    waivers = [{"code": code, **terms} for code in ("log-terminal", "log-secret")]
    check = {"name": "smoke", "files": "a.jsonl"}
    repo.policy(None, {"logs": [check]}, files={"waivers.yaml": waivers}, waivers="waivers.yaml")
    decision = repo.put({"a.jsonl": events([START, {**PROMPT, "content": GITHUB_TOKEN}])}).verify()
    assert (codes(decision, "waived"), "log-secret" in codes(decision)) == ({"log-terminal"}, True)
    assert GITHUB_TOKEN.encode() not in decision.to_json()


def test_a_policy_maps_a_teams_own_format(repo):
    check = {"name": "smoke", "files": "logs"}
    repo.policy(None, {"logs": [check]}, log_formats={"ours": {**MAPPING, "files": "logs/*.ours"}})
    repo.put({"logs/a.ours": jsonl(mapped([START, CALL, END])), "logs/notes.md": "# Notes"})
    decision = repo.verify(produced_at="HEAD")
    assert "log-call-unpaired" in codes(decision)
    assert (decision.logs["logs/a.ours"]["format"], decision.passed_over) == ("ours", ("logs/notes.md",))


@pytest.mark.parametrize(
    ("fault", "failed", "code"),
    [
        ("none", None, None),
        ("ignore-cancel", "STOP-01", "log-cancel"),
        ("ignore-denial", "DENY-01", "log-approval"),
        ("forget-progress", "BOOT-01", "log-pattern"),
    ],
)
def test_the_example(folder, fault, failed, code):
    shutil.copytree(ROOT / "examples" / "audit-logs", folder.path, dirs_exist_ok=True)
    assert folder.sh(sys.executable, "agent.py", fault).returncode == 0
    decision = folder.verify(no_git=True, commit="4f2c9d1", produced_at="4f2c9d1")
    assert states(decision) == {
        name: "failed" if name == failed else "passed" for name in ("STOP-01", "DENY-01", "BOOT-01")
    }
    assert codes(decision) == ({code, "obligation-failed"} if code else set())


@pytest.mark.parametrize(
    ("said", "state"),
    [({"facts": {"build": 7}}, "passed"), ({"facts": {"build": 6}}, "stale"), ({"dirty": True}, "stale")],
    ids=["this build", "another build", "unrecorded edits"],
)
def test_one_event_names_the_commit_and_another_the_build(repo, said, state):
    first, second, *rest = events()
    repo.put({"logs/a.jsonl": [first | {"commit": gate(repo)}, second | said, *rest]})
    assert states(repo.verify(facts={"build": "7"})) == {"S-1": state}


@pytest.mark.parametrize("field", ["kind", "type", "run", "env", "status", "time"])
def test_a_value_nested_very_deeply_gives_a_decision(repo, field):
    gate(repo, check={"patterns": [{"never": {"status": "x"}}]})
    deep = '{"kind": "other", "FIELD": ' + "[" * 1010 + '"x"' + "]" * 1010 + "}\n"
    repo.put({"logs/a.jsonl": jsonl(events([START])) + deep.replace("FIELD", field)})
    found = codes(repo.verify(produced_at="HEAD"))
    assert ("log-terminal" in found, "evidence-invalid" in found) == (True, field not in ("status", "time"))


NEW, OLD = "a" * 40, "b" * 40
RUN = {"type": "run", "id": "r", "commit": NEW, "level": "L3", "env": {"os": "linux"}}
SIGNAL = {"type": "signal", "id": "INC-1", "kind": "incident", "scenario": "S-1", "time": ago(seconds=1)}
UNDATED = [{"type": "event", "kind": "other", "run": "r"}]


def ran(rows=UNDATED, **fields):
    return [RUN | fields, *rows]


def judged(folder, logs, check=None, ledger=(), produced_at=None, **keys):
    """Without git, as of the commit NEW."""
    scenario = {"id": "S-1", "priority": "P0", "levels": "L3", "matrix": {"os": "linux"}}
    gates = {"release": {"logs": [CHECK | (check or {})], **keys}}
    policy = {"version": 1, "catalog": "catalog.yaml", "gates": gates}
    folder.put({"qagate.yaml": policy, "catalog.yaml": {"version": 1, "scenarios": [scenario]}})
    folder.put({f"logs/{number}.jsonl": rows for number, rows in enumerate(logs)})
    folder.put({"run.jsonl": [{"test": "unit", "status": "passed", "commit": NEW, "time": ago()}, *ledger]})
    return folder.verify(no_git=True, commit=NEW, produced_at=produced_at)


@pytest.mark.parametrize(
    ("logs", "options", "state"),
    [
        pytest.param([ran(), ran()], {}, "passed", id="all alike"),
        pytest.param([ran(), ran(level="L2")], {}, "missing", id="at two levels"),
        pytest.param([ran(level="L2")], {"check": {"level": "L3"}}, "passed", id="the check's level stands"),
        pytest.param([ran(), ran(env={"os": "mac"})], {}, "missing", id="on two systems"),
        pytest.param([ran(commit=OLD) + ran()], {}, "stale", id="a later run takes the same id"),
        pytest.param([ran(time=ago(days=2))], {"max_age": "1d"}, "stale", id="as old as its run"),
        pytest.param([ran(time=ago(hours=1))], {"ledger": [SIGNAL]}, "stale", id="older than a signal"),
        pytest.param(
            [ran([UNDATED[0] | {"time": ago(days=days)} for days in [-9] * 300 + [0] * 300])],
            {},
            "unverified",
            id="partly from the future",
        ),
        pytest.param(
            [ran([UNDATED[0] | {"dirty": True}], commit=None)],
            {"produced_at": NEW},
            "stale",
            id="unrecorded edits and no commit",
        ),
        pytest.param([], {}, "missing", id="no log"),
    ],
)
def test_a_check_proves_only_what_all_its_logs_share(folder, logs, options, state):
    assert states(judged(folder, logs, **options)) == {"S-1@L3[os=linux]": state}


def test_one_anonymous_log_among_others_is_pointed_out(folder):
    decision = judged(folder, [ran(), ran(commit=None)], provenance="optional")
    assert "provenance-missing" in codes(decision, "warn")


def test_a_run_vouches_for_each_of_its_logs_and_for_the_commit_that_they_name(folder):
    logs = [events(commit=NEW), events(stream="other")]
    run, end = run_of(NEW, logs[0], level="L3", env={"os": "linux"})
    end["logs"] += run_of(NEW, logs[1])[1]["logs"]
    decision = judged(folder, logs, ledger=[run, end], provenance="observed")
    assert states(decision) == {"S-1@L3[os=linux]": "passed"}
