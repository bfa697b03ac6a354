"""Shares runs through a git remote."""

import os
import tempfile
import time
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from qagate.commands.reuse import Reused, reuse
from qagate.model.errors import InputError
from qagate.model.records import Run
from qagate.project.evidence import gather
from qagate.project.opening import Project
from qagate.store.outgoing import LeftOut, Packer
from qagate.store.publishing import Published, Publisher, Retention
from qagate.world.past_files import archives
from qagate.world.remote import Remote
from qagate.world.shared_runs import PUBLISHED, Contents, DamagedRun, Day, SharedStore


@dataclass(frozen=True, slots=True)
class SyncedRun:
    id: str
    suite: str | None
    commit: str | None
    # Why it was left out.
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class Damage:
    ref: str
    # What the names of the run's files start with: its id, and a digest. None if it is the whole ref.
    run: str | None
    cause: str


@dataclass(frozen=True, slots=True)
class Synced:
    remote: str
    # How many undamaged runs the remote had before any was sent or dropped.
    fetched: int
    sent: tuple[SyncedRun, ...]
    voids_sent: tuple[SyncedRun, ...]
    not_sent: tuple[SyncedRun, ...]
    dropped: tuple[SyncedRun, ...]
    reused: tuple[SyncedRun, ...]
    voids_reused: tuple[SyncedRun, ...]
    not_reused: tuple[SyncedRun, ...]
    damaged: tuple[Damage, ...]


def sync(
    project: Project, name: str, *, pull_only: bool = False, reuses: bool = False, keep: float | None = None
) -> Synced:
    """With `reuses`, nothing is reused if any run is damaged."""
    repo = project.workspace.repo
    if repo is None:
        raise InputError("sync needs git", fix="run it inside a git repository")
    if pull_only and keep is not None:
        raise InputError("--keep changes the remote, which --pull-only forbids", fix="give one of the two")
    remote, store = Remote(repo, name), SharedStore(repo, project.setup.policy.canaries)
    published, not_sent, reused = Published(), list[LeftOut](), Reused()
    with remote.alone():
        days = remote.fetch()
        contents = store.contents(days)
        fetched = len(contents.runs)
        if not pull_only:
            published, not_sent = _publish(project, remote, days, contents, keep)
        if contents.damaged and (published.sent or keep is not None):
            # A run that is sent again replaces its damaged copy, and an old one is dropped.
            contents = store.contents(remote.fetch())
        if reuses and not contents.damaged:
            reused = reuse(project, store, contents.runs)
    return Synced(
        remote=remote.shown,
        fetched=fetched,
        sent=_named(published.sent),
        voids_sent=_named(published.voided),
        not_sent=_with_reasons(not_sent),
        dropped=_named(published.dropped),
        reused=_named(reused.taken),
        voids_reused=_named(reused.voided),
        not_reused=_with_reasons(reused.left_out),
        damaged=tuple(map(_damage, [*contents.damaged, *reused.damaged])),
    )


def _publish(
    project: Project, remote: Remote, days: list[Day], contents: Contents, keep: float | None
) -> tuple[Published, list[LeftOut]]:
    is_ci = os.environ.get("CI", "").strip().lower() not in ("", "0", "false")
    with ExitStack() as cleanup:
        scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="qagate-")))
        files = gather(project.evidence, project.folder, project.workspace, cleanup).files
        ledgers = [file.path for file in files if file.is_ledger]
        there = {one.key: one.run for one in contents.runs}
        outgoing = Packer(remote.repo, project.setup, scratch).pack(
            ledgers, archives(project.workspace, project.setup), there
        )
        retention = Retention(remote, None if keep is None else time.time() - keep)
        published = Publisher(remote, retention, scratch, is_ci=is_ci).publish(outgoing, days, contents)
    return published, outgoing.left_out


def _named(runs: Iterable[Run]) -> tuple[SyncedRun, ...]:
    return tuple(SyncedRun(run.id, run.suite, run.commit) for run in runs)


def _with_reasons(runs: Iterable[LeftOut]) -> tuple[SyncedRun, ...]:
    return tuple(SyncedRun(run.id, run.suite, run.commit, reason) for run, reason in runs)


def _damage(damaged: DamagedRun) -> Damage:
    return Damage(PUBLISHED + damaged.day, damaged.key, damaged.cause)
