"""Holds records to the project's own schemas, as they are judged: with all that they inherit."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from qagate.adapters.ledger.row_of import fields_of
from qagate.config.row_schemas import row_check
from qagate.engine.request import Input
from qagate.model.decision import RULES_REVISION
from qagate.model.records import Batch, Item, Notice, Record, Run, ledger_type
from qagate.model.setup import Setup
from qagate.model.values import plural, time_text


class OwnSchemas:
    """`source` is the input that holds the records, and `rules` the revision of the rules to go by."""

    def __init__(self, setup: Setup, source: Input | None, rules: int) -> None:
        self._check, self._files = row_check(setup.schemas), setup.policy.schemas
        self._source, self._rules = source, rules

    def __call__(self, name: str, row: dict[str, Any], run: Run | None = None) -> str | None:
        """What is wrong with a ledger's row. One that meets its schema as it is written needs no more."""
        cause = self._check(name, row)
        return self._as_judged(name, row, run) if cause and self._rules >= 2 else cause

    def warning_of(self, items: Iterable[Item]) -> Iterator[Item]:
        """A report's items, and then a notice for each type of record that does not meet its schema."""
        first: dict[str, tuple[str, int | None]] = {}
        unmet: Counter[str] = Counter()
        for item in items:
            for record in self._records(item):
                name, row = ledger_type(type(record)), fields_of(record)
                row |= {"time": time_text(record.time)} if record.time is not None else {}
                if cause := self._as_judged(name, {"type": name, **row}, record.run):
                    unmet[name] += 1
                    first.setdefault(
                        name, (f"{row['test']}: {cause}" if "test" in row else cause, record.line)
                    )
            yield item
        for name, (cause, line) in first.items():
            more = f" (and {plural(unmet[name] - 1, f'other {name}')})" if unmet[name] > 1 else ""
            yield Notice("schema-unmet", cause + more, line)

    def _records(self, item: Item) -> Iterable[Record]:
        """Those of an item that have a schema."""
        record = item.common if isinstance(item, Batch) else item
        if self._rules < 2 or isinstance(record, Notice) or ledger_type(type(record)) not in self._files:
            return ()
        return item.results() if isinstance(item, Batch) else [record]

    def _as_judged(self, name: str, row: dict[str, Any], run: Run | None) -> str | None:
        row = {key: value for key, value in row.items() if value is not None}
        if run:
            time = None if run.time is None else time_text(run.time)
            row = _filled(row, commit=run.commit, dirty=run.dirty, time=time, level=run.level)
            row = _filled(row, env=dict(run.env), facts=dict(run.facts))
        if source := self._source:
            row = _filled(row, commit=source.commit, level=source.level, env=dict(source.env))
        cause = self._check(name, row)
        return cause and f"{cause} ({self._files[name]})"


def own_schemas(setup: Setup, source: Input | None = None, rules: int = RULES_REVISION) -> OwnSchemas | None:
    return OwnSchemas(setup, source, rules) if setup.schemas else None


def _filled(row: dict[str, Any], **inherited: Any) -> dict[str, Any]:
    """The row's own values win, and a mapping's do so key by key."""
    filled = {key: value for key, value in inherited.items() if value}
    for key, own in row.items():
        filled[key] = filled[key] | own if key in filled and type(own) is type(filled[key]) is dict else own
    return filled
