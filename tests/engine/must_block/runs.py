"""Faults in results, runs and suites, and failures that try to leave by a way out."""

from engine.memory import FILES, NOW, blob, run
from engine.must_block.story import CART, DOCS, EARLIER, LONG_AGO, MANUAL, RED, UNKNOWN, fault, void
from gate.rows import NEW, OLD, bad, ok, skip, waiver

from qagate.engine.world import EntryChanges

SUITES = {"unit": {"command": "pytest"}, "e2e": {"command": "make e2e"}}
NEEDED = {"suites": SUITES, "gate": {"suites": "unit"}}
A, B = ok("t::a"), ok("t::b")
GREEN = run("green", A, B)


def faults(random):
    for family in (_results, _freshness, _runs, _suites, _slips, _retries, _voids, _waivers):
        yield from family(random)


def _results(random):
    test = random.choice(["t::c", "it adds", "tests.test_cart::test_total[2]"])
    passed, failed = ok(test), bad(test)
    yield fault("a failure", "test-failed", [A, passed], [A, failed])
    yield fault("a failure and a pass", "test-failed", [A, passed], random.sample([A, passed, failed], 3))
    yield fault("a failure with no commit", "test-failed", [passed], [passed, failed | {"commit": None}])
    yield fault(
        "a failure in another env", "test-failed", [passed], [passed, failed | {"env": {"os": "mac"}}]
    )
    yield fault("a failure in a run that exits 0", "test-failed", GREEN, run("r", A, failed))
    now = [ok(test, time=NOW)]
    week = {"gate": {"max_age": f"{random.randint(1, 30)}d"}}
    yield fault("an old failure", "test-failed", now, [*now, bad(test, time=LONG_AGO)], **week)
    yield fault("only skips", "no-results", [passed], [skip(test)])
    yield fault("nothing", "no-results", [passed], [])
    yield fault("only what does not apply", "no-results", [passed], [ok(test, status="n/a", reason="none")])
    flaky, strict = [A, ok(test, status="flaky")], {"flaky": "block"}
    yield fault("flaky where that blocks", "test-flaky", flaky, then={"gate": strict})
    yield fault("a raised warning", "test-flaky", flaky, then={"gate": {"block": "test-flaky"}})
    aged = [*now, ok(test, status="flaky", time=LONG_AGO)]
    yield fault("an old flake", "test-flaky", now, aged, gate=week["gate"] | strict)
    yield fault("a bad line", "evidence-invalid", [A], [A, ok(test, status="great")])
    yield fault("a result of no run", "evidence-invalid", [A], [A, ok(test, run="lost")])
    yield fault("a missing input", "evidence-missing", [A], then={"asked": {"missing": ("e2e.xml",)}})
    yield fault("a pass with no commit", "provenance-missing", [A, passed], [A, passed | {"commit": None}])
    declared = run("r", A, provenance="declared")
    yield fault("an import", "provenance-missing", GREEN, declared, gate={"provenance": "observed"})
    yield fault("an undated pass", "provenance-missing", now, [*now, A], **week)
    yield fault(
        "a pass from the future", "provenance-missing", now, [*now, A | {"time": "2027-01-01"}], **week
    )
    shot = [ok(test, artifacts=[{"path": "a.png", "sha256": "c" * 64}])]
    there = {"artifacts": {"a.png": "c" * 64}}
    for name, world in (("gone", {}), ("altered", {"artifacts": {"a.png": "d" * 64}})):
        yield fault(f"an artifact is {name}", "artifact-invalid", shot, world=there, then={"world": world})
    defect = {"id": "D-1", "severity": random.choice(["blocker", "critical", "major"]), "status": "closed"}
    for status in ("open", "fixed"):
        then = {"defects": [defect | {"status": status}]}
        yield fault(f"a defect is {status}", "defect-open", [A], defects=[defect], then=then)


def _freshness(random):
    stale, docs = "evidence-stale", {"freshness": {"ignore": MANUAL}}
    for name, fields in {
        "of other code": {"commit": OLD},
        "of an unknown commit": {"commit": UNKNOWN},
        "on edits": {"edits": {CART: blob("2")}},
        "on a deletion": {"edits": {CART: None}},
        "on unrecorded edits": {"dirty": True},
        "on another version of a new file": {"untracked": {CART: blob("2")}},
    }.items():
        yield fault(f"a run {name}", "suite-missing", GREEN, run("r", A, **fields), **NEEDED, **docs)
    yield fault(
        "a change is not ignored", "no-results", run("r", A, commit=DOCS), **docs, then={"freshness": {}}
    )
    yield fault("an aged run", "no-results", GREEN, run("r", A, time=LONG_AGO), gate={"max_age": "7d"})
    builds = (run("r", A, facts={"build": number}) for number in ("41", "40"))
    yield fault("another build", "no-results", *builds, options={"facts": {"build": "41"}})
    old = run("old", bad("t::c"), commit=OLD, end=RED, time=EARLIER)
    for name, later in {
        "a subset": run("r", A, command="pytest -k a"),
        "another suite": run("r", A, suite="e2e", command="make e2e"),
        "another command": run("r", A, command="true"),
        "another env": run("r", A, ok("t::c"), env={"db": "pg"}),
        "another level": run("r", A, ok("t::c"), level="L2"),
        "only skips": [*run("r", skip("t::a")), B],
        "another package": run("r", ok("t::c"), folder="web"),
        "a voided run": [*run("r", ok("t::c")), *void("r"), B],
        "a stale run": [*run("r", A, commit=DOCS), B],
    }.items():
        yield fault(f"a stale failure, then {name}", stale, old + GREEN, old + later, suites=SUITES)
    anonymous = [*old, A, ok("t::c", commit=None)]
    optional = {"provenance": "optional"}
    yield fault("a stale failure, then no commit", stale, [*old, ok("t::c")], anonymous, gate=optional)
    files = FILES | dict.fromkeys(("api/a.py", "web/w.py", "setup.py", "qagate.yaml"), "1")
    packages = {"api": {"paths": "api/*"}, "web": {"paths": "web/*"}}

    def after(*paths, **known):
        return {"world": {"files": files, "commits": {DOCS: dict.fromkeys(paths, "0")}} | known}

    api = run("r", A, suite="api", commit=DOCS)
    setting = {"suites": packages, "gate": {"suites": "api"}} | after("web/w.py")
    for name, then in {
        "its own file": after("web/w.py", "api/a.py"),
        "a file of no suite": after("setup.py"),
        "its entry": after("qagate.yaml", entries=EntryChanges(suites=("api",))),
        "an unreadable policy": after("qagate.yaml", entries=EntryChanges(None, None)),
        "a file claimed only since": after("web/w.py", "qagate.yaml", entries=EntryChanges(suites=("web",))),
        "a file that it loaded": {
            "rows": run("r", A, suite="api", commit=DOCS, end={"loaded": ["web/w.py"]})
        },
        "a mistyped pattern": {"suites": packages | {"api": {"paths": ["api/*", "typo/*"]}}},
        "no paths": {"suites": packages | {"api": {}}},
    }.items():
        yield fault(f"a suite with paths: {name}", "suite-missing", api, then=then, **setting)
    carried = waiver("source-changed", f"{OLD}..{NEW}")
    for name, wrong in {
        "has expired": carried | {"expires": "2026-11-30"},
        "is of another change": carried | {"subject": f"{DOCS}..{NEW}"},
        "ends elsewhere": carried | {"subject": f"{OLD}..{OLD}"},
    }.items():
        rows, then = run("r", A, commit=OLD), {"waivers": [wrong]}
        yield fault(f"a waived change {name}", "no-results", rows, waivers=[carried], then=then)


def _runs(random):
    for name, code, end in (
        ("no end", "run-incomplete", None),
        ("an error", "run-incomplete", {"error": "it timed out"}),
        ("a lost record", "run-incomplete", {"records": random.randint(2, 9)}),
        ("a record too many", "run-incomplete", {"records": 0}),
        ("an exit code", "run-failed", {"exit_code": random.choice([1, 2, 137, -9])}),
    ):
        broken = run("r", A, end=end, time=EARLIER)
        yield fault(f"a run with {name}", code, GREEN, broken)
        e2e = run("s", B, suite="e2e", command="make e2e")
        yield fault(f"{name}, then another suite", code, GREEN, broken + e2e, suites=SUITES)
        yield fault(f"{name}, then another env", code, GREEN, broken + run("s", A, env={"db": "pg"}))
        yield fault(
            f"{name}, then a subset", code, GREEN, broken + run("s", A, command="pytest -k a"), **NEEDED
        )
        aged = run("r", A, end=end, time=LONG_AGO) + e2e
        yield fault(f"{name}, long ago", code, GREEN, aged, gate={"max_age": "7d"})
    yield fault(
        "a lost record, then a whole run", "run-incomplete", GREEN, run("r", A, end={"records": 2}) + GREEN
    )
    total = random.randint(2, 4)
    *rest, last = random.sample(range(1, total + 1), total)
    others = [row for n in rest for row in run(f"r{n}", ok(f"t::{n}"), shard=f"{n}/{total}")]

    def shard(**fields):
        return others + run("s", B, **{"shard": f"{last}/{total}"} | fields)

    for name, rows in {
        "is lost": others,
        "is another's twin": shard(shard=f"{rest[0]}/{total}"),
        "is of another split": shard(shard=f"{last}/9"),
        "is stale": shard(commit=OLD),
        "is partial": shard(command="pytest -k b"),
        "is aged": shard(time=LONG_AGO),
        "is voided": shard() + void("s"),
        "is of another env": shard(env={"db": "pg"}),
    }.items():
        yield fault(f"a shard {name}", "run-incomplete", shard(), rows, suites=SUITES, gate={"max_age": "7d"})
    new = {"untracked": {"n.py": blob("1")}}
    loaded = run("r", A, end={"loaded": ["n.py"]}, **new)
    yield fault(
        "a loaded file is lacking", "source-untracked", run("r", A, **new), loaded, options={"commit": "HEAD"}
    )
    for code, rows in {
        "source-untracked": run("r", A, **new),
        "result-cached": run("r", A, end={"cached": "shop was cached"}),
        "source-installed": run("r", A, end={"installed": {CART: "site/cart.py"}}),
        "suite-command": run("r", A, command="make check"),
        "run-voided": run("r", A) + void("r") + GREEN,
    }.items():
        yield fault(f"{code} is raised", code, rows, suites=SUITES, then={"gate": {"block": code}})


def _suites(random):
    for name, rows in {
        "never ran": [A],
        "is another": run("r", A, suite="e2e", command="make e2e"),
        "is a subset": run("r", A, command=f"pytest {random.choice(['-k a', '--lf', '-m fast'])}"),
        "is narrowed by the environment": run("r", A, env_flags=["-k", "a"]),
        "is another package's": run("r", A, folder="web"),
        "only skipped": [*run("r", skip("t::a")), B],
        "is voided": [*run("r", A), *void("r"), B],
    }.items():
        yield fault(f"the suite {name}", "suite-missing", GREEN, rows, **NEEDED)
    least = random.randint(2, 5)
    tests = [ok(f"t::{n}") for n in range(least)]
    counted = {"suites": {"unit": {"min_tests": least}}, "gate": {"suites": "unit"}}
    for name, rows in {
        "one too few": run("r", *tests[1:]),
        "one is skipped": run("r", skip("t::0"), *tests[1:]),
        "one counted twice": run("r", *tests[1:]) + run("s", *tests[1:]),
        "one is stale": run("r", *tests[1:]) + run("s", tests[0], commit=OLD, command="other"),
    }.items():
        yield fault(f"min_tests: {name}", "suite-missing", run("r", *tests), rows, **counted)
    linux, mac = (run(name, A, env={"os": name}) for name in ("linux", "mac"))
    matrix = {"unit": {"matrix": {"os": ["linux", "mac"]}}}
    yield fault(
        "a cell never ran", "suite-missing", linux + mac, linux, suites=matrix, gate={"suites": "unit"}
    )
    own = run("r", A, command="true", suite_command="true")
    yield fault(
        "a branch's own command", "suite-command", GREEN, own, options={"policy_from": "main"}, **NEEDED
    )
    left_out, failed = {"suites": "unit", "other_suites": "ignore"}, run("r", bad("x"), suite="e2e", end=RED)
    for name, then in {
        "nothing is left out": {"gate": {"suites": "unit"}},
        "a run of no suite is not left out": {"rows": GREEN + run("r", bad("x"), suite="make")},
        "the gate's own suite is not left out": {"rows": GREEN + run("r", bad("x"))},
    }.items():
        yield fault(name, "test-failed", GREEN + failed, suites=SUITES, gate=left_out, then=then)


def _slips(random):
    nothing = {"exit_code": random.choice([4, 5]), "tested_nothing": True}
    slip = run("r", end=nothing, time=EARLIER)
    for name, code, rows in (
        ("of another suite", "run-failed", run("r", suite="e2e", end=nothing) + GREEN),
        ("and a subset", "run-failed", slip + run("s", A, command="pytest -k a")),
        ("and a stale run", "run-failed", [*slip, *run("s", A, commit=OLD), B]),
        ("and a voided run", "run-failed", [*slip, *GREEN, *void("green"), B]),
        ("that holds a failure", "test-failed", run("r", bad("t::c"), end=nothing) + GREEN),
    ):
        yield fault(f"a slip {name}", code, slip + GREEN, rows, suites=SUITES)
    scratch = {"untracked": {"tests/test_tmp.py": blob("1")}}
    failed = bad("tests.test_tmp::x")
    tried = run("r", failed, end=RED, **scratch)
    for name, code, rows in (
        ("after the whole run", "test-failed", GREEN + tried),
        ("that is still there", "test-failed", tried + run("s", A, **scratch)),
        ("and a subset", "test-failed", tried + run("s", A, command="pytest -k a")),
        ("and another suite", "test-failed", tried + run("s", A, suite="e2e", command="make e2e")),
        ("and a stale run", "test-failed", [*tried, *run("s", A, commit=OLD), B]),
        ("beside a real failure", "test-failed", run("r", failed, bad("t::a"), end=RED, **scratch) + GREEN),
        (
            "that did not cause the exit",
            "run-failed",
            run("r", ok(failed["test"]), end=RED, **scratch) + GREEN,
        ),
    ):
        yield fault(f"a scratch test {name}", code, tried + GREEN, rows, suites=SUITES)


def _retries(random):
    def retry(*results, **fields):
        return run("s", *results, **{"retries": "r", "command": "pytest --lf"} | fields)

    allow = {"suites": SUITES, "gate": {"reruns": "allow"}}
    red = run("r", A, bad("t::b"), end=RED, time=EARLIER)
    green = red + retry(B)
    yield fault("reruns block", "test-failed", green, **allow, then={"gate": {}})
    yield fault(
        "a retry is flaky", "test-flaky", green, **allow, then={"gate": {"reruns": "allow", "flaky": "block"}}
    )
    unloaded = run("r", bad("t.py"), end=RED)
    for name, rows in {
        "is only a second run": red + retry(B, retries=None, command="pytest -k b"),
        "fails again": red + retry(bad("t::b"), end=RED),
        "skips it": red + retry(skip("t::b"), A),
        "passes another": red + retry(A),
        "is of other code": red + retry(B, commit=OLD),
        "is of another env": red + retry(B, env={"db": "pg"}),
        "is of another level": red + retry(B, level="L2"),
        "is of another suite": red + retry(B, suite="e2e"),
        "is voided": green + void("s"),
        "passes one of two": run("r", bad("t::a"), bad("t::b"), end=RED) + retry(B),
        "follows a run that stopped early": [
            *run("r", bad("t::b"), end=RED | {"stopped_early": True}),
            *retry(B),
            ok("u"),
        ],
        "loads another file": unloaded + retry(ok("u::a"), command="pytest"),
        "runs one test of a file that did not load": unloaded + retry(A, command="pytest -k a"),
        "leaves another run's failure": green + run("t", bad("t::b"), end=RED),
    }.items():
        yield fault(f"a retry {name}", "test-failed", green, rows, **allow)
    crash = {"exit_code": random.choice([2, 3]), "error": "it was interrupted"}
    yield fault(
        "a partial retry of a crash", "run-incomplete", green, run("r", A, end=crash) + retry(B), **allow
    )
    yield fault(
        "a partial retry of an exit code", "run-failed", green, run("r", A, end=RED) + retry(A), **allow
    )
    again = retry(A, B, command="pytest")
    crashed = run("r", A, end=crash)
    yield fault(
        "a crash's failure",
        "test-failed",
        crashed + again,
        run("r", bad("t::a"), end=crash) + again,
        suites=SUITES,
    )
    for name, fields in {"stale": {"commit": OLD}, "voided": {}}.items():
        rows = crashed + retry(A, command="pytest", **fields) + ([] if fields else void("s"))
        yield fault(f"a crash's retry is {name}", "run-incomplete", crashed + again, rows, suites=SUITES)


def _voids(random):
    test = random.choice(["t::c", "u::c"])
    voided = run("r", bad(test), end=RED, time=EARLIER) + void("r")
    green = voided + run("s", ok(test))
    for name, later in {
        "no pass": [],
        "a skip": run("s", skip(test), A),
        "a skipped module": run("s", skip(test[0]), ok("v::a")),
        "a pass in another env": run("s", ok(test), env={"db": "pg"}),
        "a pass at another level": run("s", ok(test), level="L2"),
        "a stale pass": run("s", ok(test), commit=OLD),
        "a voided pass": run("s", ok(test)) + void("s"),
        "a subset that lacks it": run("s", A, command="pytest -k a"),
        "another command that lacks it": run("s", ok("unit"), command="true"),
        "another suite that lacks it": run("s", A, suite="e2e", command="make e2e"),
        "a run that stopped early": run("s", A, end={"stopped_early": True}),
    }.items():
        yield fault(f"a void, and {name}", "test-failed", green, [*voided, *later, ok("w::a")], suites=SUITES)
    other = run("r", bad(test), end=RED) + void("x") + run("s", ok(test))
    yield fault("a void of another run", "test-failed", green, other, suites=SUITES)
    yield fault("a voided pass", "no-results", GREEN, GREEN + void("green"))


def _waivers(random):
    rows = [A, bad("t::b")]
    granted = waiver("test-failed", "t::b", expires="2026-12-01", approver="lead")
    gate = {"waiver_rules": {"approver": True, "max_days": 30}}
    for name, fields in {
        "has expired": {"expires": random.choice(["2026-11-30", "2026-01-01"])},
        "is of another test": {"subject": random.choice(["t::", "t::*", "t::bb"])},
        "is of another code": {"code": "test-flaky"},
        "has no approver": {"approver": None},
        "is approved by its owner": {"approver": "Release Owner"},
        "lasts too long": {"expires": "2027-01-01"},
    }.items():
        then = {"waivers": [granted | fields]}
        yield fault(f"a waiver {name}", "test-failed", rows, gate=gate, waivers=[granted], then=then)
    yield fault("a second failure", "test-failed", rows, [*rows, bad("t::c")], waivers=[granted])
    yield fault(
        "a waived no-results", "no-results", [A], [skip("a")], waivers=[waiver("no-results", "results")]
    )
    tolerant = {"suites": {"unit": {"tolerate_exit": [1]}}, "waivers": [granted]}
    red = run("r", *rows, end=RED)
    for name, then in {
        "is not tolerated": {"suites": {"unit": {}}},
        "is another": {"rows": run("r", *rows, end={"exit_code": 2})},
        "has no failure": {"rows": run("r", A, end=RED)},
        "ended the run early": {"rows": run("r", *rows, end=RED | {"stopped_early": True})},
    }.items():
        yield fault(f"an exit code {name}", "run-failed", red, **tolerant, then=then)
    defect = {"id": "D-1", "severity": "major", "status": "open"}
    followed = {"defects": [defect], "waivers": [waiver("defect-open", "D-1", follow_up="T-1")]}
    for name, then in {
        "has no follow-up": {"waivers": [waiver("defect-open", "D-1")]},
        "is critical": {"defects": [defect | {"severity": random.choice(["critical", "blocker"])}]},
    }.items():
        yield fault(f"a waived defect {name}", "defect-open", [A], **followed, then=then)
