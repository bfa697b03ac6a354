"""What the pytest reporter knows of a session and no report can hold. It leaves this beside its log."""

import json
from pathlib import Path
from typing import NamedTuple


class SessionNotes(NamedTuple):
    stopped_early: bool
    # The absolute path of each file that it loaded.
    files: list[str]
    # What failed the session beside its tests, or may have.
    other_cause: str | None


def session_notes(scratch: Path | None) -> list[SessionNotes]:
    """One for each pytest session that came to its end with a log in this folder."""
    files = sorted(scratch.rglob("*.notes")) if scratch else []
    return [SessionNotes(**json.loads(file.read_bytes())) for file in files]
