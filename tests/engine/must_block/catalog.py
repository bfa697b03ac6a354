"""Faults in what a catalog, the policy's `rules` and a sign-off ask for."""

from engine.memory import FILES, NOW, run
from engine.must_block.story import CART, EARLIER, LOGIN, LONG_AGO, RED, UNKNOWN, fault, void
from gate.rows import OLD, bad, ok, skip, waiver

from qagate.engine.request import Since
from qagate.engine.world import EntryChanges

PAY = {"PAY-1": {}}
OTHER = ok("t::other", time=NOW)
MISSING, FAILED, STALE = "obligation-missing", "obligation-failed", "obligation-stale"
UNVERIFIED, SKIPPED = "obligation-unverified", "obligation-skipped"


def paid(test="t::pay", **fields):
    return ok(test, scenario="PAY-1", time=NOW) | fields


def faults(random):
    for family in (_obligations, _staleness, _demand, _asks, _manual):
        yield from family(random)


def _obligations(random):
    green = [OTHER, paid()]
    for name, code, rows in (
        ("has no test", MISSING, []),
        (
            "has a test of a like name",
            MISSING,
            [ok(random.choice(["test_pay_11", "test_repay_1", "test_pay[1]"]))],
        ),
        ("fails", FAILED, [paid(status="failed")]),
        ("fails by a name", FAILED, [paid(), bad("test_pay_1")]),
        ("fails by a tag", FAILED, [paid(), bad("t::b", tags=["PAY-1"])]),
        ("is skipped", SKIPPED, [paid(status="skipped")]),
        ("has a skip beside a pass", SKIPPED, [paid(), skip("test_pay_1")]),
        ("has a skip by a tag", SKIPPED, [paid(), skip("t::b", tags=["PAY-1"])]),
        ("is stale", STALE, [paid(commit=OLD)]),
        ("has a stale test beside a pass", STALE, [paid(), paid("t::b", commit=OLD)]),
        ("has no commit", UNVERIFIED, [paid(commit=None)]),
        ("never applies", "obligation-not-applicable", [paid(status="n/a", reason="offline")]),
        ("is proven by a voided run", MISSING, run("r", paid()) + void("r")),
    ):
        yield fault(f"a scenario {name}", code, green, [OTHER, *rows], scenarios=PAY)
    flaky = [paid(), paid("t::b", status="flaky")]
    yield fault(
        "a scenario is flaky", "obligation-flaky", flaky, scenarios=PAY, then={"gate": {"flaky": "block"}}
    )
    globbed, green = {"PAY-1": {"tests": ["api::*", "tests/test_pay.py::*"]}}, [ok("api::pay")]
    for name, rows in {"test": skip("tests.test_pay::b"), "module": skip("tests.test_pay")}.items():
        yield fault(f"a glob's {name} is skipped", SKIPPED, green, [*green, rows], scenarios=globbed)
    levels, low = {"PAY-1": {"levels": ["L1", "L2"]}}, paid(level="L1")
    both = [low, paid(level="L2")]
    yield fault(
        "a level is missing", MISSING, both, [low, paid(level=random.choice([None, "L3"]))], scenarios=levels
    )
    yield fault(
        "a level is skipped",
        SKIPPED,
        both,
        [*both, paid("t::b", level="L1"), paid("t::b", level="L2", status="skipped")],
        scenarios=levels,
    )
    either = {"PAY-1": {"levels": ["L1", "L2"], "any_level": True}}
    yield fault("no level will do", MISSING, [low], [paid(level="L3")], scenarios=either)
    cells = {"PAY-1": {"matrix": {"os": ["linux", "mac"], "db": ["pg"]}}}
    linux, mac = (paid(env={"os": name, "db": "pg"}) for name in ("linux", "mac"))
    yield fault("a cell is missing", MISSING, [linux, mac], [linux, paid(env={"os": "mac"})], scenarios=cells)
    yield fault(
        "a cell is skipped", SKIPPED, [linux, mac], [linux, mac | {"status": "skipped"}], scenarios=cells
    )
    each = {"scenarios": PAY | {"B-1": {"priority": "P2"}}, "gate": {"each": {"os": ["linux", "mac"]}}}
    for name, fields in {
        "no pass": {"env": {"os": "linux"}},
        "a pass that is not required": {"scenario": "B-1", "test": "t::b"},
        "only a skip": {"status": "skipped"},
        "nothing that applies": {"status": "n/a", "reason": "offline"},
    }.items():
        yield fault(f"a value has {name}", "dimension-missing", [linux, mac], [linux, mac | fields], **each)
    left_out = {"suites": {"api": {}, "web": {}}, "gate": {"suites": "api", "other_suites": "ignore"}}
    api = run("r", paid(), suite="api")
    web = run("w", paid("t::b", status="failed"), suite="web", end=RED)
    yield fault("a failure in a suite left out", FAILED, api, api + web, scenarios=PAY, **left_out)
    rows = run("r", OTHER, suite="api") + run("w", paid(), suite="web")
    yield fault("a pass in a suite left out", MISSING, api, rows, scenarios=PAY, **left_out)
    waivable = {"scenarios": {"PAY-1": {"priority": "P1"}}, "gate": {"require": ["P0", "P1"]}}
    for code, rows in ((MISSING, [OTHER]), (FAILED, [OTHER, paid(status="failed")])):
        waivers = [waiver(code, "PAY-1")]
        yield fault(
            f"a P0's {code} is waived", code, rows, waivers=waivers, **waivable, then={"scenarios": PAY}
        )


def _staleness(random):
    scenarios = {"PAY-1": {"covers": LOGIN}, "CART-1": {"covers": CART}}
    rows = [paid(commit=OLD), ok("test_cart_1")]
    files = FILES | dict.fromkeys(("catalog.yaml", "qagate.yaml", "setup.py"), "1")

    def after(*paths, **known):
        return {"world": {"files": files, "commits": {OLD: dict.fromkeys(paths, "0")}} | known}

    covers = {"scenarios": scenarios, "freshness": {"scope": "covers"}} | after(CART)
    for name, then in {
        "what it covers changed": after(CART, LOGIN),
        "what nothing covers changed": after(CART, "setup.py"),
        "it covers nothing": {"scenarios": scenarios | PAY},
        "its pattern matches nothing": {"scenarios": scenarios | {"PAY-1": {"covers": "typo/*"}}},
        "the scope is the tree": {"freshness": {}},
        "its entry changed": after("catalog.yaml", entries=EntryChanges((("pay-1", (LOGIN,)),))),
        "its rules changed": after(
            "qagate.yaml", entries=EntryChanges((("pay-1", (LOGIN,)),), elsewhere=(("pay-1", "rule"),))
        ),
        "the old catalog cannot be read": after("catalog.yaml", entries=EntryChanges(None)),
        "the file is covered only since": after(
            CART, "catalog.yaml", entries=EntryChanges((("cart-1", ()),))
        ),
    }.items():
        yield fault(f"under covers, {name}", STALE, rows, **covers, then=then)
    red = run("r", bad("test_cart_1"), paid(), commit=OLD, end=RED)
    whole, part = run("s", ok("test_cart_1"), paid()), run("s", ok("test_cart_1"), command="pytest -k cart")
    yield fault(
        "under covers, a red run and a subset",
        "run-failed",
        red + whole,
        red + part,
        suites={"unit": {"command": "pytest"}},
        **covers,
    )
    aged = [OTHER, paid(time=LONG_AGO)]
    yield fault("a scenario is aged", STALE, [paid()], aged, scenarios=PAY, gate={"max_age": "7d"})
    signal = {
        "type": "signal",
        "id": "S-1",
        "kind": random.choice(["incident", "config"]),
        "scenario": "PAY-1",
    }
    early, late = (signal | {"time": time} for time in (LONG_AGO, "2026-12-01T11:30:00Z"))
    passed = paid(time=EARLIER)
    yield fault(
        "a signal follows the pass", STALE, [OTHER, passed, early], [OTHER, passed, late], scenarios=PAY
    )
    twice = [OTHER, passed, *random.sample([early, late | {"id": "S-2"}], 2)]
    yield fault("one of two signals follows it", STALE, [OTHER, passed, early], twice, scenarios=PAY)


def _demand(random):
    entry = {"id": "PAY-1", "priority": random.choice(["P2", "P3"]), "covers": CART}
    criterion = {"id": "AC-1", "text": "It pays", "scenarios": ["PAY-1"]}
    risk = {"id": "RISK-1", "level": "high", "scenarios": ["PAY-1"]}

    def catalog(**more):
        return {"scenarios": PAY, "files": {"catalog.yaml": {"scenarios": [entry]} | more}}

    def requirement(*criteria):
        return catalog(requirements=[{"id": "REQ-1", "title": "Paying", "criteria": criteria}])

    traced = requirement(criterion) | {"gate": {"requirements": True}}
    yield fault("a criterion is not proven", MISSING, [paid()], [OTHER], **traced)
    yield fault("a requirement has no criteria", "requirement-gap", [paid()], **traced, then=requirement())
    then = requirement(criterion, {"id": "AC-2", "text": "It logs"})
    yield fault("a criterion has no scenario", "requirement-gap", [paid()], **traced, then=then)
    risky = catalog(risks=[risk]) | {"gate": {"risks": ["high"]}}
    yield fault("a risk is not proven", "risk-unverified", [paid()], [OTHER], **risky)
    then = catalog(risks=[risk | {"scenarios": []}])
    yield fault("a risk has no scenario", "risk-unverified", [paid()], **risky, then=then)
    since = catalog() | {"gate": {"regression": True}, "asked": {"since": Since("v1", OLD)}}
    yield fault("a change touches a scenario", MISSING, [paid()], [OTHER], **since)
    quiet = since | {"world": {"commits": {OLD: {LOGIN: "0"}}}}
    defect = {"id": "D-1", "severity": "minor", "status": "closed", "scenarios": "PAY-1"}
    yield fault("a closed defect touches one", MISSING, [OTHER], **quiet, then={"defects": [defect]})
    signal = {"type": "signal", "id": "S-1", "kind": "incident", "scenario": "PAY-1", "time": EARLIER}
    yield fault("a signal touches one", MISSING, [OTHER], [OTHER, signal], **quiet)
    edited = {"commits": {OLD: {"catalog.yaml": "0"}}, "entries": EntryChanges((("pay-1", (CART,)),))}
    yield fault("an edited entry touches one", MISSING, [OTHER], **quiet, then={"world": edited})
    sliced = {"scenarios": {"PAY-1": {"slices": ["smoke"]}, "B-1": {}}, "options": {"slice": "smoke"}}
    yield fault("a slice is not proven", MISSING, [paid()], [OTHER], **sliced)


def _asks(random):
    def has(test="t::one", **facts):
        return paid(test, facts=facts)

    def shot(path):
        return paid(artifacts=[{"path": path, "sha256": "c" * 64}])

    n = random.randint(1, 99)
    world = {"artifacts": dict.fromkeys(("a.log", "a.png"), "c" * 64)}
    for name, code, asks, good, wrong in (
        ("expect is broken", FAILED, {"expect": {"a": n}}, [has(a=n)], [has(a=n), has("t::two", a=0)]),
        ("a bound is broken", FAILED, {"expect": {"a": f"< {n}"}}, [has(a=n - 1)], [has(a=n)]),
        ("expect lacks its fact", UNVERIFIED, {"expect": {"a": n}}, [has(a=n)], [has(b=n)]),
        ("a fact is lacking", UNVERIFIED, {"facts": ["a", "b"]}, [has(a=0, b=0)], [has(a=0)]),
        ("equal is broken", FAILED, {"equal": ["a", "b"]}, [has(a=n, b=n)], [has(a=n, b=0)]),
        ("equal lacks a fact", UNVERIFIED, {"equal": ["a", "b"]}, [has(a=n, b=n)], [has(a=n)]),
        (
            "same is broken",
            UNVERIFIED,
            {"same": ["a"]},
            [has(a=n), has("t::two", a=n)],
            [has(a=n), has("t::two", a=0)],
        ),
        ("same lacks its fact", UNVERIFIED, {"same": ["a"]}, [has(a=n)], [has()]),
        (
            "per is broken",
            UNVERIFIED,
            {"same": ["a"], "per": ["b"]},
            [has(a=n, b=1), has("t::two", a=0, b=2)],
            [has(a=n, b=1), has("t::two", a=0, b=1)],
        ),
        ("per lacks its key", UNVERIFIED, {"per": ["b"]}, [has(b=1)], [has()]),
        ("an artifact is lacking", UNVERIFIED, {"artifacts": ["*.log"]}, [shot("a.log")], [shot("a.png")]),
        ("a cell is lacking", MISSING, {"matrix": {"os": ["mac"]}}, [paid(env={"os": "mac"})], [paid()]),
    ):
        yield fault(f"in an entry, {name}", code, good, wrong, scenarios={"PAY-1": asks}, world=world)
        rule = asks | {"where": random.choice([{}, {"id": "PAY-*"}, {"priority": "P0"}])}
        yield fault(f"in a rule, {name}", code, good, wrong, scenarios=PAY, catalog_rules=[rule], world=world)
    scenarios = {"PAY-1": {"levels": ["L6"]}, "B-1": {"levels": ["L6"], "priority": "P2"}}
    first = has(a=n) | {"level": "L6"}
    agreeing, differing = ([first, ok("test_b_1", level="L6", facts={"a": value})] for value in (n, 0))
    rules = [{"where": {"level": "L6"}, "same": ["a"]}]
    yield fault(
        "same spans scenarios", UNVERIFIED, agreeing, differing, scenarios=scenarios, catalog_rules=rules
    )
    either = {"PAY-1": {"levels": ["L2", "L6"], "any_level": True}}
    rules = [{"where": {"level": "L6"}, "expect": {"a": 0}}]
    yield fault(
        "a rule of one level",
        FAILED,
        [first | {"level": "L2"}],
        [first],
        scenarios=either,
        catalog_rules=rules,
    )


def _manual(random):
    def signed(**fields):
        return paid(None, by="ann") | fields

    manual = {"scenarios": {"PAY-1": {"manual": True}}}
    failed, corrected = signed(status="failed", time=EARLIER), signed(reason="the wrong row")
    for name, code, rows in (
        ("is automated", MISSING, [paid()]),
        ("has an automated failure", FAILED, [signed(), paid(status="failed")]),
        ("fails, then passes with no reason", FAILED, [failed, signed()]),
        ("fails after the correction", FAILED, [failed | {"time": NOW}, corrected | {"time": EARLIER}]),
        ("is corrected in another env", FAILED, [failed, corrected | {"env": {"os": "mac"}}]),
        ("is corrected on other code", FAILED, [failed, corrected | {"commit": OLD}]),
        ("corrects an automated failure", FAILED, [paid(None, status="failed", time=EARLIER), corrected]),
        ("fails in a voided run", FAILED, [*run("r", failed), *void("r"), signed()]),
        ("fails later on an unknown commit", STALE, [signed(time=LONG_AGO), failed | {"commit": UNKNOWN}]),
    ):
        yield fault(f"a manual scenario {name}", code, [failed, corrected], [OTHER, *rows], **manual)
    yield fault("a person proves an automated one", UNVERIFIED, [paid()], [OTHER, signed()], scenarios=PAY)
    whole = {"reviewer": "bob", "facts": {"build": "1"}, "artifacts": [{"path": "a.png", "sha256": "c" * 64}]}
    signoff = {"gate": {"signoff": {"reviewer": True, "artifact": True, "facts": ["build"]}}}
    for name, fields in {
        "has no reviewer": {"reviewer": None},
        "is its own reviewer": {"reviewer": random.choice(["ann", "Ann"])},
        "has no artifact": {"artifacts": []},
        "lacks a fact": {"facts": {}},
    }.items():
        rows = [OTHER, signed(**whole | fields)]
        world = {"artifacts": {"a.png": "c" * 64}}
        yield fault(
            f"a sign-off {name}", UNVERIFIED, [signed(**whole)], rows, world=world, **manual, **signoff
        )
