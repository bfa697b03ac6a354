"""Ids for tests that a report gives the same name, so that one's pass does not hide the other's skip.

Test ids are public. The functions here change only those that they must, and keep each as `former_id`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from qagate.model.records import Batch, Item, Result


class Namesakes:
    """Numbers them in the order in which they ask. A line number would change whenever a test moved."""

    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()

    def distinct(self, test: str) -> str:
        self._seen[test] += 1
        # A scenario id is never matched across `[`, so the second `pay` does not link to PAY-2.
        return test if self._seen[test] == 1 else f"{test}[#{self._seen[test]}]"


def name_by_file(located: Iterable[tuple[str, Result]]) -> None:
    """Starts the id of each result that has a namesake in another file with enough of its file's path."""
    by_id: dict[str, list[tuple[str, Result]]] = defaultdict(list)
    for path, result in located:
        by_id[result.test or ""].append((path, result))
    for test, namesakes in by_id.items():
        if len(namesakes) == 1:
            continue
        endings = _distinct_endings({path for path, _ in namesakes})
        for path, result in namesakes:
            if len(endings) > 1 and (ending := endings[path]):
                name = ending.rpartition("/")[2]
                result.former_id = test
                result.test = f"{ending}::{test.removeprefix(name + '::')}"


def _distinct_endings(paths: set[str]) -> dict[str, str]:
    """Each path without the folders that all share, which differ from one machine to the next."""
    parts = {path: re.split(r"[/\\]", path) for path in paths}
    shared = 0
    for folders in zip(*(each[:-1] for each in parts.values()), strict=False):
        if len(set(folders)) > 1:
            break
        shared += 1
    return {path: "/".join(each[shared:]) for path, each in parts.items()}


def numbering_skips(items: Iterable[Item]) -> Iterator[Item]:
    """For a report that lists each test once: a skip with the id of a pass is another test, `ID[#2]`."""
    passed: set[str | None] = set()
    skips = []
    for item in items:
        if isinstance(item, Batch):
            passed.update(item.tests)
        elif isinstance(item, Result) and item.status == "skipped":
            skips.append(item)
            continue
        elif isinstance(item, Result) and item.status != "failed":
            passed.add(item.test)
        yield item
    namesakes = Namesakes()
    for test in passed.intersection(skip.test for skip in skips):
        # The pass is the first of its name.
        namesakes.distinct(test or "")
    for skip in skips:
        if skip.test and skip.test in passed:
            skip.former_id, skip.test = skip.former_id or skip.test, namesakes.distinct(skip.test)
        yield skip
