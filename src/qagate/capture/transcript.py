"""Copies what reports say into the rows of one run, and keeps what is wrong with them for its end."""

import math
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import cast

from qagate.adapters.ledger.row_of import fields_of
from qagate.capture.artifacts import kept, secret_fault
from qagate.capture.attachments import AttachmentKeeper
from qagate.capture.ledger import Row
from qagate.capture.runs import given, now_text
from qagate.checks.kind import Capture, load_kind
from qagate.checks.registry import KIND_OF_RECORD
from qagate.model.location import Location
from qagate.model.policy import Policy
from qagate.model.records import (
    Artifact,
    Batch,
    CheckRecord,
    End,
    Item,
    Notice,
    Record,
    Result,
    Run,
    Void,
    ledger_type,
)
from qagate.model.values import PASSES, plural, time_text
from qagate.text.redaction import excerpt
from qagate.world.artifacts import artifact_state

_ERRORS_KEPT = 5


class NestedRun(Exception):
    """A ledger's own runs cannot become part of another, which would vouch for the wrong source."""


class Transcript:
    """`dated` keeps the records' own times, in place of the run's."""

    def __init__(
        self,
        run_id: str,
        ledger: Path,
        policy: Policy,
        *,
        dated: bool,
        keeper: AttachmentKeeper,
    ) -> None:
        self._keeper = keeper
        self._run_id, self._ledger, self._dated = run_id, ledger, dated
        self._canaries, self._kinds = policy.canaries, policy.kinds
        # Results by status, and other records by type.
        self.counts: Counter[str] = Counter()
        self.errors: list[str] = []
        # Failures that a report claims and its tests do not show.
        self.claims: list[str] = []
        # What is wrong with files that lay in a folder, and that no check needs.
        self.warnings: list[str] = []
        self._cached: str | None = None

    def rows(self, items: Iterable[Item], path: Path, shown: str | None) -> Iterator[Row]:
        """`shown` is None for a temporary file, whose name and lines would help nobody."""
        for item in items:
            if isinstance(item, Notice):
                self._note(item, shown)
            elif isinstance(item, Run | End | Void):
                raise NestedRun(f"{shown} is a ledger with runs of its own")
            elif isinstance(item, Batch):
                yield from self._batch(item, path)
            # Such a record stays in its own file, for which a run vouches by its hash.
            elif not (isinstance(item, CheckRecord) and item.is_read_apart):
                row = self._row(item, path)
                self.counts[item.status if isinstance(item, Result) else row["type"]] += 1
                yield row

    def end(self, exit_code: int | None, tolerated: Sequence[int], logs: Sequence[Artifact] = ()) -> Row:
        # An exit code that blocks already stands for the claims, and a retry does not make up for it.
        errors = self.errors + (self.claims if not exit_code or exit_code in tolerated else [])
        if len(errors) > _ERRORS_KEPT:
            errors[_ERRORS_KEPT:] = [f"and {plural(len(errors) - _ERRORS_KEPT, 'more problem')}"]
        error = excerpt("; ".join(errors), self._canaries)
        row = {"type": "end", "run": self._run_id, "exit_code": exit_code, "records": self.counts.total()}
        return given(
            {
                **row,
                "time": now_text(),
                "error": error,
                "cached": self._cached,
                "logs": [asdict(log) for log in logs],
            }
        )

    def _note(self, notice: Notice, shown: str | None) -> None:
        # A schema is held against the lines that are written, which inherit more than a report's do.
        if notice.code == "schema-unmet":
            return
        text = f"{Location(shown, notice.line)}: {notice.message}" if shown else notice.message
        if notice.code == "result-cached":
            self._cached = self._cached or notice.message
        elif not notice.matters_to(self._kinds):
            self.warnings.append(excerpt(text, self._canaries))
        elif notice.code == "run-failed":
            self.claims.append(text)
        else:
            self.errors.append(text)

    def _batch(self, batch: Batch, path: Path) -> Iterator[Row]:
        common = self._row(batch.common, path)
        self.counts[batch.common.status] += len(batch.lines)
        for index in range(len(batch.lines)):
            row = {**common, "test": batch.tests[index]} if batch.tests else dict(common)
            if self._dated and batch.times:
                row["time"] = time_text(batch.times[index])
            yield row

    def _row(self, record: Record, path: Path) -> Row:
        if isinstance(record, Result):
            self._settle(record, path)
        row: Row = {"type": ledger_type(type(record)), "run": self._run_id, **fields_of(record)}
        # A sign-off or a signal is about its own moment, whenever it is copied.
        if record.time is not None and (self._dated or "by" in row or row["type"] == "signal"):
            row["time"] = time_text(record.time)
        return row

    def _settle(self, result: Result, path: Path) -> None:
        """Makes it a result that a ledger accepts, and that needs no other file from beside its report."""
        result.test = result.test or (None if result.scenarios else "(no name)")
        result.message = result.message and excerpt(result.message, self._canaries)
        if result.by and result.status not in PASSES:
            # A sheet dates a failure at the end of its day. Left in the future, nothing could correct it.
            result.time = min(result.time or math.inf, time.time())
        if result.by:
            result.artifacts = tuple(one for one in result.artifacts if self._is_safe(path, one))
        copies = [(artifact, self._copy(path, artifact)) for artifact in result.artifacts]
        result.artifacts = tuple(copy for _, copy in copies if copy)
        result.artifacts += self._keeper.artifacts(result, path)
        # As the run's error, it is made up for by a second import; on the result it would block for ever.
        lost = (artifact.path for artifact, copy in copies if copy is None)
        self.errors += [f"the artifact {name} is not beside {path.name}, or was altered" for name in lost]

    def _is_safe(self, report: Path, artifact: Artifact) -> bool:
        """Whether a tester's file is free of secrets. One that is not there is told so when it is copied."""
        if artifact_state(report.parent, artifact.path).sha256 is None:
            return True
        fault = secret_fault(_beside(report, artifact), self._canaries)
        if fault:
            self.errors.append(fault)
        return not fault

    def _copy(self, report: Path, artifact: Artifact) -> Artifact | None:
        if artifact_state(report.parent, artifact.path).sha256 != artifact.sha256:
            return None
        with kept([_beside(report, artifact)], self._ledger, self._canaries) as (copy,):
            return copy


def enriched(items: Iterable[Item], capture: Capture) -> Iterator[Item]:
    """Each kind of check adds to its records what can only be known where and when they are captured."""
    for record_class, own in groupby(items, type):
        if kind := KIND_OF_RECORD.get(ledger_type(record_class)):
            yield from load_kind(kind).captured(cast(Iterable[CheckRecord], own), capture)
        else:
            yield from own


def _beside(report: Path, artifact: Artifact) -> Path:
    return report.parent / artifact.path.replace("\\", "/")
