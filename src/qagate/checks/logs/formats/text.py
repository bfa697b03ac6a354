"""Plain text: each line is an event, for patterns and the secret scanner."""

import re
from collections.abc import Iterator
from pathlib import Path

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.checks.logs.events import Block, Event
from qagate.checks.logs.formats.base import LogAdapter


def is_text_log(path: Path) -> bool:
    """By its name, which rotation and compression may have added to."""
    return bool(re.search(r"\.(log|txt)([.-][\d-]+)?(\.(gz|zstd?))?$", path.name, re.IGNORECASE))


def _read(document: Document) -> Iterator[Block]:
    for first, lines in document.line_blocks():
        text = b"\n".join(lines)
        numbered = enumerate(text.decode(errors="replace").split("\n"), first)
        events = [Event("other", n, {"content": line.rstrip("\r")}) for n, line in numbered if line.strip()]
        yield Block(first, text, events)


ADAPTER = LogAdapter(
    Manifest(
        name="text", version="1", tells=("lines, for patterns and secrets",), needs="a .log or .txt file"
    ),
    frozenset({"other"}),
    lambda _: False,
    _read,
)
