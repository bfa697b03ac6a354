"""Changes, signals and guesses: what a change must prove."""

import orjson
import pytest
from harness import ago, codes, states

from qagate.api import InputError
from qagate.commands.impact import impact
from qagate.model.options import Options
from qagate.project.opening import open_project
from qagate.text.patterns import matcher
from qagate.views.guesses import pattern_for

SCENARIOS = {
    "CORE-1": {},
    "CART-1": {"priority": "P2", "title": "Discounts apply", "covers": "app/cart.py", "levels": "L2"},
    "AUTH-1": {"priority": "P2", "title": "Wrong password", "covers": "app/login.py"},
}


def released(repo, gate=None, **keys):
    repo.policy(SCENARIOS, gate, **keys)
    repo.git("tag", "v1")
    return repo


def measure(repo, **options):
    return impact(open_project(Options(**options), repo.path))


def passes(repo, *names, **keys):
    head = repo.git("rev-parse", "HEAD")
    return [{"scenario": name, "status": "passed", "level": "L2", "commit": head} | keys for name in names]


def rename(repo):
    repo.git("mv", "app/cart.py", "app/basket.py")
    repo.commit()


def delete(repo):
    repo.git("rm", "--quiet", "app/cart.py")
    repo.commit()


@pytest.mark.parametrize(
    ("change", "touched", "to_review"),
    [
        pytest.param(lambda r: r.commit(), {}, [], id="nothing"),
        pytest.param(lambda r: r.commit({"app/cart.py": "2"}), {"CART-1": ("app/cart.py",)}, [], id="edit"),
        pytest.param(
            lambda r: r.put({"app/cart.py": "2"}), {"CART-1": ("app/cart.py",)}, [], id="uncommitted"
        ),
        pytest.param(rename, {"CART-1": ("app/cart.py",)}, ["app/basket.py"], id="both names of a rename"),
        pytest.param(delete, {"CART-1": ("app/cart.py",)}, [], id="deletion"),
        pytest.param(
            lambda r: r.commit({"app/cart_tax.py": "2"}), {}, ["app/cart_tax.py"], id="a guess is no link"
        ),
        pytest.param(
            lambda r: r.policy(SCENARIOS | {"AUTH-1": {"priority": "P1"}}),
            {"AUTH-1": ("AUTH-1",)},
            [],
            id="entry",
        ),
    ],
)
def test_what_a_change_touches(repo, change, touched, to_review):
    change(released(repo))
    found = measure(repo)
    assert {one.id: one.because for one in found.scenarios} == touched
    assert [one.path for one in found.needs_review] == to_review
    assert {one.scenario for one in found.obligations} == set(touched)


def test_it_leads_to_requirements_risks_and_suites(repo):
    why = {
        "requirements": [{"id": "REQ-1", "criteria": [{"id": "AC-1", "scenarios": ["cart-1"]}]}],
        "risks": [
            {"id": f"RISK-{name}", "level": "high", "scenarios": [name]} for name in ("CART-1", "AUTH-1")
        ],
    }
    catalog = {"scenarios": [{"id": name, "priority": "P0"} | own for name, own in SCENARIOS.items()]} | why
    suites = {"api": {"command": "true", "level": "L2"}}
    repo.policy(None, {"regression": True}, files={"c.yaml": catalog}, catalog="c.yaml", suites=suites)
    repo.git("tag", "v1")
    repo.commit({"app/cart.py": "2"})
    found = measure(repo)
    assert [(one.id, one.scenarios) for one in found.requirements] == [("REQ-1", ("CART-1",))]
    assert [one.id for one in found.risks] == ["RISK-CART-1"]
    assert [(one.id, one.state, one.required) for one in found.obligations] == [
        ("CART-1@L2", "missing", True)
    ]
    assert found.suites == ("api",)
    shown = repo.cli("impact", expect=0).stdout
    assert all(word in shown for word in ("app/cart.py", "REQ-1", "RISK-CART-1", "qagate run api"))
    proven = measure(repo.put({"run.jsonl": passes(repo, "CART-1")}))
    assert (proven.obligations, proven.suites, proven.requirements[0].verified) == ((), (), True)
    assert orjson.loads(orjson.dumps(proven))["changes"][0]["path"] == "app/cart.py"


def twice_together(repo):
    for text in "23":
        repo.commit({"app/login.py": text, "lib/zz.py": text})


def for_a_defect(repo):
    repo.put({"lib/zz.py": "2"}).git("add", "lib")
    repo.git("commit", "--quiet", "--message", "Mend it (bug-7).")


@pytest.mark.parametrize(
    ("change", "suggestions", "reason"),
    [
        pytest.param(lambda r: r.commit({"lib/discount.py": "2"}), ("CART-1",), "“discount”", id="title"),
        pytest.param(lambda r: r.commit({"web/LoginForm.tsx": "2"}), ("AUTH-1",), "“login”", id="pattern"),
        pytest.param(rename, ("CART-1",), "it was app/cart.py", id="rename"),
        pytest.param(twice_together, ("AUTH-1",), "with app/login.py in 2", id="changed together"),
        pytest.param(for_a_defect, ("CORE-1",), "BUG-7", id="past defect"),
        pytest.param(lambda r: r.commit({"app/zz.py": "2"}), (), "", id="a common folder says nothing"),
    ],
)
def test_guesses_give_their_reason(repo, change, suggestions, reason):
    defects = [{"id": "BUG-7", "severity": "minor", "status": "closed", "scenarios": ["CORE-1"]}]
    repo.commit({"app/login.py": "differs from the cart"})
    change(released(repo, defects="defects.yaml", files={"defects.yaml": defects}))
    (file,) = measure(repo).needs_review
    assert file.suggestions == suggestions
    assert all(reason in guess.reason for guess in file.guesses)


@pytest.mark.parametrize(
    "path", ["a/b.py", "app/[id]/page.tsx", "!x", "#x", "+page.svelte", "a,b.py", "a*b", "说明 书.md", "x "]
)
def test_a_drafted_pattern_matches_its_file_and_not_its_neighbour(path):
    matches = matcher((pattern_for(path),))
    assert matches(path)
    assert not any(map(matches, ("app/i/page.tsx", "axyb", f"other/{path}")))


def test_the_last_release_is_the_nearest_matching_tag_that_is_not_the_candidate(repo):
    repo.policy(SCENARIOS)
    with pytest.raises(InputError, match="--since"):
        measure(repo)
    for tag in ("v1", "nightly", "v2"):
        repo.commit({"app/cart.py": tag})
        repo.git("tag", tag)
    assert measure(repo).since == "v1"
    assert measure(repo, since="v2").changes == ()


def test_regression_requires_what_is_touched_and_warns_of_the_rest(repo):
    released(repo, {"regression": True}).commit({"app/cart.py": "2", "app/new.py": "2"})
    blocked = repo.put({"run.jsonl": passes(repo, "CORE-1")}).verify()
    assert [one.subject for one in blocked.findings if one.effect == "block"] == ["CART-1@L2"]
    passed = repo.put({"run.jsonl": passes(repo, "CORE-1", "CART-1")}).verify()
    assert (passed.verdict, codes(passed, "warn")) == ("PASS", {"change-unmapped"})


@pytest.mark.parametrize(
    ("was", "required"),
    [pytest.param("open", True, id="closed in it"), pytest.param("closed", False, id="before")],
)
def test_a_defect_closed_in_the_change_requires_its_scenarios(repo, was, required):
    defect = {"id": "BUG-1", "severity": "minor", "scenarios": ["AUTH-1"]}
    released(repo, {"regression": True}, defects="d.yaml", files={"d.yaml": [defect | {"status": was}]})
    repo.commit({"d.yaml": [defect | {"status": "closed"}]})
    assert repo.put({"run.jsonl": passes(repo, "CORE-1")}).verify().passed != required


@pytest.mark.parametrize(
    ("time", "state"),
    [
        pytest.param({"time": ago(hours=3)}, "stale", id="before it"),
        pytest.param({}, "stale", id="undated"),
        pytest.param({"time": ago(hours=1)}, "passed", id="after it, though it was sent again"),
    ],
)
def test_a_signal_asks_for_evidence_from_after_it(repo, time, state):
    signal = {"type": "signal", "id": "INC-1", "kind": "incident", "scenario": ["AUTH-1"]}
    signals = [signal | {"time": ago(hours=2)}, signal | {"time": ago(minutes=5)}]
    released(repo).put({"run.jsonl": [*passes(repo, "CORE-1"), *passes(repo, "AUTH-1", **time), *signals]})
    decision = repo.verify()
    assert (states(decision)["AUTH-1"], decision.passed) == (state, state == "passed")
    assert [(one.kind, one.id) for one in measure(repo, since="v1").changes] == [("signal", "INC-1")]
