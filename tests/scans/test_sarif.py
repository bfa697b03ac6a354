"""Reading SARIF: severities, suppressions, paths, messages, and scans that did not run."""

import copy
import json
import random

import pytest
from scans.logs import error, log, result, scan

from qagate.adapters import registry
from qagate.checks.scans import sarif
from qagate.checks.scans.records import Scan
from qagate.model.records import Notice
from qagate.model.scans import SEVERITIES
from qagate.project.evidence import EvidenceFile
from qagate.project.inputs import read_items


@pytest.fixture
def read(tmp_path):
    def items(content):
        path = tmp_path / "lint.sarif"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        found = list(read_items(EvidenceFile(path, path.name, sarif)))
        return [one for one in found if type(one) is Scan], [one for one in found if type(one) is Notice]

    return items


def table(names, cases):
    return pytest.mark.parametrize(names, cases.values(), ids=cases)


def rule(name="R1", level=None, score=None, **fields):
    default = {"defaultConfiguration": {"level": level}} if level else {}
    return {"id": name, "properties": {"security-severity": score}} | default | fields


def scored(score, **fields):
    return result(properties={"security-severity": score}, **fields)


def overriding(level, key="ruleConfigurationOverrides", **fields):
    override = {"descriptor": {"id": "R1"}, "configuration": {"level": level}}
    return {"executionSuccessful": True, key: [override]} | fields


PACKS = [
    {"name": "one", "rules": [rule("A", "note")]},
    {"name": "two", "rules": [rule("B", "error", guid="g")]},
]
SEVERITY = {
    "error": (scan(error()), "high"),
    "warning": (scan(result(level="warning")), "medium"),
    "note": (scan(result(level="note")), "low"),
    "none": (scan(result(level="none")), "low"),
    "no level anywhere": (scan(result()), "medium"),
    "a level in capitals": (scan(result(level="NOTE")), "low"),
    "a level that the standard lacks": (scan(result(level="fatal")), "high"),
    "the rule's default": (scan(result(), rules=[rule(level="error")]), "high"),
    "its own level before the rule's": (scan(result(level="note"), rules=[rule(level="error")]), "low"),
    "the index before the id": (scan(result(ruleIndex=1), rules=[rule(), rule("R2", "error")]), "high"),
    "an index of -1 is none": (scan(result(ruleIndex=-1), rules=[rule(), rule("R2", "error")]), "medium"),
    "an id with one more part": (scan(result("R1/a"), rules=[rule(level="error")]), "high"),
    "an extension by index": (
        scan(result(None) | {"rule": {"index": 0, "toolComponent": {"index": 1}}}, extensions=PACKS),
        "high",
    ),
    "an extension by name": (
        scan(result(None) | {"rule": {"index": 0, "toolComponent": {"name": "one"}}}, extensions=PACKS),
        "low",
    ),
    "a rule by guid": (scan(result(None) | {"rule": {"guid": "g"}}, extensions=PACKS), "high"),
    "an extension's rule by id alone": (scan(result("B"), extensions=PACKS), "high"),
    "the only invocation's override": (
        scan(result(), rules=[rule(level="note")], invocations=[overriding("error")]),
        "high",
    ),
    "the override of the invocation that it names": (
        scan(
            result(provenance={"invocationIndex": 1}), invocations=[overriding("error"), overriding("note")]
        ),
        "low",
    ),
    "no override where it names none of two": (
        scan(result(), invocations=[overriding("error")] * 2),
        "medium",
    ),
    "9": (scan(scored("9.0", level="note")), "critical"),
    "under 9": (scan(scored(8.99)), "high"),
    "7": (scan(scored(7)), "high"),
    "4": (scan(scored("4", level="error")), "medium"),
    "under 4": (scan(scored("3.9", level="error")), "low"),
    "its own score before the rule's": (scan(scored("2"), rules=[rule(score="9.8")]), "low"),
    "the rule's score before its own level": (
        scan(result(level="note"), rules=[rule(score="9.8")]),
        "critical",
    ),
    "the rule's score where its own is 0": (scan(scored("0.0"), rules=[rule(score="9.8")]), "critical"),
    **{
        f"{odd!r} is no score": (scan(scored(odd, level="error")), "high")
        for odd in (0, "", "nan", "LOW", True)
    },
}


@table(("run", "severity"), SEVERITY)
def test_severity(read, run, severity):
    (found,), notices = read(log(run))
    assert ([one.severity for one in found.findings], notices) == ([severity], [])


def suppressed(*statuses, key="status"):
    return {"suppressions": [{"kind": "external"} | ({key: one} if one else {}) for one in statuses]}


COUNTED = {
    "a failure": ({"kind": "fail"}, (1, 0)),
    **{
        kind: ({"kind": kind}, (0, 0))
        for kind in ("pass", "open", "review", "informational", "notApplicable")
    },
    "a kind that the standard lacks": ({"kind": "failure"}, (1, 0)),
    "absent": ({"baselineState": "absent"} | suppressed(None), (0, 0)),
    "unchanged": ({"baselineState": "unchanged"}, (1, 0)),
    "no suppressions": (suppressed(), (1, 0)),
    "null suppressions": ({"suppressions": None}, (1, 0)),
    "one with no status": (suppressed(None), (0, 1)),
    "one accepted": (suppressed("accepted"), (0, 1)),
    "one under review": (suppressed("underReview"), (1, 0)),
    "one of two rejected": (suppressed("accepted", "rejected"), (1, 0)),
    "one rejected, as drafts said it": (suppressed("rejected", key="state"), (1, 0)),
}


@table(("fields", "counts"), COUNTED)
def test_what_is_a_finding(read, fields, counts):
    (found,), _ = read(log(scan(error(**fields))))
    assert (len(found.findings), len(found.suppressed)) == counts


BASES = {
    "TOP": {"uri": "file:///ci/job/"},
    "SRC": {"uri": "src", "uriBaseId": "TOP"},
    "LOOP": {"uriBaseId": "LOOP"},
}
PATHS = {
    "percent-encoded": ("my%20app/caf%C3%A9.py", "my app/café.py"),
    "decoded only once": ("file:///a/100%2525.py", "/a/100%25.py"),
    "Java's file URI": ("file:/ci/a.java", "/ci/a.java"),
    "localhost": ("file://localhost/ci/a.py", "/ci/a.py"),
    "a drive": ("file:///C%3A/ci/a.cs", "C:/ci/a.cs"),
    "backslashes": ("app\\a.py", "app/a.py"),
    "a base on a base": ({"uri": "a.py", "uriBaseId": "SRC"}, "/ci/job/src/a.py"),
    "a base that is not stated": ({"uri": "a.py", "uriBaseId": "%SRCROOT%"}, "a.py"),
    "a base on itself": ({"uri": "a.py", "uriBaseId": "LOOP"}, "a.py"),
    "an artifact by index": ({"index": 0}, "/ci/job/listed.py"),
    "no file": ({}, ""),
}


@table(("written", "path"), PATHS)
def test_paths(read, written, path):
    listed = [{"location": {"uri": "listed.py", "uriBaseId": "TOP"}}]
    (found,), _ = read(log(scan(error("R1", written), originalUriBaseIds=BASES, artifacts=listed)))
    assert found.findings[0].path == path


MESSAGES = {
    "braces with no arguments": ({"text": "${{ x }} and {0}"}, "${{ x }} and {0}"),
    "arguments": ({"text": "{1} {{in}} {0} {7}", "arguments": ["a", "{0}"]}, "{0} {in} a {7}"),
    "by id": ({"id": "said", "arguments": ["x"]}, "x is unused"),
    "the rule's description": ({}, "Unused"),
}


@table(("message", "text"), MESSAGES)
def test_messages(read, message, text):
    described = rule(messageStrings={"said": {"text": "{0} is unused"}}, shortDescription={"text": "Unused"})
    (found,), _ = read(log(scan(error(message=message), rules=[described])))
    assert found.findings[0].message == text


def noting(key="toolExecutionNotifications", **fields):
    return {"executionSuccessful": True, key: [{"message": {"text": "no parse"}} | fields]}


OVERRIDDEN = overriding("error", "notificationConfigurationOverrides") | noting(descriptor={"id": "R1"})
FAILURES = {
    "clean": (log(scan()), None),
    "a warning": (log(scan(invocations=[noting(level="warning")])), None),
    "a notification with no level": (log(scan(invocations=[noting()])), None),
    "an error": (log(scan(invocations=[noting(level="error")])), "no parse"),
    "an error in its settings": (
        log(scan(invocations=[noting("toolConfigurationNotifications", level="error")])),
        "no parse",
    ),
    "an error by default": (
        log(scan(invocations=[noting(descriptor={"index": 0})], notifications=[rule(level="error")])),
        "no parse",
    ),
    "an error by an override": (log(scan(invocations=[OVERRIDDEN])), "no parse"),
    "unsuccessful": (log(scan(invocations=[{"executionSuccessful": False}])), "not successful"),
    "null results": (log(scan() | {"results": None}), "no list of results"),
    "the second run only": (log(scan(), {"tool": scan()["tool"]}), "no list of results"),
    "results elsewhere": (log(scan(externalPropertyFileReferences={"results": [{}]})), "other files"),
    "no runs": (log(), "no runs"),
    "null runs": (json.dumps({"version": "2.1.0", "runs": None}), "no runs"),
}


@table(("content", "cause"), FAILURES)
def test_a_scan_that_did_not_run_is_not_clean(read, content, cause):
    scans, notices = read(content)
    assert [(one.code, cause in one.message) for one in notices] == [("run-incomplete", True)] * bool(cause)
    assert all(one.failed == bool(cause) for one in scans)


REFUSED = {
    "version 1": (log(scan(), version="1.0.0"), "SARIF 1.0.0"),
    "results as an object": (log(scan() | {"results": {}}), "`results` is not a list"),
    "a result as text": (log(scan("bad")), "an entry of `results`"),
    "qagate's own, with its keys sorted": (
        log(scan(), properties={"tags": ["qagate:decision"]}),
        "qagate wrote",
    ),
}


@table(("content", "cause"), REFUSED)
def test_refusals(read, content, cause):
    scans, (notice,) = read(content)
    assert (scans, notice.code) == ([], "evidence-unreadable")
    assert cause in notice.message


def test_a_files_runs_of_one_tool_are_one_scan(read):
    scans, _ = read(log(scan(error()), scan(error(), tool="other"), scan(error())))
    assert {one.tool: len(one.findings) for one in scans} == {"lint": 2, "other": 1}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_a_windows_shell_saved(read, encoding):
    assert repr(read(log(scan(error())).encode(encoding))) == repr(read(log(scan(error()))))


HEADS = {
    "the version first": (log(scan()), True),
    "sorted keys, and many results": (
        json.dumps(json.loads(log(scan(*[error()] * 999))), sort_keys=True),
        True,
    ),
    "only its schema": ('{"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "ru', True),
    "an action's metadata": ('{"version": "1", "runs": {"using": "node20"}}', False),
    "a package of that version": ('{"version": "2.1.0", "name": "shop"}', False),
    "SARIF's own schema": ('{"$schema": "http://json-schema.org/draft-07/schema#", "title": "SARIF"}', False),
}


@table(("content", "is_sarif"), HEADS)
def test_recognition(content, is_sarif):
    assert (registry.recognise(content[:65536]) is sarif) == is_sarif


def test_no_cut_reads_as_a_scan(read):
    whole = log(scan(error()))
    for size in range(len(whole)):
        scans, (notice,) = read(whole[:size])
        assert (scans, notice.code) == ([], "evidence-unreadable")


def slots(value):
    """Each container in a JSON value, with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


def test_a_value_of_the_wrong_type_gives_valid_alerts_or_a_refusal(read):
    odd = [None, True, -1, 1e308, "", "x", [], [None], [{}], {}, {"a": None}]
    seeds = [json.loads(log(run)) for run, _ in SEVERITY.values()] + [
        json.loads(one) for one, _ in FAILURES.values()
    ]
    chance = random.Random(0)
    for _ in range(1500):
        damaged = copy.deepcopy(chance.choice(seeds))
        holder, key = chance.choice(list(slots(damaged)))
        holder[key] = chance.choice(odd)
        scans, notices = read(json.dumps(damaged))
        assert scans or notices, damaged
        for alert in (alert for one in scans for alert in one.findings):
            assert list(map(type, alert)) == [str, str, str, int, str, str], damaged
            assert alert.severity in SEVERITIES, damaged
