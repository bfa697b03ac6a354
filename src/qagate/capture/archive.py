"""Moves some lines of a ledger into an archive. A kill at any moment leaves each line in one or both."""

import codecs
import os
import shutil
import time
from collections.abc import Container, Sequence
from pathlib import Path

import orjson

from qagate.capture.ledger import without_secrets
from qagate.model.errors import InputError
from qagate.model.limits import LINE_BYTES
from qagate.world.state import state_folder
from qagate.world.workspace import name_text
from qagate.world.writing import make_durable, replacing

_STEM_CHARS = 50
_NOTE = b'{"type":"pruned","archive":%b}\n'


def move_lines(
    ledger: Path, numbers: Container[int], size: int, root: Path, canaries: Sequence[str] = ()
) -> Path:
    """Gives the archive. The caller holds the ledger's lock, and chose the lines when it had `size` bytes."""
    stamp = f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{os.urandom(3).hex()}"
    archive = state_folder(root, "archive") / f"{ledger.stem[:_STEM_CHARS]}-{stamp}.jsonl"
    # On the ledger's own file system, where replacing it is atomic.
    rest = state_folder(ledger.parent, "locks") / f"{ledger.name}.partial"
    try:
        with (
            replacing(archive) as partial,
            ledger.open("rb") as old,
            partial.open("wb") as moved,
            rest.open("wb") as kept,
        ):
            for number, line in enumerate(old, 1):
                whole = (line if line.endswith(b"\n") else line + b"\n").removeprefix(codecs.BOM_UTF8)
                if number in numbers:
                    moved.write(without_secrets(whole, canaries))
                else:
                    kept.write(whole if whole.strip() or kept.tell() else b"")
            if not kept.tell():
                kept.write(_NOTE % orjson.dumps(name_text(archive.name)))
        make_durable(rest)
        shutil.copymode(ledger, rest)
        if ledger.stat().st_size != size:
            # Only a writer that takes no lock, such as `>>`, gets this far.
            raise InputError(f"{ledger.name} changed while it was being pruned", fix="prune it again")
        os.replace(rest, ledger)
    except (OSError, InputError):
        archive.unlink(missing_ok=True)
        raise
    finally:
        rest.unlink(missing_ok=True)
    return archive


def was_emptied(ledger: Path) -> bool:
    with ledger.open("rb") as file:
        return file.readline(LINE_BYTES).startswith(_NOTE.partition(b"%")[0]) and not file.read(1)
