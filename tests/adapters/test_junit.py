import pytest
from adapters.samples import SECONDS, case, items, junit, results, told, write

from qagate.adapters.document import Document
from qagate.adapters.reports import junit as adapter
from qagate.adapters.reports.xml_stream import damage
from qagate.model.errors import Unreadable
from qagate.model.limits import LINE_BYTES, NESTING

OUTCOMES = {
    "output is no outcome": (junit(case("<system-out>FAILED</system-out>")), "passed"),
    "an error outranks a skip": (junit(case("<skipped/><error/>")), "failed"),
    "a retry that passed": (junit(case("<flakyFailure/><flakyError/>"), attributes='failures="2"'), "flaky"),
    "retries that all failed": (junit(case("<failure/><rerunFailure/>")), "failed"),
    "node's failing todo": (junit(case('<skipped type="todo"/><failure/>')), "skipped"),
    "not run": (junit(case(attributes='status="notrun"')), "skipped"),
    "googletest's skip": (junit(case(attributes='status="run" result="skipped"')), "skipped"),
    "a failure in an attribute": (
        junit(case(attributes='status="fail"'), attributes='failures="1"'),
        "failed",
    ),
    "an unknown status": (junit(case(attributes='status="wedged"')), "failed"),
    "ctest's missing program": (junit(case('<skipped message="Unable to find executable"/>')), "failed"),
    "an error of the suite": (junit(case(), "<error/>"), "failed passed"),
    "a skip of the suite": (junit("<skipped/>"), "skipped"),
    "totals that claim more": (junit(case(), attributes='errors="1"'), "run-failed passed"),
    "claimed once, not at each level": (
        junit(junit(attributes='errors="1"'), attributes='errors="1"'),
        "run-failed",
    ),
    "one failure does not explain two": (
        junit(case("<error/>"), attributes='errors="2"'),
        "failed run-failed",
    ),
    "node's totals": (junit(case(), "<!-- fail 1 -->"), "run-failed passed"),
    "an interrupted pytest": (junit(case(), '<testcase time="0.0"/>'), "run-incomplete passed"),
    "a case in a case": (junit(case(case("<failure/>"))), "failed passed"),
}


@pytest.mark.parametrize(("report", "expected"), OUTCOMES.values(), ids=OUTCOMES)
def test_outcomes(tmp_path, report, expected):
    assert told(write(tmp_path, report)) == expected


def properties(*pairs):
    return "<properties>" + "".join(f'<property name="{k}" value="{v}"/>' for k, v in pairs) + "</properties>"


def test_a_case_adds_to_the_properties_of_its_suite_and_of_no_other_case(tmp_path):
    own = properties(("Scenario", "A-2, A-3"), ("level", "L2"), ("fact.calls", "0"), ("user", "x"))
    report = junit(properties(("scenario", "A-1"), ("level", "L1")), case(own), case(name="b"))
    assert [
        (r.test, r.scenarios, r.level, r.facts, r.titles, r.line, r.time)
        for r in results(write(tmp_path, report))
    ] == [
        ("t::a", ("A-1", "A-2", "A-3"), "L2", {"calls": "0"}, ("s",), 2, SECONDS),
        ("t::b", ("A-1",), "L1", {}, ("s",), 3, SECONDS),
    ]


def test_passes_are_batched_across_suites_and_keep_their_own_dates(tmp_path):
    suite = '<testsuite name="m{0}" timestamp="2026-12-01T10:00:{1:02}">'
    suite += '<testcase classname="m{0}" name="a"/></testsuite>\n'
    path = write(
        tmp_path, f"<testsuites>{''.join(suite.format(n, n % 60) for n in range(12_000))}</testsuites>"
    )
    assert [len(batch.tests) for batch in adapter.read(Document(path))] == [10_000, 2_000]
    assert [(r.test, r.line, r.time) for r in results(path)] == [
        (f"m{n}::a", n + 1, SECONDS + n % 60) for n in range(12_000)
    ]


@pytest.mark.parametrize(
    ("declared", "actual"),
    [
        ("UTF-8", "utf-8-sig"),
        ("UTF-16", "utf-16"),
        ("UTF-16", "utf-8"),
        ("UTF-8", "utf-16"),
        ("GBK", "gbk"),
        ("Shift_JIS", "sjis"),
    ],
)
def test_encodings(tmp_path, declared, actual):
    report = f'<?xml version="1.0" encoding="{declared}"?>\n' + junit(case(name="日本"))
    assert [(r.test, r.line) for r in results(write(tmp_path, report.encode(actual)))] == [("t::日本", 3)]


@pytest.mark.parametrize("escape", ["\x1b", "&#27;", "&#x1B;"])
def test_colours_are_dropped_wherever_the_file_is_split(tmp_path, escape):
    noise = f"<system-out>{(escape + 'xy') * 200_000}</system-out>"
    report = junit(case(f"<failure>{escape}[31mred{escape}[0m</failure>{noise}"))
    assert [r.message for r in results(write(tmp_path, report))] == ["red"]


REFUSALS = {
    "entity": ('<!DOCTYPE t [<!ENTITY e "x">]>' + junit(case(name="&e;")), "entity `e`"),
    "deep suites": ("<testsuite>" * (NESTING + 1), "nest deeper"),
    "deep cases": ("<testsuite>" + "<testcase>" * NESTING, "nest deeper"),
    "endless tag": ('<testsuite name="' + "x" * (LINE_BYTES + 1_000_000), "longer than"),
    "cut short": (junit(case())[:-5], "ends before"),
    "two reports": (junit(case()) * 2, "not well-formed"),
    "a hole left by a crash": (junit(case(), "\0" * 50, case()), "not well-formed"),
    "no such encoding": ('<?xml version="1.0" encoding="zlib"?>' + junit(), "encoding `zlib`"),
    "another root": ("<coverage/>", "<coverage>"),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_refusals(tmp_path, name):
    report, cause = REFUSALS[name]
    with pytest.raises(Unreadable, match=cause):
        items(write(tmp_path, report), "junit")


def test_damage_is_found_in_any_xml(tmp_path):
    damage(Document(write(tmp_path, "<coverage>\n<a/></coverage>")))
    with pytest.raises(Unreadable) as refusal:
        damage(Document(write(tmp_path, "<coverage>\n<a>")))
    assert refusal.value.line == 2
