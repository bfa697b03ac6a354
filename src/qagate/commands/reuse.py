"""`qagate sync --reuse`: takes into the ledger the runs that CI has published of the candidate's files."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from pathlib import Path

from qagate.capture import ledger as ledgers
from qagate.capture.destination import default_ledger
from qagate.checks.kind import judge_of
from qagate.commands.verify import prepare
from qagate.engine.case import Case
from qagate.engine.freshness import SourceChanges, Tested
from qagate.engine.world import source_of
from qagate.model.records import Batch, Item, Result, Run
from qagate.model.values import is_full_id, pairs, some_of
from qagate.project.opening import Project
from qagate.store.ledger_runs import WrittenLedger
from qagate.store.outgoing import LeftOut, is_own
from qagate.world.artifacts import artifact_state
from qagate.world.candidate import CandidateFiles
from qagate.world.repo import Repo, text
from qagate.world.shared_runs import DamagedRun, Row, SharedRun, SharedStore, ledger_lines

_FILES_TRIED = 20
# Marks a run's row in the ledger as taken from the store.
_MARK = "reused"


@dataclass(slots=True)
class Reused:
    taken: list[Run] = field(default_factory=list)
    # The runs that were taken before, and whose voids were taken now.
    voided: list[Run] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    damaged: list[DamagedRun] = field(default_factory=list)


def reuse(project: Project, store: SharedStore, runs: Sequence[SharedRun]) -> Reused:
    """Takes none if one of them is damaged: that might be the one that failed."""
    with prepare(replace(project, has_base=False)) as prepared:
        case = Case(prepared.request, prepared.world, judge_of)
    held = {(run.id, run.time) for run in case.tally.runs}
    offered = [
        one
        for one in runs
        if one.is_from_ci and is_own(one.run, project.setup) and (one.run.id, one.run.time) not in held
    ]
    reused, ledger, usable = Reused(), default_ledger(project), []
    for one in _fresh(offered, case, prepared.candidate):
        try:
            records = store.records(one)
        except ValueError as error:
            reused.damaged.append(DamagedRun(one.day, one.key, str(error)))
            continue
        if paths := case.validity_rules.used_files.replaced(one.run.suite, one.run):
            reused.left_out.append(LeftOut(one.run, f"it used another build of {some_of(paths)}"))
        elif _has_failed(one) or _has_its_files(one, records, ledger.parent):
            usable.append(one)
        else:
            reused.left_out.append(LeftOut(one.run, "its artifacts or logs did not travel"))
    lone = _lone_shards(usable, [one.run for one in case.results.runs.whole_and_fresh])
    reused.left_out += [
        LeftOut(one.run, "the other shards are not all there") for one in usable if one in lone
    ]
    taken = [one for one in usable if one not in lone]
    voided, hidden = _voided_since(runs, ledger)
    reused.left_out += [LeftOut(one.run, "it is voided, but a later run here has its id") for one in hidden]
    if (taken or voided) and not reused.damaged:
        # The voids come first, since a run that is taken now may have the id of one of theirs.
        voids = (one.void_row for one in voided if one.void_row)
        rows = chain(voids, (row for one in taken for row in _rows(store, one)))
        ledgers.append(ledger, rows, project.setup.policy.canaries)
        reused.taken, reused.voided = [one.run for one in taken], [one.run for one in voided]
    return reused


def _voided_since(runs: Sequence[SharedRun], ledger: Path) -> tuple[list[SharedRun], list[SharedRun]]:
    """The runs that were reused and then voided: those that a void here would name, and the others.

    A clone's own runs are left alone, or whoever can push could void a failure that it saw itself.
    """
    voided = {(one.run.id, one.run.time): one for one in runs if one.void}
    written = WrittenLedger(ledger).runs if voided and ledger.is_file() else []
    last = {one.run.id: one for one in written}
    named, hidden = list[SharedRun](), list[SharedRun]()
    for one in written:
        if one.row.get(_MARK) and not one.void_row and (shared := voided.get((one.run.id, one.run.time))):
            (named if last[one.run.id] is one else hidden).append(shared)
    return named, hidden


def _fresh(runs: list[SharedRun], case: Case, candidate: CandidateFiles) -> Iterator[SharedRun]:
    """In their order. The engine lists every file of a source, so it is asked about as few as can be.

    A stale run shows some files in which no run of its suite may differ from the candidate, and git then
    rules out at once all the others that do.
    """
    repo = candidate.repo
    if repo is None or candidate.commit is None:
        return
    trees = _trees(repo, runs)
    # What git cannot find, the engine cannot compare; but only the engine resolves a short id.
    waiting = [one for one in reversed(runs) if one in trees or not _has_full_ids(one.run)]
    while waiting:
        shared = waiting.pop()
        suite = shared.run.suite
        changes = case.freshness.changes(source_of(shared.run.commit or "", shared.run))
        if not case.freshness.shortfall(changes, Tested(None, suite, shared.end.loaded)):
            yield shared
        elif files := _telling_files(case, candidate, changes, suite):
            others = {trees[one] for one in waiting if one.run.suite == suite and one in trees}
            stale = _differing(repo, others, candidate.commit.tree, files)
            waiting = [one for one in waiting if one.run.suite != suite or trees.get(one) not in stale]


def _trees(repo: Repo, runs: list[SharedRun]) -> dict[SharedRun, str]:
    named = [one for one in runs if _has_full_ids(one.run)]
    ids = sorted({name for one in named for name in (one.run.commit, one.run.tree) if name})
    known: dict[str | None, str | None] = dict(zip(ids, repo.trees(ids), strict=True))
    return {one: tree for one in named if (tree := known[one.run.commit] or known.get(one.run.tree))}


def _has_full_ids(run: Run) -> bool:
    return all(is_full_id(name) for name in (run.commit, run.tree) if name)


def _telling_files(
    case: Case, candidate: CandidateFiles, changes: SourceChanges, suite: str | None
) -> list[str]:
    """Some of the changed files, each of which would alone make any run of the suite stale."""
    waived = {change.path for change in case.waivers.allowed_changes(expired_too=False)}
    telling = [
        path
        for path in changes.changed
        if path not in waived
        and candidate.listing.get(path) == candidate.committed.get(path)
        and case.freshness.shortfall(SourceChanges(changed=(path,), uncovered=(path,)), Tested(None, suite))
    ]
    return telling[:: len(telling) // _FILES_TRIED + 1]


def _differing(repo: Repo, trees: set[str], other: str, paths: list[str]) -> set[str]:
    """Those of the trees that git shows to differ from the other in one of these files."""
    asked = "".join(f"{tree} {other}\n" for tree in trees).encode()
    words = ["--literal-pathspecs", "diff-tree", "--stdin", "-r", "--no-renames", "--", *paths]
    rows = text(repo.execute(words, asked)[1]).splitlines()
    # Each pair of trees has a line, and then each difference has one that starts with a colon.
    return {row.split()[0] for row, after in pairwise(rows) if after[:1] == ":" and row[:1] != ":"}


def _has_failed(shared: SharedRun) -> bool:
    return bool(shared.summary.has_failure or shared.end.exit_code or shared.end.error)


def _has_its_files(shared: SharedRun, records: list[Item], folder: Path) -> bool:
    results = (item.common if isinstance(item, Batch) else item for item in records)
    files = [
        *shared.end.logs,
        *(file for one in results if isinstance(one, Result) for file in one.artifacts),
    ]
    return all(artifact_state(folder, file.path).sha256 == file.sha256 for file in files)


def _lone_shards(runs: list[SharedRun], held: list[Run]) -> set[SharedRun]:
    """Those of a set in which none failed and one is missing. They could do nothing but block."""

    def set_of(run: Run) -> tuple[object, ...]:
        return run.suite, (run.level or "").casefold(), pairs(run.env), run.shard and run.shard[1]

    present = defaultdict(set)
    for run in (*held, *(one.run for one in runs if not one.void)):
        present[set_of(run)].add(run.shard)
    failed = {set_of(one.run) for one in runs if _has_failed(one) and not one.void}
    return {
        one
        for one in runs
        if one.run.shard
        and not _has_failed(one)
        and set_of(one.run) not in failed
        and len(present[set_of(one.run)]) < one.run.shard[1]
    }


def _rows(store: SharedStore, shared: SharedRun) -> Iterator[Row]:
    yield shared.head["run"] | {_MARK: True}
    yield from filter(None, map(ledgers.parsed, ledger_lines(shared.run, store.body(shared))))
    yield shared.head["end"]
    if shared.void_row:
        yield shared.void_row
