"""Globs on test ids: pytest's node ids, modules that did not run, and globs that match nothing."""

import pytest
from engine.memory import judge
from gate.rows import bad, found, ok, skip

from qagate.text.globs import id_matcher

IDS = ["tests.test_pay::test_a", "tests.test_pay.TestCard::test_b[x::y]", "tests.test_payroll::test_a"]


@pytest.mark.parametrize(
    ("glob", "matched"),
    [
        ("tests/test_pay.py::*", [0, 1]),
        ("tests/test_pay.py", [0, 1]),
        ("tests/test_pay.py::test_a", [0]),
        ("tests/test_pay.py::TestCard::*", [1]),
        ("tests/test_pay.py::TestCard::test_b[x::y]", [1]),
        ("tests/test_pay.py::Test*", [1]),
        ("tests/*", [0, 1, 2]),
        ("tests.test_pay::*", [0]),
    ],
)
def test_a_node_id_works_as_its_id_does(glob, matched):
    assert [index for index, test in enumerate(IDS) if id_matcher(glob)(test)] == matched


@pytest.mark.parametrize(
    ("glob", "rows", "findings"),
    [
        pytest.param(
            "tests.test_db::*",
            [skip("tests/test_db.py")],
            ["block obligation-skipped"],
            id="skipped at import",
        ),
        pytest.param(
            "tests.test_db.TestA::*",
            [skip("tests.test_db")],
            ["block obligation-skipped"],
            id="as JUnit names it",
        ),
        pytest.param(
            "tests/test_db.py::*",
            [bad("tests/test_db.py")],
            ["block obligation-failed", "block test-failed"],
            id="it did not load",
        ),
        pytest.param(
            "tests.test_db::*", [skip("tests/test_db.py"), ok("tests.test_db::a")], [], id="it has run since"
        ),
        pytest.param("*::test_api", [skip("tests/test_db.py")], [], id="a star names no module"),
        pytest.param("api::test_apy", [], ["warn tests-unmatched"], id="a glob that matches nothing"),
    ],
)
def test_a_module_counts_for_the_globs_that_name_it(glob, rows, findings):
    assert (
        found(judge([ok("api::test_api"), *rows], scenarios={"A-1": {"tests": ["api::*", glob]}})) == findings
    )


def test_a_file_that_fails_to_load_blocks_though_its_scenario_is_optional():
    scenarios = {"A-1": {}, "B-1": {"priority": "P2", "tests": "tests.test_db::*"}}
    assert "block test-failed" in found(judge([ok("test_a_1"), bad("tests/test_db.py")], scenarios=scenarios))
