"""Tests that went since the base, and failures that a quarantine must not excuse."""

from engine.memory import run
from engine.must_block.story import EARLIER, LONG_AGO, RED, fault, void
from gate.rows import OLD, bad, ok, skip, waiver

from qagate.engine.request import Base

SINCE_OLD = {"base": Base("main", OLD)}
SUITES = {"unit": {"command": "pytest"}}
GATE = {"suites": "unit", "block": ["tests-removed", "tests-skipped", "base-missing"]}


def faults(random):
    yield from _comparison(random)
    yield from _quarantine(random)


def _comparison(random):
    def at_base(*results, name="base", **fields):
        return run(name, *results, **{"commit": OLD, "time": EARLIER} | fields)

    group = random.choice(["cart", "tests.test_cart", "src/cart.test.js"])
    kept, pay, gone, renamed = (ok(f"{group}::{name}") for name in ("lists", "pays", "voids", "pays_by_card"))
    base, failing = at_base(kept, pay, gone), at_base(kept, pay, bad(gone["test"]), end=RED)
    now, fewer = run("r", kept, pay, gone), run("r", kept, pay)
    setting = {"suites": SUITES, "gate": GATE, "asked": SINCE_OLD}
    removed, skipped, moved = "tests-removed", "tests-skipped", ok("shop::voids")
    shards = at_base(kept, pay, shard="1/2") + at_base(gone, name="base2", shard="2/2")
    older = at_base(kept, pay, name="first", time=LONG_AGO)
    subset = at_base(kept, name="later", command="pytest -k lists", time="2026-12-01T11:30:00Z")
    for name, code, rows in (
        ("is removed", removed, base + fewer),
        ("is removed, and another group gains one", removed, base + run("r", kept, pay, ok("shop::new"))),
        ("is removed with another, and one is added", removed, base + run("r", kept, renamed)),
        ("is removed with its group", removed, base + run("r", ok("shop::new"))),
        ("is removed while failing", removed, failing + fewer),
        ("is renamed while failing", removed, failing + run("r", kept, pay, renamed)),
        ("is moved while failing", removed, failing + run("r", kept, pay, moved)),
        (
            "is removed, and had a namesake",
            removed,
            at_base(kept, pay, gone, moved) + run("r", kept, pay, moved),
        ),
        ("is moved to another env", removed, base + fewer + run("s", moved, suite="e2e", env={"db": "pg"})),
        (
            "is moved to another suite and skipped",
            removed,
            base + fewer + run("s", skip("shop::voids"), ok("e::a"), suite="e2e"),
        ),
        ("is removed from a shard", removed, shards + fewer),
        ("is removed, and an older base run lacks it", removed, older + base + fewer),
        ("is removed, and a later subset lacks it", removed, base + subset + fewer),
        ("is left only in a voided run", removed, base + fewer + run("s", kept, pay, gone) + void("s")),
        ("loses a case", removed, at_base(ok("t::a[1]"), ok("t::a[2]")) + run("r", ok("t::a[1]"))),
        ("is skipped", skipped, base + run("r", kept, pay, skip(gone["test"]))),
        ("is skipped while failing", skipped, failing + run("r", kept, pay, skip(gone["test"]))),
        ("has its module skipped", skipped, at_base(kept, ok("net::a")) + run("r", kept, skip("net"))),
        ("has no base run", "base-missing", now),
        ("has a voided base run", "base-missing", base + void("base") + now),
        ("has half a base run", "base-missing", at_base(kept, shard="1/2") + now),
        (
            "has a base run that stopped early",
            "base-missing",
            at_base(kept, end={"stopped_early": True}) + now,
        ),
        ("has a base run of another env", "base-missing", at_base(kept, env={"db": "pg"}) + now),
    ):
        yield fault(f"a test {name}", code, base + now, rows, **setting)
    hidden = {"asked": {"base": Base("main", None)}}
    yield fault("the base is hidden", "base-missing", base + now, **setting, then=hidden)
    dropped = setting | {"world": {"drops": [f"{group}::v*"]}}
    for name, then in {
        "is of another test": {"world": {"drops": ["shop::*"]}},
        "matches one of two": {"rows": base + run("r", kept)},
        "is ignored": {"gate": GATE | {"drops_tests": "ignore"}},
        "is under another's policy": {"options": {"policy_from": "main"}},
        "is under waiver rules": {"gate": GATE | {"waiver_rules": {"approver": True}}},
        "is of a P0's test": {"scenarios": {"PAY-1": {"tests": [f"{group}::*"]}}},
    }.items():
        yield fault(f"Drops-Tests {name}", removed, base + fewer, **dropped, then=then)


def _quarantine(random):
    def red(*results, end=(), **fields):
        return run("r", ok("a::x"), *results, end=RED | dict(end), **fields)

    flake, held = bad("net::y"), waiver("quarantine", random.choice(["net::*", "net::y*"]))
    most = random.randint(1, 4)
    setting = {"suites": SUITES, "waivers": [held], "gate": {"max_quarantined": most}}
    crowd = [bad(f"net::y{n}") for n in range(most + 1)]
    everything = {"waivers": [held | {"subject": "*"}]}
    for name, code, then in (
        ("has expired", "test-failed", {"waivers": [held | {"expires": "2026-11-30"}]}),
        ("has no approver", "test-failed", {"gate": {"waiver_rules": {"approver": True}}}),
        ("is of another test", "test-failed", {"rows": red(flake, bad("a::y"))}),
        ("is of a file that did not load", "test-failed", {"rows": red(bad("src/net.test.js"))} | everything),
        ("is of a module that did not load", "test-failed", {"rows": red(bad("test_net"))} | everything),
        (
            "is of a command",
            "test-failed",
            {"rows": [ok("a::x"), *run("r", bad("unit"), command="make")]} | everything,
        ),
        ("is past its limit", "quarantine-exceeded", {"rows": red(*crowd)}),
        ("hides an early stop", "run-failed", {"rows": red(flake, end={"stopped_early": True})}),
        ("hides another cause", "run-failed", {"rows": red(flake, end={"other_cause": "low coverage"})}),
        ("hides another exit code", "run-failed", {"rows": red(flake, end={"exit_code": 3})}),
        ("is behind make", "run-failed", {"rows": red(flake, command="make test"), "suites": {}}),
        (
            "is before another command",
            "run-failed",
            {"rows": red(flake, command="pytest && mypy"), "suites": {}},
        ),
    ):
        yield fault(f"a quarantine {name}", code, red(*crowd[1:]), **setting, then=then)
    facts = {"facts": {"mocks": 0}}
    proof, linked = ok("a::pay_1", **facts), bad("net::y_pay_1")
    scenarios = {"PAY-1": {"expect": {"mocks": 0}}}
    for name, code, rows in (
        ("its only test", "obligation-failed", [ok("a::x"), linked]),
        ("a skip", "obligation-skipped", [proof, linked, skip("b::pay_1")]),
        ("another failure", "obligation-failed", [proof, linked, bad("b::pay_1")]),
        ("a stale test", "obligation-stale", [proof, linked, ok("b::pay_1", commit=OLD, **facts)]),
        ("an unverified test", "obligation-unverified", [proof, linked, ok("b::pay_1")]),
        ("a broken expectation", "obligation-failed", [proof, ok(linked["test"], facts={"mocks": 3})]),
    ):
        yield fault(
            f"a scenario's quarantine and {name}", code, [proof, linked], rows, scenarios=scenarios, **setting
        )
