"""Where the past is kept: the ledgers among the inputs, `prune`'s archive, and what `sync` has fetched."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from pathlib import Path

from qagate.adapters.document import Document
from qagate.adapters.ledger import reader
from qagate.engine.links import Linker
from qagate.engine.request import Input
from qagate.engine.run_tally import RunTally
from qagate.engine.tally import runs_in
from qagate.engine.world import Alike, PastRun, RunKey
from qagate.model.errors import Unreadable
from qagate.model.records import (
    Batch,
    CheckRecord,
    FoldedItem,
    FoldedResults,
    Notice,
    PastRecord,
    Result,
    ledger_type,
    unfolded,
)
from qagate.model.setup import Setup
from qagate.model.values import pairs
from qagate.text.globs import GlobIndex
from qagate.text.test_ids import spellings
from qagate.world.ledger_index import FoldedLedger, fold_ledger
from qagate.world.shared_runs import fetched
from qagate.world.state import state_path
from qagate.world.workspace import Workspace

# What stands in for a file's name.
SHARED = "refs/qagate"

# The ledgers among the inputs, by the names that they are shown by.
Ledgers = Mapping[str, Path | FoldedLedger]
_Reader = Callable[[], Iterable[FoldedItem]]


class PastFiles:
    """Nothing is read until it is asked for."""

    def __init__(self, workspace: Workspace, setup: Setup, ledgers: Ledgers) -> None:
        self._workspace, self._setup, self._ledgers = workspace, setup, ledgers
        self._items, self._by_run = cache(self._read), cache(self._sorted_by_run)

    def earlier_runs(self, suite: str) -> tuple[PastRun, ...]:
        return tuple(tally.as_past() for tally in self.earlier if tally.suite == suite)

    def results(
        self, runs: tuple[RunKey, ...], globs: tuple[str, ...]
    ) -> tuple[tuple[Alike, ...] | None, ...]:
        index = None if "*" in globs else GlobIndex((one, True) for glob in globs for one in spellings(glob))
        return tuple(self._results_of(self._by_run(key.path).get(key.line, []), index) for key in runs)

    def records(
        self, runs: tuple[RunKey, ...], record_type: str
    ) -> tuple[tuple[PastRecord, ...] | None, ...]:
        return tuple(_records_of(self._by_run(key.path).get(key.line, []), record_type) for key in runs)

    @cached_property
    def earlier(self) -> list[RunTally]:
        """The runs that are kept elsewhere than in the inputs."""
        return self._runs_in(self._elsewhere)

    def everything(self) -> list[RunTally]:
        return self._runs_in([*self._ledgers, *self._elsewhere])

    def _runs_in(self, names: Iterable[str]) -> list[RunTally]:
        inputs = (Input(name, is_report=False, items=self._items(name)) for name in names)
        return runs_in(inputs, self._setup)

    @cached_property
    def _elsewhere(self) -> dict[str, _Reader]:
        workspace = self._workspace
        found: dict[str, _Reader] = {
            name: partial(self._in_file, path)
            for path in archives(workspace, self._setup)
            if (name := workspace.shown(path)) not in self._ledgers
        }
        if workspace.repo:
            found[SHARED] = partial(fetched, workspace.repo, self._setup.policy.canaries)
        return found

    def _read(self, name: str) -> list[FoldedItem]:
        items = self._in_file(self._ledgers[name]) if name in self._ledgers else self._elsewhere[name]()
        return [item for item in items if not isinstance(item, Notice)]

    def _in_file(self, file: Path | FoldedLedger) -> Iterator[FoldedItem]:
        """What is damaged is left out: a run that lacks a line no longer has what its end counted."""
        canaries = self._setup.policy.canaries
        folded = fold_ledger(file, self._workspace.root) if isinstance(file, Path) else file
        with suppress(Unreadable, OSError):
            if folded:
                yield from folded.items(canaries)
            elif isinstance(file, Path):
                yield from reader.read(Document(file, canaries=canaries))

    def _sorted_by_run(self, name: str) -> dict[int | None, list[FoldedItem]]:
        found = defaultdict(list)
        for item in self._items(name):
            held = item.common if isinstance(item, Batch) else item
            if isinstance(held, Result | CheckRecord | FoldedResults) and held.run:
                found[held.run.line].append(item)
        return found

    def _results_of(
        self, items: Sequence[FoldedItem], index: GlobIndex[bool] | None
    ) -> tuple[Alike, ...] | None:
        alike: dict[Alike, list[str]] = defaultdict(list)
        for item in unfolded(items):
            if isinstance(item, Notice):
                return None
            result = item.common if isinstance(item, Batch) else item
            if isinstance(result, Result) and result.test and not result.by:
                tests = item.tests if isinstance(item, Batch) else [result.test]
                if index and not any(index.find(result.former_id or "")):
                    tests = [tests[at] for at in index.likely(tests) if any(index.find(tests[at]))]
                if tests:
                    named = tuple(sorted({key for key, _ in self._linker.by_fields(result).links}))
                    alike[Alike(result.status, (), pairs(result.env), named, result.former_id)] += tests
        return tuple(common._replace(tests=tuple(tests)) for common, tests in alike.items())

    @cached_property
    def _linker(self) -> Linker:
        return Linker(self._setup.catalog)


def archives(workspace: Workspace, setup: Setup) -> list[Path]:
    """The files that `prune` wrote. With --policy, it can be run from above the policy."""
    top, folder = workspace.top, Path(setup.folder or ".")
    above = [top / one for one in (folder, *folder.parents)] if top else []
    roots = {workspace.root, *above}
    return sorted(path for root in roots for path in state_path(root, "archive").glob("*.jsonl*"))


def _records_of(items: Sequence[FoldedItem], record_type: str) -> tuple[PastRecord, ...] | None:
    found = []
    for item in unfolded(items):
        if isinstance(item, Notice):
            return None
        if isinstance(item, CheckRecord) and ledger_type(type(item)) == record_type:
            found.append(item.as_past())
    return tuple(found)
