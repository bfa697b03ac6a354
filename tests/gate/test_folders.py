"""Telling reports and ledgers from the other files in a folder."""

import json

import pytest
from harness import codes, junit_xml

GREEN = junit_xml(a="")
REQUEST = json.dumps({"level": "info", "msg": "served", "scenario": "checkout", "status": 200})
OTHER_FILES = {
    "ok in a server's log": ("server.txt", "listening\nok 200 GET /\nok 201 POST /\n"),
    "ok 1 amid a server's log": ("server.log", "listening\nok 1 worker is up\nstopped\n"),
    "a log with a scenario": ("server.jsonl", f"{REQUEST}\n"),
    "a log with a test": ("server.jsonl", '{"test": "a", "method": "GET", "path": "/"}\n'),
    "a log of jobs": ("server.jsonl", '{"type": "run", "id": 7, "level": "INFO", "message": "started"}\n'),
    "a log with a banner, cut by a kill": ("server.jsonl", f"listening\n{REQUEST}\n{REQUEST[:20]}"),
    "timings": ("timings.json", '[{"test": "a", "duration": 1}]'),
    "a runner's settings": (
        "phpunit.xml",
        '<phpunit><testsuites><testsuite name="a"/></testsuites></phpunit>',
    ),
    "playwright's last run": (".last-run.json", '{"status": "failed", "failedTests": ["a"]}'),
    "a page about tests": ("index.html", "<html><testcase name='a'/></html>"),
}
UNKNOWN_REPORTS = {
    "ctest's own": ("Test.xml", '<Site><Testing><Test Status="failed"/></Testing></Site>'),
    "catch2's own, under any name": ("catch.out", '<Catch2TestRun name="t"><TestCase name="a"/>'),
    "cases under another root": ("b.xml", '<suites><testcase name="a"><failure/></testcase></suites>'),
    "pytest-json-report": ("b.json", '{"exitcode": 1, "tests": [{"nodeid": "a", "outcome": "failed"}]}'),
    "dart": ("b.jsonl", '{"type":"start"}\n{"testID":1,"result":"failure","type":"testDone"}\n'),
    "a row torn off a log": ("b.jsonl", f"{REQUEST}\n" * 60 + '{"test": "b", "status": "failed"}\n{"te'),
}
STILL_READ = {
    "tap, killed after a test": ("b.txt", "> app test\nok 1 a\n", "run-incomplete"),
    "tap, amid a crash": ("b.txt", "> app test\nok 1 a\nok 2 b\nKilled\n", "run-incomplete"),
    "a ledger with the wrong word": (
        "b.jsonl",
        '{"test": "b", "outcome": "failed", "path": "b"}',
        "evidence-invalid",
    ),
    "a ledger with a server's fields": (
        "b.jsonl",
        '{"test": "b", "status": "failed", "url": "/"}',
        "test-failed",
    ),
}


@pytest.mark.parametrize(("name", "content"), OTHER_FILES.values(), ids=OTHER_FILES)
def test_another_tool_s_file_blocks_nothing(folder, name, content):
    decision = folder.put({"out/a.xml": GREEN, f"out/{name}": content}).verify("out")
    assert (decision.verdict, decision.counts.passed) == ("PASS", 1)


@pytest.mark.parametrize(("name", "content"), UNKNOWN_REPORTS.values(), ids=UNKNOWN_REPORTS)
def test_a_report_that_cannot_be_read_blocks(folder, name, content):
    decision = folder.put({"out/a.xml": GREEN, f"out/{name}": content}).verify("out")
    assert codes(decision) == {"evidence-unreadable"}


@pytest.mark.parametrize(("name", "content", "code"), STILL_READ.values(), ids=STILL_READ)
def test_evidence_that_resembles_a_log_is_read(folder, name, content, code):
    assert codes(folder.put({"out/a.xml": GREEN, f"out/{name}": content}).verify("out")) == {code}
