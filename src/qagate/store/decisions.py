"""Saved decisions. One that is saved is never rewritten."""

import hashlib
import json
import os
import re
from pathlib import Path

from qagate.adapters.memory import note_reading
from qagate.model.decision import Decision
from qagate.model.errors import InputError
from qagate.model.fields import type_adapter
from qagate.model.location import Location
from qagate.world.state import state_folder, state_path
from qagate.world.writing import write_whole

_FOLDER = "decisions"
# Numbered in the order of saving, since `--now` can date a decision at any time.
_NAME = re.compile(r"(\d{8})-[0-9a-f]{12}\.json")


def save(decision: Decision, root: Path) -> Path:
    folder, content = state_folder(root, _FOLDER), decision.to_json()
    number = int(max(_names(folder), default="0")[:8]) + 1
    path = folder / f"{number:08}-{hashlib.sha256(content).hexdigest()[:12]}.json"
    write_whole(path, content)
    return path


def saved(root: Path) -> list[Path]:
    """The oldest first."""
    folder = state_path(root, _FOLDER)
    return [folder / name for name in sorted(_names(folder))] if folder.is_dir() else []


def latest(root: Path) -> Path:
    if paths := saved(root):
        return paths[-1]
    raise InputError(
        "no decision has been saved here", fix="run `qagate verify` first, or pass --decision FILE"
    )


def load(path: Path) -> Decision:
    note_reading(path)
    try:
        return parse(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}", fix="check the path") from None


def parse(content: bytes, name: str) -> Decision:

    from pydantic import ValidationError

    try:
        # A Windows shell saves `--format json > FILE` as UTF-16.
        text = content.decode(json.detect_encoding(content), "replace")
        decision: Decision = type_adapter(Decision).validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join([*map(str, first["loc"]), first["msg"]])
        fix = "give a file from `qagate verify --out json=FILE`; one from a later version needs that version"
        raise InputError(f"it is not a decision: {cause}", fix=fix, at=Location(name)) from None
    return decision


def _names(folder: Path) -> list[str]:
    return list(filter(_NAME.fullmatch, os.listdir(folder)))
