"""The files of the candidate, or of what a run tested, as a tool's report refers to them."""

import codecs
import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property

from qagate.model.limits import WHOLE_FILE_BYTES
from qagate.text.report_paths import PathResolver, ReportPlace, line_digest
from qagate.world.candidate import CandidateFiles, blob
from qagate.world.objects import Objects
from qagate.world.workspace import name_text
from qagate.world.worktree import EXECUTABLE, PLAIN

_REGULAR = (PLAIN, EXECUTABLE)
_GO_MODULE = re.compile(rb'(?m)^\s*module\s+"?([^\s"]+)')


class SourceFiles:
    """`untracked` files count too, for a run that had them: they may be committed before it is judged."""

    def __init__(self, files: CandidateFiles, untracked: Collection[str] = ()) -> None:
        self._files, self._untracked = files, untracked
        self._real_folder = cache(os.path.realpath)

    def resolve(self, paths: Sequence[str], place: ReportPlace) -> tuple[tuple[str, ...], ...] | None:
        """The files that each path may mean. None if there is no commit to look in."""
        if self._files.commit is None:
            return None
        return tuple(self._resolver.matches(path, place) for path in paths)

    def read(self, paths: Sequence[str]) -> Iterator[bytes | None]:
        """The content of each, or None if it is not one of the files, or cannot be read."""
        files = self._files
        if files.repo is None or files.on_disk:
            return map(self._from_disk, paths)
        # git answers "missing" to an id of zeros.
        ids = [blob(files.listing, path) or "0" * 40 for path in paths]
        return Objects(files.repo).read(ids, "blob", WHOLE_FILE_BYTES)

    def line_digests(self, lines: Sequence[tuple[str, Sequence[int]]]) -> tuple[tuple[str, ...], ...]:
        """For each file and its line numbers, `line_digest` of each line; empty if there is no such line."""
        found = []
        for (_, numbers), content in zip(lines, self.read([path for path, _ in lines]), strict=True):
            own = content.removeprefix(codecs.BOM_UTF8).split(b"\n") if content else []
            found.append(tuple(line_digest(own[one - 1]) if 0 < one <= len(own) else "" for one in numbers))
        return tuple(found)

    def ending(self, suffixes: tuple[str, ...]) -> tuple[str, ...]:
        listing = self._files.listing
        return tuple(
            sorted(one for one in listing if one.endswith(suffixes) and listing[one][:6] in _REGULAR)
        )

    def with_code(self, paths: tuple[str, ...]) -> tuple[str, ...]:
        contents = zip(paths, self.read(paths), strict=True)
        return tuple(path for path, content in contents if content is None or _may_run(path, content))

    def _from_disk(self, path: str) -> bytes | None:
        if self._files.repo and path in self._names:
            file = self._files.repo.root / path
            with suppress(OSError):
                if file.is_file() and file.stat().st_size <= WHOLE_FILE_BYTES:
                    return file.read_bytes()
        return None

    @cached_property
    def _names(self) -> Collection[str]:
        return {*self._files.listing, *self._untracked} if self._untracked else self._files.listing

    @cached_property
    def _resolver(self) -> PathResolver:
        return PathResolver(self._names, self._inside, cache(self._go_modules))

    def _inside(self, path: str) -> str | None:
        if self._files.repo is None or "\0" in path or not os.path.isabs(path):
            return None
        folder, name = os.path.split(path)
        top, real = os.path.join(self._files.repo.root, ""), os.path.join(self._real_folder(folder), name)
        return name_text(real.removeprefix(top).replace(os.sep, "/")) if real.startswith(top) else None

    def _go_modules(self) -> dict[str, str]:
        # Of two copies of a module, such as a test's fixture, the one nearer the root wins.
        paths = sorted((one for one in self._names if f"/{one}".endswith("/go.mod")), key=len, reverse=True)
        found = (
            (path, _GO_MODULE.search(text or b"")) for path, text in zip(paths, self.read(paths), strict=True)
        )
        return {named[1].decode(errors="replace"): path.rpartition("/")[0] for path, named in found if named}


def _may_run(path: str, content: bytes) -> bool:
    """Coverage tools do not mention a file that only declares things."""
    if path.endswith(".go") and re.search(rb"(?m)^package ", content):
        return bool(re.search(rb"(?m)^(?!\s*//).*\bfunc\b.*\{|^func\b", content))
    return bool(content.strip()) and not path.endswith((".d.ts", ".d.mts", ".d.cts"))
