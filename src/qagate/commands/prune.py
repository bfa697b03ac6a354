"""Moves runs that no longer say anything about the code out of a ledger."""

import io
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from qagate.capture import ledger as ledgers
from qagate.capture.archive import move_lines, was_emptied
from qagate.capture.layout import Layout, RunLines, read_layout
from qagate.capture.runs import still_going
from qagate.checks.kind import is_baseline, judge_of
from qagate.checks.registry import KINDS
from qagate.commands.verify import prepare
from qagate.engine.case import Case
from qagate.engine.run_tally import RunTally
from qagate.model.errors import InputError
from qagate.model.location import Location
from qagate.model.options import Options
from qagate.model.policy import Gate
from qagate.project.evidence import gather
from qagate.project.opening import Project
from qagate.text.redaction import excerpt
from qagate.world.workspace import real_path

WhyMoved = Literal["stale", "incomplete", "torn"]
_SHOWN_CHARS = 80


@dataclass(frozen=True, slots=True)
class Moved:
    reason: WhyMoved
    line: int
    # How many lines, from that one on; other runs' lines may lie between them.
    lines: int
    run: str | None
    # The run's suite or command, or the start of a torn line.
    text: str


@dataclass(frozen=True, slots=True)
class Pruned:
    ledger: str
    # None if nothing was moved.
    archive: str | None
    moved: tuple[Moved, ...]
    # The incomplete runs that stay, because they hold a failure or cannot be run again.
    kept: tuple[str, ...]


def prune(
    project: Project, name: str | None, *, damaged: bool = False, dry_run: bool = False
) -> list[Pruned]:
    """Prunes one ledger, or else each one among the policy's evidence."""
    paths, workspace, canaries = _ledgers(project, name), project.workspace, project.setup.policy.canaries
    with ExitStack() as locks:
        # Always in the same order, so that two prunes never wait for each other.
        sizes = {path: locks.enter_context(ledgers.locked(path)).stat().st_size for path in sorted(paths)}
        reasons = _reasons(project, paths) if paths else {}
        pruned = []
        for path, size in sizes.items():
            pruning = _Pruning(read_layout(path), reasons[path], still_going(path), damaged=damaged)
            archive = None
            if pruning.numbers and not dry_run:
                archive = workspace.shown(move_lines(path, pruning.numbers, size, workspace.root, canaries))
                _remove_if_empty(project, path)
            pruned.append(Pruned(workspace.shown(path), archive, pruning.moved, pruning.kept))
    return pruned


class _Pruning:
    def __init__(
        self, layout: Layout, reasons: Mapping[int, WhyMoved], going: set[str], *, damaged: bool
    ) -> None:
        chosen: dict[RunLines, WhyMoved] = {}
        kept = []
        for span in layout.spans:
            reason = reasons.get(span.lines[0]) if span.start else "incomplete"
            if span.id in going or reason is None or (reason == "incomplete" and not damaged):
                continue
            if not span.is_unique and (reason == "stale" or not span.has_failure):
                chosen[span] = reason
            elif reason == "incomplete":
                kept.append(span.id)
        for span in layout.spans:
            if span not in chosen:
                for middle in _runs_between(span, chosen):
                    del chosen[middle]
        torn = layout.torn if damaged else {}
        moved = [_moved(span, reason) for span, reason in chosen.items()]
        moved += [
            Moved("torn", line, 1, None, excerpt(text, (), _SHOWN_CHARS)) for line, text in torn.items()
        ]
        self.moved, self.kept = tuple(sorted(moved, key=lambda one: one.line)), tuple(kept)
        self.numbers = {*torn, *(number for span in chosen for number in span.lines)}


def _runs_between(span: RunLines, chosen: Mapping[RunLines, WhyMoved]) -> list[RunLines]:
    """The incomplete runs through which a run that stays retries another that stays."""
    between: list[RunLines] = []
    earlier = span.retries
    while earlier and chosen.get(earlier) == "incomplete" and earlier not in between:
        between.append(earlier)
        earlier = earlier.retries
    return between if earlier and earlier not in chosen else []


def _moved(span: RunLines, reason: WhyMoved) -> Moved:
    start = span.start or {"suite": "(its first line is lost)"}
    text = excerpt(str(start.get("suite") or start.get("command") or ""), (), _SHOWN_CHARS)
    return Moved(reason, span.lines[0], len(span.lines), span.id, text)


def _ledgers(project: Project, name: str | None) -> list[Path]:
    workspace = project.workspace
    if name is not None:
        path = workspace.cwd / name
        if not path.is_file():
            raise InputError(f"there is no ledger at {name}", fix="check the path")
        with io.FileIO(path) as opened:
            ledgers.check_plain(opened, path)
        return [real_path(path)]
    with ExitStack() as cleanup:
        files = gather(project.evidence, project.folder, workspace, cleanup).files
    return [real_path(file.path) for file in files if file.is_ledger and ledgers.is_plain(file.path)]


def _reasons(project: Project, paths: list[Path]) -> dict[Path, dict[int, WhyMoved]]:
    """For each ledger, the runs that the engine finds stale or incomplete, by their first lines."""
    # All the evidence is read, since which files are evidence bears on what is stale.
    names = [*(project.folder / name for name in project.evidence), *paths]
    options = Options(inputs=tuple(_from_cwd(project, name) for name in names))
    with prepare(replace(_with_every_check(project), options=options, has_base=False)) as prepared:
        case = Case(prepared.request, prepared.world, judge_of)
    path_of = {
        source: real_path(file.path)
        for source, file in zip(prepared.request.inputs, prepared.files, strict=True)
    }
    for source, notice in case.tally.notices:
        if (
            notice.code == "evidence-unreadable"
            and path_of[source] in paths
            and path_of[source].stat().st_size
        ):
            fix = notice.fix or "move the file away, and collect the evidence again"
            raise InputError(notice.message, fix=fix, at=Location(source.path, notice.line))
    found: dict[Path, dict[int, WhyMoved]] = {path: {} for path in paths}
    for tally, reason in _prunable(case):
        found.get(path_of[tally.input], {})[tally.run.line or 0] = reason
    return found


def _prunable(case: Case) -> Iterator[tuple[RunTally, WhyMoved]]:
    yield from ((tally, "stale") for tally in case.tally.obsolete)
    live = set(case.results.runs.live)
    for tally in case.tally.runs.values():
        if tally not in live:
            if not any(is_baseline([case.gate], record) for record in tally.check_records):
                yield tally, "stale"
        elif not tally.is_complete and not tally.void:
            yield tally, "incomplete"


def _with_every_check(project: Project) -> Project:
    """With one gate that stands for all: a run stays if its records or logs still count in any of them."""
    policy = project.setup.policy
    gates = policy.all_gates.values()
    checks: dict[str, Any] = {
        kind.key: tuple(check for gate in gates for check in getattr(gate, kind.key))
        for kind in KINDS
        if not kind.follows_base
    }
    gate = Gate(require=policy.priorities, suites=tuple(policy.suites), provenance="optional", **checks)
    setup = replace(project.setup, policy=replace(policy, gates={project.gate_name: gate}))
    return replace(project, setup=setup)


def _from_cwd(project: Project, path: Path) -> str:
    # A folder above may have a name that reads as a glob.
    cwd = project.workspace.cwd
    return os.path.relpath(path, cwd) if path.anchor == cwd.anchor else str(path)


def _remove_if_empty(project: Project, path: Path) -> None:
    """One that the policy names outright stays, or it would be missing."""
    if was_emptied(path) and all((project.folder / name).resolve() != path for name in project.evidence):
        path.unlink()
