"""What became of each test, from two sets of results alone."""

import pytest

from qagate.checks.comparison.differences import Differences, SuiteTest
from qagate.engine.world import Alike


def alike(words, env=()):
    parts = (word.partition("=") for word in words.split())
    return [Alike(status or "passed", (test,), env) for test, _, status in parts]


def compare(before, after, failing=(), elsewhere=()):
    found = Differences()
    found.add("unit", *(alike(one) if isinstance(one, str) else one for one in (before, after)))
    found.take_moves(lambda tests: {test for test in tests if test.id in failing}, set(elsewhere))
    return found


def ids(tests):
    return " ".join(sorted(test.id for test in tests))


CASES = {
    "deleted": ("a::x a::y", "a::x", "a::y", ""),
    "moved to another file": ("a::x a::y", "a::x b::y", "", ""),
    "renamed": ("a::x a::y", "a::x a::z", "", ""),
    "parameters renamed": ("a::x[1] a::x[2]", "a::x[one] a::x[two]", "", ""),
    "one parameter dropped": ("a::x[1] a::x[2]", "a::x[1]", "a::x[2]", ""),
    "one new test for two": ("a::y b::y", "c::y", "b::y", ""),
    "a move is no gain": ("a::x b::y", "b::x", "b::y", ""),
    "a gain elsewhere": ("a::x a::y", "a::x b::z", "a::y", ""),
    "replaced by a skip": ("a::x a::y", "a::x a::z=skipped", "a::y", ""),
    "skipped": ("a::x a::y=failed", "a::x=skipped a::y=skipped", "", "a::x a::y"),
    "already skipped": ("a::x a::y=skipped a::z=skipped", "a::x a::y=skipped", "", ""),
    "its module is skipped": ("t.a::x t.a.C::y t.b::z", "t.a=skipped t.b::z", "", "t.a.C::y t.a::x"),
    "its module does not load": ("t.a::x t.b::z", "t.a=failed t.b::z", "", ""),
    "a module loads again": ("t.a=failed t.b::z", "t.a::x t.b::z", "", ""),
    "its parent is skipped": ("p::T p::T/a p::T/a/b", "p::T=skipped", "", "p::T p::T/a p::T/a/b"),
    "a subtest is dropped": ("p::T p::T/a", "p::T", "p::T/a", ""),
    "it passed in another run": ("a::x", "a::x=skipped a::x", "", ""),
}


@pytest.mark.parametrize(("before", "after", "removed", "skipped"), CASES.values(), ids=CASES)
def test_what_is_lost(before, after, removed, skipped):
    found = compare(before, after)
    assert (ids(found.removed), ids(found.skipped)) == (removed, skipped)


@pytest.mark.parametrize("after", ["b::y", "a::z"])
def test_a_failing_test_is_never_tidied_away(after):
    assert ids(compare("a::y", after, failing=["a::y"]).removed) == "a::y"


def test_a_test_that_another_suite_now_runs_has_moved():
    found = compare("a::x a::y a::z", "a::x", elsewhere=["a::y", "b::z"])
    assert (ids(found.moved), ids(found.removed)) == ("a::y", "a::z")


def test_failures_are_sorted_by_what_they_were():
    found = compare("t::a t::b=failed t::c=failed", "t::a=failed t::b=failed t::c=flaky u::d=failed")
    kinds = found.newly_failing, found.already_failing, found.fixed, found.added
    assert list(map(ids, kinds)) == ["t::a u::d", "t::b", "t::c", "u::d"]


def test_a_skip_in_one_browser_is_seen_and_a_new_browser_is_no_loss():
    first, second, third = ((("browser", name),) for name in ("chromium", "firefox", "webkit"))
    before = alike("a::x", first) + alike("a::x", second)
    assert ids(compare(before, alike("a::x", first) + alike("a::x=skipped", second)).skipped) == "a::x"
    assert not compare(before, alike("a::x", first) + alike("a::x", third)).removed


def test_namesakes_that_are_now_told_apart_are_not_removed():
    after = [Alike("passed", (f"{file}::x",), former_id="a::x") for file in ("one", "two")]
    assert not compare("a::x=failed", after, failing=["a::x"]).removed


GROUPS = {
    "a::B::x": "a::B",
    "a::x[p::q]": "a",
    "a::x[[1]::2]": "a",
    "a[1]::x[2]": "a[1]",
    "alone": "unit",
    "x[a::b]": "unit",
}


@pytest.mark.parametrize(("test", "group"), GROUPS.items())
def test_group(test, group):
    assert SuiteTest("unit", test).group == group
