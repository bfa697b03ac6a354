import json

import pytest
from adapters.samples import (
    MILLISECONDS,
    REPORTS,
    SECONDS,
    allure,
    bruno,
    ctrf,
    dump,
    execution,
    gatling,
    go,
    items,
    jest,
    jmeter_csv,
    jmeter_xml,
    k6,
    lines,
    mochawesome,
    newman,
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
from qagate.model.limits import NESTING
from qagate.model.measures import Measure

FAILED_ATTEMPT = {"status": "failed", "errors": [{"message": "no"}], "attachments": [{"path": "shot.png"}]}
ABORTED = (
    '<RunInfos><RunInfo outcome="Error"><Text>The active test run was aborted.</Text></RunInfo></RunInfos>'
)
TWO_WORKERS = [
    row
    for pair in zip(phases(worker_id="gw0"), phases("failed", worker_id="gw1"), strict=True)
    for row in pair
]


def rows(*outcomes):
    return f"<InnerResults>{''.join(map(execution, outcomes))}</InnerResults>"


def fixture(status):
    return {"c-container.json": dump({"children": ["0"], "afters": [{"name": "db", "status": status}]})}


OUTCOMES = {
    "pytest: a rerun that passed": (reportlog(*phases("rerun"), *phases()), "flaky"),
    "pytest: a rerun with no teardown between": (reportlog(*phases("rerun")[:2], *phases()), "flaky"),
    "pytest: a rerun that never came": (reportlog(*phases("rerun")), "failed"),
    "pytest: a failed teardown": (reportlog(*phases()[:2], phase("teardown", "failed"), code=1), "failed"),
    "pytest: an expected failure": (reportlog(*phases("skipped", wasxfail="")), "skipped"),
    "pytest: fixtures only": (reportlog(phase("setup"), phase("teardown")), "skipped"),
    "pytest: a failed subtest": (
        reportlog(
            phase("setup"), phase("call", "failed") | {"$report_type": "SubtestReport"}, *phases()[1:], code=1
        ),
        "failed",
    ),
    "pytest: a worker crashed": (
        reportlog(phase("setup", worker_id="gw1"), phase("???", "failed"), code=1),
        "failed",
    ),
    "pytest: one test on two workers": (reportlog(*TWO_WORKERS, code=1), "passed failed"),
    "pytest: a collection error": (
        reportlog({"$report_type": "CollectReport", "outcome": "failed"}, code=1),
        "failed",
    ),
    "pytest: left in a test": (reportlog(phase("setup")), "run-incomplete"),
    "pytest: killed": (reportlog(*phases(), code=None), "passed run-incomplete"),
    "pytest: killed, then run again": (reportlog(code=None) + reportlog(*phases()), "run-incomplete passed"),
    "pytest: interrupted": (reportlog(*phases(), code=2), "passed run-incomplete"),
    "pytest: a coverage floor": (reportlog(*phases(), code=1), "passed run-failed"),
    "pytest: unknown": (reportlog(*phases("odd")), "failed"),
    "playwright: flaky": (playwright("flaky", [FAILED_ATTEMPT, {"status": "passed"}]), "flaky"),
    "playwright: an expected failure": (
        playwright(attempts=[FAILED_ATTEMPT], expectedStatus="failed"),
        "skipped",
    ),
    "playwright: an unexpected pass": (playwright("unexpected", expectedStatus="failed"), "failed"),
    "playwright: interrupted": (playwright("skipped", [{"status": "interrupted"}]), "skipped run-incomplete"),
    "playwright: never started": (playwright("skipped", []), "skipped run-incomplete"),
    "playwright: skipped on purpose": (playwright("skipped", [], expectedStatus="skipped"), "skipped"),
    "playwright: a global error": (playwright(root={"errors": [{"message": "no"}]}), "passed failed"),
    "playwright: totals": (playwright(root={"stats": {"unexpected": 1}}), "passed run-failed"),
    "playwright: unknown": (playwright("odd"), "failed"),
    "jest: a retry": (jest(invocations=2), "flaky"),
    "jest: vitest's retry": (jest(failureMessages=["no"]), "flaky"),
    "jest: an expected failure": (jest(failing=True), "skipped"),
    "jest: todo": (jest("todo"), "skipped"),
    "jest: a hook": (jest(file={"status": "failed"}, root={"success": False}), "passed failed"),
    "jest: a coverage floor": (jest(root={"success": False}), "passed run-failed"),
    "jest: interrupted": (jest(root={"wasInterrupted": True}), "passed run-incomplete"),
    "jest: unknown": (jest("odd"), "failed"),
    "go: only leaves": (go("run A", "run A/b", "skip A/b", "pass A", "pass"), "skipped"),
    "go: a subtest fails its parent": (go("run A", "run A/b", "fail A/b", "fail A", "fail"), "failed"),
    "go: a parent fails alone": (go("run A", "run A/b", "pass A/b", "fail A", "fail"), "failed passed"),
    "go: repeats are not retries": (go("run A", "fail A", "run A", "pass A", "fail"), "failed passed"),
    "go: a timeout": (go("run A", "fail"), "failed"),
    "go: a crash after the tests": (go("run A", "pass A", "fail"), "passed failed"),
    "go: killed": (go("run A", "pass A"), "passed run-incomplete"),
    "go: a benchmark": (go("run A", "pass A", "run BenchmarkB", "pass"), "passed"),
    "go: a build error": (go("pass", {"ImportPath": "b", "Action": "build-fail"}), "failed"),
    "go: an old build error": (go("pass", "FAIL\tb [build failed]"), "failed"),
    "go: standard error too": ("go: downloading x v1\n" + go("run A", "pass A", "pass"), "passed"),
    "go: cached": (
        go(
            "run A",
            "pass A",
            {"Action": "output", "Package": "app", "Output": "ok  \tapp\t(cached)\n"},
            "pass",
        ),
        "passed result-cached",
    ),
    "go: unknown": (go("run A", "odd A", "pass"), "run-incomplete"),
    "mochawesome: a hook": (
        mochawesome(suite={"afterHooks": [{"fail": True}, {}]}, stats={"other": 1}),
        "failed passed",
    ),
    "mochawesome: totals": (mochawesome(stats={"other": 1}), "passed run-failed"),
    "mochawesome: totals that cancel": (mochawesome(stats={"other": 1, "failures": -1}), "passed"),
    "mochawesome: not run": (mochawesome(None, skipped=True), "skipped"),
    "mochawesome: unknown": (mochawesome(None), "failed"),
    "ctrf: a retry": (ctrf(retries=1), "flaky"),
    "ctrf: interrupted": (ctrf(start=MILLISECONDS, stop=0), "run-incomplete"),
    "ctrf: totals": (ctrf(summary={"failed": 1}), "passed run-failed"),
    "ctrf: unknown": (ctrf("other"), "failed"),
    "tap: directives": (
        lines("1..3", "not ok 1 # TODO x", "ok 2 # Skipped", r"ok 3 a \# SKIP"),
        "passed skipped skipped",
    ),
    "tap: only leaves": (lines("    ok 1 a", "    1..1", "ok 1 suite", "1..1"), "passed"),
    "tap: a suite fails alone": (lines("    ok 1 a", "    1..1", "not ok 1 suite", "1..1"), "passed failed"),
    "tap: a suite hides a failure": (lines("    not ok 1 a", "    1..1", "ok 1 suite", "1..1"), "failed"),
    "tap: an empty suite": (lines("ok 1 suite", "  ---", "  type: 'suite'", "  ...", "1..1"), "skipped"),
    "tap: braces": (
        lines("1..2", "not ok 1 s {", "    1..1", "    not ok 1 a", "}", "ok 2 b"),
        "failed passed",
    ),
    "tap: cut inside braces": (lines("1..1", "ok 1 s {"), "run-incomplete passed"),
    "tap: a diagnostic is no test": (
        lines("ok 1", "  ---", "  out: |", "    not ok 9", "  ...", "1..1"),
        "passed",
    ),
    "tap: an unclosed diagnostic": (lines("ok 1", "  ---", "not ok 2", "1..2"), "passed failed"),
    "tap: a banner and CRLF": ("> app test\r\n\r\nok 1 a\r\n1..1\r\n", "passed"),
    "tap: two programs": (lines("ok 1", "1..1", "1..1", "not ok 1"), "passed failed"),
    "tap: no plan": (lines("ok 1"), "run-incomplete passed"),
    "tap: fewer than planned": (lines("1..2", "ok 1"), "passed run-incomplete"),
    "tap: outside the plan": (lines("1..1", "ok 2"), "passed run-incomplete"),
    "tap: bailed out": (lines("1..1", "ok 1", "Bail out! no database"), "run-incomplete passed"),
    "trx: rows": (trx(execution("Failed", rows("Passed", "Failed")), outcome="Failed"), "passed failed"),
    "trx: a test fails apart from its rows": (trx(execution("Failed", rows("Passed"))), "passed failed"),
    "trx: not executed": (trx(execution("NotExecuted")), "skipped"),
    "trx: only the run failed": (trx(execution(), outcome="Failed"), "passed run-failed"),
    "trx: the host crashed": (trx(execution(), outcome="Failed", summary=ABORTED), "passed run-incomplete"),
    "trx: aborted": (trx(execution(), outcome="Aborted"), "passed run-incomplete"),
    "trx: totals": (trx(execution(), summary='<Counters timeout="1"/>'), "passed run-failed"),
    "trx: unknown": (trx(execution("Odd")), "failed"),
    "allure: a retry": (allure("broken", "passed"), "flaky"),
    "allure: a skip undoes no failure": (allure("failed", "skipped"), "failed"),
    "allure: no history": (allure("failed", "passed", historyId=None), "passed failed"),
    "allure: a fixture": (allure("passed") | fixture("broken"), "passed failed"),
    "allure: a fixture that its test shows": (allure("broken") | fixture("broken"), "failed"),
    "allure: a fixture that never ran": (allure("passed") | fixture(None), "passed"),
    "allure: a global error": (
        allure("passed") | {"g-globals.json": dump({"errors": [{}]})},
        "passed failed",
    ),
    "allure: interrupted": (allure("passed", stage="interrupted"), "run-incomplete"),
    "allure: unknown": (allure("unknown"), "failed"),
    "newman: skipped": (newman(skipped=True), "skipped"),
    "newman: a script sent a request": (newman(copies=2), "passed"),
    "newman: a script error": (newman(run={"failures": [{"at": "test-script"}]}), "passed failed"),
    "newman: totals": (newman(run={"stats": {"assertions": {"failed": 1}}}), "passed run-failed"),
    "newman: aborted": (newman(run={"error": {"message": "timed out"}}), "passed run-incomplete"),
    "bruno: no connection": (bruno(None, status="error", error="hang up"), "failed"),
    "bruno: skipped": (bruno(None, status="skipped"), "skipped"),
    "bruno: an unchecked error response": (bruno(None, response={"status": 500}), "skipped"),
    "bruno: an expected error response": (bruno(response={"status": 404}), "passed"),
    "bruno: totals": (bruno(summary={"errorRequests": 1}), "passed run-failed"),
    "bruno: unknown": (bruno("odd"), "failed"),
    "k6: exported thresholds": (k6(m={"thresholds": {"a": False, "b": True}}), "passed failed"),
    "k6: handled thresholds": (
        k6(m={"thresholds": {"a": {"ok": True}, "b": {"ok": False}}}),
        "passed failed",
    ),
    "k6: no samples": (k6(http_req_duration={"max": 0, "thresholds": {"a": False}}), "skipped"),
    "k6: totals": (dump({"root_group": {}, "metrics": {"checks": {"fails": 1}}}), "run-failed"),
    "k6: unknown": (k6(m={"thresholds": {"a": None}}), "failed"),
    "jmeter: semicolons": (jmeter_csv("TRUE", "FALSE", separator=";"), "passed failed"),
    "jmeter: appended": (jmeter_csv("true") + "\n" + jmeter_csv("false"), "passed failed"),
    "jmeter: only top-level samples": (jmeter_xml("false", '<sample s="true" lb="b"/>'), "failed"),
    "jmeter: unknown": (jmeter_csv("odd"), "failed"),
    "gatling: unknown": (gatling("odd"), "failed"),
}


@pytest.mark.parametrize(("report", "expected"), OUTCOMES.values(), ids=OUTCOMES)
def test_outcomes(tmp_path, report, expected):
    assert told(write(tmp_path, report)) == expected


# The failure in each format's sample: its id, a word on its source line, and whether it has a date.
FAILURES = {
    "junit": ("t::b", 'name="b"', True),
    "pytest-reportlog": ("t.py::a", '"failed"', True),
    "playwright": ("shop.spec.ts::cart::a", '"title": "a"', True),
    "jest": ("shop.test.js::cart::a", '"title": "a"', True),
    "go-test": ("app::TestA", '"fail"', True),
    "mochawesome": ("e2e/shop.cy.js::cart::a", '"title": "a"', True),
    "ctrf": ("cart::a", '"name": "a"', True),
    "tap": ("b", "not ok", False),
    "trx": ("Shop.Cart::a", "UnitTestResult", True),
    "newman": ("cart::get::a", '"assertion": "a"', True),
    "bruno": ("cart.bru::a", "cart.bru", False),
    "k6": ("cart::a", '"name": "a"', False),
    "jmeter csv": ("a", "false", True),
    "jmeter xml": ("a", "false", True),
    "gatling": ("Shop::Global::95th percentile of response time is less than 300", "95th", True),
}


@pytest.mark.parametrize("name", FAILURES)
def test_a_failure_has_an_id_a_line_and_a_date(tmp_path, name):
    (test, word, dated), report = FAILURES[name], REPORTS[name][1]
    (failure,) = (result for result in results(write(tmp_path, report)) if result.status == "failed")
    assert (failure.test, failure.time) == (test, SECONDS if dated else None)
    assert word in report.splitlines()[failure.line - 1]


PAIRS = [("scenario", "A-1"), ("level", "L2"), ("fact.build", "7")]
ATTRS = [{"Action": "attr", "Package": "app", "Test": "A", "Key": k, "Value": v} for k, v in PAIRS]
PROPERTIES = "".join(f"<Property><Key>{k}</Key><Value>{v}</Value></Property>" for k, v in PAIRS)
LABELLED = {
    "pytest": reportlog(*phases(user_properties=PAIRS)),
    "playwright annotations": playwright(annotations=[{"type": k, "description": v} for k, v in PAIRS]),
    "playwright tags": playwright(tags=[f"{k}:{v}" for k, v in PAIRS]),
    "vitest": jest(meta=dict(PAIRS)),
    "go, from the parent": go("run A", *ATTRS, "run A/b", "pass A/b", "pass A", "pass"),
    "mochawesome": mochawesome(context=json.dumps([{"title": k, "value": v} for k, v in PAIRS])),
    "ctrf": ctrf(labels=dict(PAIRS)),
    "trx": trx(execution(), definition=f"<Properties>{PROPERTIES}</Properties>"),
    "allure": allure("passed", labels=[{"name": k, "value": v} for k, v in PAIRS]),
}
TAGGED = {
    "playwright": playwright(tags=["A-1"]),
    "ctrf": ctrf(tags=["@A-1"]),
    "trx": trx(execution(), definition='<TestCategory><TestCategoryItem TestCategory="A-1"/></TestCategory>'),
    "allure tag": allure("passed", labels=[{"name": "tag", "value": "A-1"}]),
    "allure id": allure("passed", labels=[{"name": "AS_ID", "value": "A-1"}]),
    "allure link": allure("passed", links=[{"url": "https://tracker.example/A-1"}]),
}


@pytest.mark.parametrize("report", LABELLED.values(), ids=LABELLED)
def test_scenario_level_and_facts(tmp_path, report):
    assert [(r.scenarios, r.level, r.facts) for r in results(write(tmp_path, report))] == [
        (("A-1",), "L2", {"build": "7"})
    ]


@pytest.mark.parametrize("report", TAGGED.values(), ids=TAGGED)
def test_a_tag_is_only_a_possible_scenario(tmp_path, report):
    assert [(r.scenarios, r.tags) for r in results(write(tmp_path, report))] == [((), ("A-1",))]


def test_a_playwright_failure_has_its_project_and_attachments(tmp_path):
    (result,) = results(write(tmp_path, playwright("unexpected", [FAILED_ATTEMPT], projectName="webkit")))
    assert (result.env, result.message) == ({"project": "webkit"}, "no\nattachment: shot.png")


def test_a_masked_allure_parameter_stays_out_of_the_id(tmp_path):
    parameters = [{"name": "user", "value": "u"}, {"name": "password", "value": "p", "mode": "masked"}]
    assert [r.test for r in results(write(tmp_path, allure("passed", parameters=parameters)))] == [
        "shop#a[u]"
    ]


MEASURES = {
    "k6 export": (
        k6(http_req_duration={"med": 2, "p(99.9)": 9}, http_reqs={"count": 40}, vus={"value": 1, "max": 5}),
        [("http_req_duration", 2, "ms", "median", 40), ("http_req_duration", 9, "ms", "p99.9", 40)],
    ),
    "k6 trend": (k6(wait={"contains": "time", "values": {"avg": 3}}), [("wait", 3, "ms", "mean", None)]),
    "k6 with no samples": (k6(http_req_duration={"max": 0}), []),
    "jmeter csv": (jmeter_csv("true"), [("a", 250, "ms", None, None)]),
    "jmeter xml": (jmeter_xml(), [("a", 250, "ms", None, None)]),
    "gatling": (gatling(), [("Global", 250, "ms", "p95", None)]),
    "gatling with no figure": (gatling(False, -1), []),
}


@pytest.mark.parametrize(("report", "expected"), MEASURES.values(), ids=MEASURES)
def test_a_summary_is_never_passed_off_as_a_sample(tmp_path, report, expected):
    measures = [item for item in items(write(tmp_path, report)) if isinstance(item, Measure)]
    assert [(m.name, m.value, m.unit, m.stat, m.count) for m in measures] == expected


REFUSALS = {
    "tests that are no list": ("jest", jest(root={"testResults": 3}), "`testResults` is not a list"),
    "a collection with no run": ("newman", dump({"collection": {"item": []}}), "`run` is missing"),
    "deep suites": ("playwright", '{"suites":[' * (NESTING + 2) + "]}" * (NESTING + 2), "nest deeper"),
    "deep subtests": ("tap", "    " * NESTING + "ok 1\n", "nest deeper"),
    "a short row": ("jmeter", jmeter_csv("true") + "1,2,a\n", "3 fields"),
    "no header": ("jmeter", "1,2,a,true\n", "no header"),
    "a damaged attempt": ("allure", allure("passed") | {"x-result.json": "{"}, "x-result.json"),
    "a file for a folder": ("allure", "{}", "not a folder"),
}


@pytest.mark.parametrize(("format", "report", "cause"), REFUSALS.values(), ids=REFUSALS)
def test_refusals(tmp_path, format, report, cause):
    with pytest.raises(Unreadable, match=cause):
        items(write(tmp_path, report), format)


BUILD_OUTPUT = [
    {"ImportPath": "b", "Action": "build-output", "Output": text} for text in ("# b\n", "b.go:1: no\n")
]
FIRST_LINES = {
    "tap, plain": (lines("not ok 1", "  ---", "  at: x", "  error: 'no'", "  ...", "1..1"), "no"),
    "tap, a block": (lines("not ok 1", "  ---", "  error: |-", "    no", "  ...", "1..1"), "no"),
    "tap, nested": (lines("not ok 1", "  ---", "  error:", '    message: "no"', "  ...", "1..1"), "no"),
    "go": (
        go(*BUILD_OUTPUT, {"Action": "fail", "Package": "app", "FailedBuild": "b"}),
        "it does not build: b.go:1: no",
    ),
}


@pytest.mark.parametrize(("report", "first"), FIRST_LINES.values(), ids=FIRST_LINES)
def test_a_message_starts_with_the_error(tmp_path, report, first):
    assert [result.message.splitlines()[0] for result in results(write(tmp_path, report))] == [first]


@pytest.mark.parametrize(
    ("after", "rules", "expected"),
    [
        pytest.param([], 2, "run-incomplete", id="cut there"),
        pytest.param([], 1, "", id="as the first rules read it"),
        pytest.param([{"Action": "pass", "Package": "b"}], 2, "", id="only a warning"),
    ],
)
def test_a_go_run_does_not_end_with_the_compilers_output(tmp_path, after, rules, expected):
    report = lines(*map(json.dumps, [*BUILD_OUTPUT, *after]))
    assert told(write(tmp_path, report), rules=rules) == expected
