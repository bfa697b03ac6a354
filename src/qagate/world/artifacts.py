"""Files that results point to."""

import codecs
import hashlib
import json
from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from qagate.engine.world import ArtifactState
from qagate.model.limits import MIB
from qagate.text.secrets import find_secrets

# Each piece is searched with the end of the one before it, so that no secret is cut in two.
_OVERLAP_CHARS = 8192
# As git does, a file is taken for binary if a NUL comes this early.
_SNIFFED_CHARS = 8000

_PIECE_BYTES = 64 * 1024


def sha256_of(path: Path) -> str:
    # `hashlib.file_digest` clears a large buffer for each file, which costs more than hashing a small one.
    digest = hashlib.sha256()
    with path.open("rb", buffering=0) as file:
        while piece := file.read(_PIECE_BYTES):
            digest.update(piece)
    return digest.hexdigest()


def artifact_state(folder: Path, name: str) -> ArtifactState:
    try:
        # Links are followed first, so that evidence cannot make qagate read a file elsewhere.
        path = (folder / name.replace("\\", "/")).resolve()
        if not path.is_relative_to(folder.resolve()):
            return ArtifactState(problem="is outside the ledger's folder")
        return ArtifactState(sha256_of(path)) if path.is_file() else ArtifactState(problem="is not there")
    except (OSError, ValueError, RuntimeError) as error:
        return ArtifactState(
            problem=f"cannot be read: {getattr(error, 'strerror', None) or 'its path is bad'}"
        )


def secret_in(path: Path, canaries: Sequence[str]) -> str | None:
    """The kind of the first secret in a text file. Images and archives are not searched."""
    with path.open("rb") as file:
        first = file.read(MIB)
        pieces = chain([first], iter(partial(file.read, MIB), b""))
        before = ""
        for text in codecs.iterdecode(pieces, json.detect_encoding(first), errors="replace"):
            if not before and "\0" in text[:_SNIFFED_CHARS]:
                return None
            if found := find_secrets(before + text, canaries):
                return found[0].kind
            before = text[-_OVERLAP_CHARS:]
    return None
