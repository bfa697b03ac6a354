"""Stretches of plain passes skip the parser, and must give just what it would."""

import pytest
from adapters.samples import write
from hypothesis import given
from hypothesis import strategies as st

from qagate.adapters.document import Document
from qagate.adapters.reports import junit
from qagate.adapters.reports.junit_plain import stretches
from qagate.model.errors import Unreadable
from qagate.model.limits import LINE_BYTES
from qagate.model.records import Batch, Result

PYTEST = '<testcase classname="m" name="t{}" time="0.1" />'
SUREFIRE = '<testcase name="t{}" classname="m" time="0.1"/>\r\n  '
JEST = '<testcase classname="m é" name="t > {}" time="0">\n    </testcase>\n\n'


def six(form):
    return "".join(map(form.format, range(6)))


def told(path, rules=2):
    found = []
    try:
        for item in junit.read(Document(path, rules=rules)):
            for one in item.results() if isinstance(item, Batch) else [item]:
                found.append((one.test, one.status, one.line) if isinstance(one, Result) else one.code)
    except Unreadable as error:
        found.append((error.cause, error.line))
    return found


@pytest.mark.parametrize("form", [PYTEST, SUREFIRE, JEST])
def test_each_common_layout_is_a_stretch(form):
    (found,) = stretches(six(form))
    assert len(found.tests) == 6
    assert found.tests[5] in ("m::t5", "m é::t > 5")


@pytest.mark.parametrize("around", ["<!-- {} -->", "<system-out><![CDATA[{}]]></system-out>", "<?note {} ?>"])
def test_cases_that_are_only_quoted_are_no_passes(tmp_path, around):
    report = f"<testsuite>{PYTEST.format(0)}{around.format(six(PYTEST))}</testsuite>"
    assert told(write(tmp_path, report)) == [("m::t0", "passed", 1)]


def test_a_report_of_nothing_but_stretches_is_not_taken_for_one_long_tag(tmp_path):
    form = PYTEST.replace("t{}", "t" * 1000)
    number = 2 * LINE_BYTES // len(form)
    found = junit.read(Document(write(tmp_path, f"<testsuite>{form * number}</testsuite>")))
    assert sum(len(batch.tests) for batch in found) == number


PIECES = [
    *map(six, [PYTEST, SUREFIRE, JEST]),
    *("\n", "\r", "<!--", "-->", "<![CDATA[", "]]>", "<testsuite name='s'>", "</testsuite>"),
    *('<testcase name="a">', "</testcase>", "<failure/>", "\0"),
    '<testcase classname="m" name="a &amp; b" time="0"/>',
    '<testcase classname="m" name="two\nlines" time="0"/>',
    '<testcase classname="" name="t" time="0"/>',
    '<testcase classname="m" name="t" time="0" status="failed"/>',
]


@given(st.lists(st.sampled_from(PIECES), max_size=8))
def test_any_mixture_reads_as_the_parser_alone_reads_it(tmp_path_factory, pieces):
    path = write(tmp_path_factory.getbasetemp(), f"<testsuite>{''.join(pieces)}</testsuite>", "mixture.xml")
    # The first rules use no stretches.
    assert told(path) == told(path, rules=1)
