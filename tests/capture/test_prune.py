import json
import threading

import pytest
from capture.driving import prune, python, rows, started
from harness import ago, codes

from qagate.capture.ledger import append
from qagate.commands import prune as pruning
from qagate.model.errors import InputError

PASSED, FAILED = {"test": "a", "status": "passed"}, {"test": "b", "status": "failed"}
MANUAL = {"scenario": "A-1", "status": "passed", "by": "qa", "time": ago(hours=1)}
SIGNAL = {"type": "signal", "id": "I-1", "kind": "incident", "scenario": "A-1", "time": ago(days=1)}
TRIAL = {"type": "trial", "eval": "e", "arm": "a", "task": "t", "status": "passed"}


def a_run(name, commit, *records, end=(), **fields):
    """`end` is None for a run that has none."""
    start = {"type": "run", "id": name, "suite": "s", "commit": commit} | fields
    last = [] if end is None else [{"type": "end", "run": name, "records": len(records)} | dict(end)]
    return [start, *(record | {"run": name} for record in records), *last]


def archived(repo):
    return [
        line for path in repo.path.glob(".qagate/archive/*.jsonl") for line in path.read_text().splitlines()
    ]


@pytest.fixture
def commits(repo):
    """Two commits: A-1 covers nothing that changed between them, and B-1 does."""
    scenarios = {"A-1": {"covers": "app/login.py"}, "B-1": {"covers": "app/cart.py"}}
    check = {"name": "e", "arm": "a", "tasks": "tasks.txt", "min": {"pass@1": 0.5}, "scenario": "A-1"}
    repo.commit({"tasks.txt": "t"})
    gates = {"release": {"max_age": "1d"}, "nightly": {"evals": [check]}}
    return repo.policy(scenarios, freshness={"scope": "covers"}, gates=gates), repo.commit(
        {"app/cart.py": "v2"}
    )


@pytest.mark.parametrize(
    ("build", "plain", "damaged"),
    [
        pytest.param(lambda old, new: a_run("r", old, PASSED, FAILED), True, True, id="stale"),
        pytest.param(lambda old, new: a_run("r", old, FAILED, end=None), True, True, id="stale and killed"),
        pytest.param(lambda old, new: a_run("r", new, PASSED), False, False, id="fresh"),
        pytest.param(lambda old, new: a_run("r", new, PASSED, time=ago(days=9)), False, False, id="only old"),
        pytest.param(lambda old, new: a_run("r", None, PASSED), False, False, id="no commit"),
        pytest.param(
            lambda old, new: a_run("r", old, FAILED, PASSED | {"scenario": "A-1"}),
            False,
            False,
            id="fresh for one scenario",
        ),
        pytest.param(
            lambda old, new: a_run("r", old, TRIAL), False, False, id="fresh for another gate's eval"
        ),
        pytest.param(
            lambda old, new: a_run("r", old, MANUAL | {"scenario": "B-1"}), False, False, id="manual"
        ),
        pytest.param(lambda old, new: a_run("r", old, SIGNAL), False, False, id="signal"),
        pytest.param(lambda old, new: [PASSED | {"commit": old}], False, False, id="in no run"),
        pytest.param(lambda old, new: a_run("r", new, PASSED, end=None), False, True, id="killed"),
        pytest.param(lambda old, new: a_run("r", new, end={"error": "x"}), False, True, id="with an error"),
        pytest.param(
            lambda old, new: a_run("r", new, PASSED, end={"records": 2}), False, True, id="miscounted"
        ),
        pytest.param(lambda old, new: a_run("r", new, PASSED)[1:], False, True, id="never begun"),
        pytest.param(
            lambda old, new: a_run("r", new, FAILED)[1:], False, False, id="never begun, and failed"
        ),
        pytest.param(
            lambda old, new: a_run("r", new, FAILED, end=None), False, False, id="killed, and failed"
        ),
        pytest.param(
            lambda old, new: a_run("r", new, FAILED | {"status": "faild"}, end=None),
            False,
            False,
            id="killed, with an unknown status",
        ),
        pytest.param(
            lambda old, new: a_run("r", new, MANUAL, end=None), False, False, id="killed, and manual"
        ),
        pytest.param(
            lambda old, new: a_run("r", new, PASSED, end={"exit_code": 1}), False, False, id="exit 1"
        ),
    ],
)
def test_what_is_moved(repo, commits, build, plain, damaged):
    own, other = build(*commits), a_run("other", commits[1], PASSED)
    repo.put({"run.jsonl": [other[0], *own, *other[1:]]})
    for options, is_moved in (({}, plain), ({"damaged": True}, damaged)):
        prune(repo, **options)
        assert rows(repo) == [other[0], *([] if is_moved else own), *other[1:]]
        assert list(map(json.loads, archived(repo))) == (own if is_moved else [])


def test_runs_that_share_an_id_are_told_apart(repo, commits):
    old, new = (a_run("r", commit, PASSED) for commit in commits)
    prune(repo.put({"run.jsonl": old + new + old}))
    assert rows(repo) == new


def test_a_chain_of_retries_is_not_broken(repo, commits):
    ledger = [
        *a_run("first", commits[1], FAILED, end=None),
        *a_run("second", commits[1], end=None, retries="first"),
        *a_run("third", commits[1], PASSED, retries="second"),
    ]
    (pruned,) = prune(repo.put({"run.jsonl": ledger}), damaged=True)
    assert (rows(repo), pruned.kept) == (ledger, ("first",))
    assert "run-incomplete" not in codes(repo.verify())


def test_torn_lines_are_listed_and_other_lines_keep_their_bytes(repo):
    whole = b'{"test": "a",  "status": "ok", "own": 1.10}\r\n'
    repo.put({"run.jsonl": whole + b'{"test": "\x1b[2Jb", "sta\n' + whole + b'{"te'})
    assert prune(repo)[0].moved == ()
    assert len(prune(repo, damaged=True, dry_run=True)[0].moved) == 2
    assert codes(repo.verify()) == {"evidence-invalid"}
    listed = repo.cli("prune", "--damaged", expect=0).stdout
    assert "moved 2 lines to .qagate/archive/run-" in listed
    assert '{"test": "\\x1b[2Jb", "sta' in listed
    assert (repo.path / "run.jsonl").read_bytes() == whole * 2
    assert (repo.verify().verdict, len(archived(repo))) == ("PASS", 2)


def test_each_ledger_in_the_evidence_is_pruned_and_none_is_left_empty(repo):
    old = repo.policy(evidence="out")
    new = repo.commit({"app/cart.py": "v2"})
    repo.put({"out/1.jsonl": a_run("a", old, FAILED), "out/2.jsonl": a_run("b", new, PASSED)})
    prune(repo)
    assert repo.verify().verdict == "PASS"


def test_a_run_that_is_still_going_stays(repo):
    code = "import os, time\nopen('started', 'w').close()\nwhile os.path.exists('started'): time.sleep(0.05)"
    with started(repo, "-m", "qagate", "run", "--", *python(code)):
        moved = prune(repo, damaged=True)[0].moved
        (repo.path / "started").unlink()
    assert (moved, repo.verify().verdict) == ((), "PASS")


def during_the_move(monkeypatch, action):
    move = pruning.move_lines
    monkeypatch.setattr(pruning, "move_lines", lambda *args: (action(), move(*args))[1])


def test_an_append_meanwhile_waits_and_is_kept(repo, commits, monkeypatch):
    writer = threading.Thread(target=append, args=(repo.path / "run.jsonl", [FAILED]))
    during_the_move(monkeypatch, lambda: (writer.start(), writer.join(0.3)))
    prune(repo.put({"run.jsonl": a_run("r", commits[0], PASSED)}))
    writer.join()
    assert rows(repo)[1:] == [FAILED]


def test_a_writer_that_takes_no_lock_stops_the_prune(repo, commits, monkeypatch):
    ledger = a_run("r", commits[0], PASSED)
    during_the_move(monkeypatch, lambda: repo.put({"run.jsonl": [*ledger, FAILED]}))
    with pytest.raises(InputError, match="changed while"):
        prune(repo.put({"run.jsonl": ledger}))
    assert (rows(repo), archived(repo)) == ([*ledger, FAILED], [])


def test_a_voided_run_goes_with_its_void_once_it_is_stale(repo):
    repo.cli("run", "--", "false", expect=1)
    repo.cli("void", "last", "--reason", "a slip", expect=0)
    repo.commit({"app/cart.py": "v2"})
    repo.cli("run", "--", "true", expect=0)
    repo.cli("prune", expect=0)
    assert repo.verify().passed
    assert "void" not in repo.text("run.jsonl")


def test_a_catalog_with_no_scenario_yet_is_no_obstacle(repo):
    files = {"catalog.yaml": {"version": 1, "scenarios": []}}
    repo.policy(
        None, {"suites": ["unit"]}, files=files, catalog="catalog.yaml", suites={"unit": {"command": "true"}}
    )
    repo.cli("run", "unit", expect=0)
    repo.commit({"app/cart.py": "v2"})
    assert "moved 3 lines" in repo.cli("prune", expect=0).stdout
