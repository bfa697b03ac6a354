"""Builders of small reports in each format, and a short way to see what an adapter makes of one."""

import json

from adapters.framework_samples import FRAMEWORK_REPORTS

from qagate.adapters import registry
from qagate.adapters.document import Document
from qagate.model.records import Batch, Notice, Result

WHEN = "2026-12-01T10:00:00Z"
SECONDS = 1_796_119_200
MILLISECONDS = SECONDS * 1000


def write(folder, content, name="report"):
    """A dict of files becomes a folder."""
    path = folder / name
    if isinstance(content, dict):
        path.mkdir()
        for file, text in content.items():
            write(path, text, file)
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def items(path, format=None, rules=2):
    document = Document(path, rules=rules)
    adapter = (
        registry.named(format or "allure") if format or path.is_dir() else registry.recognise(document.head)
    )
    return [
        each
        for item in adapter.read(document)
        for each in (item.results() if isinstance(item, Batch) else [item])
    ]


def results(path):
    return [item for item in items(path) if isinstance(item, Result)]


def told(path, format=None, rules=2):
    """Each result's status and each notice's code, in order."""
    return " ".join(
        item.code if isinstance(item, Notice) else item.status
        for item in items(path, format, rules)
        if isinstance(item, Result | Notice)
    )


def dump(value):
    return json.dumps(value, indent=1)


def lines(*rows):
    return "".join((row if isinstance(row, str) else json.dumps(row)) + "\n" for row in rows)


def case(body="", attributes="", name="a"):
    return f'<testcase classname="t" name="{name}" {attributes}>{body}</testcase>\n'


def junit(*parts, attributes=""):
    return f'<testsuite name="s" timestamp="{WHEN}" {attributes}>\n{"".join(parts)}</testsuite>\n'


def phase(when, outcome="passed", test="t.py::a", **more):
    return {
        "nodeid": test,
        "when": when,
        "outcome": outcome,
        "start": SECONDS,
        "$report_type": "TestReport",
        **more,
    }


def phases(outcome="passed", **more):
    return [phase("setup", **more), phase("call", outcome, **more), phase("teardown", **more)]


def reportlog(*rows, code=0):
    end = [] if code is None else [{"exitstatus": code, "$report_type": "SessionFinish"}]
    return lines({"pytest_version": "9.0.0", "$report_type": "SessionStart"}, *rows, *end)


def playwright(status="expected", attempts=({"status": "passed"},), tags=(), root=(), **test):
    test = {"expectedStatus": "passed", "results": attempts, "status": status, **test}
    inner = {"title": "cart", "specs": [{"title": "a", "tags": tags, "tests": [test]}]}
    suites = [{"title": "shop.spec.ts", "specs": [], "suites": [inner]}]
    config = {"rootDir": "/app", "forbidOnly": True}
    return dump({"config": config, "suites": suites, "stats": {"startTime": WHEN}, **dict(root)})


def jest(status="passed", file=(), root=(), **test):
    tests = [{"ancestorTitles": ["cart"], "title": "a", "status": status, **test}]
    files = [{"name": "C:\\app\\shop.test.js", "status": "passed", "assertionResults": tests, **dict(file)}]
    return dump(
        {"numTotalTests": 1, "success": True, "startTime": MILLISECONDS, "testResults": files, **dict(root)}
    )


def go(*events):
    """An event is `action`, `action Test`, a row, or a line of text that starts with a capital."""

    def row(event):
        if isinstance(event, dict) or event[0].isupper():
            return event
        action, _, test = event.partition(" ")
        return {"Time": WHEN, "Action": action, "Package": "app", **({"Test": test} if test else {})}

    return lines(*map(row, ["start", *events]))


def mochawesome(state="passed", suite=(), stats=(), **test):
    inner = {"title": "cart", "tests": [{"title": "a", "state": state, **test}], **dict(suite)}
    roots = [{"title": "", "file": "e2e/shop.cy.js", "suites": [inner]}]
    return dump({"stats": {"testsRegistered": 1, "start": WHEN, **dict(stats)}, "results": roots})


def ctrf(status="passed", summary=(), **test):
    tests = [{"name": "a", "suite": ["cart"], "status": status, **test}]
    body = {"tool": {"name": "x"}, "summary": {"start": MILLISECONDS, **dict(summary)}, "tests": tests}
    return dump({"reportFormat": "CTRF", "results": body})


def execution(outcome="Passed", body=""):
    return f'<UnitTestResult testId="1" testName="Shop.Cart.a" outcome="{outcome}">{body}</UnitTestResult>\n'


def trx(*executions, outcome="Completed", summary="", definition=""):
    return (
        f'<TestRun><Times start="{WHEN}"/>\n<Results>{"".join(executions)}</Results>\n<TestDefinitions>'
        f'<UnitTest id="1">{definition}<TestMethod className="Shop.Cart"/></UnitTest></TestDefinitions>\n'
        f'<ResultSummary outcome="{outcome}">{summary}</ResultSummary></TestRun>\n'
    )


def allure(*statuses, **test):
    """Attempts at one test, in files whose names sort against the order of time."""
    attempt = {"fullName": "shop#a", "name": "a", "historyId": "h", **test}
    return {
        f"{9 - n}-result.json": dump({**attempt, "uuid": str(n), "status": status, "start": MILLISECONDS + n})
        for n, status in enumerate(statuses)
    }


def newman(copies=1, run=(), **assertion):
    item = {"id": "1", "name": "get"}
    executions = [{"cursor": {"ref": "r"}, "item": item, "assertions": [{"assertion": "a", **assertion}]}]
    body = {"timings": {"started": MILLISECONDS}, "executions": executions * copies, **dict(run)}
    return dump({"collection": {"item": [{"id": "0", "name": "cart", "item": [item]}]}, "run": body})


def bruno(check="pass", summary=(), **request):
    checks = [{"description": "is fine", "status": check}] if check else []
    request = {
        "test": {"filename": "cart.bru"},
        "name": "a",
        "status": "pass",
        "testResults": checks,
        **request,
    }
    return dump([{"iterationIndex": 0, "results": [request], "summary": dict(summary)}])


def k6(checks=(), **metrics):
    named = {"a": {"name": "a", "passes": checks[0], "fails": checks[1]}} if checks else {}
    return dump(
        {"metrics": metrics, "root_group": {"name": "", "groups": [{"name": "cart", "checks": named}]}}
    )


def jmeter_csv(*successes, separator=","):
    rows = [f"{MILLISECONDS},250,a,{success},200" for success in successes]
    return lines("timeStamp,elapsed,label,success,responseCode", *rows).replace(",", separator)


def jmeter_xml(success="true", body=""):
    sample = f'<httpSample t="250" ts="{MILLISECONDS}" s="{success}" lb="a">{body}</httpSample>'
    return lines("<testResults>", sample, "</testResults>")


def gatling(result=True, actual=250):
    asserted = {"path": "Global", "condition": "is less than", "expectedValues": [300], "result": result}
    assertions = [{**asserted, "target": "95th percentile of response time", "actualValue": [actual]}]
    return dump(
        {"simulation": "Shop", "simulationId": "shop", "start": MILLISECONDS, "assertions": assertions}
    )


def inspect(mark):
    samples = [{"id": 1, "epoch": 1, "scores": {"match": {"value": mark}}}]
    return dump({"status": "success", "eval": {"task": "sums", "model": "m"}, "samples": samples})


def promptfoo(success):
    rows = [{"success": success, "testIdx": 0, "promptIdx": 0, "provider": {"id": "m"}}]
    return dump({"results": {"version": 3, "timestamp": WHEN, "results": rows}})


def harbor(reward):
    job = {"finished_at": WHEN, "n_total_trials": 1, "stats": {}}
    trial = {
        "task_name": "a",
        "agent_info": {"name": "m"},
        "verifier_result": {"rewards": {"reward": reward}},
    }
    return {"result.json": dump(job), "a__1": {"result.json": dump(trial)}}


def swe_bench(key):
    ids = {"resolved_ids": [], "unresolved_ids": [], "error_ids": [], key: ["a__b-1"]}
    return dump({"total_instances": 1, "resolved_instances": len(ids["resolved_ids"]), **ids})


# For each test report: one that passed and one that failed. A name is a format, then perhaps a dialect.
REPORTS = {
    "junit": (junit(case(), case(name="b")), junit(case(), case("<failure>no</failure>", name="b"))),
    "pytest-reportlog": (reportlog(*phases()), reportlog(*phases("failed"), code=1)),
    "playwright": (
        playwright(),
        playwright("unexpected", [{"status": "failed", "errors": [{"message": "no"}]}]),
    ),
    "jest": (jest(), jest("failed", failureMessages=["no"])),
    "go-test": (go("run TestA", "pass TestA", "pass"), go("run TestA", "fail TestA", "fail")),
    "mochawesome": (mochawesome(), mochawesome("failed", err={"message": "no"})),
    "ctrf": (ctrf(), ctrf("failed", message="no")),
    "tap": (lines("TAP version 14", "ok 1 - a", "1..1"), lines("ok 1 - a", "not ok 2 - b", "1..2")),
    "trx": (trx(execution()), trx(execution("Failed"), outcome="Failed")),
    "allure": (allure("passed"), allure("passed", "broken")),
    "newman": (newman(), newman(error={"message": "no"})),
    "bruno": (bruno(), bruno("fail")),
    "k6": (k6((1, 0)), k6((1, 1))),
    "jmeter csv": (jmeter_csv("true"), jmeter_csv("true", "false")),
    "jmeter xml": (jmeter_xml(), jmeter_xml("false")),
    "gatling": (gatling(), gatling(False)),
    **FRAMEWORK_REPORTS,
}
OTHER_FORMATS = {
    "ledger": tuple(lines({"test": "a", "status": status}) for status in ("passed", "failed")),
    "checklist": tuple(
        f"obligation,status,by,date\nA-1,{status},tester,2026-12-01\n" for status in ("passed", "failed")
    ),
    "inspect": (inspect("C"), inspect("I")),
    "promptfoo": (promptfoo(True), promptfoo(False)),
    "harbor": (harbor(1), harbor(0)),
    "swe-bench": (swe_bench("resolved_ids"), swe_bench("unresolved_ids")),
}
# Rows with no closing mark.
HIDES_CUTS = ("jmeter csv", "checklist")
