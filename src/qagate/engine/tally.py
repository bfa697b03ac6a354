"""The one pass through which every record streams. It sorts records, and judges nothing."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import field, replace
from typing import NamedTuple, TypeVar

from qagate.engine.asks import NOTHING_ASKED, AskedOfPass, AskIndex
from qagate.engine.group import Group
from qagate.engine.links import NOTHING, Link, Linker, Links, settled
from qagate.engine.request import Input, Request
from qagate.engine.run_tally import RunTally
from qagate.model.catalog import Catalog
from qagate.model.decision import RULES_REVISION
from qagate.model.deferred import dataclass
from qagate.model.limits import LIKE_FINDINGS, RAW_MESSAGE_CHARS
from qagate.model.location import Location
from qagate.model.records import (
    Batch,
    CheckRecord,
    End,
    FoldedItem,
    FoldedResults,
    Notice,
    Record,
    Result,
    Run,
    Signal,
    Void,
)
from qagate.model.setup import Setup
from qagate.model.values import PASSES, pairs
from qagate.model.waivers import QUARANTINE
from qagate.text.words import shortened

T = TypeVar("T")
_TEST_IDS_KEPT = 20_000


class HeldRecord(NamedTuple):
    """A record of some kind of check, and the input that holds it."""

    input: Input
    record: CheckRecord


@dataclass(slots=True)
class Tally:
    groups: list[Group] = field(default_factory=list)
    runs: dict[Run, RunTally] = field(default_factory=dict)
    signals: list[tuple[Signal, Location]] = field(default_factory=list)
    check_records: list[HeldRecord] = field(default_factory=list)
    notices: list[tuple[Input, Notice]] = field(default_factory=list)
    notices_left_out: Counter[str] = field(default_factory=Counter)
    empty: list[Input] = field(default_factory=list)
    # Ids that the catalog lacks, by run, each with the first place that names it.
    unknown: dict[tuple[str, Run | None], Location] = field(default_factory=dict)
    # The ids by which tests that did not pass were known before they were told apart.
    former_ids: dict[str, str] = field(default_factory=dict)
    # Stale runs that later ones have made pointless. They are not among `runs`, and have no groups.
    obsolete: list[RunTally] = field(default_factory=list)
    # The voids that name no run of their own file.
    voids: list[tuple[Void, Location]] = field(default_factory=list)
    # Some of the test ids, from which to suggest one for a glob that matches none.
    test_ids: set[str] = field(default_factory=set)
    asks: AskIndex = field(default_factory=AskIndex)
    # The sorter of each input with runs, kept for the results that a long ledger left unread.
    sorters: dict[Input, "_InputSorter"] = field(default_factory=dict)

    def unfold_all_but(self, obsolete: list[RunTally]) -> None:
        """Sets these runs aside, and reads the results that are still folded of all the others."""
        self.obsolete, gone = obsolete, {one.run for one in obsolete}
        self.runs = {run: one for run, one in self.runs.items() if run not in gone}
        self.groups = [group for group in self.groups if group.common.run not in gone]
        self.unknown = {key: at for key, at in self.unknown.items() if key[1] not in gone}
        for one in self.runs.values():
            self.sorters[one.input].unfold(one)
        kept = (held for held in self.check_records if held.record.run not in gone)
        self.check_records = [held for held in kept if not _is_voided(held.record, self)]


def tally_of(request: Request) -> Tally:
    """Results that arrive folded stay so until `unfold_all_but` is called."""
    catalog = request.setup.catalog
    # Other facts are dropped, or a fact that differs in each result would make a group of each.
    facts = {name for one in catalog.scenarios.values() for name in (*one.expect, *one.same)}
    facts.update(request.basis.options.facts)
    return _tally(request.inputs, request.setup, facts, request.rules)


def runs_in(inputs: Iterable[Input], setup: Setup) -> list[RunTally]:
    """The runs alone, of ledgers that are not being judged."""
    return list(_tally(inputs, replace(setup, catalog=Catalog()), set(), RULES_REVISION).runs.values())


def _tally(inputs: Iterable[Input], setup: Setup, facts: set[str], rules: int) -> Tally:
    tally, linker = Tally(), Linker(setup.catalog, rules)
    has_globs = any(one.tests for one in setup.catalog.scenarios.values())
    for source in inputs:
        sorter = _InputSorter(tally, source, setup, linker, facts, keeps_ids=has_globs)
        runs_before = len(tally.runs)
        sorter.read(source.items)
        if len(tally.runs) > runs_before:
            tally.sorters[source] = sorter
    voids = {void.run_id: (void, at) for void, at in reversed(tally.voids)}
    for run in tally.runs.values():
        run.void = run.void or voids.get(run.run.id)
        run.classify(setup.policy, rules)
    return tally


def _is_voided(record: CheckRecord, tally: Tally) -> bool:
    return record.run is not None and tally.runs[record.run].void is not None and record.can_be_voided


def _picked(column: Sequence[T], indexes: Sequence[int]) -> list[T]:
    return [column[index] for index in indexes] if column else []


class _InputSorter:
    """Sorts the records of one input into the tally. A result goes through `_results` and `_link`."""

    def __init__(
        self, tally: Tally, source: Input, setup: Setup, linker: Linker, facts: set[str], *, keeps_ids: bool
    ) -> None:
        self._tally, self._input, self._catalog = tally, source, setup.catalog
        self._linker, self._facts, self._keeps_ids = linker, facts, keeps_ids
        self._groups: dict[object, Group] = {}
        self._by_id: dict[str, RunTally] = {}
        self._asked: dict[tuple[frozenset[Link], str | None], list[AskedOfPass]] = {}
        source.folder = setup.folder
        # A quarantine is in use while any test matches it, even one that passes.
        source.keeps_names |= any(waiver.code == QUARANTINE for waiver, _ in setup.waivers)

    def read(self, items: Iterable[FoldedItem]) -> None:
        empty = True
        for item in items:
            if isinstance(item, Result):
                self._results(item, [item.test] if item.test else [], [item.line or 0], ())
            elif isinstance(item, Batch):
                self._batch(item)
            elif isinstance(item, FoldedResults):
                self._folded(item)
            elif isinstance(item, Notice):
                self._notice(item)
                empty = empty and item.code != "evidence-unreadable"
                continue
            else:
                self._record(item)
            empty = False
        if empty and self._input.is_report:
            self._tally.empty.append(self._input)

    def unfold(self, run: RunTally) -> None:
        records = run.records
        for folded in run.folded:
            self.read(folded.unfold())
        run.records, run.folded = records, []

    def _folded(self, folded: FoldedResults) -> None:
        run = self._tally.runs[folded.run]
        run.folded.append(folded)
        run.records += 0 if run.ends else folded.count
        run.has_tested |= folded.has_tested
        run.saw_tests |= folded.saw_tests
        run.has_failure |= folded.has_failure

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
            run = RunTally(self._input, record, self._input.suite_of(record))
            self._tally.runs[record] = self._by_id[record.id] = run
        elif isinstance(record, Void):
            self._void(record)
        elif isinstance(record, End):
            if record.run:
                self._tally.runs[record.run].ends.append(record)
        elif isinstance(record, Signal):
            self._count(record, 1)
            self._tally.signals.append((record, Location(self._input.path, record.line)))
        else:
            self._count(record, 1)
            if record.run:
                run = self._tally.runs[record.run]
                if not isinstance(record, CheckRecord) or record.is_testing:
                    run.has_tested = run.saw_tests = True
                run.is_plain &= isinstance(record, CheckRecord) and record.is_plain
            if isinstance(record, CheckRecord) and not record.is_read_apart:
                self._tally.check_records.append(HeldRecord(self._input, record))
                if record.run:
                    self._tally.runs[record.run].check_records.append(record)

    def _void(self, void: Void) -> None:
        noted = void, Location(self._input.path, void.line)
        # Ids that are written by hand repeat from one file to the next.
        if run := self._by_id.get(void.run_id):
            run.void = run.void or noted
        else:
            self._tally.voids.append(noted)

    def _count(self, record: Record, number: int) -> None:
        if record.run and not (run := self._tally.runs[record.run]).ends:
            run.records += number

    def _results(self, common: Result, tests: list[str], lines: list[int], times: Sequence[float]) -> None:
        """Results that differ only in id, line and time. `common` holds what they share."""
        self._input.fill(common)
        self._count(common, len(lines))
        if common.message:
            common.message = shortened(common.message, RAW_MESSAGE_CHARS)
        if common.run:
            run = self._tally.runs[common.run]
            run.has_tested |= common.status != "skipped"
            run.saw_tests |= tests != [common.run.suite]
            run.has_failure |= common.status in ("failed", "flaky")
            run.is_plain &= common.is_plain
        if common.former_id and common.status != "passed":
            self._tally.former_ids.update(dict.fromkeys(tests, common.former_id))
        if self._keeps_ids and len(self._tally.test_ids) < _TEST_IDS_KEPT:
            self._tally.test_ids.update(tests[:_TEST_IDS_KEPT])
        if self._keeps_ids and common.status in ("failed", "skipped") and not common.by:
            self._modules(common, tests, lines, times)
        self._link(common, tests, lines, times)

    def _modules(self, common: Result, tests: list[str], lines: list[int], times: Sequence[float]) -> None:
        """A module that did not run counts for the scenarios that may have tests in it.

        It is linked as a copy, and also stays what it was: it may hold other tests too.
        """
        for index, test in enumerate(tests):
            if links := self._linker.by_module(test):
                links -= self._linker.by_test_id(test).links
            if links:
                group = self._group(common, Links(links), lines[index], counted=False)
                group.add(common, [test], [lines[index]], times[index : index + 1])

    def _link(self, common: Result, tests: list[str], lines: list[int], times: Sequence[float]) -> None:
        named = self._linker.by_fields(common)
        if common.former_id:
            named = named.joined(self._linker.by_test_id(common.former_id))
        if not tests:
            self._unnamed(common, named, lines, times)
            return
        parts = {NOTHING: range(len(tests))} if common.by else self._linker.by_test_ids(tests)
        for more, indexes in parts.items():
            group = self._group(common, named.joined(more), lines[indexes[0]])
            if len(parts) == 1:
                group.add(common, tests, lines, times)
            else:
                group.add(common, _picked(tests, indexes), _picked(lines, indexes), _picked(times, indexes))

    def _unnamed(self, common: Result, named: Links, lines: list[int], times: Sequence[float]) -> None:
        """A result with no test id is a test named after its scenario, once for each scenario."""
        if not named.links:
            name = ",".join(sorted(common.scenarios)).upper() or "(no name)"
            self._group(common, named, lines[0]).add(common, [name] * len(lines), lines, times)
        for number, link in enumerate(sorted(named.links, key=lambda link: link[0])):
            group = self._group(common, Links(frozenset([link]), named.unknown), lines[0], counted=not number)
            group.add(common, [self._catalog.scenarios[link[0]].id] * len(lines), lines, times)

    def _likeness(self, common: Result, named: Links) -> tuple[object, ...]:
        """Keeps apart the passes that differ in something that their scenarios ask of them."""
        if not named.links or common.status not in PASSES:
            return ()
        key = named.links, common.level
        if key not in self._asked:
            scenarios, asks = self._catalog.scenarios, self._tally.asks
            found = (asks.of(scenarios[name], level) for name, level in settled(*key))
            self._asked[key] = [asked for asked in found if asked is not NOTHING_ASKED]
        return tuple([asked.likeness(common) for asked in self._asked[key]])

    def _group(self, common: Result, named: Links, line: int, counted: bool = True) -> Group:
        for name in named.unknown:
            self._tally.unknown.setdefault((name, common.run), Location(self._input.path, line or None))
        facts = common.facts and [
            (name, repr(fact)) for name, fact in common.facts.items() if name in self._facts
        ]
        key = (
            (common.run, common.commit, common.dirty, common.time is None, common.level, pairs(common.env)),
            (common.status, named.links, counted, tuple(facts), self._likeness(common, named)),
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
