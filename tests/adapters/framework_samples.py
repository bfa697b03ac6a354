"""Builders of small reports as test frameworks write them in formats of their own."""

import json
from xml.sax.saxutils import escape

SECONDS = 1_796_119_200


def _lines(rows):
    return "".join((row if isinstance(row, str) else json.dumps(row)) + "\n" for row in rows)


def nunit_case(result="Passed", body="", name="A", more=""):
    return (
        f'<test-case name="{name}" fullname="Shop.Pay.{name}" result="{result}" {more}>{body}</test-case>\n'
    )


def nunit(*parts, suite='result="Passed"', run='result="Passed"'):
    return (
        f'<test-run {run} start-time="2026-12-01 10:00:00Z">\n'
        f'<test-suite type="TestFixture" name="Pay" fullname="Shop.Pay" {suite}>\n'
        f"{''.join(parts)}</test-suite>\n</test-run>\n"
    )


def nunit2(attributes='result="Success"', body="", name="A", suite='result="Success"', before=""):
    return (
        '<test-results date="2026-12-01" time="10:00:00">\n'
        f'<test-suite type="TestFixture" name="Pay" {suite}>{before}<results>\n'
        f'<test-case name="Shop.Pay.{name}" {attributes}>{body}</test-case>\n'
        "</results></test-suite>\n</test-results>\n"
    )


def failure(text):
    return f"<failure><message>{text}</message></failure>"


def xunit_test(result="Pass", body="", name="Shop.Pay.A", method="A"):
    return (
        f'<test name="{name}" type="Shop.Pay" method="{method}" time="0,5" result="{result}">{body}</test>\n'
    )


def xunit(*tests, errors="", totals='total="1"'):
    return (
        f'<assemblies>\n<assembly name="C:\\ci\\Shop.dll" run-date="2026-12-01" run-time="10:00:00"'
        f" {totals}>\n"
        f"<errors>{errors}</errors><collection>\n{''.join(tests)}</collection></assembly>\n</assemblies>\n"
    )


def ng_method(status="PASS", *values, name="a", more="", thrown="", trace="", instance="1a2b3c"):
    parameters = "".join(f"<param><value>{value}</value></param>" for value in values)
    error = f'<exception class="{thrown}"><message>no</message>'
    error += f"<full-stacktrace>{trace}</full-stacktrace></exception>"
    return (
        f'<test-method name="{name}" signature="{name}()[instance:shop.Pay@{instance}]" status="{status}" '
        f'started-at="2026-12-01T10:00:00 UTC" {more}>'
        f"<params>{parameters}</params>{error if thrown else ''}</test-method>\n"
    )


def ng(*methods, failed=0, groups=(), tests=("Surefire test",)):
    member = '<method name="a" class="shop.Pay"/>'
    listed = "".join(f'<group name="{group}">{member}</group>' for group in groups)
    runs = "".join(
        f'<test name="{test}"><class name="shop.Pay">\n{"".join(methods)}</class></test>' for test in tests
    )
    suite = f"<suite><groups>{listed}</groups>{runs}</suite>"
    return f'<testng-results failed="{failed}">\n{suite}</testng-results>\n'


def keyword(status="PASS", more="", text="", body=""):
    return f'<kw name="Do" {more}>{body}<status status="{status}">{text}</status></kw>'


def robot_test(status="PASS", text="", name="A", body=None, more=""):
    ended = f'<status status="{status}" start="2026-12-01T10:00:00.000000" {more}>{escape(text)}</status>'
    return f'<test name="{name}">{keyword() if body is None else body}{ended}</test>\n'


def robot(*parts, errors="", failed=0, generator="Robot 7.1"):
    return (
        f'<robot generator="{generator}">\n<suite name="Shop"><suite name="Pay">\n'
        f"{''.join(parts)}</suite></suite>\n"
        f'<statistics><total><stat fail="{failed}"/></total></statistics><errors>{errors}</errors></robot>\n'
    )


def failsafe(failures=0, more='result="null"', text=""):
    return (
        f"<failsafe-summary {more}><completed>2</completed><errors>0</errors><failures>{failures}</failures>"
        f"<failureMessage>{text}</failureMessage></failsafe-summary>\n"
    )


def scenario(*statuses, name="a", line=3, step="it works", step_line=None, glue="steps.js:1", **more):
    steps = [
        {"name": step, "line": step_line or line + 1, "match": {"location": glue}}
        | ({"result": {"status": status}} if status else {})
        for status in statuses
    ]
    return {"type": "scenario", "keyword": "Scenario", "name": name, "line": line, "steps": steps, **more}


def cucumber(*elements, **more):
    feature = {"uri": "file:features\\pay.feature", "name": "Pay", "elements": elements, **more}
    return json.dumps([feature], indent=1)


def messages(*attempts, rows=("",), tags=(), end=None, last=(), says_retry=True):
    """Each attempt is the statuses of a hook and a step. Each row of examples has the same attempts."""
    table = [{"id": f"r{n}", "cells": [{"value": value}]} for n, value in enumerate(rows) if value]
    outline = {"scenario": {"id": "s", "examples": [{"tableBody": table}]}}
    feature = {"name": "Pay", "children": [{"rule": {"name": "Cards", "children": [outline]}}]}
    found = [{"meta": {"protocolVersion": "27.0.0", "implementation": {"name": "cucumber-js"}}}]
    found.append({"gherkinDocument": {"uri": "pay.feature", "feature": feature}})
    for n in range(len(rows)):
        pickle = {"id": f"p{n}", "uri": "pay.feature", "name": "a", "astNodeIds": ["s", f"r{n}"]}
        found.append(
            {"pickle": pickle | {"tags": [{"name": tag} for tag in tags], "steps": [{"text": "it works"}]}}
        )
        steps = [{"hookId": "h"}, {"pickleStepId": "x"}]
        found.append({"testCase": {"id": f"c{n}", "pickleId": f"p{n}", "testSteps": steps}})
        for number, statuses in enumerate(attempts, 1):
            at = {"testCaseStartedId": f"a{n}-{number}"}
            started = {"id": f"a{n}-{number}", "testCaseId": f"c{n}", "timestamp": {"seconds": SECONDS}}
            found.append({"testCaseStarted": started})
            found += [
                {"testStepFinished": at | {"testStepResult": {"status": word}}} for word in statuses.split()
            ]
            found.append({"testCaseFinished": at | {"willBeRetried": says_retry and number < len(attempts)}})
    return _lines([*found, *last, {"testRunFinished": end or {"success": True}}])


def example(status="passed", name="Pay a", position="1:1", **more):
    return {"id": f"./spec/pay_spec.rb[{position}]", "full_description": name, "status": status, **more}


def rspec(*examples, said=(), errors=0, failures=0):
    summary = {"example_count": len(examples), "pending_count": 0, "failure_count": failures}
    summary["errors_outside_of_examples_count"] = errors
    return json.dumps({"version": "3.13.0", "messages": said, "examples": examples, "summary": summary})


def mocha_test(title="a", **more):
    return {
        "title": title,
        "fullTitle": f"Pay {title}",
        "file": "/ci/pay.js",
        "duration": 1,
        "err": {},
        **more,
    }


def mocha(passes=(), failures=(), pending=(), tests=None):
    stats = {"passes": len(passes), "pending": len(pending), "failures": len(failures)}
    tests = [*passes, *failures, *pending] if tests is None else tests
    lists = {"tests": tests, "pending": pending, "failures": failures, "passes": passes}
    return json.dumps({"stats": stats | {"start": "2026-12-01T10:00:00.000Z"}, **lists}, indent=1)


def libtest(*events, end="ok"):
    """An event is a word and a test's name, or any other row."""
    rows = [{"type": "suite", "event": "started", "test_count": len(events)}]
    for event in events:
        if isinstance(event, tuple):
            word, name, *more = event
            event = {"type": "test", "event": word, "name": name, **dict(*more)}
        rows.append(event)
    return _lines([*rows, {"type": "suite", "event": end}] if end else rows)


# For each format: a report that passed and one that failed.
FRAMEWORK_REPORTS = {
    "nunit 3": (nunit(nunit_case()), nunit(nunit_case("Failed", failure("no")))),
    "nunit 2": (nunit2(), nunit2('result="Failure"', failure("no"))),
    "xunit": (xunit(xunit_test()), xunit(xunit_test("Fail", failure("no")))),
    "testng": (ng(ng_method()), ng(ng_method("FAIL", thrown="AssertionError"))),
    "robot": (robot(robot_test()), robot(robot_test("FAIL", "no"))),
    "cucumber-json": (cucumber(scenario("passed")), cucumber(scenario("passed", "failed"))),
    "cucumber-messages": (messages("PASSED PASSED"), messages("PASSED FAILED")),
    "rspec": (rspec(example()), rspec(example("failed"))),
    "mocha": (mocha([mocha_test()]), mocha(failures=[mocha_test(err={"message": "no"})])),
    "libtest": (libtest(("started", "a"), ("ok", "a")), libtest(("failed", "a"), end="failed")),
}
