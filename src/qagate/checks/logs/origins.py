"""What a log says about where it came from."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from qagate.checks.logs.events import Block, Event, Log
from qagate.model.records import Record, Run
from qagate.model.values import parse_object_id, scalar_text

_TELLING = ("commit", "run", "dirty", "env", "facts")


class Origins:
    """Gathers it while the log is read for the rules: read `log`, then ask for `records`."""

    def __init__(self, log: Log) -> None:
        self._read = log.read
        self.log = replace(log, read=self._watched)
        # The line of an event whose source cannot be read.
        self.misnamed: int | None = None
        self._time: float | None = None
        self._runs: dict[str, Run] = {}
        self._records: dict[str, Record] = {}
        self._streams: set[str] = set()
        self._sourced: set[str] = set()

    def records(self) -> list[Record]:
        """One for each source that it names. One with no commit stands for the streams that name none."""
        sourced = [record for record in self._records.values() if record.commit]
        others = [record for record in self._records.values() if not record.commit]
        if not sourced or self._streams - self._sourced:
            others = others or [Record()]
        else:
            # One event gives its stream's commit, and another may yet say that the build was not this one.
            others = [replace(sourced[0], dirty=record.dirty, facts=record.facts) for record in others]
        return [replace(record, time=self._time or record.time) for record in (*sourced, *others)]

    def _watched(self) -> Iterator[Block]:
        for block in self._read():
            begun = block.runs[::-1]
            for event in [event for event in block.events if not event.fields.keys().isdisjoint(_TELLING)]:
                while begun and (begun[-1].line or 0) < event.line:
                    self._begin(begun.pop())
                self._note(event)
            while begun:
                self._begin(begun.pop())
            self._streams.update([event.stream for event in block.events])
            latest = next((time for event in reversed(block.events) if (time := event.seconds)), None)
            self._time = max(self._time or 0, latest) if latest else self._time
            yield block

    def _begin(self, run: Run) -> None:
        self._runs[run.id] = run

    def _note(self, event: Event) -> None:
        try:
            run = self._runs.get(str(event.fields.get("run")))
            key = repr([run and run.line, *map(event.fields.get, _TELLING)])
        except RecursionError:
            self.misnamed = self.misnamed or event.line
            return
        if key not in self._records:
            self._records[key] = self._record(event, run)
        if self._records[key].commit:
            self._sourced.add(event.stream)

    def _record(self, event: Event, run: Run | None) -> Record:
        fields, inherited = event.fields, run or Record()
        try:
            commit = inherited.commit if fields.get("commit") is None else parse_object_id(fields["commit"])
        except ValueError:
            commit, self.misnamed = None, self.misnamed or event.line
        env = {name: scalar_text(value) for name, value in _mapping(fields.get("env")).items()}
        return Record(
            run=run,
            commit=commit,
            dirty=bool(fields.get("dirty", inherited.dirty)),
            time=inherited.time,
            # A log's own `level` is as likely to be "info" as a level of testing.
            level=inherited.level,
            env={**inherited.env, **env},
            facts={**inherited.facts, **_mapping(fields.get("facts"))},
        )


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
