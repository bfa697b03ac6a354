"""Changes a remote's shared runs, beside any number of other jobs that do the same.

Each day's ref is moved only from the commit that was fetched. A job that loses the race fetches again and
repeats its change, and some job always wins. Until a push succeeds nothing refers to what was written here,
so a kill at any step leaves both sides whole.
"""

import os
import random
import time
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from pathlib import Path

import orjson

from qagate.model.errors import InputError
from qagate.model.records import Run
from qagate.model.values import is_full_id, same_id, time_text
from qagate.store.outgoing import LeftOut, Outgoing
from qagate.world.remote import Move, Refusal, Remote
from qagate.world.repo import Repo
from qagate.world.shared_runs import BODY, HEAD, VOID, Contents, Day, SharedStore, key_of

# Losing a race is not counted, since then another job has got on.
_MOST_FAILURES = 12
_LONGEST_PAUSE = 3.0
# Few enough for one command line.
_REFS_PER_PUSH = 100


@dataclass(slots=True)
class Published:
    sent: list[Run] = field(default_factory=list)
    # The runs whose voids were sent.
    voided: list[Run] = field(default_factory=list)
    dropped: list[Run] = field(default_factory=list)


@dataclass(slots=True)
class _DayChange(Published):
    # Blob ids, by file name.
    added: dict[str, str] = field(default_factory=dict)
    removed: set[str] = field(default_factory=set)


class Retention:
    """Which runs `--keep` drops. `oldest` is a time, or None to keep all."""

    def __init__(self, remote: Remote, oldest: float | None) -> None:
        self._remote, self._oldest = remote, oldest

    def drops(self, run: Run) -> bool:
        if self._oldest is None or (run.time or 0) >= self._oldest:
            return False
        commit = run.commit or ""
        if commit in self._tagged or run.tree in self._tagged:
            return False
        return is_full_id(commit) or not any(same_id(commit, one) for one in self._tagged)

    def has_passed(self, day: str) -> bool:
        return self._oldest is not None and day[:10] < _day_of(max(self._oldest, 0))

    @cached_property
    def _tagged(self) -> set[str]:
        """With the trees that this clone knows, since a squashed commit was tested under another id."""
        commits = self._remote.tagged()
        return commits | set(filter(None, self._remote.repo.trees(sorted(commits))))


class Publisher:
    def __init__(self, remote: Remote, retention: Retention, scratch: Path, *, is_ci: bool) -> None:
        self._remote, self._repo, self._retention = remote, remote.repo, retention
        self._scratch, self._is_ci = scratch, is_ci
        # The refs that cannot be moved, because of a lock that a killed process left on the remote.
        self._stuck: set[str] = set()
        self._failures = 0

    def publish(self, outgoing: Outgoing, days: list[Day], contents: Contents) -> Published:
        """`days` and `contents` are as last fetched. A run that would be dropped at once is left out."""
        for key in [key for key, one in outgoing.runs.items() if self._retention.drops(one.run)]:
            outgoing.left_out.append(LeftOut(outgoing.runs.pop(key).run, "it is older than --keep"))
        blobs, published = self._written(outgoing), Published()
        for attempt in count():
            changes = self._changes(outgoing, blobs, days, contents)
            names, by_name = sorted(changes)[:_REFS_PER_PUSH], {day.name: day for day in days}
            moves = [self._move(name, by_name.get(name), changes[name]) for name in names]
            refusal = self._remote.push(moves) if moves else None
            for move in moves:
                if not refusal or move not in refusal.moves:
                    published.sent += changes[move.day].sent
                    published.voided += changes[move.day].voided
                    published.dropped += changes[move.day].dropped
            if not refusal and len(moves) == len(changes):
                break
            time.sleep(random.uniform(0, min(0.1 * 2 ** min(attempt, 10), _LONGEST_PAUSE)))
            days = self._remote.fetch()
            contents = SharedStore(self._repo).contents(days)
            if refusal:
                self._learn_from(refusal, days)
        return published

    def _learn_from(self, refusal: Refusal, days: list[Day]) -> None:
        """Raises unless another try may go better."""
        now = {day.name: day.commit for day in days}
        if any(now.get(move.day) != move.before for move in refusal.moves):
            return
        self._failures += 1
        if self._failures >= (_MOST_FAILURES if refusal.is_lock else 2):
            raise InputError(
                f"`{self._remote.shown}` refused the runs: {refusal.cause}",
                fix="give this job the right to push to refs/qagate/, or pass --pull-only; nothing was lost",
            )
        # A lock that is met twice, with no change between, is taken to be nobody's.
        if refusal.is_lock and self._failures % 2 == 0:
            self._stuck.update(move.day for move in refusal.moves)

    def _written(self, outgoing: Outgoing) -> dict[str, str]:
        """Puts every file that may be sent among the repository's objects, and gives their ids by name."""
        blobs = _hashed(self._repo, {key + BODY: one.body for key, one in outgoing.runs.items()})
        rows = {key + VOID: row for key, row in outgoing.voids.items()}
        for key, one in outgoing.runs.items():
            rows[key + HEAD] = {**one.head, "ci": self._is_ci, "body": blobs[key + BODY]}
        for name, row in rows.items():
            (self._scratch / name).write_bytes(orjson.dumps(row) + b"\n")
        return blobs | _hashed(self._repo, {name: self._scratch / name for name in rows})

    def _changes(
        self, outgoing: Outgoing, blobs: dict[str, str], days: list[Day], contents: Contents
    ) -> dict[str, _DayChange]:
        changes: dict[str, _DayChange] = defaultdict(_DayChange)
        there = {one.key: one for one in contents.runs}
        unusable = self._stuck | {day.name for day in days if day.files is None}
        runs = {key: one.run for key, one in outgoing.runs.items() if key not in there}
        for key, run in runs.items():
            change = changes[_ref_for(run, unusable)]
            # A damaged copy of the run goes, with its void.
            change.removed.add(key + VOID)
            change.added |= {name: blobs[name] for name in (key + HEAD, key + BODY)}
            change.sent.append(run)
        old = {key: one.run for key, one in there.items() if self._retention.drops(one.run)}
        runs |= {key: one.run for key, one in there.items() if not one.void and key not in old}
        for key in sorted(outgoing.voids.keys() & runs.keys()):
            change = changes[_ref_for(runs[key], unusable)]
            change.added[key + VOID] = blobs[key + VOID]
            change.voided.append(runs[key])
        for day in days:
            if day.name in self._stuck:
                continue
            if day.files is None and self._retention.has_passed(day.name):
                changes[day.name] = _DayChange()
            for name, key in self._expired(day, old.keys(), there.keys() | runs.keys()):
                changes[day.name].removed.add(name)
                if key in old and name.endswith(HEAD):
                    changes[day.name].dropped.append(old[key])
        return changes

    def _expired(self, day: Day, old: Container[str], whole: Container[str]) -> Iterator[tuple[str, str]]:
        """A damaged run has no time to go by, so it stays until its whole day has passed."""
        has_passed = self._retention.has_passed(day.name)
        for name in day.files or ():
            key = key_of(name)
            if key in old or (has_passed and key not in whole):
                yield name, key

    def _move(self, name: str, day: Day | None, change: _DayChange) -> Move:
        before = (day and day.files) or {}
        files = {file: blob for file, blob in before.items() if file not in change.removed} | change.added
        if not files:
            return Move(name, day and day.commit, None)
        listing = "".join(f"100644 blob {blob}\t{file}\n" for file, blob in files.items())
        tree = self._repo.git("mktree", stdin=listing.encode()).decode().strip()
        # What is dropped must not live on in the ref's history, so the history starts again.
        parent = f"parent {day.commit}\n" if day and before.keys() <= files.keys() else ""
        who = f"qagate <qagate@invalid> {int(time.time())} +0000"
        content = f"tree {tree}\n{parent}author {who}\ncommitter {who}\n\nRuns of {name}\n"
        commit = self._repo.git("hash-object", "-w", "-t", "commit", "--stdin", stdin=content.encode())
        return Move(name, day and day.commit, commit.decode().strip())


def _ref_for(run: Run, unusable: Container[str]) -> str:
    day = _day_of(run.time or 0)
    names = (f"{day}.{number}" if number else day for number in count())
    return next(name for name in names if name not in unusable)


def _day_of(seconds: float) -> str:
    return time_text(seconds)[:10]


def _hashed(repo: Repo, files: dict[str, Path]) -> dict[str, str]:
    if not files:
        return {}
    paths = b"".join(os.fsencode(path) + b"\n" for path in files.values())
    ids = repo.git("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=paths)
    return dict(zip(files, ids.decode().split(), strict=True))
