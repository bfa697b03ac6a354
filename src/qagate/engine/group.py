"""Results that will be judged alike, held as columns."""

from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from qagate.engine.links import Link
from qagate.engine.request import Input
from qagate.model.limits import BRIEF_FINDINGS, LIKE_FINDINGS
from qagate.model.location import Location
from qagate.model.records import Result
from qagate.model.values import Pairs, pairs

# A level in lower case and an env: with an id, they make a test.
Place = tuple[str | None, Pairs]


class Group:
    """Results that share all but test id, line, time and message.

    Each costs a digest of its id, a line and a time. Names are kept unless the results are passes linked to
    nothing, outside a retry, which are only ever counted. Digests vary from one process to the next, so no
    output may depend on their order.
    """

    __slots__ = (
        "common",
        "counted",
        "defects",
        "details",
        "digests",
        "input",
        "lines",
        "links",
        "names",
        "place",
        "suite",
        "times",
    )

    def __init__(self, source: Input, common: Result, links: tuple[Link, ...], counted: bool = True) -> None:
        self.input, self.common, self.links = source, common, links
        # False for the further copies of one result that stands for several scenarios.
        self.counted = counted
        self.place: Place = (common.level.casefold() if common.level else None, pairs(common.env))
        self.suite = source.suite_of(common)
        self.digests, self.lines, self.times = array("q"), array("q"), array("d")
        is_retry = common.run is not None and common.run.retries is not None
        is_named = common.status != "passed" or links or is_retry or source.keeps_names
        self.names: list[str] | None = [] if is_named else None
        self.details: dict[int, Result] = {}
        self.defects: set[str] | None = None

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def scenarios(self) -> list[str]:
        return list(dict.fromkeys(key for key, _ in self.links))

    def add(self, common: Result, tests: list[str], lines: list[int], times: Sequence[float]) -> None:
        if (
            common.artifacts
            or common.defects
            or (self.names is not None and (common.message or common.reason))
        ):
            start = len(self)
            # Every artifact is checked, but only so many messages can ever be shown.
            most = LIKE_FINDINGS if common.defects else LIKE_FINDINGS + BRIEF_FINDINGS
            end = start + len(lines) if common.artifacts else min(start + len(lines), most)
            self.details.update(dict.fromkeys(range(start, end), common))
            if common.defects:
                self._keep_new_defects(common, start)
        package = self.input.package_of(common.run)
        self.digests.fromlist(
            [hash((package, test)) for test in tests] if package else list(map(hash, tests))
        )
        self.lines.fromlist(lines)
        if common.time is not None:
            self.times.extend(array("d", times) if times else array("d", [common.time]) * len(lines))
        if self.names is not None:
            self.names += tests

    def _keep_new_defects(self, common: Result, index: int) -> None:
        """Each defect is checked, so the first result to name one is kept, however late it comes."""
        self.defects = self.defects or set()
        if not self.defects.issuperset(common.defects):
            self.defects.update(common.defects)
            self.details[index] = common

    def name(self, index: int) -> str:
        return self.names[index] if self.names else ""

    def at(self, index: int = 0) -> Location:
        return Location(self.input.path, self.lines[index] or None)

    def split(self, cuts: Sequence[float]) -> list["Group"]:
        """Groups whose times all lie on one side of each of the sorted `cuts`."""
        if not self.times:
            return [self]
        if self._one_side(cuts):
            return [self if self.common.time == self.times[0] else self._dated()]
        sides = defaultdict(list)
        for index, time in enumerate(self.times):
            sides[bisect_right(cuts, time)].append(index)
        return [self._part(indexes) for indexes in sides.values()]

    def without(self, is_dropped: Callable[[int], bool]) -> list["Group"]:
        """What is left of it, if anything, when the results at some indexes are taken out."""
        kept = [index for index in range(len(self)) if not is_dropped(index)]
        if len(kept) == len(self):
            return [self]
        return [self._part(kept)] if kept else []

    def _one_side(self, cuts: Sequence[float]) -> bool:
        times = {self.times[0]} if self.times == self.times[:1] * len(self) else self.times
        return bisect_right(cuts, min(times)) == bisect_right(cuts, max(times))

    def _dated(self) -> "Group":
        # `common` may be shared with groups of other links, and its time must be one of this group's.
        self.common = replace(self.common, time=self.times[0])
        return self

    def _part(self, indexes: list[int]) -> "Group":
        common = replace(self.common, time=self.times[indexes[0]]) if self.times else self.common
        part = Group(self.input, common, self.links, self.counted)
        part.digests.extend(self.digests[index] for index in indexes)
        part.lines.extend(self.lines[index] for index in indexes)
        if self.times:
            part.times.extend(self.times[index] for index in indexes)
        if self.names is not None:
            part.names = [self.names[index] for index in indexes]
        part.details = {new: self.details[old] for new, old in enumerate(indexes) if old in self.details}
        return part


def digests_of(groups: Iterable[Group]) -> set[int]:
    found: set[int] = set()
    for group in groups:
        found.update(group.digests)
    return found
