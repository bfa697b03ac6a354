"""What is sealed replays to the same decision, and what has changed is not sealed."""

import gzip
import hashlib
import json
import shlex
import shutil
import sys
from dataclasses import replace

import pytest
from bundles import members_of, sealed
from harness import ROOT, Sandbox, ago, codes, junit_xml

from qagate.api import InputError
from qagate.commands.replay import replay
from qagate.model.options import Options
from qagate.project.opening import open_project
from qagate.views.reproduction import differences

SHOT = {"path": "shots/a.png", "sha256": hashlib.sha256(b"picture").hexdigest()}
EXAMPLES = sorted(path.parent for path in (ROOT / "examples").rglob("qagate.yaml"))
# How each example that keeps no evidence comes by some.
EVIDENCE = {
    "wheel": ["auto"],
    "lint-debt": ["auto"],
    "coverage": ["run unit"],
    "deleted-test": ["run unit"],
    "agent-eval": ["run eval"],
    "audit-logs": ["run --log logs/*.jsonl -- python agent.py"],
    "ci": ["run --ledger evidence/job.jsonl -- python -c pass"],
    "sign-off": ["record TILL-02 --status passed --env till=counter --by qa --reviewer qa-lead"],
    "two-hosts": [
        "run unit --env host=wasm",
        "record STOP-01 --status passed --level ui --env host=wasm --by qa --reviewer qa-lead",
    ],
}


def passing(repo, gate=None, **keys):
    head = repo.policy({"A-1": {"covers": "app/cart.py"}}, gate, **keys)
    row = {"scenario": "A-1", "status": "passed", "commit": head, "time": ago(hours=1), "artifacts": [SHOT]}
    return repo.put({"run.jsonl": [row], "shots/a.png": "picture"})


def carried(repo):
    start = passing(repo, {"regression": True}, waivers="w.yaml").git("rev-parse", "HEAD")
    repo.git("tag", "v1")
    subject = f"{start}..{repo.commit({'app/cart.py': '2'})}"
    waiver = {
        "code": "source-changed",
        "subject": subject,
        "reason": "r",
        "owner": "o",
        "expires": "2999-01-01",
    }
    return repo.put({"w.yaml": [waiver]}).verify()


def other_entry(repo):
    passing(repo).policy({"A-1": {"covers": "app/cart.py"}, "B-1": {"priority": "P2"}})
    return repo.verify()


def reports(repo):
    allure = {"uuid": "1", "name": "test_c", "fullName": "test_c", "status": "passed"}
    files = {
        "a.xml": junit_xml(test_a=""),
        "b.xml.gz": gzip.compress(junit_xml(test_b="<skipped/>").encode()),
    }
    files |= {"allure/1-result.json": allure, "notes.txt": "not evidence"}
    repo.put({f"out/{name}": content for name, content in files.items()})
    return repo.verify("out", produced_at="HEAD", level="L1", env={"os": "linux"})


def outside(repo):
    elsewhere = Sandbox(repo.path.parent / "elsewhere").put({"a.xml": junit_xml(test_a="")})
    elsewhere.put({"s.jsonl": [{"what": "turn_start", "t": "1"}, {"what": "turn_end", "t": "1"}]})
    logs = [{"name": "session", "files": [str(elsewhere.path / "s.jsonl")]}]
    mapping = {"own": {"files": "../elsewhere/s.jsonl", "fields": {"kind": "what", "turn": "t"}}}
    repo.policy(None, {"provenance": "optional", "logs": logs}, log_formats=mapping)
    return repo.verify("../elsewhere/a.xml")


def trusted(repo):
    base = passing(repo).git("rev-parse", "HEAD")
    repo.policy({"A-1": {"priority": "P1"}, "B-1": {}})
    return repo.verify(policy_from=base)


@pytest.mark.parametrize(
    ("judge", "verdict"),
    [
        pytest.param(lambda r: passing(r, {"max_age": "1d"}).verify(), "PASS", id="an artifact and an age"),
        pytest.param(carried, "PASS", id="a waiver across a change"),
        pytest.param(other_entry, "PASS", id="the catalog changed"),
        pytest.param(
            lambda r: passing(r).put({"app/cart.py": "2"}).verify(), "BLOCK", id="uncommitted edits"
        ),
        pytest.param(reports, "PASS", id="a folder of reports, and no policy"),
        pytest.param(outside, "PASS", id="a report and a log from outside the repository"),
        pytest.param(trusted, "BLOCK", id="a trusted policy"),
        pytest.param(
            lambda r: passing(r).put({"qagate.yaml": "["}).verify(commit="HEAD"), "PASS", id="--commit"
        ),
        pytest.param(lambda r: passing(r).verify(commit="ab" * 20, no_git=True), "BLOCK", id="--no-git"),
        pytest.param(lambda r: Sandbox(passing(r).path / "app").verify(), "PASS", id="from a subfolder"),
        pytest.param(
            lambda r: r.put({"a.xml": "<a", "e.xml": ""}).verify("*.xml", "lost"), "BLOCK", id="damage"
        ),
    ],
)
def test_it_replays_to_the_very_same_decision(repo, judge, verdict):
    decision = judge(repo)
    path = sealed(repo, decision)
    for name in ("elsewhere", "work"):
        if (path.parent / name).exists():
            (path.parent / name).rename(path.parent / f"{name}-gone")
    assert (decision.verdict, replay(path).decision) == (verdict, decision)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_every_example_replays_in_an_empty_folder_with_no_git(folder, example, tmp_path):
    shutil.copytree(example, folder.path, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".qagate"))
    folder.git("init", "--quiet")
    folder.git("add", "--all")
    folder.git("tag", "v1", folder.commit())
    folder.commit()
    for command in EVIDENCE.get(example.name, ()):
        folder.cli(*shlex.split(command), env={"APP_HOST": "wasm"}, expect=0)
    decision, gate = folder.verify(), open_project(Options(), folder.path).gate
    assert decision.inputs
    assert (bool(decision.evals), bool(decision.logs)) == (bool(gate.evals), bool(gate.logs))
    away = Sandbox(tmp_path / "away").put({"b.zip": sealed(folder, decision).read_bytes()})
    folder.path.rename(tmp_path / "gone")
    done = away.cli(
        "replay", "b.zip", "--format", "json", env={"PATH": ""}, expect=0 if decision.passed else 1
    )
    assert json.loads(done.stdout)["decision"] == json.loads(decision.to_json())
    assert [path.name for path in away.path.iterdir()] == ["b.zip"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        pytest.param(
            lambda r: r.put({"run.jsonl": r.text("run.jsonl") + "\n"}), "run.jsonl has changed", id="input"
        ),
        pytest.param(lambda r: (r.path / "run.jsonl").unlink(), "run.jsonl is gone", id="input gone"),
        pytest.param(lambda r: r.put({"more.jsonl": "{}"}), "more.jsonl is new", id="another input"),
        pytest.param(lambda r: r.put({"shots/a.png": "other"}), "artifact-invalid", id="artifact"),
        pytest.param(
            lambda r: r.put({"qagate.yaml": r.text("qagate.yaml") + "\n"}), "qagate.yaml has", id="policy"
        ),
        pytest.param(
            lambda r: r.commit({"catalog.yaml": r.text("catalog.yaml") + "\n"}), "catalog", id="catalog"
        ),
    ],
)
def test_it_refuses_what_has_changed_since(repo, change, cause):
    decision = passing(repo).verify("*.jsonl")
    change(repo)
    with pytest.raises(InputError, match=cause):
        sealed(repo, decision)
    assert [path.name for path in repo.path.parent.iterdir()] == ["work"]


def test_a_clean_candidate_can_be_sealed_after_work_has_gone_on(repo):
    decision = passing(repo).verify()
    first = sealed(repo, decision).read_bytes()
    repo.commit({"app/cart.py": "2"})
    assert codes(repo.verify())
    assert sealed(repo, decision).read_bytes() == first
    assert b"picture" in members_of(repo.path.parent / "b.zip").values()


def test_an_edited_decision_is_not_sealed(repo):
    decision = passing(repo).put({"app/cart.py": "2"}).verify()
    with pytest.raises(InputError, match="no longer holds"):
        sealed(repo, replace(decision, verdict="PASS"))


def test_the_command_warns_of_secrets_and_loses_nothing(repo):
    ledger = passing(repo).text("run.jsonl")
    repo.cli("verify", "-", stdin=ledger)
    assert "standard input" in repo.cli("seal", "b.zip", expect=2).stderr
    repo.verify(save=True)
    assert "is not a bundle" in repo.cli("seal", "run.jsonl", expect=2).stderr
    assert repo.text("run.jsonl") == ledger
    assert "unredacted" in repo.cli("seal", "out/b.zip", expect=0).stderr
    assert "Intact" in repo.cli("replay", "out/b.zip", expect=0).stdout


def test_without_the_extra_only_signing_is_refused(repo, monkeypatch):
    decision = passing(repo).verify()
    monkeypatch.setitem(sys.modules, "securesystemslib", None)
    assert replay(sealed(repo, decision)).signature == "none"
    with pytest.raises(InputError, match=r"needs the extra qagate\[sign\]"):
        sealed(repo, decision, key="key.pem")


def test_a_secret_that_an_earlier_version_did_not_know_is_no_difference(folder):
    token = "ghp_" + "a1B2" * 9
    now = folder.put({"run.jsonl": [{"test": f"login[{token}]", "status": "failed"}]}).verify()
    shown = tuple(replace(one, subject=one.subject.replace("[redacted]", token)) for one in now.findings)
    assert shown != now.findings
    assert not list(differences(replace(now, findings=shown), now))
