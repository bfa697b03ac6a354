"""A scenario's entry takes in its criteria, and what the policy's rules give it."""

import json

import pytest
from harness import codes, states

from qagate.views.graph import graph_of

TABLE = "id,priority,covers,facts\nPAY-1,P0,app/cart*,\nLOGIN-1,P0,app/login.py,\n"
COVERS = {"where": {"id": "PAY-1"}, "covers": ["docs/**"]}


def configure(repo, text="Money moves once", title="Refunds", rules=None, table=TABLE, gate=None):
    criteria = [
        {"id": "AC-1", "text": text, "scenarios": ["PAY-1"]},
        {"id": "AC-2", "text": "Users sign in", "scenarios": ["LOGIN-1"]},
    ]
    files = {
        "c.csv": table,
        "r.yaml": {"requirements": [{"id": "REQ-1", "title": title, "criteria": criteria}]},
    }
    return repo.policy(None, gate, files=files, catalog=["c.csv", "r.yaml"], rules=rules)


def prove(repo, commit):
    rows = [{"scenario": name, "status": "passed", "commit": commit} for name in ("PAY-1", "LOGIN-1")]
    repo.put({"run.jsonl": [row | {"facts": {"mocks": 0}} for row in rows]})


@pytest.mark.parametrize(
    ("before", "after", "cause", "is_touched"),
    [
        pytest.param({}, {"text": "Money moves"}, "acceptance criterion", True, id="a criterion elsewhere"),
        pytest.param({}, {"text": "Money  moves\nonce"}, None, False, id="only wrapped again"),
        pytest.param({}, {"title": "Safe refunds"}, None, False, id="a requirement's title"),
        pytest.param({}, {"rules": [COVERS]}, "rules give", True, id="a rule gives"),
        pytest.param({"rules": [COVERS]}, {}, "rules give", True, id="and no longer does"),
        pytest.param(
            {"rules": [COVERS]}, {"rules": [COVERS | {"facts": "mocks"}]}, None, False, id="a rule asks more"
        ),
        pytest.param(
            {}, {"rules": [{"where": {"id": "PAY-1"}, "slices": "smoke"}]}, None, True, id="bookkeeping"
        ),
        pytest.param(
            {"table": TABLE.replace("cart*", "cart*;docs/**")},
            {"rules": [COVERS]},
            None,
            False,
            id="moved from the catalog to a rule",
        ),
    ],
)
def test_what_changes_an_entry(repo, before, after, cause, is_touched):
    base = configure(repo, **before)
    prove(repo, base)
    configure(repo, **after)
    decision = repo.verify(since=base)
    assert states(decision) == {"PAY-1": "stale" if cause else "passed", "LOGIN-1": "passed"}
    assert cause is None or cause in decision.obligations[0].evidence[0].note
    assert [one.name for one in decision.changes] == ["PAY-1"] * is_touched


def test_dropping_a_rule_s_matrix_weakens_its_scenario(repo):
    base = configure(repo, rules=[{"where": {"id": "PAY-1"}, "matrix": {"os": ["macos"]}}])
    prove(repo, configure(repo))
    assert "scenario-weakened" in codes(repo.verify(since=base), "warn")


@pytest.mark.parametrize(("rules", "state"), [(None, "passed"), ([], "unverified")])
def test_a_table_s_facts_column_is_prose_until_the_policy_has_rules(repo, rules, state):
    prove(repo, configure(repo, rules=rules, table=TABLE.replace("cart*,", "cart*,model")))
    assert states(repo.verify())["PAY-1"] == state


@pytest.mark.parametrize(
    ("start", "end", "outcome"),
    [
        ("change:app/cart.py", "requirement:REQ-1", "found"),
        ("evidence:run.jsonl", "obligation:LOGIN-1", "found"),
        ("change:app/cart.py", "scenario:LOGIN-1", "no path"),
        ("scenario:PAY-1", "obligation:LOGIN-1", "no path"),
        ("scenario:PAY-1", "test:LOGIN-1", "no path"),
    ],
)
def test_a_shared_ledger_or_requirement_does_not_join_scenarios(repo, start, end, outcome):
    base = configure(repo)
    prove(repo, repo.commit({"app/cart.py": "v2"}))
    assert graph_of(repo.verify(since=base)).path(start, end).outcome == outcome


def test_impact_lists_covered_files_that_are_untracked(repo):
    configure(repo)
    base = repo.commit({".gitignore": "*.pyc\n"})
    repo.put({"app/cart_tax.py": "1", "app/cart.pyc": "1", "notes.txt": "1"})
    found = json.loads(repo.cli("impact", "--since", base, "--format", "json", expect=0).stdout)
    assert [(one["path"], one["scenarios"]) for one in found["untracked"]] == [("app/cart_tax.py", ["PAY-1"])]
    assert not found["changes"]


def test_record_writes_a_signal_or_nothing(repo):
    prove(repo, configure(repo))
    for flags in (["--kind", "rumour"], [], ["--kind", "incident", "--status", "passed"]):
        repo.cli("record", "PAY-1", "--signal", "INC-1", *flags, expect=2)
    assert repo.verify().passed
    repo.cli("record", "pay-1", "--signal", "INC-1", "--kind", "incident", expect=0)
    assert states(repo.verify()) == {"PAY-1": "stale", "LOGIN-1": "passed"}


def test_a_person_can_supply_a_value_for_each(repo):
    configure(repo, rules=[{"manual": True}], gate={"each": {"network": ["on", "cut"]}})
    repo.cli("record", "PAY-1", "--status", "passed", "--env", "network=cutt", expect=2)
    for name, network in (("PAY-1", "on"), ("LOGIN-1", "cut")):
        repo.cli("record", name, "--status", "passed", "--env", f"network={network}", expect=0)
    assert repo.verify().passed
