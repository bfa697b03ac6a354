"""No canary or known secret is written or printed, and hiding one changes no verdict."""

import json
import os

import pytest
from faults.forking import forked
from harness import codes, junit_xml, states

from qagate.agents.journal import Journal
from qagate.agents.tools import Tools
from qagate.model.options import Options
from qagate.text.masking import masked, unmasked

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs fork, and POSIX commands")

CANARY = "hunter2canary"
TOKEN, OTHER_TOKEN = ("ghp_" + letter * 36 for letter in "ab")
IGNORED = {".gitignore": "out\nrun.jsonl\nartifacts\n__pycache__\n.pytest_cache\n"}


def with_canaries(repo, canaries, scenarios=None, gate=None, files=None, **keys):
    """They are another gate's, so that `release` needs no log."""
    logs = [{"name": "l", "files": "out/a.log", "canaries": canaries}]
    gates = {"release": gate or {}, "audited": {"logs": logs}}
    repo.policy(scenarios, gates=gates, files=IGNORED | (files or {}), **keys)
    return repo


def written(repo):
    """The names and contents of the files that qagate made."""
    patterns = ("run.jsonl", ".qagate/**/*", "artifacts/*", "out/made*")
    files = [path for pattern in patterns for path in repo.path.glob(pattern) if path.is_file()]
    return {path.name: f"{path.name}\n{path.read_text()}" for path in files}


@pytest.mark.parametrize("secret", [CANARY, TOKEN], ids=["a canary", "a token"])
def test_nothing_holds_it(repo, secret, capfd):
    repo.verify()
    manual = {"manual": True, "title": f"log in as {secret}", "expect": {f"n{secret}": 1}}
    suites = {"unit": {"command": f"true {secret}", "approval": True, "env": {"key": secret}}}
    test = f"import pytest\n@pytest.mark.parametrize('p', ['{secret}'])\ndef test_a(p): pass\n"
    with_canaries(repo, [CANARY], {f"M-{CANARY}": manual}, files={"test_a.py": test}, suites=suites)
    repo.git("tag", "v1")
    repo.commit({f"app/{secret}.py": "v1"})
    trial = {"type": "trial", "eval": secret, "arm": secret, "task": secret, "status": "passed"}
    repo.put({f"out/{secret}.xml": junit_xml(**{secret: f'<failure message="{secret}"/>'})})
    repo.put({"out/t.jsonl": [trial | {"config": {secret: [secret]}}], "out/bad.jsonl": [{"status": secret}]})
    repo.put({f"out/{secret}.png": "picture", f"app/{secret}.py": "edited", "out/a.log": secret})
    labels = ["--env", f"{secret}={secret}", "--level", secret]
    reports = [f"--out={name}=out/made.{name}" for name in ("json", "html", "markdown", "junit", "sarif")]
    either_format = [
        ["run", *labels, "--fact", f"{secret}={secret}", "--", "true", secret],
        ["import", f"out/{secret}.xml", "out/t.jsonl", "--suite", secret, *labels],
        ["record", f"M-{CANARY}", "--status=failed", f"--by={secret}", f"--artifact=out/{secret}.png"],
        ["approve", "unit"],
        ["verify", *reports],
        ["validate", "out/bad.jsonl"],
        ["evals", "out/t.jsonl"],
        ["impact", "--draft", "out/made.yaml"],
        ["checklist"],
        ["audit", "out/a.log"],
    ]
    commands = [
        [name, f"--format={kind}", *rest] for name, *rest in either_format for kind in ("text", "json")
    ]
    commands += [["checklist", "--format=csv"], ["checklist", "--format=markdown"], ["explain"], ["auto"]]
    mistakes = [
        ["explain", f"x{secret}"],
        ["verify", "--gate", secret],
        ["history", "--limit", secret],
        [secret],
    ]
    said = {}
    for words in [*commands, *mistakes, ["--debug", "run", secret]]:
        status, text = forked(repo, *words), "".join(capfd.readouterr())
        assert status in ((0, 1) if words in commands else (2,)), (words, text)
        said[" ".join(words)] = text
    assert repo.sh("pytest", "-q", "--qagate", "run.jsonl", "test_a.py").returncode == 0
    tools = Tools(Options(), repo.path, Journal(repo.path, "mcp"), print)
    said |= {name: getattr(tools, name)() for name in ("verify", "checklist", "impact", "graph")}
    assert {name: text for name, text in (said | written(repo)).items() if secret in text} == {}


def test_an_error_in_the_catalog_does_not_quote_one(repo):
    with_canaries(repo, [CANARY], {"M-1": {"priority": CANARY}})
    said = repo.cli("validate", expect=2).stderr
    assert ("[redacted]" in said, CANARY in said) == (True, False)


def test_an_archive_holds_none_that_an_earlier_ledger_did(repo):
    old = with_canaries(repo, [CANARY]).git("rev-parse", "HEAD")
    run = {"type": "run", "id": "r", "commit": old, "command": f"make {CANARY}"}
    ledger = [run, {"run": "r", "test": "a", "status": "passed"}, {"type": "end", "run": "r", "records": 1}]
    repo.put({"run.jsonl": ledger}).commit({"app/cart.py": "v2"})
    repo.cli("prune", expect=0)
    (archive,) = repo.path.glob(".qagate/archive/*")
    assert json.loads(archive.read_text().splitlines()[0])["command"].startswith("make [redacted:")


@pytest.mark.parametrize("canary", ["passed", "run", "20", "e", "redacted", "unit", "cart", '"\\é'])
def test_a_canary_that_is_an_ordinary_word_changes_no_verdict(repo, canary):
    scenario = {"tests": ["*test_passed_run_2026"], "levels": ["unit"], "expect": {"year": "2026"}}
    suites = {"unit": {"command": "cp out/a.xml out/r.xml", "report": "out/r.xml", "level": "unit"}}
    with_canaries(repo, [canary], {"RUN-2026": scenario}, {"suites": ["unit"]}, suites=suites)
    repo.put({"app/cart.py": "edited", "out/a.xml": junit_xml(test_passed_run_2026="")})
    outcome = json.loads(repo.cli("run", "unit", "--fact=year=2026", "--format=json", expect=0).stdout)
    decision = repo.verify()
    assert (decision.verdict, list(states(decision).values())) == ("PASS", ["passed"])
    assert (outcome["counts"], outcome["run_id"] in repo.text("run.jsonl")) == ({"passed": 1}, True)


@pytest.mark.parametrize(
    "pair", [("one1canary", "two2canary"), (TOKEN, OTHER_TOKEN)], ids=["canaries", "tokens"]
)
def test_ids_that_differ_only_in_a_secret_stay_two_tests(repo, pair):
    with_canaries(repo, ["one1canary", "two2canary"])
    repo.put({"out/r.xml": junit_xml(**{f"test[{pair[0]}]": "<failure/>", f"test[{pair[1]}]": ""})})
    repo.cli("import", "out/r.xml", "--commit=HEAD")
    decision = repo.verify()
    assert (codes(decision), decision.counts.passed, decision.counts.failed) == ({"test-failed"}, 1, 1)


@pytest.mark.parametrize(
    "pair", [(CANARY, CANARY), (TOKEN, OTHER_TOKEN)], ids=["a canary", "a renewed token"]
)
def test_a_command_that_holds_one_still_retries_and_replaces_its_like(repo, pair):
    with_canaries(repo, [CANARY])
    first, second = (
        ["run", "--format=json", "--", "sh", "-c", "grep -q v2 app/cart.py", one] for one in pair
    )
    failed = json.loads(repo.cli(*first, expect=1).stdout)
    assert json.loads(repo.cli(*second, expect=1).stdout)["retries"] == failed["run_id"]
    repo.commit({"app/cart.py": "v2"})
    repo.cli(*second, expect=0)
    assert repo.verify().passed


def test_a_bundle_of_a_masked_ledger_replays(repo):
    with_canaries(repo, [CANARY], {"A-1": {"tests": [f"*{CANARY}"]}})
    repo.put({"out/r.xml": junit_xml(**{CANARY: ""})}).cli("import", "out/r.xml", "--commit=HEAD", expect=0)
    for words in (["verify"], ["seal", "out/b.zip"], ["replay", "out/b.zip"]):
        repo.cli(*words, expect=0)


@pytest.mark.parametrize("canaries", [["ab", "abc"], ["a", "1"], ['"\\é\n'], ["[redacted"]])
def test_a_mask_is_undone_exactly_and_is_never_masked_again(canaries):
    text = " abc1 ".join(canaries)
    row = {"type": "result", "status": "passed", "test": text, "env": {text: text}}
    hidden = masked(row, canaries)
    assert hidden != row
    assert masked(hidden, canaries) == hidden
    assert json.loads(unmasked([json.dumps(hidden).encode()], canaries)[0]) == row


@pytest.mark.parametrize("secret", [CANARY, TOKEN], ids=["a canary", "a token"])
def test_a_suite_whose_command_holds_one_ran_as_the_policy_says(repo, secret):
    with_canaries(repo, [CANARY], gate={"suites": ["unit"]}, suites={"unit": {"command": f"true {secret}"}})
    repo.cli("run", "unit", expect=0)
    decision = repo.verify()
    assert (decision.verdict, "suite-command" in codes(decision, "warn")) == ("PASS", False)
