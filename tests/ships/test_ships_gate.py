"""The rules for the files that ship, judged in memory."""

import hashlib
from fnmatch import fnmatch

import pytest
from engine.memory import FakeWorld, judge, run
from gate.rows import OLD, bad, ok, waiver
from harness import codes

from qagate.engine.world import BuiltFile
from qagate.model.errors import InputError
from qagate.render import formats

WHEEL, NEXT = "dist/shop-1.whl", "dist/shop-2.whl"
SUITES = {
    "build": {"command": "make", "produces": "dist/*"},
    "smoke": {"command": "pytest", "uses": "dist/*.whl"},
}
GATE = {"suites": ["build", "smoke"], "ships": "dist/*"}
LAST_YEAR = "2025-12-01T12:00:00Z"


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def listed(files):
    return [{"path": path, "sha256": sha256(text)} for path, text in files.items()]


class Disk(FakeWorld):
    """A file whose content is None cannot be read."""

    def __init__(self, files):
        super().__init__({OLD: {"app/cart.py": "0"}})
        self._files = files

    def built(self, pattern):
        return tuple(
            BuiltFile(path, text and sha256(text), None if text else "cannot be read")
            for path, text in self._files.items()
            if fnmatch(path, pattern)
        )


def build(content="one", path=WHEEL, *, name="b", results=(), end=(), **fields):
    end = {"produced": listed({path: content})} | dict(end)
    return run(name, *results or [ok("build")], end=end, **{"suite": "build", "command": "make"} | fields)


def smoke(content="one", path=WHEEL, *, name="s", fails=False, end=(), **fields):
    result, end = (bad if fails else ok)("starts"), {"exit_code": int(fails)} | dict(end)
    return run(name, result, end=end, **{"suite": "smoke", "used": listed({path: content})} | fields)


def decide(rows, disk=None, gate=(), suites=SUITES, **keys):
    world = Disk({WHEEL: "one"} if disk is None else disk)
    return judge(rows, world, gate=GATE | dict(gate), suites=suites, **keys)


def of_builds(decision):
    return {(one.code, one.subject) for one in decision.findings if one.code.startswith("build-")}


def test_a_file_that_was_built_and_tested_ships():
    decision = decide([*build(), *smoke()])
    assert decision.passed
    (file,) = decision.ships
    assert (file.path, file.sha256, file.built_by, file.used_by) == (
        WHEEL,
        sha256("one"),
        ("build",),
        ("smoke",),
    )


VOID = {"type": "void", "reason": "a full disk", "by": "tester", "time": LAST_YEAR}
# What is wrong with a run, the gate's keys under which it is, and what the finding says.
FAULTS = {
    "of other code": ({"commit": OLD}, {}, "app/cart.py has changed"),
    "incomplete": ({"end": {"error": "it timed out"}}, {}, "incomplete"),
    "miscounted": ({"end": {"records": 9}}, {}, "incomplete"),
    "too old": ({"time": LAST_YEAR}, {"max_age": "7d"}, "max_age"),
    "not observed": ({"provenance": "declared"}, {"provenance": "observed"}, "did not observe"),
}


@pytest.mark.parametrize(("fields", "gate", "why"), FAULTS.values(), ids=FAULTS)
def test_a_run_that_does_not_count_neither_builds_nor_tests(fields, gate, why):
    for rows, code, suite in (
        ([*build(**fields), *smoke()], "build-unknown", "build"),
        ([*build(), *smoke(**fields)], "build-untested", "smoke"),
    ):
        decision = decide(rows, gate=gate)
        assert of_builds(decision) == {(code, WHEEL)}
        (finding,) = (one for one in decision.findings if one.code == code)
        assert why in finding.message
        assert (finding.fix, finding.suites) == (f"qagate run {suite}", (suite,))


GOOD = [*build(), *smoke()]
UNKNOWN, UNTESTED = ("build-unknown", WHEEL), ("build-untested", WHEEL)
FILES = {
    "absent": (GOOD, {}, {("build-missing", "dist/*")}),
    "altered": (GOOD, {WHEEL: "two"}, {UNKNOWN, UNTESTED}),
    "unreadable": (GOOD, {WHEEL: None}, {UNKNOWN}),
    "renamed": (GOOD, {NEXT: "one"}, set()),
    "beside a leftover": (GOOD, {WHEEL: "one", "dist/old.zip": "old"}, {("build-unknown", "dist/old.zip")}),
    "rebuilt": ([*GOOD, *build("two", name="b2")], {WHEEL: "two"}, {UNTESTED}),
    "of a failed build": ([*build(end={"exit_code": 2}), *smoke()], None, {UNKNOWN}),
    "of a voided build": ([*GOOD, VOID | {"run": "b"}], None, {UNKNOWN}),
    "of a voided test run": ([*GOOD, VOID | {"run": "s"}], None, {UNTESTED}),
    "tested in part": ([*build(), *smoke(command="pytest -k starts")], None, {UNTESTED}),
    "tested by another suite": ([*build(), *smoke(suite="other")], None, {UNTESTED}),
    "tested by an import": ([*build(), *smoke(used=[])], None, {UNTESTED}),
}


@pytest.mark.parametrize(("rows", "disk", "expected"), FILES.values(), ids=FILES)
def test_each_file_is_held_against_the_runs(rows, disk, expected):
    decision = decide(rows, disk)
    assert of_builds(decision) == expected
    assert decision.passed == (not expected)


def test_each_of_the_gates_suites_that_uses_a_file_must_have_tested_it():
    suites = SUITES | {"e2e": {"command": "e2e", "uses": "dist/*"}}
    assert decide(GOOD, suites=suites).passed
    decision = decide(GOOD, gate={"suites": [*suites]}, suites=suites)
    assert [one.suites for one in decision.findings if one.code == "build-untested"] == [("e2e",)]


def test_a_file_under_two_patterns_is_judged_once():
    decision = decide(GOOD, {WHEEL: "two"}, {"ships": ["dist/*", "dist/*.whl"]})
    assert [one.code for one in decision.findings].count("build-unknown") == len(decision.ships) == 1


def test_a_missing_file_names_only_the_suites_that_could_build_it():
    suites = SUITES | {"site": {"command": "site", "produces": "public/**"}}
    (finding,) = (one for one in decide(GOOD, {}, suites=suites).findings if one.code == "build-missing")
    assert finding.suites == ("build",)


def test_a_waiver_covers_one_path():
    disk, waivers = {WHEEL: "one", "dist/NOTES": "by hand"}, [waiver("build-unknown", "dist/NOTES")]
    assert decide(GOOD, disk, waivers=waivers).passed
    assert not decide(GOOD, disk | {"dist/old.zip": "old"}, waivers=waivers).passed


FAILED = smoke(name="s0", fails=True)
FAILURES = {
    "on the same build": ([*FAILED, *smoke()], {WHEEL: "one"}, {"test-failed"}),
    "on a file that is only absent": ([*FAILED, *smoke()], {}, {"test-failed"}),
    "on a file that was only renamed": ([*FAILED, *smoke("one", NEXT)], {NEXT: "one"}, {"test-failed"}),
    "on a build that is still here": (
        [*FAILED, *smoke("two", NEXT)],
        {WHEEL: "one", NEXT: "two"},
        {"test-failed"},
    ),
    "on another platform's build": (
        [*smoke(name="s0", fails=True, env={"os": "mac"}), *smoke("two", NEXT)],
        {NEXT: "two"},
        {"test-failed"},
    ),
    "before the new build is tested": (
        FAILED,
        {WHEEL: "two"},
        {"evidence-stale", "suite-missing"},
    ),
    "on an old build": ([*FAILED, *smoke("two")], {WHEEL: "two"}, set()),
    "on an old build of another name": ([*FAILED, *smoke("two", NEXT)], {NEXT: "two"}, set()),
}


@pytest.mark.parametrize(("rows", "disk", "expected"), FAILURES.values(), ids=FAILURES)
def test_a_failure_lasts_as_long_as_its_build(rows, disk, expected):
    assert codes(decide(rows, disk, {"suites": "smoke", "ships": []})) - {"no-results"} == expected


def test_a_ledger_cannot_have_a_file_read_that_the_policy_does_not_name():
    rows = smoke(used=listed({WHEEL: "one", "../private": "a guess"}))
    assert decide(rows, {WHEEL: "one", "../private": "other"}, {"suites": "smoke", "ships": []}).passed


@pytest.mark.parametrize("name", ["text", "markdown", "html"])
def test_each_report_lists_the_files_as_text(name):
    path = "dist/<b>\x1b[2J.whl"
    report = formats.render(decide([*build(path=path), *smoke(path=path)], {path: "one"}), name)
    assert "Files that ship" in report
    assert sha256("one")[:12] in report
    assert "\x1b" not in report
    assert ("dist/&lt;b&gt;" if name == "html" else "dist/<b>") in report


@pytest.mark.parametrize("pattern", ["", {"path": "dist/*"}])
def test_a_pattern_is_text(pattern):
    with pytest.raises(InputError, match="as text that is not empty"):
        decide(GOOD, gate={"ships": [pattern]})
