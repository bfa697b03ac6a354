"""Which scenarios a result is about."""

import fnmatch

import pytest
from gate.rows import configure, judge, ok
from harness import states
from hypothesis import given
from hypothesis import strategies as st

from qagate.text.globs import GlobIndex
from qagate.text.words import IdFinder

IDS = ["PAY-01", "UI-PAY-01", "REQ-1", "REQ-1.2", "QA01", "OAuth-7", "退款-3"]


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("test_pay_01_refund", "pay-01"),
        ("TestPAY01Refund", "pay-01"),
        ("testPay01", "pay-01"),
        ("PAY-01 refunds, as does qa-01", "pay-01 qa01"),
        ("PAY–01 with a long dash", "pay-01"),
        ("测试PAY-01退款", "pay-01"),
        ("测试：退款3", "退款-3"),
        ("test_x[pay_01]", "pay-01"),
        ("test_oauth_7 and OAuth7", "oauth-7"),
        ("req_1_2", "req-1.2"),
        ("req_1_3", "req-1"),
        ("req_1_2 then req_1", "req-1 req-1.2"),
        ("test_ui_pay_01", "ui-pay-01"),
        ("test_pay_011", ""),
        ("test_pay_1", ""),
        ("test_repay_01", ""),
        ("test_répay_01", ""),
        ("test_pay[01]", ""),
        ("tests.pay::01", ""),
        ("req\0001", "req-1"),
        ("é.pay::01", ""),
    ],
)
def test_ids_in_names(text, ids):
    finder = IdFinder(IDS)
    assert finder.find(text) == set(ids.split())
    assert not ids or list(finder.likely(["other", text])) == [1]


@given(
    st.lists(
        st.lists(st.sampled_from([*"_-[:\0é ", "::", "pay", "PAY", "01", "Req", "1", "退款", "3"])).map(
            "".join
        )
    )
)
def test_the_quick_filter_never_hides_a_link(texts):
    finder = IdFinder(IDS)
    assert {index for index, text in enumerate(texts) if finder.find(text)} <= set(finder.likely(texts))
    assert finder.find_in_each(texts) == list(map(finder.find, texts))


@pytest.mark.parametrize(
    ("glob", "test", "matches"),
    [
        ("*ab*", "xaby", True),
        ("*a*b*", "xaxb", True),
        ("*a*b*", "ba", False),
        ("xab*", "ab", False),
        ("xa*", "yxa", False),
    ],
)
def test_globs(glob, test, matches):
    assert any(GlobIndex([(glob, True)]).find(test)) == matches


@given(st.lists(st.text("ab*?", min_size=1, max_size=5), max_size=6), st.text("ab", max_size=6))
def test_the_glob_index_agrees_with_trying_each(globs, test):
    index = GlobIndex((glob, glob) for glob in globs)
    wanted = {glob for glob in globs if fnmatch.fnmatchcase(test, glob)}
    assert set(index.find(test)) == wanted
    assert not wanted or list(index.likely([test])) == [0]


@pytest.mark.parametrize(
    ("scenario", "result", "state"),
    [
        pytest.param({}, ok("t", titles=["Cart", "S-1 totals"]), "passed", id="a suite's title"),
        pytest.param({}, ok("t", titles=["S", "1"]), "missing", id="not across titles"),
        pytest.param({}, ok("t", tags=["slow", "s-1"]), "passed", id="a tag"),
        pytest.param({"tests": "*::t[a]"}, ok("m::t[a]"), "passed", id="brackets are literal"),
        pytest.param({"tests": "*::t[a]"}, ok("m::ta"), "missing", id="and are not a class"),
        pytest.param({"tests": "total"}, ok("subtotal"), "missing", id="a glob matches the whole id"),
        pytest.param({"levels": "L2", "tests": {"L2": "t"}}, ok("t"), "passed", id="a glob gives a level"),
        pytest.param(
            {"levels": "L2", "tests": {"L2": "t"}}, ok("t", level="L1"), "missing", id="never another"
        ),
        pytest.param({"levels": "L2", "tests": {"L1": "t"}}, ok("t"), "missing", id="only its own"),
    ],
)
def test_ways_to_link(folder, scenario, result, state):
    assert list(states(judge(configure(folder, {"S-1": scenario}), [result])).values()) == [state]


def test_a_retired_id_does_not_fall_back_to_a_shorter_one(folder):
    configure(folder, {"REQ-1": {}, "REQ-1.2": {"retired": True}})
    assert states(judge(folder, [ok("test_req_1_2")])) == {"REQ-1": "missing"}
