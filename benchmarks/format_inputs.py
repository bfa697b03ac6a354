"""One green run, written in each report format. JSON is indented, so that qagate has lines to find."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import orjson

_AREAS = ("billing", "cart", "login", "search", "shipping", "refunds", "profile")
_CLAIMS = ("accepts a valid order", "rejects an expired token", "keeps the total of basket")
_RARE = {7: "skipped", 23: "flaky"}
_WHEN, _MILLISECONDS = "2026-01-01T00:00:00Z", 1_767_225_600_000
_ERROR = "expected 200, but got 503"


class Test(NamedTuple):
    number: int
    file: str
    suite: str
    name: str
    status: str

    def word(self, passed: str, skipped: str) -> str:
        """A flaky test passed in the end."""
        return skipped if self.status == "skipped" else passed

    @property
    def earlier(self) -> list[str]:
        """The error of each attempt before the last."""
        return [_ERROR] if self.status == "flaky" else []


def green_tests(count: int) -> list[Test]:
    """Ten to a suite and fifty to a file. One in fifty is skipped, and another is flaky."""
    return [
        Test(n, f"{_AREAS[n // 50 % 7]}_{n // 50}", f"Flow{n // 10}", f"{_CLAIMS[n % 3]} {n}", status)
        for n in range(count)
        for status in [_RARE.get(n % 50, "passed")]
    ]


def _by(field: str, tests: Iterable[Test]) -> Iterator[tuple[str, list[Test]]]:
    return ((name, list(group)) for name, group in groupby(tests, attrgetter(field)))


def _json(value: object) -> str:
    return orjson.dumps(value, option=orjson.OPT_INDENT_2).decode()


def _lines(rows: Iterable[object]) -> str:
    return "".join(f"{row if isinstance(row, str) else orjson.dumps(row).decode()}\n" for row in rows)


def junit(tests: list[Test]) -> str:
    bodies = {"skipped": "<skipped/>", "flaky": f'<flakyFailure message="{_ERROR}"/>'}
    rows = ["<testsuites>"]
    for file, group in _by("file", tests):
        rows.append(f'<testsuite name="{file}" timestamp="{_WHEN}" tests="{len(group)}">')
        for t in group:
            body = bodies.get(t.status, "")
            rows.append(
                f'<testcase classname="{file}.{t.suite}" name="{t.name}" time="0.02">{body}</testcase>'
            )
        rows.append("</testsuite>")
    return _lines([*rows, "</testsuites>"])


def pytest_reportlog(tests: list[Test]) -> str:
    rows: list[object] = [{"pytest_version": "9.0.0", "$report_type": "SessionStart"}]
    for t in tests:
        test = {"nodeid": f"tests/test_{t.file}.py::{t.suite}::test_{t.name.replace(' ', '_')}"}
        common = {**test, "start": _MILLISECONDS / 1000 + t.number, "$report_type": "TestReport"}
        for call in ["rerun"] * len(t.earlier) + [t.word("passed", "skipped")]:
            phases = {"setup": "passed", "call": call, "teardown": "passed"}
            rows += [{**common, "when": when, "outcome": word} for when, word in phases.items()]
    return _lines([*rows, {"exitstatus": 0, "$report_type": "SessionFinish"}])


def playwright(tests: list[Test]) -> str:
    def spec(t: Test) -> object:
        attempts = [{"status": "failed", "errors": [{"message": error}]} for error in t.earlier]
        last = {"status": t.word("passed", "skipped"), "duration": 20, "startTime": _WHEN}
        status = "expected" if t.status == "passed" else t.status
        test = {"expectedStatus": last["status"], "results": [*attempts, last], "status": status}
        return {"title": t.name, "tests": [{**test, "projectName": "chromium"}]}

    def suites(group: list[Test]) -> object:
        return [{"title": suite, "specs": [*map(spec, each)]} for suite, each in _by("suite", group)]

    files = [{"title": f"{file}.spec.ts", "suites": suites(group)} for file, group in _by("file", tests)]
    config = {"rootDir": "/app", "forbidOnly": True}
    return _json({"config": config, "suites": files, "stats": {"startTime": _WHEN}})


def jest(tests: list[Test]) -> str:
    def result(t: Test) -> object:
        status = t.word("passed", "pending")
        return {"ancestorTitles": [t.suite], "title": t.name, "status": status, "retryReasons": t.earlier}

    files = [
        {"name": f"/app/{file}.test.js", "status": "passed", "assertionResults": [*map(result, group)]}
        for file, group in _by("file", tests)
    ]
    run = {"numTotalTests": len(tests), "success": True, "startTime": _MILLISECONDS}
    return _json({**run, "testResults": files})


def go_test(tests: list[Test]) -> str:
    def events(package: list[Test]) -> Iterator[tuple[str, dict[str, str]]]:
        yield "start", {}
        for suite, group in _by("suite", package):
            yield "run", {"Test": f"Test{suite}"}
            for t in group:
                test = {"Test": f"Test{suite}/{t.name.replace(' ', '_')}"}
                yield "run", test
                yield "output", {**test, "Output": f"=== RUN   {test['Test']}\n"}
                yield t.word("pass", "skip"), test
            yield "pass", {"Test": f"Test{suite}"}
        yield "pass", {}

    return _lines(
        {"Time": _WHEN, "Action": action, "Package": f"example.com/shop/{file}", **fields}
        for file, package in _by("file", tests)
        for action, fields in events(package)
    )


def mochawesome(tests: list[Test]) -> str:
    def suites(group: list[Test]) -> object:
        return [
            {"title": suite, "tests": [{"title": t.name, "state": t.word("passed", "pending")} for t in each]}
            for suite, each in _by("suite", group)
        ]

    files = [{"file": f"e2e/{file}.cy.js", "suites": suites(group)} for file, group in _by("file", tests)]
    return _json({"stats": {"testsRegistered": len(tests), "start": _WHEN}, "results": files})


def ctrf(tests: list[Test]) -> str:
    rows = [
        {"name": t.name, "suite": [t.file, t.suite], "status": status, "retries": len(t.earlier)}
        for t in tests
        for status in [t.word("passed", "skipped")]
    ]
    results = {"tool": {"name": "jest"}, "summary": {"start": _MILLISECONDS}, "tests": rows}
    return _json({"reportFormat": "CTRF", "results": results})


def tap(tests: list[Test]) -> str:
    rows, suites = ["TAP version 14"], list(_by("suite", tests))
    for number, (suite, group) in enumerate(suites, 1):
        rows += [f"    ok {n} - {t.name}{t.word('', ' # SKIP')}" for n, t in enumerate(group, 1)]
        rows += [f"    1..{len(group)}", f"ok {number} - {suite}"]
    return _lines([*rows, f"1..{len(suites)}"])


def trx(tests: list[Test]) -> str:
    rows = [f'<TestRun><Times start="{_WHEN}"/><Results>']
    for t in tests:
        outcome = t.word("Passed", "NotExecuted")
        rows.append(f'<UnitTestResult testId="{t.number}" testName="{t.name}" outcome="{outcome}"/>')
    rows.append("</Results><TestDefinitions>")
    rows += [
        f'<UnitTest id="{t.number}"><TestMethod className="{t.file}.{t.suite}"/></UnitTest>' for t in tests
    ]
    return _lines([*rows, '</TestDefinitions><ResultSummary outcome="Completed"/></TestRun>'])


def newman(tests: list[Test]) -> str:
    def execution(suite: str, group: list[Test]) -> object:
        assertions = [{"assertion": t.name, "skipped": t.status == "skipped"} for t in group]
        return {"cursor": {"ref": suite}, "item": {"id": suite, "name": suite}, "assertions": assertions}

    folders = [
        {"name": file, "item": [{"id": suite, "name": suite} for suite, _ in _by("suite", group)]}
        for file, group in _by("file", tests)
    ]
    run = {"timings": {"started": _MILLISECONDS}, "executions": [execution(*s) for s in _by("suite", tests)]}
    return _json({"collection": {"item": folders}, "run": run})


def bruno(tests: list[Test]) -> str:
    def request(t: Test) -> object:
        checks = [] if t.status == "skipped" else [{"description": "responds with 200", "status": "pass"}]
        test = {"filename": f"{t.file}/{t.name}.bru"}
        return {"test": test, "name": t.name, "status": t.word("pass", "skipped"), "testResults": checks}

    return _json([{"iterationIndex": 0, "results": [*map(request, tests)], "summary": {}}])


def k6(tests: list[Test]) -> str:
    groups = [
        {"name": suite, "checks": [{"name": t.name, "passes": 20, "fails": 0} for t in group]}
        for suite, group in _by("suite", tests)
    ]
    trend = {"avg": 20, "max": 90, "p(95)": 60, "thresholds": {"p(95)<300": False}}
    metrics = {f"http_req_duration{{group:::{suite}}}": trend for suite, _ in _by("suite", tests)}
    return _json({"metrics": metrics, "root_group": {"name": "", "groups": groups}})


def jmeter_csv(tests: list[Test]) -> str:
    rows = (f"{_MILLISECONDS + t.number},{t.number % 97},{t.file} {t.name},true,200" for t in tests)
    return _lines(["timeStamp,elapsed,label,success,responseCode", *rows])


def jmeter_xml(tests: list[Test]) -> str:
    rows = (
        f'<httpSample t="{t.number % 97}" ts="{_MILLISECONDS + t.number}" s="true" lb="{t.file} {t.name}"/>'
        for t in tests
    )
    return _lines(["<testResults>", *rows, "</testResults>"])


def gatling(tests: list[Test]) -> str:
    limit = {"target": "95th percentile of response time", "condition": "is less than"}
    held = {**limit, "expectedValues": [300], "result": True, "actualValue": [250]}
    run = {"simulation": "Shop", "simulationId": "shop", "start": _MILLISECONDS}
    return _json({**run, "assertions": [{"path": f"{t.suite} / {t.name}", **held} for t in tests]})


def allure(tests: list[Test]) -> dict[str, str]:
    """A file for each attempt, so a flaky test has two."""
    files = {}
    for t in tests:
        test = {"fullName": f"{t.file}.{t.suite}#{t.name}", "name": t.name, "historyId": f"{t.number:032x}"}
        labels = [{"name": "parentSuite", "value": t.file}, {"name": "suite", "value": t.suite}]
        for n, status in enumerate(["failed"] * len(t.earlier) + [t.word("passed", "skipped")]):
            attempt = {"uuid": f"{t.number}-{n}", "status": status, "start": _MILLISECONDS + t.number + n}
            files[f"{attempt['uuid']}-result.json"] = _json({**test, **attempt, "labels": labels})
    return files


def junit_by_suite(tests: list[Test]) -> dict[str, str]:
    return {f"TEST-{suite}.xml": junit(group) for suite, group in _by("suite", tests)}


def nunit(tests: list[Test]) -> str:
    rows = [f'<test-run result="Passed" failed="0" start-time="{_WHEN}">']
    for suite, group in _by("suite", tests):
        rows.append(f'<test-suite type="TestFixture" name="{suite}" result="Passed">')
        for t in group:
            names = f'name="{t.name}" fullname="{t.file}.{suite}.{t.name}"'
            rows.append(f'<test-case {names} result="{t.word("Passed", "Skipped")}" duration="0.02"/>')
        rows.append("</test-suite>")
    return _lines([*rows, "</test-run>"])


def xunit(tests: list[Test]) -> str:
    rows = [
        "<assemblies>",
        f'<assembly name="Shop.dll" total="{len(tests)}" start-rtf="{_WHEN}"><collection>',
    ]
    for t in tests:
        names = f'name="{t.file}.{t.suite}.{t.name}" type="{t.file}.{t.suite}" method="{t.name}"'
        rows.append(f'<test {names} result="{t.word("Pass", "Skip")}" time="0.02"/>')
    return _lines([*rows, "</collection></assembly></assemblies>"])


def testng(tests: list[Test]) -> str:
    rows = ['<testng-results failed="0"><suite name="Shop"><test name="Unit">']
    for suite, group in _by("suite", tests):
        rows.append(f'<class name="{group[0].file}.{suite}">')
        for t in group:
            method = f'<test-method name="{t.name}" started-at="{_WHEN}" duration-ms="20"'
            rows += [f'{method} status="SKIP" retried="true"/>' for _ in t.earlier]
            rows.append(f'{method} status="{t.word("PASS", "SKIP")}"/>')
        rows.append("</class>")
    return _lines([*rows, "</test></suite></testng-results>"])


def robot(tests: list[Test]) -> str:
    rows = ['<robot generator="Robot 7.1"><suite name="Tests">']
    for file, group in _by("file", tests):
        rows.append(f'<suite name="{file}">')
        for t in group:
            status = f'<status status="{t.word("PASS", "SKIP")}" start="{_WHEN}" elapsed="0.02"/>'
            rows.append(f'<test name="{t.name}"><kw name="Pay">{status}</kw><tag>smoke</tag>{status}</test>')
        rows.append("</suite>")
    return _lines([*rows, "</suite></robot>"])


def cucumber_json(tests: list[Test]) -> str:
    def scenario(t: Test) -> object:
        step = {"name": f"order {t.number} is paid", "result": {"status": t.word("passed", "skipped")}}
        return {
            "type": "scenario",
            "keyword": "Scenario",
            "name": t.name,
            "line": t.number + 1,
            "steps": [step],
        }

    files = _by("file", tests)
    return _json(
        [{"uri": f"{file}.feature", "elements": list(map(scenario, group))} for file, group in files]
    )


def cucumber_messages(tests: list[Test]) -> str:
    """As Cucumber does, it announces every scenario before it runs the first."""
    rows: list[object] = [{"meta": {"protocolVersion": "27.0.0", "implementation": {"name": "cucumber-js"}}}]
    for t in tests:
        steps = [{"text": "the till is open"}, {"text": f"order {t.number} is paid"}]
        rows.append(
            {"pickle": {"id": f"p{t.number:035}", "uri": f"{t.file}.feature", "name": t.name, "steps": steps}}
        )
    for t in tests:
        planned = [{"pickleStepId": "first"}, {"pickleStepId": "second"}]
        rows.append(
            {"testCase": {"id": f"c{t.number:035}", "pickleId": f"p{t.number:035}", "testSteps": planned}}
        )
    for t in tests:
        for n, status in enumerate(["FAILED"] * len(t.earlier) + [t.word("PASSED", "SKIPPED")]):
            attempt = {"testCaseStartedId": f"{t.number}-{n}"}
            rows.append({"testCaseStarted": {"id": f"{t.number}-{n}", "testCaseId": f"c{t.number:035}"}})
            rows += [{"testStepFinished": {**attempt, "testStepResult": {"status": status}}}] * 2
            rows.append({"testCaseFinished": {**attempt, "willBeRetried": status == "FAILED"}})
    return _lines([*rows, {"testRunFinished": {"success": True}}])


def rspec(tests: list[Test]) -> str:
    examples = [
        {
            "id": f"./spec/{t.file}.rb[1:{t.number}]",
            "full_description": f"{t.suite} {t.name}",
            "status": status,
        }
        for t in tests
        for status in [t.word("passed", "pending")]
    ]
    return _json({"version": "3.13.0", "examples": examples, "summary": {"failure_count": 0}})


def mocha(tests: list[Test]) -> str:
    lists: dict[str, list[object]] = {"tests": [], "pending": [], "failures": [], "passes": []}
    for t in tests:
        titles = {"title": t.name, "fullTitle": f"{t.suite} {t.name}", "file": f"/app/{t.file}.js"}
        for key in ("tests", t.word("passes", "pending")):
            lists[key].append({**titles, "duration": 20, "currentRetry": len(t.earlier), "err": {}})
    return _json({"stats": {"failures": 0, "start": _WHEN}, **lists})


def libtest(tests: list[Test]) -> str:
    rows: list[object] = [{"type": "suite", "event": "started", "test_count": len(tests)}]
    for t in tests:
        for event in ("started", t.word("ok", "ignored")):
            rows.append({"type": "test", "event": event, "name": f"{t.file}::{t.suite}::{t.name}"})
    return _lines([*rows, {"type": "suite", "event": "ok", "failed": 0}])
