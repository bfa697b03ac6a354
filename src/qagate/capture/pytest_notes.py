"""What the pytest reporter knows of a session and no report can hold. It leaves this beside its log."""

from pathlib import Path
from typing import NamedTuple

import orjson


class SessionNotes(NamedTuple):
    stopped_early: bool


def session_notes(scratch: Path | None) -> list[SessionNotes]:
    """One for each pytest session that came to its end with a log in this folder."""
    files = sorted(scratch.rglob("*.notes")) if scratch else []
    return [SessionNotes(**orjson.loads(file.read_bytes())) for file in files]
