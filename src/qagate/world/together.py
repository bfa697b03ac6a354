"""Writes several files as one change, which the same command finishes if it was killed halfway.

Each new file is first written beside its place. Then a note under `.qagate/` lists them, and from that moment
the change counts as made: all that is left is to rename them.
"""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import orjson

from qagate.world.artifacts import sha256_of
from qagate.world.state import state_folder, state_path
from qagate.world.workspace import real_path
from qagate.world.writing import beside, make_durable, start_like, write_whole

_FOLDER = "unfinished"


def write_together(root: Path, job: str, contents: Mapping[Path, bytes]) -> None:
    """`job` names the change for `finish_writing`. Folders are made; links and permissions stay."""
    targets = {real_path(path): content for path, content in contents.items()}
    try:
        for path, content in targets.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            start_like(path, _staged(path))
            _staged(path).write_bytes(content)
            make_durable(_staged(path))
        listed = [
            (os.fsencode(os.path.relpath(path, root)).hex(), _digest(path), _digest(_staged(path)))
            for path in targets
        ]
        write_whole(state_folder(root, _FOLDER) / job, orjson.dumps(listed))
    except BaseException:
        for path in targets:
            with suppress(OSError):
                _staged(path).unlink()
        raise
    finish_writing(root, job)


def finish_writing(root: Path, job: str) -> list[Path]:
    """Finishes the change of that name, and gives all of its files. Call it before reading any of them.

    Gives none if no such change was under way, or if one of its files has been edited since.
    """
    note = state_path(root, _FOLDER) / job
    try:
        listed = orjson.loads(note.read_bytes())
        files = {real_path(root / os.fsdecode(bytes.fromhex(name))): (old, new) for name, old, new in listed}
    except (OSError, ValueError, TypeError):
        return []
    waiting = [path for path, (_, new) in files.items() if _digest(path) != new]
    is_untouched = all((_digest(path), _digest(_staged(path))) == files[path] for path in waiting)
    for path in files:
        if is_untouched and path in waiting:
            os.replace(_staged(path), path)
        else:
            _staged(path).unlink(missing_ok=True)
    note.unlink()
    return list(files) if is_untouched else []


def _staged(path: Path) -> Path:
    # The digest keeps apart two long names that start alike.
    return beside(path, f"{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:8]}.staged")


def _digest(path: Path) -> str | None:
    return sha256_of(path) if path.is_file() else None
