"""Copies of the screenshots and traces behind results, kept beside the ledger."""

import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from qagate.model.errors import InputError
from qagate.model.records import Artifact
from qagate.text.secrets import redact
from qagate.world.artifacts import secret_in, sha256_of
from qagate.world.writing import replacing

_NAME_CHARS, _NAME_BYTES = 80, 240


def artifact_folder(ledger: Path) -> Path:
    return ledger.with_name("artifacts")


@contextmanager
def kept(files: Iterable[Path], ledger: Path, canaries: Sequence[str] = ()) -> Iterator[list[Artifact]]:
    """Gives the copies, by their paths from the ledger. If the block fails, the new ones are removed."""
    folder = artifact_folder(ledger)
    digests = {file: _digest(file) for file in files}
    with ExitStack() as undo:
        artifacts = []
        for file, digest in digests.items():
            # Named by content, so two files called shot.png never collide, on any file system.
            name = re.sub(r"[^\w.-]+", "_", redact(file.name, canaries))[-_NAME_CHARS:].rstrip(".")
            name = name.encode()[-_NAME_BYTES:].decode(errors="ignore")
            copy = folder / f"{digest[:12]}-{name}"
            if not folder.exists():
                folder.mkdir(parents=True, exist_ok=True)
                undo.callback(_remove_if_empty, folder)
            if not copy.exists():
                undo.callback(copy.unlink, missing_ok=True)
            if not copy.exists() or sha256_of(copy) != digest:
                with replacing(copy) as partial:
                    shutil.copyfile(file, partial)
            artifacts.append(Artifact(f"{folder.name}/{copy.name}", sha256_of(copy)))
        yield artifacts
        undo.pop_all()


def secret_fault(file: Path, canaries: Sequence[str]) -> str | None:
    """Why a tester's file must not be copied to where it will be committed and shared."""
    kind = secret_in(file, canaries) if file.is_file() else None
    return kind and f"the artifact {redact(file.name, canaries)} holds {kind}"


def _digest(file: Path) -> str:
    if not file.is_file():
        cause = "is not a plain file" if file.exists() else "is not there"
        raise InputError(f"the artifact {file.name} {cause}", fix="name a file; put a folder in an archive")
    return sha256_of(file)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
