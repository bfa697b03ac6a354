"""Reads a JSON log a block at a time. A bad line is reported where it stands, and the rest is still read."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import orjson

from qagate.adapters.document import Document
from qagate.adapters.memory import parse_json
from qagate.checks.logs.events import Block, Event
from qagate.checks.logs.formats.base import Row, Translator
from qagate.model.errors import Unreadable
from qagate.model.records import Notice

# What reaching into a line of the wrong shape raises.
_MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
_REPAIR = "repair the line, or let the writer finish and copy the log again whole"


def read_with(translator: Callable[[], Translator]) -> Callable[[Document], Iterator[Block]]:
    return lambda document: _translated(document, translator())


def record_blocks(document: Document) -> Iterator[tuple[int, list[bytes]]]:
    """The lines; or, where JSON is spread over lines or is all one line, each document as one record."""
    first_line, newline, _ = document.head.lstrip().partition("\n")
    if first_line.strip() not in ("{", "[") and (newline or ".json" not in document.path.suffixes):
        yield from document.line_blocks()
        return
    number = 1
    for record in re.split(rb"(?<=[}\]])[ \t\r]*\n(?=[\r\n]*[{\[])", document.whole()):
        yield number, [record]
        number += record.count(b"\n") + 1


def rows_of(record: bytes) -> list[Row]:
    """Raises ValueError with the cause."""
    if not record.strip():
        return []
    value = _parsed(record)
    rows = value if isinstance(value, list) else [value]
    if not all(isinstance(row, dict) for row in rows):
        raise ValueError("the line is not a JSON object")
    return rows


def invalid(error: Exception, line: int) -> Notice:
    if isinstance(error, orjson.JSONDecodeError):
        line += error.lineno - 1
        cause = f"the line is cut off or is not JSON: {error.msg}"
    elif isinstance(error, KeyError):
        cause = f"the line lacks `{error.args[0]}`"
    else:
        cause = (
            str(error) if isinstance(error, ValueError) else "the line is not shaped as its type should be"
        )
    return Notice("evidence-invalid", cause, line, _REPAIR)


def unreadable(error: Unreadable) -> Block:
    return Block(notices=[Notice("evidence-unreadable", error.cause, error.line, error.fix)])


def _parsed(record: bytes) -> Any:
    try:
        return parse_json(record)
    except orjson.JSONDecodeError:
        # Logs that were joined have a byte-order mark at each seam, and JavaScript cuts emoji in half.
        return parse_json(
            re.sub(rb"\\u[dD][89a-fA-F]\w\w", rb"\\ufffd", record.removeprefix(b"\xef\xbb\xbf"))
        )


def _translated(document: Document, translator: Translator) -> Iterator[Block]:
    translator.rules = document.rules
    try:
        for first, records in record_blocks(document):
            block = Block(first, b"\n".join(records))
            for translator.line, record in enumerate(records, first):
                try:
                    for translator.row in rows_of(record):
                        block.events += translator.translate(translator.row)
                except _MISSHAPEN as error:
                    block.notices.append(invalid(error, translator.line))
            yield block
    except Unreadable as error:
        yield unreadable(error)
    last = Block(unknown_lines=translator.unknown_lines)
    for item in translator.finish():
        if isinstance(item, Event):
            last.events.append(item)
        else:
            last.notices.append(item)
    yield last
