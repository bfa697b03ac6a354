"""The coverage formats, and the sets of lines that they are read into."""

import json
import random
from contextlib import suppress

import pytest
from adapters.samples import write
from adapters.test_fuzz import mangled, reshaped
from checks.coverage_samples import COVERAGE, LINES, PATH, a_class, cobertura, coverage_py, istanbul
from hypothesis import given, strategies

from qagate.adapters import registry
from qagate.adapters.document import Document
from qagate.adapters.ledger.types import to_record
from qagate.checks.coverage import spans
from qagate.checks.coverage.merging import FileCoverage
from qagate.model.errors import Unreadable

FIELDS = ("path", "hit", "missed", "hit_blocks", "missed_blocks")


def records(folder, content, name=None):
    document = Document(write(folder, content))
    return list((registry.named(name) if name else registry.recognise(document.head)).read(document))


def lines_in(folder, content):
    (record,) = records(folder, content)
    assert record.path == PATH
    return tuple(map(spans.written, FileCoverage([record]).lines()))


@pytest.mark.parametrize("name", COVERAGE)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_format_gives_the_same_lines_however_it_was_saved(tmp_path, name, encoding):
    assert registry.recognise(COVERAGE[name]).manifest.name == name
    assert lines_in(tmp_path, COVERAGE[name].replace("\n", "\r\n").encode(encoding)) == ("1-2,5", "3")


def line(number, hits):
    return f'<line number="{number}" hits="{hits}"/>'


TRAPS = {
    "cobertura: a method's lines": (cobertura(a_class(line(2, 0), f"<lines>{line(1, 1)}</lines>")), "", "2"),
    "cobertura: two classes": (cobertura(a_class(line(1, 0) + line(2, 0)) + a_class(line(1, 3))), "1", "2"),
    "cobertura: lines in a comment": (
        cobertura(a_class(f"{line(1, 0)}{line(2, 10)}<!-- {line(1, 1)}{line(3, 1)} -->{line(4, '00')}")),
        "2",
        "1,4",
    ),
    "cobertura: line 0": (cobertura(a_class(line(0, 0) + line(1, 1))), "1", ""),
    "lcov: two sections": (f"SF:{PATH}\nDA:1,0\nend_of_record\nSF:{PATH}\nDA:1,1\nend_of_record", "1", ""),
    "lcov: a checksum, an exponent, a negative count and later keys": (
        f"# made by hand\nSF:{PATH}\nVER:1\nDA:1,1e+06,abc\nDA:2,-1\nMCDC:1,2,t,0,0,a\nend_of_record\n",
        "1",
        "2",
    ),
    "jacoco: groups, and counts that are left out": (
        '<report><group><package name="src"><sourcefile name="a.x"><line nr="1" ci="1" mb="1"/>'
        '<line nr="2" mi="1"/></sourcefile></package></group></report>',
        "1",
        "2",
    ),
    "clover: conditions, and the tests' own lines": (
        f'<coverage><project><file name="{PATH}"><line num="1" truecount="0" falsecount="1"/>'
        '<line num="2" truecount="0" falsecount="0"/></file></project>'
        '<testproject><file name="T"><line num="1" count="1"/></file></testproject></coverage>',
        "1",
        "2",
    ),
    "go: joined profiles, a shared line and an empty block": (
        f"mode: set\n{PATH}:1.1,2.5 1 0\n{PATH}:2.5,3.1 1 0\n{PATH}:9.1,9.2 0 0\n"
        f"mode: set\n{PATH}:1.1,2.5 1 1\n",
        "1",
        "2-3",
    ),
    "coverage.py: an excluded line that ran": (
        coverage_py(executed_lines=[1, 2], missing_lines=[], excluded_lines=[2]),
        "1",
        "",
    ),
    "coverage.py: its totals first": (
        json.dumps({"totals": {}, **json.loads(coverage_py(executed_lines=[1], missing_lines=[2]))}),
        "1",
        "2",
    ),
    "istanbul: two statements on a line": (json.dumps({PATH: istanbul([(1, 0), (1, 2), (2, 0)])}), "1", "2"),
    "istanbul: wrapped": (json.dumps({PATH: {"data": istanbul(LINES.items())}}), "1-2,5", "3"),
}


@pytest.mark.parametrize(("report", "hit", "missed"), TRAPS.values(), ids=TRAPS)
def test_lines_are_counted_as_their_tool_counts_them(tmp_path, report, hit, missed):
    assert lines_in(tmp_path, report) == (hit, missed)


REFUSED = {
    "no lines": (cobertura(a_class("")), "no line records"),
    "a line with no count": (cobertura(a_class('<line number="1"/>')), "lacks its number or its count"),
    "an absurd line": (cobertura(a_class(line(10**12, 1))), "past the limit"),
    "a section that never ends": (f"SF:a\nDA:1,1\n{COVERAGE['lcov']}", "cut off"),
    "only a mode": ("mode: atomic\n", "no line records"),
    "a block with no count": (f"mode: set\n{PATH}:1.1,2.5 1", "cut off"),
    "blocks with no line feed": (f"mode: set\r{PATH}:1.1,2.5 1 0\r{PATH}:3.1,4.5 1 1\r", "cut off"),
    "a summary": (json.dumps({"total": {"lines": {"covered": 1, "pct": 100}}}), "summary"),
}


@pytest.mark.parametrize(("report", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_report_that_proves_nothing_is_refused_with_its_cause(tmp_path, report, cause):
    with pytest.raises(Unreadable, match=cause):
        records(tmp_path, report)


@pytest.mark.parametrize(
    "text", ["mode: set\nname: shop\n", "<report><row/></report>", '{"files": {"a": {}}}']
)
def test_another_kind_of_file_is_not_claimed(text):
    assert registry.recognise(text) is None


# A Go profile has no closing mark.
@pytest.mark.parametrize("name", sorted(COVERAGE.keys() - {"go-cover"}))
def test_every_cut_is_refused(tmp_path, name):
    for size in range(len(COVERAGE[name].rstrip())):
        with pytest.raises(Unreadable):
            records(tmp_path, COVERAGE[name][:size], name)


@pytest.mark.parametrize("name", COVERAGE)
def test_damage_gives_records_that_a_ledger_accepts_or_a_refusal(tmp_path, name):
    chance, text, accepted = random.Random(name), COVERAGE[name], 0
    for _ in range(300):
        is_reshaped = text.startswith("{") and chance.random() < 0.5
        content = (
            json.dumps(reshaped(json.loads(text), chance)) if is_reshaped else mangled(text.encode(), chance)
        )
        with suppress(Unreadable):
            for record in records(tmp_path, content, name):
                row = {field: getattr(record, field) for field in FIELDS}
                assert to_record({"type": "coverage", **row}, 1, {}).as_past() == record.as_past()
                accepted += 1
    assert 0 < accepted < 300


@pytest.mark.parametrize(
    ("stamp", "time"), [("1790000000", 1.79e9), ("1790000000000", 1.79e9), ("0", None), ("soon", None)]
)
def test_a_report_is_dated_in_seconds_or_milliseconds(tmp_path, stamp, time):
    assert records(tmp_path, cobertura(a_class(line(1, 1)), f' timestamp="{stamp}"'))[0].time == time


def test_a_fault_after_many_lines_is_given_its_own_line(tmp_path):
    report = cobertura(a_class("".join(f"{line(n, 1)}\n" for n in range(1, 20_001)) + "<line/>"))
    with pytest.raises(Unreadable) as refusal:
        records(tmp_path, report)
    assert refusal.value.line == 20_001


SETS = strategies.sets(strategies.integers(1, 40))


@given(SETS, SETS)
def test_spans_behave_as_sets_of_lines(one, other):
    a, b = spans.of_lines(one), spans.of_lines(other)
    assert spans.without(a, b) == spans.of_lines(one - other)
    assert spans.within(a, b) == spans.of_lines(one & other)
    assert list(spans.each_line(spans.parsed(map(spans.written, (a, b))))) == sorted(one | other)
    assert spans.count(a) == len(one)
