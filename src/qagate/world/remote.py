"""The shared runs of a remote: fetching them, and moving their refs. Nothing else uses the network."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

from filelock import FileLock

from qagate.model.errors import InputError
from qagate.text.secrets import REDACTED
from qagate.world.repo import Repo, text
from qagate.world.shared_runs import PUBLISHED, Day, SharedStore, fetched_from

_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false")
# Each turns off something that a clone's settings could add, such as fetching tags or leaving out blobs.
_FETCH = (
    *("fetch", "--quiet", "--refmap=", "--no-tags", "--no-prune-tags", "--no-write-fetch-head"),
    *("--no-recurse-submodules", "--no-auto-gc", "--no-filter"),
)
_PUSH = ("push", "--porcelain", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no")
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never"}
_CREDENTIALS = re.compile(r"(?<=://)(\S*)@|\?(\S+=[^\s'\"]*)")
_SHORTEST_SECRET = 4


class Move(NamedTuple):
    """A change to one day's ref. None stands for no ref."""

    day: str
    before: str | None
    after: str | None


class Refusal(NamedTuple):
    moves: list[Move]
    cause: str

    @property
    def is_lock(self) -> bool:
        return ".lock': File exists" in self.cause


class Remote:
    def __init__(self, repo: Repo, name: str) -> None:
        self.repo, self._name = repo, name
        self.shown = _CREDENTIALS.sub("", name)
        self._local = fetched_from(self.shown)

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Keeps out other syncs of this clone. Any lock on its own refs is then one that a kill left."""
        folder = self.repo.root / os.fsdecode(self.repo.git("rev-parse", "--git-common-dir").rstrip(b"\r\n"))
        with FileLock(folder / "qagate-sync"):
            for lock in (folder / self._local).glob("*.lock"):
                lock.unlink(missing_ok=True)
            yield

    def fetch(self) -> list[Day]:
        """The remote's days, which this clone then has too."""
        target = ("--", self._name, f"+{PUBLISHED}*:{self._local}*")
        status, _, errors = self._git(*_FETCH, "--prune", *target)
        if not status:
            return SharedStore(self.repo).days(self._local)
        if "packed-refs.lock" not in errors:
            raise self._unreachable(errors)
        # That lock may be another program's, so the days that the remote has dropped stay here for now.
        self._ask(*_FETCH, "--no-prune", *target)
        there = self._ask("ls-remote", "--", self._name, f"{PUBLISHED}*").split()
        return [day for day in SharedStore(self.repo).days(self._local) if PUBLISHED + day.name in there]

    def tagged(self) -> set[str]:
        """The ids of all that the remote has tagged."""
        return set(self._ask("ls-remote", "--tags", "--", self._name).split()[::2])

    def push(self, moves: Sequence[Move]) -> Refusal | None:
        """Moves each ref only if it is still where it was, so that no other job's run is overwritten."""
        leases = [f"--force-with-lease={PUBLISHED}{move.day}:{move.before or ''}" for move in moves]
        specs = [f"{move.after or ''}:{PUBLISHED}{move.day}" for move in moves]
        # git refuses to push single refs to a remote that is set up as a mirror.
        settings = () if "=" in self._name else ("-c", f"remote.{self._name}.mirror=false")
        status, output, errors = self._git(*settings, *_PUSH, *leases, "--", self._name, *specs)
        rows = [row.split("\t") for row in output.splitlines() if row.count("\t") == 2]
        done = {spec.rpartition("/")[2] for flag, spec, _ in rows if flag != "!"}
        for move in moves:
            if move.day in done:
                # If this fails, the next fetch makes up for it.
                ref = self._local + move.day
                self._git("update-ref", *((ref, move.after) if move.after else ("-d", ref)))
        if not status:
            return None
        reasons = dict.fromkeys(reason for flag, _, reason in rows if flag == "!")
        return Refusal([move for move in moves if move.day not in done], self._cause(*reasons, errors))

    def _ask(self, *args: str) -> str:
        status, output, errors = self._git(*args)
        if status:
            raise self._unreachable(errors)
        return output

    def _git(self, *args: str) -> tuple[int, str, str]:
        has_terminal = sys.stdin is not None and sys.stdin.isatty()
        status, output, errors = self.repo.execute(
            (*_NO_HOOKS, *args), env={} if has_terminal else _NO_PROMPTS
        )
        return status, text(output), errors

    def _unreachable(self, errors: str) -> InputError:
        fix = "check the remote's address and your access to it; nothing was lost"
        if self._name not in (names := (self.repo.ask("remote") or "").split()):
            fix = (
                f"name one of this clone's remotes: {', '.join(names)}" if names else "add it: git remote add"
            )
        return InputError(f"cannot fetch runs from `{self.shown}`: {self._cause(errors)}", fix=fix)

    def _cause(self, *messages: str) -> str:
        cause = _CREDENTIALS.sub(
            "", "; ".join(filter(None, map(str.strip, "\n".join(messages).splitlines())))
        )
        for secret in self._secrets:
            cause = cause.replace(secret, REDACTED)
        return cause

    @cached_property
    def _secrets(self) -> list[str]:
        """A server may echo a token, and git may take part of an odd password for the host's name."""
        urls = (self.repo.ask("remote", "get-url", *flags, "--", self._name) for flags in ((), ("--push",)))
        found = _CREDENTIALS.findall(" ".join([self._name, *filter(None, urls)]))
        parts = {part for pair in found for part in re.split(r"[:@/&=]", "".join(pair))}
        return sorted((part for part in parts if len(part) >= _SHORTEST_SECRET), key=len, reverse=True)
