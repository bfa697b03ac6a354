"""Faults in coverage, scans and the files that ship."""

from engine.memory import blob, run
from engine.must_block.past import SINCE_OLD
from engine.must_block.story import CART, DOCS, EARLIER, LOGIN, LONG_AGO, RED, fault, sha256, void
from gate.rows import OLD, bad, ok, waiver

UNIT = run("u", ok("t::a"))
STRICT = {"max_age": "7d", "provenance": "observed"}
# What keeps a run from counting under STRICT.
UNUSABLE = {
    "stale": {"commit": OLD},
    "aged": {"time": LONG_AGO},
    "incomplete": {"end": {"error": "it timed out"}},
}


def faults(random):
    for family in (_coverage, _scans, _ships):
        yield from family(random)


def _lines(path, hit="", missed="", **fields):
    return {"type": "coverage", "path": path, "hit": hit, "missed": missed, "match": "one"} | fields


def _coverage(random):
    def measured(*rows, name="r", **fields):
        return run(name, ok("t::a"), *rows, **fields)

    def check(gate=(), **keys):
        return {"gate": {"coverage": [{"name": "app"} | keys]} | dict(gate)}

    least, login = random.randint(50, 95), _lines(LOGIN, "1")
    enough, short = (_lines(CART, f"1-{n}", f"{n + 1}-99") for n in (least - 1, least - 2))
    green, low, whole = measured(enough, login), measured(short, login), _lines(CART, "1-99")
    other = {"name": "s", "suite": "e2e"}
    for name, rows in {
        "is one line short": low,
        "is counted twice": low + measured(short, login, **other),
        "is made up by a voided run": low + measured(whole, **other) + void("s"),
        "is made up by a stale run": low + measured(whole, commit=OLD, **other),
        "is made up by an aged run": low + measured(whole, time=LONG_AGO, **other),
        "is made up by an untracked file": measured(short, login, _lines("x.py", "1-999", match="none")),
        "is made up by an ambiguous file": measured(
            short, login, _lines("x.py", "1-999", match="several", candidates=["a/x.py", "b/x.py"])
        ),
        "of statements is short": measured(
            _lines(CART, hit_blocks="1.1,2.1:1", missed_blocks="2.1,3.1:9"), login
        ),
    }.items():
        yield fault(f"coverage {name}", "coverage-low", green, rows, **check(STRICT, min=least))
    yield fault(
        "coverage is made up by other files",
        "coverage-low",
        green,
        **check(min=least),
        then=check(min=least, files=random.choice([CART, f"!{LOGIN}"])),
    )
    missing = "coverage-missing"
    for name, fields in (UNUSABLE | {"imported": {"provenance": "declared"}}).items():
        yield fault(
            f"coverage is {name}",
            missing,
            green,
            UNIT + measured(whole, login, suite="e2e", **fields),
            **check(STRICT),
        )
    yield fault("coverage of nothing", missing, green, measured(), **check())
    yield fault("coverage of no line", missing, green, measured(_lines(CART)), **check(min=0))
    yield fault("coverage of other files", missing, green, **check(), then=check(files="lib/**"))
    yield fault("coverage is no test", "no-results", green, run("r", whole, login), **check())
    raised = {"block": ["coverage-unmeasured", "base-missing"]}
    yield fault("a file is unmeasured", "coverage-unmeasured", green, measured(whole), **check(raised, min=0))
    changed = check(raised, min_changed=100) | {
        "asked": SINCE_OLD,
        "world": {"added": {CART: ((1, least - 1),)}},
    }
    yield fault("a changed line is missed", "coverage-changed", green, low, **changed)
    added = {"world": {"added": {LOGIN: ((1, 1),)}}}
    yield fault("a changed file is unmeasured", "coverage-unmeasured", measured(whole), **changed, then=added)
    base = measured(
        _lines(CART, f"1-{least}", f"{least + 1}-99"), login, name="base", commit=OLD, time=EARLIER
    )
    drop = check(raised, max_drop=1) | {"asked": SINCE_OLD}
    yield fault("coverage drops", "coverage-dropped", base + green, base + low, **drop)
    yield fault("coverage has no base run", "base-missing", base + green, green, **drop)
    yield fault("coverage has no base", "base-missing", base + green, **drop, then={"asked": {}})


def _scans(random):
    def scanned(*findings, name="r", scan=(), **fields):
        row = {"type": "scan", "tool": "ruff", "findings": findings} | dict(scan)
        return run(name, row, **{"suite": "lint", "command": "lint"} | fields)

    def check(gate=(), **keys):
        return {
            "gate": {"scans": [{"name": "lint"} | keys]} | dict(gate),
            "suites": {"lint": {"command": "lint"}},
        }

    severe = ["R1", random.choice(["high", "critical"]), CART, 3, "bad", "d1"]
    lesser = ["R2", "medium", CART, 4, "poor", "d2"]
    green, found, again = scanned(lesser, end=RED), scanned(severe, time=EARLIER), scanned(name="s")
    scratch = scanned([*severe[:2], "try.py", *severe[3:]], untracked={"try.py": blob("1")}, time=EARLIER)
    for name, code, rows in (
        ("finds something severe", "scan-finding", scanned(lesser, severe, end=RED)),
        ("is clean the second time", "scan-finding", found + again),
        ("found it long ago", "scan-finding", scanned(severe, time=LONG_AGO) + again),
        ("by another tool finds it", "scan-finding", again + scanned(severe, scan={"tool": "bandit"})),
        ("finds it in an untracked file", "scan-finding", scratch),
        (
            "leaves that file as it was",
            "scan-finding",
            scratch + scanned(name="s", untracked={"try.py": blob("1")}),
        ),
        ("never ran", "scan-missing", UNIT),
        ("failed", "scan-missing", UNIT + scanned(scan={"failed": True})),
        ("is voided", "scan-missing", UNIT + green + void("r")),
        ("is stale", "scan-missing", UNIT + scanned(commit=OLD)),
        ("is aged", "scan-missing", UNIT + scanned(time=LONG_AGO)),
        ("is imported", "provenance-missing", UNIT + scanned(provenance="declared")),
        ("exits 1 with no finding", "run-failed", scanned(end=RED)),
        ("exits 1 with a suppressed one", "run-failed", scanned(end=RED, scan={"suppressed": [severe]})),
        ("exits 2", "run-failed", scanned(lesser, end={"exit_code": 2})),
    ):
        yield fault(f"a scan {name}", code, green, rows, **check(STRICT))
    yield fault("a scan under a lower bar", "scan-finding", green, **check(), then=check(block="medium"))
    yield fault("a scan is another tool's", "scan-missing", UNIT + again, **check(), then=check(tool="sem*"))
    elsewhere = [*severe[:2], LOGIN, *severe[3:]]
    waivers = [waiver("scan-finding", f"R1:{CART}")]
    yield fault(
        "a waived rule in another file",
        "scan-finding",
        found,
        scanned(severe, elsewhere),
        waivers=waivers,
        **check(),
    )

    def at_base(*findings, **fields):
        return scanned(*findings, **{"name": "base", "commit": OLD, "time": LONG_AGO} | fields)

    base = at_base(severe)
    for name, rows in {
        "is copied": base + scanned(severe, [*severe[:3], 9, *severe[4:]]),
        "is edited": base + scanned([*severe[:5], "d9"]),
        "is in another file": base + scanned(elsewhere),
        "is of another rule": base + scanned(["R9", *severe[1:]]),
        "was suppressed": at_base(scan={"suppressed": [severe]}) + found,
        "was another tool's": at_base(severe, scan={"tool": "bandit"}) + found,
        "was in a voided scan": base + void("base") + found,
        "was at another commit": at_base(severe, commit=DOCS) + found,
        "has no base scan": found,
    }.items():
        yield fault(
            f"an old finding {name}", "scan-finding", base + found, rows, asked=SINCE_OLD, **check(only="new")
        )
    yield fault(
        "an old finding counts too",
        "scan-finding",
        base + found,
        asked=SINCE_OLD,
        **check(only="new"),
        then=check(),
    )


def _ships(random):
    wheel = f"dist/shop-{random.randint(1, 9)}.whl"

    def listed(content):
        return [{"path": wheel, "sha256": sha256(content)}]

    def build(content="one", name="b", end=(), **fields):
        end = {"produced": listed(content)} | dict(end)
        return run(name, ok("build"), end=end, **{"suite": "build", "command": "make"} | fields)

    def smoke(content="one", name="s", result=ok, **fields):
        return run(name, result("starts"), **{"suite": "smoke", "used": listed(content)} | fields)

    def disk(files):
        return {"world": {"disk": files}}

    suites = {
        "build": {"command": "make", "produces": "dist/*"},
        "smoke": {"command": "pytest", "uses": "dist/*.whl"},
    }
    setting = {"suites": suites, "gate": STRICT | {"suites": ["smoke"], "ships": "dist/*"}} | disk(
        {wheel: "one"}
    )
    green, unknown, untested = build() + smoke(), "build-unknown", "build-untested"
    for name, fields in UNUSABLE.items():
        yield fault(f"a build is {name}", unknown, green, build(**fields) + smoke(), **setting)
        yield fault(f"a build's test is {name}", untested, green, build() + smoke(**fields), **setting)
    for name, code, then in (
        ("is absent", "build-missing", disk({})),
        ("is altered", unknown, disk({wheel: "two"})),
        ("is unreadable", unknown, disk({wheel: None})),
        ("lies beside a leftover", unknown, disk({wheel: "one", "dist/old.zip": "old"})),
        ("is rebuilt", untested, {"rows": green + build("two", "b2")} | disk({wheel: "two"})),
        ("was never built", unknown, {"rows": smoke()}),
        ("is of a failed build", unknown, {"rows": build(end={"exit_code": 2}) + smoke()}),
        ("is of a voided build", unknown, {"rows": green + void("b")}),
        ("is tested by an import", untested, {"rows": build() + smoke(used=[])}),
        (
            "is tested by another suite",
            untested,
            {"rows": build() + smoke(used=[]) + smoke(name="o", suite="o")},
        ),
        (
            "is tested in part",
            untested,
            {"rows": build() + smoke(used=[]) + smoke(name="o", command="pytest -k a")},
        ),
        ("failed its test once", "test-failed", {"rows": smoke(name="o", result=bad, end=RED) + green}),
    ):
        yield fault(f"a file that ships {name}", code, green, **setting, then=then)
