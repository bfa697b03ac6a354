"""Questions about many revisions at once. Each costs a few git processes, however long the past is."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from qagate.engine.world import Ancestor, CommitLine, FileChange, FileComparison, Source
from qagate.model.errors import InputError
from qagate.model.values import is_full_id, same_id
from qagate.world.candidate import CandidateFiles, blob
from qagate.world.repo import Repo, text

_UNKNOWN = FileComparison(problem="its files are not in this clone")
# Of `git diff-tree -z`: a line that names two trees, or the modes, ids and path of one change.
_DIFF = re.compile(r"[0-9a-f]+ [0-9a-f]+\n|:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]*)\0")

_Edits = dict[str, str | None]


class _DiffRow(NamedTuple):
    """One changed file. Where it is absent, git gives zeros for its mode and its blob."""

    mode_before: str
    mode_after: str
    before: str
    after: str
    path: str

    @property
    def has_other_mode(self) -> bool:
        return bool(int(self.mode_before) and int(self.mode_after)) and self.mode_before != self.mode_after


def differ(repo: Repo, candidate: CandidateFiles, sources: Sequence[Source], path: str) -> Iterator[bool]:
    now = blob(candidate.listing, path)
    by_commit = _ids(repo, [_inside(source.commit, path) for source in sources])
    by_tree = _ids(
        repo, [None if one else _inside(s.tree, path) for s, one in zip(sources, by_commit, strict=True)]
    )
    # git says "missing" of a submodule too, and of content that a partial clone has not fetched. So that
    # answer shows a difference only where git can find the candidate's own content.
    (found_now,) = _ids(repo, [now])
    for source, one, other in zip(sources, by_commit, by_tree, strict=True):
        overlay = dict(source.edits) | (dict(source.untracked) if now else {})
        then = overlay.get(path, one or other)
        if source.absent or not _inside(source.commit, path):
            yield False
        else:
            yield not (now and same_id(then, now)) if then else bool(found_now)


def steps(repo: Repo, sources: Sequence[Source]) -> Iterator[FileComparison]:
    trees = _trees(repo, sources)
    if not trees[0]:
        yield from (_UNKNOWN for _ in sources)
        return
    untracked = sorted({path for source in sources for path, _ in source.untracked})
    try:
        in_first = dict(zip(untracked, _blobs(repo, [(trees[0], path) for path in untracked]), strict=True))
        known = [
            (tree, dict(source.edits) | {path: one for path, one in source.untracked if in_first[path]})
            for tree, source in zip(trees, sources, strict=True)
            if tree
        ]
        changes = iter([(), *_changes_along(repo, known)])
    except InputError:
        # A partial clone has commits without all of their trees.
        yield from (_UNKNOWN for _ in sources)
        return
    for tree, source in zip(trees, sources, strict=True):
        lacking = tuple(path for path, _ in source.untracked if not in_first[path])
        yield FileComparison(next(changes), lacking=lacking) if tree else _UNKNOWN


def ancestors(repo: Repo, commit: str, most: int) -> Iterator[Ancestor]:
    rows = repo.ask("rev-list", "--date-order", f"--max-count={most}", "--format=%H %T", commit, "--") or ""
    return (Ancestor(*row.split()) for row in rows.splitlines() if not row.startswith("commit "))


def commit_lines(repo: Repo, tip: str, word: str, start: str) -> Iterator[CommitLine]:
    # A squash indents the messages that it gathers.
    pattern = re.compile(rf"^[ \t]*{re.escape(word)}:[ \t]*(\S.*?)\s*$", re.MULTILINE | re.IGNORECASE)
    messages = repo.ask("rev-list", "-i", "-F", f"--grep={word}:", "--format=%B%x00", tip, f"^{start}", "--")
    for entry in (messages or "").split("\0"):
        header, _, message = entry.lstrip().partition("\n")
        yield from (CommitLine(header.split()[1], said) for said in pattern.findall(message))


def _changes_along(repo: Repo, known: Sequence[tuple[str, _Edits]]) -> Iterator[tuple[FileChange, ...]]:
    """From each tree with its edits to the next."""
    pairs = list(pairwise(known))
    diffs = _tree_diffs(repo, [(before, after) for (before, _), (after, _) in pairs])
    names = sorted(
        {(tree, path) for (one, a), (other, b) in pairs for path in a | b for tree in (one, other)}
    )
    in_tree = dict(zip(names, _blobs(repo, names), strict=True))
    for ((before, old), (after, new)), diff in zip(pairs, diffs, strict=True):
        edited = old | new
        changes = [
            FileChange(one.path, _present(one.before), _present(one.after))
            for one in diff
            if one.path not in edited
        ]
        changes += [
            FileChange(path, old.get(path, in_tree[before, path]), new.get(path, in_tree[after, path]))
            for path in sorted(edited)
        ]
        modes = [FileChange(one.path, one.after, one.after) for one in diff if one.has_other_mode]
        yield (*(change for change in changes if change.before != change.after), *modes)


def _tree_diffs(repo: Repo, pairs: Sequence[tuple[str, str]]) -> list[list[_DiffRow]]:
    asked = "".join(f"{before} {after}\n" for before, after in pairs).encode()
    output = repo.git(
        "diff-tree", "--stdin", "-r", "-z", "--no-renames", "--ignore-submodules=none", stdin=asked
    )
    diffs: list[list[_DiffRow]] = []
    for match in _DIFF.finditer(text(output)):
        if match[1]:
            diffs[-1].append(_DiffRow(*match.groups()))
        else:
            diffs.append([])
    if len(diffs) != len(pairs):
        raise InputError("git could not compare every tree", fix="clone without --filter")
    return diffs


def _trees(repo: Repo, sources: Sequence[Source]) -> list[str | None]:
    """A rebase may have taken a commit away and left its tree."""
    names = [name for source in sources for name in (source.commit, source.tree)]
    found = _ids(repo, [f"{name}^{{tree}}" if name else None for name in names])
    return [one or other for one, other in zip(found[::2], found[1::2], strict=True)]


def _inside(revision: str | None, path: str) -> str | None:
    """git's name for a file of a revision. A short id could be taken for a branch, so it has none."""
    is_askable = revision and is_full_id(revision) and path.isprintable() and "\\" not in path
    return f"{revision}:{path}" if is_askable else None


def _blobs(repo: Repo, files: Sequence[tuple[str, str]]) -> list[str | None]:
    """Each is a tree and a path. One whose name cannot be put to git is looked up in its tree's listing."""
    names, listing = [_inside(*file) for file in files], lru_cache(maxsize=1)(repo.listing)
    return [
        found if name else blob(listing(tree), path)
        for (tree, path), name, found in zip(files, names, _ids(repo, names), strict=True)
    ]


def _ids(repo: Repo, names: Sequence[str | None]) -> list[str | None]:
    asked = [name for name in names if name]
    if not asked:
        return [None] * len(names)
    output = repo.git(
        "cat-file", "--batch-check=%(objectname)", "--buffer", stdin="\n".join(asked).encode() + b"\n"
    )
    found = dict(zip(asked, text(output).split("\n"), strict=False))
    return [found[name] if name and " " not in found[name] else None for name in names]


def _present(blob_id: str) -> str | None:
    return blob_id if blob_id.strip("0") else None
