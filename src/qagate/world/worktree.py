"""The tracked files as they are on disk, whatever the index has been told to assume."""

import hashlib
import os
import stat
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from qagate.text.folders import fewest_covering
from qagate.world.repo import Listing, Repo, text

SUBMODULE, LINK, PLAIN, EXECUTABLE = "160000", "120000", "100644", "100755"
# In place of a submodule's commit id when its own files are edited. No evidence can match it.
EDITED = "edited"

# Settings under which git would trust its cache more than the disk.
_DISTRUST = (
    "core.fsmonitor=false",
    "core.ignoreStat=false",
    "core.trustctime=true",
    "core.checkStat=default",
)


class Checkout(NamedTuple):
    # With the absent files too, as the index has them: to leave a file out is not to delete it.
    listing: Listing
    # What a sparse checkout left out, and the submodules that are not checked out, at any depth.
    absent: frozenset[str] = frozenset()


def on_disk(repo: Repo) -> Checkout:
    listing: Listing = {}
    absent: set[str] = set()
    suspects: set[bytes] = set()
    for row in repo.git("ls-files", "--stage", "-v", "-z").split(b"\0")[:-1]:
        about, _, path = row.partition(b"\t")
        listing[text(path)] = about[2:-2].decode()
        # Any tag but H means assume-unchanged, skip-worktree or unmerged, which git will not look at.
        if about.startswith((b"H 100", b"H 120")):
            continue
        if about[:1] in b"Ss" and not os.path.lexists(repo.root / os.fsdecode(path)):
            absent.add(text(path))
        else:
            suspects.add(path)
    settings = [word for setting in _DISTRUST for word in ("-c", setting)]
    changed = repo.git(
        *settings, "diff-files", "--name-only", "-z", "--no-renames", "--ignore-submodules=all"
    )
    suspects.update(changed.split(b"\0")[:-1])
    submodules = {path for path in suspects if _is_submodule(repo, path, listing)}
    for path in submodules:
        entry, lacked = _submodule(repo.root / os.fsdecode(path), text(path))
        listing[text(path)] = entry or listing[text(path)]
        absent.update(lacked)
    for name, entry in entries(repo, suspects - submodules, listing).items():
        if entry:
            listing[name] = entry
        else:
            del listing[name]
    return Checkout(listing, frozenset(absent))


def entries(repo: Repo, paths: Iterable[bytes], known: Listing) -> dict[str, str | None]:
    """What `git add` would record for each path, None where it is absent. `known` is what git has now."""
    found: dict[str, str | None] = {}
    files: dict[bytes, int] = {}
    for path in paths:
        name, place = text(path), repo.root / os.fsdecode(path)
        mode = os.lstat(place).st_mode if os.path.lexists(place) else 0
        if stat.S_ISREG(mode):
            files[path] = mode
        elif stat.S_ISLNK(mode):
            found[name] = f"{LINK} {_link_id(repo, os.fsencode(os.readlink(place)))}"
        else:
            found[name] = None
    if files:
        is_off = cache(lambda setting: repo.ask("config", "--bool", setting) == "false")
        for path, blob in _blob_ids(repo, list(files), known).items():
            before = known.get(text(path), PLAIN)[:6]
            # Where the file system has no modes, or no links, git keeps the mode that it has.
            kept = is_off("core.symlinks" if before == LINK else "core.fileMode")
            own = EXECUTABLE if files[path] & stat.S_IXUSR else PLAIN
            found[text(path)] = f"{before if kept else own} {blob}"
    return found


def _blob_ids(repo: Repo, paths: list[bytes], known: Listing) -> dict[bytes, str]:
    ids = _hashed(repo, paths)
    # `git add` leaves CRLF alone in a file that was committed with it, and `git hash-object` does not.
    before = {path: known[text(path)][7:] for path in paths if text(path) in known}
    raw = _hashed(repo, [path for path in before if before[path] != ids[path]], "--no-filters")
    return ids | {path: blob for path, blob in raw.items() if blob == before[path]}


def _hashed(repo: Repo, paths: list[bytes], *flags: str) -> dict[bytes, str]:
    if not paths:
        return {}
    ids = repo.git("hash-object", *flags, "--stdin-paths", stdin=b"".join(map(_quoted, paths)))
    return dict(zip(paths, ids.decode().split(), strict=True))


def _is_submodule(repo: Repo, path: bytes, known: Listing) -> bool:
    place = repo.root / os.fsdecode(path)
    return known.get(text(path), "").startswith(SUBMODULE) and place.is_dir() and not place.is_symlink()


def _submodule(folder: Path, name: str) -> tuple[str | None, list[str]]:
    """Its entry, or None if it is not checked out, and what is absent of it."""
    repo = Repo(folder)
    head = repo.resolve("HEAD") if (folder / ".git").exists() else None
    if head is None:
        return None, [name]
    inner = on_disk(repo)
    entry = f"{SUBMODULE} {head.id if inner.listing == repo.listing(head.tree) else EDITED}"
    return entry, [f"{name}/{path}" for path in fewest_covering(inner.absent, inner.listing)]


def _link_id(repo: Repo, content: bytes) -> str:
    algorithm = repo.ask("rev-parse", "--show-object-format") or "sha1"
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(content), content)).hexdigest()


def _quoted(path: bytes) -> bytes:
    for plain, escaped in ((b"\\", b"\\\\"), (b'"', b'\\"'), (b"\n", b"\\n"), (b"\r", b"\\r")):
        path = path.replace(plain, escaped)
    return b'"%b"\n' % path
