"""Writes a file so that a kill at any moment leaves either the old one or the new."""

import glob
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from qagate.world.workspace import real_path

# Short enough that, at four bytes each, the name of a partial file still fits any file system.
_NAME_CHARS = 50


def write_whole(path: Path, content: bytes, mode: int | None = None) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content)
        if mode is not None:
            partial.chmod(mode)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a path to write, which takes the place of `path` if the block ends well. A link stays one."""
    real = real_path(path)
    _remove_abandoned(real)
    partial = beside(real, f"{os.getpid()}-{os.urandom(2).hex()}.partial")
    try:
        start_like(real, partial)
        yield partial
        make_durable(partial)
        os.replace(partial, real)
    except OSError as error:
        # The user knows nothing of the partial file.
        if error.filename == str(partial):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise
    finally:
        with suppress(OSError):
            partial.unlink()


def beside(path: Path, ending: str) -> Path:
    """A hidden file in the same folder, from where a rename is atomic."""
    return path.parent / f".{path.name[:_NAME_CHARS]}.{ending}"


def start_like(path: Path, new: Path) -> None:
    """Makes `new` an empty file, which those who may use `path` may use."""
    new.unlink(missing_ok=True)
    new.touch(exist_ok=False)
    with suppress(FileNotFoundError):
        new.chmod(stat.S_IMODE(path.stat().st_mode) | stat.S_IWUSR)


def make_durable(path: Path) -> None:
    with path.open("ab") as file:
        os.fsync(file.fileno())


def _remove_abandoned(path: Path) -> None:
    """Removes what writers of this file left behind when they were killed."""
    # On Windows, asking after a process with `os.kill` would end it.
    if os.name != "posix":
        return
    start = beside(path, "").name
    for name in glob.glob(f"{glob.escape(start)}[1-9]*-????.partial", root_dir=path.parent):
        with suppress(OSError, ValueError, OverflowError):
            try:
                os.kill(int(name.removeprefix(start).partition("-")[0]), 0)
            except ProcessLookupError:
                (path.parent / name).unlink()
