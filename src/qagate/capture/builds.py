"""The built files that a run used as it began, and those that it produced."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from qagate.capture.ledger import Row
from qagate.engine.world import BuiltFile
from qagate.model.values import some_of
from qagate.world.built import BuiltFiles


class RunFiles:
    """Made before the command starts. `errors` says why the run is incomplete."""

    def __init__(self, folder: Path, uses: Sequence[str], produces: Sequence[str]) -> None:
        self._folder, self._uses, self._produces = folder, uses, produces
        self.errors: list[str] = []
        before = BuiltFiles(folder)
        self._used = {file: None for pattern in uses for file in self._to_use(before, pattern)}
        self.used = self._rows(self._used)
        self._leftovers = {_mark(before, path) for pattern in produces for path in before.paths(pattern)}

    def finish(self, earlier: Mapping[str, str]) -> list[Row]:
        """What it produced. `earlier` is what the same job produced from the same source.

        An incremental build leaves those files as they are, and they are no less its own.
        """
        after = BuiltFiles(self._folder)
        now = {file for pattern in self._uses for file in after.matching(pattern)}
        if changed := [file.path for file in self._used if file not in now]:
            self.errors.append(f"{some_of(changed)}, which it uses, changed while it ran")
        own = {BuiltFile(*one) for one in earlier.items()}
        return self._rows({file: None for one in self._produces for file in self._written(after, one, own)})

    def _to_use(self, files: BuiltFiles, pattern: str) -> Sequence[BuiltFile]:
        found = files.matching(pattern)
        if not found:
            self.errors.append(f"it uses {pattern}, and there is no such file; build it first")
        return found

    def _written(self, files: BuiltFiles, pattern: str, own: set[BuiltFile]) -> list[BuiltFile]:
        paths = files.paths(pattern)
        written = [one for one in paths if files.read(one) in own or _mark(files, one) not in self._leftovers]
        if not written:
            left = "; what is there is left from before this run, so delete it first" if paths else ""
            self.errors.append(f"it wrote no file at {pattern}{left}")
        return [files.read(path) for path in written]

    def _rows(self, files: Collection[BuiltFile]) -> list[Row]:
        self.errors += [f"{file.path} {file.problem}" for file in files if file.problem]
        return [{"path": file.path, "sha256": file.sha256} for file in files if file.sha256]


def _mark(files: BuiltFiles, path: Path) -> object:
    """What writing changes, and `chmod` and `mv` do not. A reproducible build may set the same time again."""
    with suppress(OSError):
        status = path.stat()
        return files.read(path).sha256, status.st_mtime_ns, status.st_ino
    return path
