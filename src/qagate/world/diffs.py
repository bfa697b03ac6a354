"""What happened inside files between a commit and the candidate: which moved, and which lines are new."""

import re
from collections.abc import Iterator, Mapping, Sequence

from qagate.engine.world import AddedLines
from qagate.world.candidate import CandidateFiles, blob
from qagate.world.repo import Listing, Repo, text
from qagate.world.source_files import SourceFiles

# Every setting or attribute that could hide a change, or turn it into another, is overruled.
_PATCH = ("-p", "-U0", "--full-index", "--text", "--no-ext-diff", "--no-textconv", "--inter-hunk-context=0")
# A line of content starts with `+` or `-`, so it is never taken for a header.
_PATCH_LINE = re.compile(rb"(?m)^(?:index (\w+)\.\.(\w+)|@@ -\S+ \+(\d+)(?:,(\d+))? @@|\+[^\S\n]*\S)")
# So many names fit on any system's command line.
_FILES_AT_ONCE = 100

_Blobs = tuple[str | None, str | None]


def renames(repo: Repo, candidate: CandidateFiles, start: str) -> Iterator[tuple[str, str]]:
    words = text(_diff(repo, candidate, start, "--name-status", "-z", "--diff-filter=R")).split("\0")
    return zip(words[1::3], words[2::3], strict=True)


def added_lines(
    repo: Repo, candidate: CandidateFiles, start: str, before: Listing, old_names: Mapping[str, str]
) -> Iterator[AddedLines]:
    """`old_names` has each file that is asked about, with its name in `before`, the files of `start`."""
    blobs = {path: (blob(before, old), blob(candidate.listing, path)) for path, old in old_names.items()}
    changed = [path for path, (old, new) in blobs.items() if new and old != new]
    edited = [path for path in changed if blobs[path][0]]
    patches: dict[_Blobs, AddedLines] = {}
    for first in range(0, len(edited), _FILES_AT_ONCE):
        names = {name for path in edited[first : first + _FILES_AT_ONCE] for name in (path, old_names[path])}
        patches.update(_patches(_diff(repo, candidate, start, *_PATCH, paths=sorted(names))))
    # A new file is new throughout. So is one whose edit git was told to overlook, since nothing says where.
    whole = [path for path in changed if blobs[path] not in patches]
    yield from (patches[blobs[path]]._replace(path=path) for path in changed if blobs[path] in patches)
    for path, content in zip(whole, SourceFiles(candidate).read(whole), strict=True):
        if content is None:
            raise OSError(f"{path} cannot be read")
        yield AddedLines(path, ((1, len(content.splitlines())),) if content else (), not content.strip())


def _diff(repo: Repo, candidate: CandidateFiles, start: str, *flags: str, paths: Sequence[str] = ()) -> bytes:
    is_edited = candidate.record.dirty
    command = ("diff-index", start) if is_edited else ("diff-tree", "-r", start, candidate.id or "")
    return repo.git("--literal-pathspecs", *command, "-M", "-l0", "--ignore-submodules", *flags, "--", *paths)


def _patches(output: bytes) -> Iterator[tuple[_Blobs, AddedLines]]:
    """By the ids of the two versions, which need no unquoting as names do."""
    for patch in output.split(b"\ndiff --git "):
        blobs: _Blobs = None, None
        spans, is_blank = [], True
        for found in _PATCH_LINE.finditer(patch):
            if found[1]:
                blobs = found[1].decode(), found[2].decode()
            elif found[3] and found[4] != b"0":
                spans.append((int(found[3]), int(found[3]) + int(found[4] or 1) - 1))
            elif spans and not found[3]:
                is_blank = False
        yield blobs, AddedLines("", tuple(spans), is_blank)
