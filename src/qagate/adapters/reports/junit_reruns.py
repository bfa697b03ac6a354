"""pytest's JUnit report writes each failed attempt that was rerun as one more case, which looks passed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import compress

from qagate.adapters.document import Document
from qagate.model.errors import Unreadable
from qagate.model.records import Batch, Item, Result

_PYTEST = r'<testsuites?\s[^>]*\bname="pytest(?: tests)?"'
_TOTAL = r'<testsuite\s[^>]*\btests="(\d{1,18})"'


def may_have_reruns(document: Document) -> bool:
    """The total leaves such attempts out. It does count a test that was run twice on purpose."""
    head = document.head
    total = re.search(_TOTAL, head) if '"pytest' in head and re.search(_PYTEST, head) else None
    if total is None:
        return False
    # Counting first is far cheaper than holding back every case of a report that has no reruns.
    tags, tail = Counter[bytes](), b""
    for chunk in document.utf8_chunks():
        for tag in (b"<testcase ", b"<testsuite "):
            tags[tag] += (tail[1 - len(tag) :] + chunk).count(tag)
        tail = chunk
    # In reports that were merged, a repeat is another run and no attempt.
    return tags[b"<testsuite "] == 1 and tags[b"<testcase "] != int(total[1])


def folding_reruns(items: Iterable[Item]) -> Iterator[Item]:
    held: list[Item] = []
    try:
        held.extend(items)
    except Unreadable:
        # What was read before the damage is still judged.
        yield from held
        raise
    tests = Counter(test for item in held for test in _tests(item))
    attempts: dict[str | None, list[Result]] = defaultdict(list)
    for item in held:
        if all(tests[test] == 1 for test in _tests(item)):
            yield item
        elif isinstance(item, Batch):
            for result in item.results():
                if tests[result.test] > 1:
                    attempts[result.test].append(result)
            if any(once := [tests[test] == 1 for test in item.tests]):
                yield _part(item, once)
        elif isinstance(item, Result):
            attempts[item.test].append(item)
    for own in attempts.values():
        yield from _last_attempt(own)


def _part(batch: Batch, kept: list[bool]) -> Batch:
    tests, lines = list(compress(batch.tests, kept)), list(compress(batch.lines, kept))
    return Batch(batch.common, tests, lines, list(compress(batch.times, kept)))


def _tests(item: Item) -> Iterable[str | None]:
    if isinstance(item, Batch):
        return item.tests
    return [item.test] if isinstance(item, Result) else []


def _last_attempt(attempts: list[Result]) -> list[Result]:
    """It may be two cases: a test that fails and then errs in its teardown is written twice."""
    last = [attempt for attempt in attempts if attempt.status != "passed"]
    if not last:
        last = attempts[-1:]
        last[0].status, last[0].message = "flaky", "it passed on a rerun; the report does not keep the error"
    elif len(last) < len(attempts) and all(result.status == "skipped" for result in last):
        last[0].status, last[0].message = "failed", "it failed, and its rerun was skipped"
    return last
