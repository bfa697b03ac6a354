"""The pre-push hook's file, and what git tells it."""

import os
import shlex
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from qagate.model.errors import InputError
from qagate.world.repo import Repo
from qagate.world.writing import write_whole

DEFAULT_REFS = ("refs/heads/*", "refs/tags/*")

_MARK = "# Written by `qagate hook install`; `qagate hook uninstall` removes it."
# A git client with a window has no activated environment, so the interpreter is named in full. Where that
# is gone, as on a colleague's machine, PATH is tried, and failing that the push is refused.
_SCRIPT = """\
#!/bin/sh
{mark}
python={python}
if [ -x "$python" ]; then set -- "$python" -P -m qagate; else set -- qagate; fi
exec "$@" {arguments}
"""


class PushedRef(NamedTuple):
    """A ref on the remote, and the local object that it is about to point to."""

    ref: str
    object: str


def hook_path(repo: Repo) -> Path:
    """Wherever git looks for it: `core.hooksPath`, or the folder that all worktrees share."""
    folder = repo.root / os.fsdecode(repo.git("rev-parse", "--git-path", "hooks")).rstrip("\r\n")
    # Husky rewrites `_` at each install, with stubs that run the hooks in the folder above and exit.
    is_husky = folder.name == "_" and (folder / "husky.sh").is_file()
    return (folder.parent if is_husky else folder) / "pre-push"


def serves_other_repositories(repo: Repo) -> bool:
    scope, _, folder = (repo.ask("config", "--show-scope", "--path", "core.hooksPath") or "").partition("\t")
    return scope in ("global", "system") and Path(folder).is_absolute()


def is_someone_elses(path: Path) -> bool:
    """A hook that has gained or lost lines is no longer qagate's to replace."""
    if not os.path.lexists(path):
        return False
    lines = [] if path.is_symlink() else path.read_text(encoding="utf-8", errors="replace").splitlines()
    return len(lines) != _SCRIPT.count("\n") or lines[1] != _MARK


def write_hook(path: Path, arguments: Sequence[str]) -> None:
    python = shlex.quote(Path(sys.executable).as_posix())
    path.parent.mkdir(parents=True, exist_ok=True)
    script = _SCRIPT.format(mark=_MARK, python=python, arguments=shlex.join(arguments))
    write_whole(path, script.encode(errors="surrogateescape"), mode=0o755)


def updates(lines: Iterable[str], environ: Mapping[str, str]) -> Iterator[PushedRef]:
    """What is being pushed, deletions aside, from the hook's standard input."""
    rows = [row for row in map(str.strip, lines) if row]
    for row in rows:
        # The first word is what the user typed, which may hold spaces: HEAD@{1 hour ago}.
        words = row.rsplit(maxsplit=3)
        if len(words) != 4:
            raise InputError(f"`{row}` is not what git tells a pre-push hook", fix="let git run this command")
        if words[1].strip("0"):
            yield PushedRef(words[2], words[1])
    # The pre-commit framework has read the input itself, and passes on one ref.
    if not rows and (ref := environ.get("PRE_COMMIT_REMOTE_BRANCH")):
        yield PushedRef(
            ref, environ.get("PRE_COMMIT_TO_REF") or environ.get("PRE_COMMIT_LOCAL_BRANCH", "HEAD")
        )


def is_guarded(ref: str, globs: Sequence[str]) -> bool:
    """A glob may leave out `refs/heads/` or `refs/tags/`, or a slip would guard nothing in silence."""
    names = (ref, ref.split("/", 1)[-1], ref.split("/", 2)[-1])
    return any(fnmatchcase(name, glob) for glob in globs or DEFAULT_REFS for name in names)
