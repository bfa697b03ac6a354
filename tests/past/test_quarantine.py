"""What a quarantine excuses, and each way in which it must not."""

import pytest
from engine.memory import judge, run
from gate.rows import bad, found, ok, waiver
from harness import states
from past.timeline import effects, quarantine, results

WAIVED = ["waived test-failed"]
EXITS = {
    "a known runner": ("pytest", {}, {}, WAIVED),
    "behind make": ("make test", {}, {}, ["block run-failed", *WAIVED]),
    "behind make, tolerated": ("make test", {"tolerate_exit": [1]}, {}, WAIVED),
    "before another command": ("pytest && mypy", {}, {}, ["block run-failed", *WAIVED]),
    "stopped early": ("pytest", {}, {"stopped_early": True}, ["block run-failed", *WAIVED]),
    "another cause": ("pytest", {}, {"other_cause": "coverage is too low"}, ["block run-failed", *WAIVED]),
    "another code": ("pytest", {}, {"exit_code": 3}, ["block run-failed", *WAIVED]),
}


@pytest.mark.parametrize(("command", "suite", "end", "expected"), EXITS.values(), ids=EXITS)
def test_exit_codes(command, suite, end, expected):
    rows = run("r1", ok("a::x"), bad("net::y"), command=command, end={"exit_code": 1} | end)
    decision = judge(rows, suites={"unit": {"command": command} | suite}, waivers=[quarantine("net::*")])
    assert found(decision) == expected


NEVER = {
    "a module that did not load": bad("test_net"),
    "a file that did not load": bad("src/net.test.js"),
    "a command's exit status": None,
}


@pytest.mark.parametrize("row", NEVER.values(), ids=NEVER)
def test_only_a_test_is_quarantined(row):
    rows = run("r1", *([ok("a::x"), row] if row else [bad("unit")]), command="make")
    assert "block test-failed" in found(judge(rows, waivers=[quarantine("*")]))


def test_a_test_with_a_plain_name_is_one():
    assert judge([ok("it adds"), bad("it fetches")], waivers=[quarantine("it f*")]).passed


def test_an_expired_quarantine_excuses_nothing():
    decision = judge([ok("a::x"), bad("net::y")], waivers=[quarantine("net::*", expires="2020-01-01")])
    assert found(decision) == ["block test-failed", "warn waiver-expired"]


@pytest.mark.parametrize(("tests", "expected"), [("net::y", []), ("other::y", ["warn waiver-unused"])])
def test_it_is_in_use_while_it_matches_a_test(tests, expected):
    assert found(judge(results(tests), waivers=[quarantine("net::*")])) == expected


OBLIGATIONS = {
    "another test passes": ("a::pay_1 net::pay_1=failed", ["waived obligation-failed"]),
    "it is the only test": ("a::x net::pay_1=failed", ["block obligation-failed", "block risk-unverified"]),
    "it flaked": ("net::pay_1=flaky", ["waived obligation-flaky"]),
    "it hides no skip": (
        "a::pay_1 b::pay_1=skipped net::pay_1=failed",
        ["block obligation-skipped", "block risk-unverified", "waived obligation-failed"],
    ),
    "it hides no other failure": (
        "a::pay_1 b::pay_1=failed net::pay_1=failed",
        ["block obligation-failed", "block risk-unverified", "waived obligation-failed"],
    ),
}


@pytest.mark.parametrize(("tests", "expected"), OBLIGATIONS.values(), ids=OBLIGATIONS)
def test_a_scenario_still_needs_a_pass(tests, expected):
    catalog = {
        "scenarios": [{"id": "PAY-1", "priority": "P0"}],
        "risks": [{"id": "R-1", "level": "high", "scenarios": ["PAY-1"]}],
    }
    decision = judge(
        results(tests),
        scenarios={"PAY-1": {}},
        gate={"flaky": "block", "risks": ["high"]},
        waivers=[quarantine("net::*")],
        files={"catalog.yaml": catalog},
    )
    assert found(decision) == expected
    assert states(decision)["PAY-1"] != "passed"


def test_a_pass_that_breaks_its_scenarios_expectation_is_not_excused():
    rows = [ok("a::pay_1", facts={"mocks": 0}), ok("net::pay_1", facts={"mocks": 3})]
    decision = judge(rows, scenarios={"PAY-1": {"expect": {"mocks": 0}}}, waivers=[quarantine("net::*")])
    assert found(decision) == ["block obligation-failed"]


def test_past_the_limit_none_is_excused_and_a_test_counts_once():
    twice = [ok("a::x"), bad("net::y"), bad("net::y", env={"os": "windows"})]
    limits = {"gate": {"max_quarantined": 1}, "waivers": [quarantine("net::*")]}
    assert judge(twice, **limits).passed
    assert found(judge([*twice, bad("net::z")], **limits)) == [
        "block quarantine-exceeded",
        "block test-failed",
    ]


@pytest.mark.parametrize("one", [quarantine("net::y"), waiver("test-failed", "net::y")])
def test_an_id_from_before_namesakes_were_told_apart_still_matches(one):
    assert found(judge([ok("a::x"), bad("net::y[#2]", former_id="net::y")], waivers=[one])) == WAIVED


def test_it_warns_once_a_test_is_plainly_broken(project):
    project.configure(waivers=[quarantine("net::*")])
    project.sources("a::x net::y=flaky", *["a::x net::y=failed"] * 4)
    assert not effects(project.verify(), "quarantine-broken")
    project.sources("a::x net::y=failed")
    assert effects(project.verify(), "quarantine-broken") == {"net::*": "warn"}


def test_it_warns_once_all_have_long_passed(project):
    project.configure(waivers=[quarantine("net::*")])
    project.sources("net::x net::y=flaky", *["net::x net::y"] * 29)
    assert not effects(project.verify(), "quarantine-recovered")
    project.sources("net::x net::y")
    assert effects(project.verify(), "quarantine-recovered") == {"net::*": "warn"}
