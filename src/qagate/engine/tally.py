"""The one fold through which every record streams. It sorts records, and judges nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from qagate.engine.group import Group
from qagate.engine.links import NOTHING, Linker, Links, settled
from qagate.engine.request import Input
from qagate.model.catalog import Catalog
from qagate.model.limits import LIKE_FINDINGS, MESSAGE_CHARS
from qagate.model.location import Location
from qagate.model.records import Batch, CheckRecord, End, Notice, Record, Result, Run, Signal
from qagate.model.values import pairs, plural


class HeldRecord(NamedTuple):
    """A record of some kind of check, and the input that holds it."""

    input: Input
    record: CheckRecord


@dataclass(slots=True, eq=False)
class RunTally:
    input: Input
    run: Run
    ends: list[End] = field(default_factory=list)
    # The records that named it before its end.
    records: int = 0
    check_records: list[CheckRecord] = field(default_factory=list)

    @property
    def at(self) -> Location:
        return Location(self.input.path, self.run.line)

    @property
    def suite(self) -> str | None:
        return self.input.suite_of(self.run)

    @property
    def unfinished(self) -> str | None:
        """Why it did not come to a good end."""
        if not self.ends:
            return "it has no end: it was killed, is still going, or its ledger was cut"
        return next((end.error for end in self.ends if end.error), None)

    @property
    def miscount(self) -> str | None:
        """Why the ledger cannot be holding what the run wrote."""
        for end in self.ends:
            if end.records not in (None, self.records):
                return f"it wrote {plural(end.records or 0, 'record')}, but the ledger holds {self.records:,}"
        return None

    @property
    def is_whole(self) -> bool:
        return not (self.unfinished or self.miscount)


@dataclass(slots=True)
class Tally:
    groups: list[Group] = field(default_factory=list)
    runs: dict[Run, RunTally] = field(default_factory=dict)
    signals: list[tuple[Signal, Location]] = field(default_factory=list)
    check_records: list[HeldRecord] = field(default_factory=list)
    notices: list[tuple[Input, Notice]] = field(default_factory=list)
    notices_left_out: Counter[str] = field(default_factory=Counter)
    empty: list[Input] = field(default_factory=list)
    # Ids that the catalog lacks, each with the first place that names it.
    unknown: dict[str, Location] = field(default_factory=dict)


def fold(inputs: Iterable[Input], catalog: Catalog, asked_facts: Iterable[str]) -> Tally:
    tally, linker = Tally(), Linker(catalog)
    # Other facts are dropped, or a fact that differs in each result would make a group of each.
    facts = {*asked_facts, *(name for s in catalog.scenarios.values() for name in (*s.expect, *s.same))}
    for source in inputs:
        _InputFold(tally, source, catalog, linker, facts).read()
    return tally


class _InputFold:
    def __init__(
        self, tally: Tally, source: Input, catalog: Catalog, linker: Linker, facts: set[str]
    ) -> None:
        self._tally, self._input, self._catalog, self._linker, self._facts = (
            tally,
            source,
            catalog,
            linker,
            facts,
        )
        self._groups: dict[object, Group] = {}

    def read(self) -> None:
        empty = True
        for item in self._input.items:
            if isinstance(item, Result):
                self._results(item, [item.test] if item.test else [], [item.line or 0], ())
            elif isinstance(item, Batch):
                self._batch(item)
            elif isinstance(item, Notice):
                self._notice(item)
                empty = empty and item.code != "evidence-unreadable"
                continue
            else:
                self._record(item)
            empty = False
        if empty and self._input.is_report:
            self._tally.empty.append(self._input)

    def _batch(self, batch: Batch) -> None:
        if batch.times:
            batch.common.time = batch.times[0]
        if batch.lines:
            self._results(batch.common, batch.tests, batch.lines, batch.times)

    def _notice(self, notice: Notice) -> None:
        if notice.code == "evidence-invalid" and len(self._tally.notices) >= LIKE_FINDINGS:
            self._tally.notices_left_out[notice.code] += 1
        else:
            self._tally.notices.append((self._input, notice))

    def _record(self, record: Record) -> None:
        self._input.fill(record)
        if isinstance(record, Run):
            self._tally.runs[record] = RunTally(self._input, record)
        elif isinstance(record, End):
            if record.run:
                self._tally.runs[record.run].ends.append(record)
        elif isinstance(record, Signal):
            self._count(record, 1)
            self._tally.signals.append((record, Location(self._input.path, record.line)))
        else:
            self._count(record, 1)
            if isinstance(record, CheckRecord) and not record.is_read_apart:
                self._tally.check_records.append(HeldRecord(self._input, record))
                if record.run:
                    self._tally.runs[record.run].check_records.append(record)

    def _count(self, record: Record, number: int) -> None:
        if record.run and not (run := self._tally.runs[record.run]).ends:
            run.records += number

    def _results(self, common: Result, tests: list[str], lines: list[int], times: Sequence[float]) -> None:
        self._input.fill(common)
        self._count(common, len(lines))
        if common.message:
            # Twice what is shown, so that no secret is cut in half before it is redacted.
            common.message = common.message[: 2 * MESSAGE_CHARS]
        named = self._linker.by_fields(common)
        if not tests:
            self._unnamed(common, named, lines, times)
        elif common.by or not (extra := self._linker.by_test_id(tests)):
            self._group(common, named, lines[0]).add(common, tests, lines, times)
        else:
            parts = defaultdict(list)
            for index in range(len(tests)):
                parts[extra.get(index, NOTHING)].append(index)
            for more, indexes in parts.items():
                both = Links(named.links | more.links, named.unknown | more.unknown)
                self._group(common, both, lines[indexes[0]]).add(
                    common,
                    [tests[index] for index in indexes],
                    [lines[index] for index in indexes],
                    [times[index] for index in indexes] if times else (),
                )

    def _unnamed(self, common: Result, named: Links, lines: list[int], times: Sequence[float]) -> None:
        """A result with no test id is a test named after its scenario, once for each scenario."""
        if not named.links:
            name = ",".join(sorted(common.scenarios)).upper() or "(no name)"
            self._group(common, named, lines[0]).add(common, [name] * len(lines), lines, times)
        for number, link in enumerate(sorted(named.links, key=lambda link: link[0])):
            group = self._group(common, Links(frozenset([link]), named.unknown), lines[0], counted=not number)
            group.add(common, [self._catalog.scenarios[link[0]].id] * len(lines), lines, times)

    def _group(self, common: Result, named: Links, line: int, counted: bool = True) -> Group:
        for name in named.unknown:
            self._tally.unknown.setdefault(name, Location(self._input.path, line or None))
        facts = common.facts and [
            (name, repr(fact)) for name, fact in common.facts.items() if name in self._facts
        ]
        key = (
            (common.run, common.commit, common.dirty, common.time is None, common.level, pairs(common.env)),
            (common.status, named.links, counted, tuple(facts)),
            # Each manual result stands alone: who, when and why all bear on it.
            common.by and common,
        )
        group = self._groups.get(key)
        if group is None:
            group = self._groups[key] = Group(
                self._input, common, settled(named.links, common.level), counted
            )
            self._tally.groups.append(group)
        return group
