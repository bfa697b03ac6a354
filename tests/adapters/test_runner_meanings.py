"""What runners write and mean otherwise. Each case also has its reading under revision 1 of the rules,
which a sealed bundle needs in order to replay."""

import pytest
from adapters.samples import (
    MILLISECONDS,
    SECONDS,
    WHEN,
    allure,
    case,
    ctrf,
    dump,
    execution,
    go,
    items,
    jest,
    junit,
    lines,
    mochawesome,
    phase,
    phases,
    playwright,
    reportlog,
    results,
    told,
    trx,
    write,
)

from qagate.model.errors import Unreadable
from qagate.model.measures import Measure

MAY_FAIL = '<skipped message="TEST_CASE tagged with !mayfail"/><failure/>'
FAILED, SKIPPED, PASSED = ({"status": status} for status in ("failed", "skipped", "passed"))
BROKEN_FIXTURE = {"c-container.json": dump({"children": ["0"], "befores": [{"name": "db", **FAILED}]})}


def ctest(reason):
    return junit(case(f'<skipped message="{reason}"/>', 'status="notrun"', name="t"))


def from_pytest(total, *cases):
    return f'<testsuites><testsuite name="pytest" tests="{total}">{"".join(cases)}</testsuite></testsuites>'


def printed(test, output):
    return {"Action": "output", "Package": "app", "Test": test, "Output": output}


def subtests(*outcomes):
    inner = [phase("call", outcome) | {"$report_type": "SubTestReport"} for outcome in outcomes]
    return reportlog(phase("setup"), *inner, *phases()[1:])


def currencies(**parameter):
    first, second = (
        allure("failed", "passed", parameters=[{"name": "currency", "value": value, **parameter}])
        for value in ("EUR", "USD")
    )
    return first | {"8-result.json": second["8-result.json"]}


def limited(counts, metric="checks", crossed=False, limit="rate>0.9", fails=1):
    metrics = {"checks": {"passes": 50, "fails": 1}}
    metrics[metric] = {"passes": 50, "fails": fails, "thresholds": {limit: crossed}}
    check = {"name": "a", "passes": counts[0], "fails": counts[1]}
    return dump({"root_group": {"checks": [check]}, "metrics": metrics})


# A report, what it means, and how revision 1 read it.
MEANINGS = {
    "catch2: an expected failure": (junit(case(MAY_FAIL)), "skipped", "failed"),
    "catch2: it explains no failure in the totals": (
        junit(case(MAY_FAIL), attributes='failures="1"'),
        "skipped run-failed",
        "failed",
    ),
    "ctest: no configuration": (ctest("Missing Configuration"), "failed", "skipped"),
    "ctest: no resources": (ctest("Insufficient resources"), "failed", "skipped"),
    "ctest: the test asked": (ctest("SKIP_RETURN_CODE=77"), "skipped", "skipped"),
    "not ctest": (junit(case('<skipped message="later"/>', 'status="notrun"')), "skipped", "skipped"),
    "flank: flaky": (junit(case("<failure/>", 'flaky="true"')), "flaky", "failed"),
    "flaky, with no attempt kept": (junit(case("", 'flaky="true"')), "flaky", "passed"),
    "flaky, but counted as a failure": (
        junit(case("<failure/>", 'flaky="true"'), attributes='failures="1"'),
        "flaky run-failed",
        "failed",
    ),
    "not flaky": (junit(case("<failure/>", 'flaky="false"')), "failed", "failed"),
    "phpunit: a warning": (junit(case(r'<warning type="PHPUnit\Framework\Warning"/>')), "skipped", "passed"),
    "pytest: reruns that failed": (
        from_pytest(2, case(), case(name="b"), case(), case("<failure/>")),
        "passed failed",
        "failed passed passed passed",
    ),
    "pytest: a rerun that passed": (from_pytest(1, case(), case()), "flaky", "passed passed"),
    "pytest: a rerun that skipped": (from_pytest(1, case(), case("<skipped/>")), "failed", "skipped passed"),
    "pytest: run twice on purpose": (from_pytest(2, case(), case()), "passed passed", "passed passed"),
    "pytest: merged reports": (
        f"<testsuites>{from_pytest(1, case()) * 2}</testsuites>",
        "passed passed",
        "passed passed",
    ),
    "pytest: all subtests skipped": (subtests("skipped", "skipped"), "skipped", "passed"),
    "pytest: some subtests skipped": (subtests("skipped", "passed"), "passed", "passed"),
    "go: a lost end event": (
        go("run A", "run A/b", printed("A/b", "x--- PASS: A (0.00s)\n"), "pass A/b", "pass"),
        "passed",
        "passed run-incomplete",
    ),
    "go: a lost skip": (
        go("run A", printed("A", "x--- SKIP: A (0.00s)\n"), "pass"),
        "skipped",
        "run-incomplete",
    ),
    "go: an event outranks what was printed": (
        go("run A", printed("A", "--- PASS: A (0.00s)\n"), "fail A", "fail"),
        "failed",
        "failed",
    ),
    "go: printed, and then killed": (
        go("run A", printed("A", "x--- PASS: A (0.00s)\n")),
        "run-incomplete",
        "run-incomplete",
    ),
    "go: a parent skips the rest": (
        go("run A", "run A/b", "pass A/b", "skip A", "pass"),
        "skipped passed",
        "passed",
    ),
    "playwright: failed, then skipped": (playwright("flaky", [FAILED, SKIPPED]), "failed", "flaky"),
    "playwright: skipped, then failed": (playwright("flaky", [SKIPPED, FAILED]), "failed", "flaky"),
    "playwright: flaky tests fail the run": (
        playwright(
            "flaky",
            [FAILED, PASSED],
            root={"config": {"failOnFlakyTests": True}, "stats": {"flaky": 1}},
        ),
        "flaky run-failed",
        "flaky",
    ),
    "vitest: pending": (jest("pending", meta={}), "skipped run-incomplete", "skipped"),
    "jest: pending": (jest("pending"), "skipped", "skipped"),
    "ctrf: an expected failure": (ctrf(rawStatus="failed"), "skipped", "passed"),
    "trx: pending": (trx(execution("Pending")), "run-incomplete skipped", "skipped"),
    "allure: other parameters": (currencies(), "passed failed", "flaky"),
    "allure: other masked parameters": (currencies(mode="masked"), "passed failed", "flaky"),
    "allure: other excluded parameters": (currencies(excluded=True), "flaky", "flaky"),
    "allure: the fixture of an xfail": (
        allure("skipped", statusDetails={"message": "XFAIL no printer"}) | BROKEN_FIXTURE,
        "skipped",
        "skipped failed",
    ),
    "allure: a fixture that made its test skip": (
        allure("skipped") | BROKEN_FIXTURE,
        "skipped failed",
        "skipped failed",
    ),
    "allure: interrupted": (allure("skipped", stage="interrupted"), "run-incomplete", "skipped"),
    "tap: skip in a failure's name": (lines("1..1", "not ok 1 drops # skip"), "failed", "skipped"),
    "tap: node skips and then throws": (
        lines("TAP version 13", "not ok 1 - a # SKIP db", "1..1"),
        "failed",
        "skipped",
    ),
    "tap: a skip of bats": (lines("TAP version 13", "1..1", "not ok 1 a # SKIP db"), "skipped", "skipped"),
    "tap: a skip in version 14": (
        lines("TAP version 14", "1..1", "not ok 1 - a # skip"),
        "skipped",
        "skipped",
    ),
    "tap: todo in the name of a bats test": (
        lines("1..1", "not ok 1 lists # TODO items", "# (in test file a.bats, line 1)"),
        "failed",
        "skipped",
    ),
    "tap: todo in the name of a tape test": (
        lines("not ok 1 lists # TODO items", "1..1", "# fail  1"),
        "run-failed skipped",
        "skipped",
    ),
    "tap: words that start like directives": (
        lines("1..2", "ok 1 shows #skipLink", "not ok 2 shows #todo-list"),
        "passed failed",
        "skipped skipped",
    ),
    "tap: node's expected failure": (lines("ok 1 - a # EXPECTED FAILURE", "1..1"), "skipped", "passed"),
    "k6: a tolerated check": (limited((50, 1)), "passed passed", "passed failed"),
    "k6: tolerated by its tag": (limited((50, 1), "checks{kind:a}"), "passed passed", "passed failed"),
    "k6: another tag's threshold": (
        limited((50, 1), "checks{kind:a}", fails=0),
        "passed failed",
        "passed failed",
    ),
    "k6: past the threshold": (limited((50, 1), crossed=True), "failed failed", "failed failed"),
    "k6: a threshold that limits nothing": (
        limited((50, 1), limit="rate>=0"),
        "passed failed",
        "passed failed",
    ),
    "k6: a check that never passed": (limited((0, 1)), "passed failed", "passed failed"),
}


@pytest.mark.parametrize(("report", "meaning", "as_sealed"), MEANINGS.values(), ids=MEANINGS)
def test_meanings(tmp_path, report, meaning, as_sealed):
    path = write(tmp_path, report)
    assert (told(path), told(path, rules=1)) == (meaning, as_sealed)


def jest_files(*files):
    listed = [
        {"name": path, "assertionResults": [{"title": title, "status": status} for title, status in tests]}
        for path, tests in files
    ]
    return jest(root={"testResults": listed})


SKIP_AND_PASS = [("a", "pending"), ("a", "passed")]
# A report, and the former id of each test id in it.
NAMESAKES = {
    "jest: files of one name": (
        jest_files(
            ("/ci/src/pay/index.js", [("a", "pending"), ("b", "passed")]),
            ("/ci/src/cart/index.js", [("a", "passed")]),
        ),
        {"pay/index.js::a": "index.js::a", "cart/index.js::a": "index.js::a", "index.js::b": None},
    ),
    "jest: on Windows, one in the other's folder": (
        jest_files((r"C:\ci\pay\index.js", [("a", "passed")]), (r"C:\ci\index.js", [("a", "passed")])),
        {"pay/index.js::a": "index.js::a", "index.js::a": "index.js::a"},
    ),
    "jest: one file in two projects": (
        jest_files(("/ci/a.js", SKIP_AND_PASS[:1]), ("/ci/a.js", SKIP_AND_PASS[1:])),
        {"a.js::a": None},
    ),
    "jest: one title twice": (
        jest_files(("/ci/a.js", SKIP_AND_PASS)),
        {"a.js::a": None, "a.js::a[#2]": "a.js::a"},
    ),
    "ctrf": (
        ctrf().replace(
            '"tests": [', '"tests": [{"name": "cart::a", "filePath": "b.js", "status": "skipped"},'
        ),
        {"b.js::cart::a": "cart::a", "cart::a": None},
    ),
    "tap": (lines("1..3", "ok 1 a # SKIP", "ok 2 a", "ok 3 a"), {"a": None, "a[#2]": "a"}),
    "node's junit": (
        junit(case("<skipped/>"), case()).replace('classname="t"', 'classname="test"'),
        {"test::a": None, "test::a[#2]": "test::a"},
    ),
    "other junit, where a repeat is one test": (junit(case("<skipped/>"), case()), {"t::a": None}),
    "mochawesome": (
        mochawesome(suite={"tests": [{"title": title, "state": state} for title, state in SKIP_AND_PASS]}),
        {"e2e/shop.cy.js::cart::a": None, "e2e/shop.cy.js::cart::a[#2]": "e2e/shop.cy.js::cart::a"},
    ),
    "trx": (
        trx(execution("NotExecuted"), execution()),
        {"Shop.Cart::a": None, "Shop.Cart::a[#2]": "Shop.Cart::a"},
    ),
}


@pytest.mark.parametrize(("report", "former_ids"), NAMESAKES.values(), ids=NAMESAKES)
def test_only_namesakes_get_another_id(tmp_path, report, former_ids):
    path = write(tmp_path, report)
    assert {result.test: result.former_id for result in results(path)} == former_ids
    assert {result.test for result in items(path, rules=1)} == {old or new for new, old in former_ids.items()}


RUN_ERROR = '<RunInfos><RunInfo outcome="Error"><Text>the disk is full</Text></RunInfo></RunInfos>'
LOGGED_AFTER = "<ErrorInfo><Message>the disk is full</Message></ErrorInfo><Message>step 3</Message>"
CAUSES = {
    "trx: a failed run": trx(execution(), outcome="Failed", summary=RUN_ERROR),
    "trx: an aborted run": trx(execution(), outcome="Aborted", summary=RUN_ERROR),
    "trx: a test that also logged": trx(execution("Failed", LOGGED_AFTER)),
    "jest": jest(root={"success": False, "runExecError": {"message": "the disk is full"}}),
}


@pytest.mark.parametrize("report", CAUSES.values(), ids=CAUSES)
def test_a_cause_that_the_file_gives_is_quoted(tmp_path, report):
    assert "the disk is full" in items(write(tmp_path, report))[-1].message


@pytest.mark.parametrize(
    "odd", ["\ufffe", "\uffff", "&#xFFFE;", "&#65535;", "&#xd83d;", "&#55357;"], ids=ascii
)
def test_a_character_that_xml_forbids_loses_no_report(tmp_path, odd):
    path = write(tmp_path, junit(case(name=f"{odd}&#55203;")))
    assert [result.test for result in results(path)] == ["t::\ufffd\ud7a3"]
    with pytest.raises(Unreadable):
        items(path, rules=1)


def machine_readable(fails, counted):
    checks = {
        "metrics": [{"name": "checks_failed", "type": "rate", "values": {"matches": counted, "total": 9}}],
        "results": [{"name": "a", "passes": 8, "fails": fails}],
    }
    metrics = [
        {"name": "wait", "type": "trend", "contains": "time", "values": {"p95": 7}},
        {"name": "vus", "type": "gauge", "values": {"value": 1, "min": 1, "max": 5}},
    ]
    config = {"duration": 1, "execution": "local", "script": "//" * 40_000}
    metadata = {"generated_at": WHEN, "k6_version": "1.5.0"}
    return dump({"config": config, "metadata": metadata, "results": {"checks": checks, "metrics": metrics}})


@pytest.mark.parametrize(
    ("fails", "counted", "expected"), [(0, 0, "passed"), (1, 1, "failed"), (0, 1, "passed run-failed")]
)
def test_the_machine_readable_summary_of_k6(tmp_path, fails, counted, expected):
    path = write(tmp_path, machine_readable(fails, counted))
    measures = [(m.name, m.stat, m.value, m.unit, m.time) for m in items(path) if isinstance(m, Measure)]
    assert (told(path), measures) == (expected, [("wait", "p95", 7, "ms", SECONDS)])


def sample(success, tail):
    return f'{MILLISECONDS},250,"pay, once",200,OK,Users 1-1,text,{success},{tail}'


@pytest.mark.parametrize(
    ("tail", "first_line"),
    [
        pytest.param('"too\nslow",9,9,1,1,http://shop.test/,5,0,1', "too", id="17 columns"),
        pytest.param("9,1,1,5", "200 OK", id="12 columns"),
    ],
)
def test_jmeter_with_no_header(tmp_path, tail, first_line):
    path = write(tmp_path, lines(sample("false", tail), sample("true", tail)))
    failed, passed = results(path)
    assert (failed.test, failed.status, failed.time, passed.status) == (
        "pay, once",
        "failed",
        SECONDS,
        "passed",
    )
    assert failed.message.splitlines()[0] == first_line


def test_jmeter_with_no_header_and_other_columns_is_refused(tmp_path):
    with pytest.raises(Unreadable, match="no header"):
        items(write(tmp_path, f"{MILLISECONDS},250,pay,200,OK,true,9,false,1,1\n"), "jmeter")
