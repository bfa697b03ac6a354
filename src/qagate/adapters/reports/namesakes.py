"""Ids for tests that a report gives the same name."""

from collections import Counter


class Namesakes:
    """Numbers them in the order in which they ask. A line number would change whenever a test moved."""

    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()

    def distinct(self, test: str) -> str:
        self._seen[test] += 1
        # A scenario id is never matched across `[`, so the second `pay` does not link to PAY-2.
        return test if self._seen[test] == 1 else f"{test}[#{self._seen[test]}]"
