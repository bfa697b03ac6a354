"""Which runs may leave this machine, and what is taken out of them first."""

import hashlib
import posixpath
import re
import shlex
from collections.abc import Container, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import orjson

from qagate.model.records import End, Run
from qagate.model.setup import Setup
from qagate.model.values import pairs, same_id
from qagate.store.ledger_runs import WrittenLedger, WrittenRun, may_hold_void
from qagate.text.command_line import words_of
from qagate.text.folders import with_folders
from qagate.text.masking import masked
from qagate.text.redaction import may_hold_secret
from qagate.world.committed import CommitFinder, TestedCommit
from qagate.world.repo import Repo
from qagate.world.shared_runs import BODY_BYTES, HEAD_BYTES, Row, read_records

_FREE_TEXT = ("message", "reason", "error", "cached")
_HIDDEN = "[a local file]"
_SCRATCH = "it used an untracked file that its commit lacks"


class LeftOut(NamedTuple):
    run: Run
    reason: str


class OutgoingRun(NamedTuple):
    # With the commit that it is published as having tested.
    run: Run
    # All but the id of its body and who publishes it.
    head: Row
    body: Path


@dataclass(slots=True)
class Outgoing:
    """Runs and voids are by their runs' keys."""

    runs: dict[str, OutgoingRun] = field(default_factory=dict)
    voids: dict[str, Row] = field(default_factory=dict)
    left_out: list[LeftOut] = field(default_factory=list)


class _Withheld(Exception):
    """Says why a run is not published."""


def is_own(run: Run, setup: Setup) -> bool:
    """Whether it is a run of one of this policy's suites, and not of another package's."""
    return run.suite in setup.policy.suites and run.folder in (None, setup.folder)


class Packer:
    """Bodies are written to `scratch`, so that publishing a long ledger takes little memory."""

    def __init__(self, repo: Repo, setup: Setup, scratch: Path) -> None:
        self._setup, self._scratch, self._finder = setup, scratch, CommitFinder(repo)
        self._canaries = setup.policy.canaries

    def pack(self, paths: Sequence[Path], archives: Sequence[Path], published: dict[str, Run]) -> Outgoing:
        """What these ledgers hold and the remote lacks, and the voids that were pruned with their runs."""
        outgoing, ledgers = Outgoing(), [WrittenLedger(path) for path in paths]
        for ledger in ledgers:
            self._pack_ledger(ledger, published, outgoing)
        for archive in filter(may_hold_void, archives):
            for written in WrittenLedger(archive).runs:
                if written.void_row:
                    outgoing.voids.setdefault(
                        self._key(written.run), masked(written.void_row, self._canaries)
                    )
        loose = {name: row for ledger in ledgers for name, row in ledger.voids.items()}
        for key, run in (published | {key: one.run for key, one in outgoing.runs.items()}).items():
            if run.id in loose:
                outgoing.voids.setdefault(key, masked(loose[run.id], self._canaries))
        return outgoing

    def _pack_ledger(self, ledger: WrittenLedger, published: Container[str], outgoing: Outgoing) -> None:
        wanted: dict[WrittenRun, TestedCommit] = {}
        for written in ledger.runs:
            key = self._key(written.run)
            if written.void_row:
                outgoing.voids[key] = masked(written.void_row, self._canaries)
            if key not in published and key not in outgoing.runs:
                try:
                    wanted[written] = self._tested(written)
                except _Withheld as why:
                    outgoing.left_out.append(LeftOut(written.run, str(why)))
        for written, rows in ledger.records(wanted):
            key = self._key(written.run)
            if written not in wanted:
                continue
            try:
                outgoing.runs[key] = self._packed(written, wanted[written], rows, self._scratch / key)
            except _Withheld as why:
                del wanted[written]
                outgoing.runs.pop(key, None)
                outgoing.left_out.append(LeftOut(written.run, str(why)))

    def _key(self, run: Run) -> str:
        """The same on every machine. An id alone will not do, since those written by hand repeat."""
        identity = run.id, run.time, run.folder or self._setup.folder, run.suite, run.shard, pairs(run.env)
        readable = re.sub(r"[^\w-]", "_", run.id, flags=re.ASCII)[:40]
        return f"{readable}-{hashlib.sha256(orjson.dumps(identity)).hexdigest()[:8]}"

    def _tested(self, written: WrittenRun) -> TestedCommit:
        run, end = written.run, written.end
        if not is_own(run, self._setup):
            raise _Withheld("it is not of one of the policy's suites")
        if end is None:
            raise _Withheld("it has not ended")
        if run.time is None:
            raise _Withheld("it has no time")
        tested = self._finder.tested_by(run)
        if tested is None or end.dirty:
            raise _Withheld("what it tested is no commit's files")
        if self._loaded_scratch(end, tested) or self._names_any(self._added_words(run), tested.lacking):
            raise _Withheld(_SCRATCH)
        return tested

    def _loaded_scratch(self, end: End, tested: TestedCommit) -> bool:
        if not end.loaded:
            return False
        listing = self._finder.listing(tested.tree or tested.commit) or {}
        # A submodule's files are listed under its own name alone.
        return any(listing.keys().isdisjoint(with_folders(path)) for path in end.loaded)

    def _added_words(self, run: Run) -> set[str]:
        words = set(run.env_flags)
        with suppress(ValueError):
            words.update(shlex.split(run.command or ""))
        return words.difference(words_of(self._setup.policy.suites[run.suite or ""].command or ()))

    def _names_any(self, words: Iterable[str], paths: frozenset[str]) -> bool:
        """Whether one of these arguments or test ids starts with the name of one of those files."""
        if not paths:
            return False
        names = {word.partition("::")[0] for word in words}
        inside = {posixpath.normpath(posixpath.join(self._setup.folder or "", name)) for name in names}
        return not paths.isdisjoint(names | inside)

    def _packed(
        self, written: WrittenRun, tested: TestedCommit, rows: list[Row] | None, path: Path
    ) -> OutgoingRun:
        run, end = written.run, written.end
        assert end is not None
        if rows is None or end.records not in (None, len(rows)):
            raise _Withheld("its ledger does not hold just the records that it wrote")
        if any(_has_other_source(row, run, tested) for row in (*rows, written.end_row)):
            raise _Withheld("one of its records is of another source")
        if self._names_any((str(row.get("test")) for row in rows), tested.lacking):
            raise _Withheld(_SCRATCH)
        private = sorted({*tested.lacking, *end.installed.values()} - {""}, key=len, reverse=True)
        body = self._body([_without_names(row, private) for row in rows])
        try:
            _, summary = read_records(run, body, self._canaries)
        except ValueError as error:
            raise _Withheld(f"one of its records is invalid: {error}") from None
        end_row = _without_names(written.end_row, private)
        if end.installed:
            end_row["installed"] = dict.fromkeys(end.installed, _HIDDEN)
        rows_of_head = {"run": self._run_row(written.row, tested), "end": end_row}
        head = {name: masked(row, self._canaries) for name, row in rows_of_head.items()} | summary._asdict()
        if len(body) > BODY_BYTES or len(orjson.dumps(head)) > HEAD_BYTES // 2:
            raise _Withheld("it is past the size limit of a shared run")
        path.write_bytes(body)
        return OutgoingRun(replace(run, commit=tested.commit, tree=tested.tree), head, path)

    def _run_row(self, row: Row, tested: TestedCommit) -> Row:
        own = {"commit": tested.commit, "tree": tested.tree, "folder": self._setup.folder}
        kept = {name: value for name, value in row.items() if name not in ("edits", "untracked", "modes")}
        return {name: value for name, value in (kept | own).items() if value is not None}

    def _body(self, rows: list[Row]) -> bytes:
        body = b"".join(orjson.dumps(row) + b"\n" for row in rows)
        if may_hold_secret(body, self._canaries):
            return b"".join(orjson.dumps(masked(row, self._canaries)) + b"\n" for row in rows)
        return body


def _has_other_source(row: Row, run: Run, tested: TestedCommit) -> bool:
    """A record that names a commit is taken with its run's edits, and those do not travel."""
    if not row.get("commit"):
        return bool(row.get("dirty"))
    return bool(row.get("dirty") or run.edits) or not same_id(str(row["commit"]).lower(), tested.commit)


def _without_names(row: Row, names: Sequence[str]) -> Row:
    for key in row.keys() & _FREE_TEXT:
        for name in names:
            if isinstance(row[key], str) and name in row[key]:
                row[key] = re.sub(rf"(?<![\w.-]){re.escape(name)}(?![\w-])", _HIDDEN, row[key])
    return row
