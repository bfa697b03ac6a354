"""Every format of audit log, and how a file finds its own."""

from collections.abc import Iterator
from contextlib import suppress

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.ledger.reader import recognises
from qagate.checks.logs.events import Block, Log
from qagate.checks.logs.formats import (
    claude_stream,
    claude_transcript,
    codex_exec,
    codex_rollout,
    deepseek,
    k8s_audit,
    native,
    otlp,
    text,
)
from qagate.checks.logs.formats.base import LogAdapter
from qagate.checks.logs.formats.jsonl import record_blocks, rows_of, unreadable
from qagate.model.errors import Unreadable

_MODULES = (
    native,
    codex_exec,
    codex_rollout,
    claude_transcript,
    claude_stream,
    deepseek,
    otlp,
    k8s_audit,
    text,
)
ADAPTERS: tuple[LogAdapter, ...] = tuple(module.ADAPTER for module in _MODULES)
# Any early line will do, so that a damaged first line is reported as that and no more.
_EARLY_LINES = 1000


def manifests() -> list[Manifest]:
    return [adapter.manifest for adapter in ADAPTERS]


def recognise(document: Document) -> LogAdapter | None:
    """Raises `Unreadable`."""
    for first, records in record_blocks(document):
        for record in records:
            with suppress(ValueError):
                for row in rows_of(record):
                    if found := next((adapter for adapter in ADAPTERS if adapter.claims(row)), None):
                        return found
        # A ledger's events may come after any number of its results.
        if first + len(records) > _EARLY_LINES and not _is_ledger(document):
            break
    return text.ADAPTER if text.is_text_log(document.path) else None


def open_log(document: Document, path: str, adapter: LogAdapter | None = None) -> Log:
    """A file that cannot be read is still a log: one that yields a notice and no events."""
    try:
        adapter = adapter or recognise(Document(document.path))
        if adapter is None:
            return Log(path, "unknown", frozenset(), lambda: _unrecognised(document))
    except Unreadable as error:
        return unreadable_log(path, error)
    name, shows = adapter.manifest.name, adapter.shows
    if document.rules < 2:
        shows -= adapter.shows_since_2
    return Log(path, name, shows, lambda: _guarded(adapter, document), adapter.local_ids, document.rules)


def unreadable_log(path: str, error: Unreadable) -> Log:
    return Log(path, "unknown", frozenset(), lambda: [unreadable(error)])


def _is_ledger(document: Document) -> bool:

    return recognises(document.head)


def _guarded(adapter: LogAdapter, document: Document) -> Iterator[Block]:
    try:
        yield from adapter.read(document)
    except Unreadable as error:
        yield unreadable(error)


def _unrecognised(document: Document) -> Iterator[Block]:
    if not document.head.strip():
        return
    cause, line = "it is not an audit log of any known format", None
    if document.head.lstrip().startswith("{"):
        try:
            rows_of(
                next(record for _, records in record_blocks(document) for record in records if record.strip())
            )
        except ValueError as error:
            cause, line = "it is cut off, or is not valid JSON", getattr(error, "lineno", None)
    fix = "map your own JSONL under `log_formats`; for plain text, name it .log or give --input-format text"
    yield unreadable(Unreadable(cause, line, fix))
