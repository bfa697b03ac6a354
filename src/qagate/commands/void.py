"""Records that a run is not to be believed. Nothing is deleted, and nothing passes by it."""

import getpass
import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from qagate.capture import ledger as ledgers
from qagate.capture.destination import chosen_ledger
from qagate.capture.runs import now_text
from qagate.engine.run_tally import RunTally
from qagate.engine.world import Alike
from qagate.model.errors import InputError, nearest
from qagate.model.values import some_of
from qagate.project.evidence import gather
from qagate.project.opening import Project
from qagate.world.past_files import PastFiles

LAST = "last"


@dataclass(frozen=True, slots=True)
class Voided:
    run: str
    suite: str | None
    by: str
    # None if it had been voided before.
    ledger: str | None
    # Each blocks until its test passes, or a whole run no longer has it.
    failures: tuple[str, ...]
    # Whether it holds more than tests' results. A person's result outlives a void, as may a check's.
    holds_more: bool


def void(project: Project, name: str, reason: str, by: str | None, ledger: str | None) -> Voided:
    """`name` is a run's id, the start of one, or `last`."""
    if not reason.strip():
        raise InputError("a void must say why", fix="give --reason TEXT")
    own = _ledgers(project, ledger)
    past = PastFiles(project.workspace, project.setup, own)
    runs = past.everything()
    tally = _last([one for one in runs if one.input.path in own]) if name == LAST else _named(runs, name)
    (results,) = past.results((tally.as_past().key,), ("*",))
    held = _failures(results or ()), not tally.is_plain
    if tally.void:
        return Voided(tally.run.id, tally.suite, tally.void[0].by, None, *held)
    who = _who(project, by)
    # Beside its run, it travels wherever that ledger goes.
    path = own.get(tally.input.path)
    path = path if path and ledgers.is_plain(path) else chosen_ledger(project, ledger)
    row = {"type": "void", "run": tally.run.id, "reason": reason.strip(), "by": who, "time": now_text()}
    ledgers.append(path, [row], project.setup.policy.canaries)
    return Voided(tally.run.id, tally.suite, who, project.workspace.shown(path), *held)


def _ledgers(project: Project, named: str | None) -> dict[str, Path]:
    workspace = project.workspace
    with ExitStack() as cleanup:
        files = gather(project.evidence, project.folder, workspace, cleanup).files
        if named is not None and (workspace.cwd / named).is_file():
            # `last` then means that ledger's.
            files = gather([named], workspace.cwd, workspace, cleanup).files
    return {file.shown: file.path for file in files if file.is_ledger}


def _last(runs: Sequence[RunTally]) -> RunTally:
    if not runs:
        raise InputError("the ledger holds no run", fix="name the ledger with --ledger, or a run by its id")
    return max(runs, key=lambda one: one.order)


def _named(runs: Sequence[RunTally], name: str) -> RunTally:
    found = [one for one in runs if one.run.id == name] or [
        one for one in runs if one.run.id.startswith(name)
    ]
    if not (name and found):
        known = [LAST, *(one.run.id for one in reversed(runs))]
        raise InputError(f"there is no run `{name}` in the ledgers or the past", fix=nearest(name, known))
    if len(ids := sorted({one.run.id for one in found})) > 1:
        raise InputError(f"`{name}` is the start of several ids: {some_of(ids)}", fix="give more of it")
    # The ledgers come first, and in one of them an id means the last run that took it.
    return [one for one in found if one.input is found[0].input][-1]


def _failures(results: Sequence[Alike]) -> tuple[str, ...]:
    return tuple(sorted({test for one in results if one.status == "failed" for test in one.tests}))


def _who(project: Project, named: str | None) -> str:
    repo = project.workspace.repo
    if name := named or (repo and repo.ask("config", "user.name")) or os.environ.get("GIT_AUTHOR_NAME"):
        return name.strip()
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        raise InputError(
            "a void must say who made it", fix="give --by NAME, or set git's user.name"
        ) from None
