"""Where a command runs: its folder, the repository around it, and how paths are shown."""

import os
import re
from functools import cached_property
from pathlib import Path

from qagate.model.errors import InputError
from qagate.world.repo import Repo, has_git

POLICY_NAME = "qagate.yaml"


class Workspace:
    def __init__(self, cwd: str | os.PathLike[str] | None = None, *, no_git: bool = False) -> None:
        try:
            self.cwd = real_path(Path(cwd or "."))
        except FileNotFoundError:
            raise InputError("the current folder no longer exists", fix="change to one that does") from None
        # The top of the working tree. It is found without git, which may be absent.
        self.top = next((one for one in (self.cwd, *self.cwd.parents) if (one / ".git").exists()), None)
        self._no_git = no_git

    @cached_property
    def repo(self) -> "Repo | None":
        if self._no_git or self.top is None:
            return None

        return Repo(self.top) if has_git() else None

    @property
    def folders(self) -> list[Path]:
        """Where a policy is looked for: from here up to the repository's root."""
        return [one for one in (self.cwd, *self.cwd.parents) if one.is_relative_to(self.top or self.cwd)]

    @cached_property
    def root(self) -> Path:
        """The project's own folder, which holds `.qagate/`."""
        return next((one for one in self.folders if (one / POLICY_NAME).exists()), self.top or self.cwd)

    def shown(self, path: Path) -> str:
        """From the current folder if it is inside the project, and with `/` on every system."""
        plain = os.path.normpath(path)
        # Nearly every path is under the current folder, and pathlib is slow to say so of ten thousand.
        if plain.startswith(inside := f"{self.cwd}{os.sep}"):
            plain = plain.removeprefix(inside)
        elif Path(plain).is_relative_to(self.top or self.cwd):
            plain = os.path.relpath(plain, self.cwd)
        return name_text(plain.replace(os.sep, "/"))

    def repo_path(self, path: Path, real: str | None = None) -> str | None:
        """From the repository's root. `real` is the path with its links followed, if that is known."""
        if self.top is None:
            return None
        real, inside = real or os.path.realpath(path), f"{self.top}".rstrip(os.sep) + os.sep
        if real.startswith(inside):
            return name_text(real.removeprefix(inside).replace(os.sep, "/")) or "."
        return "." if Path(real) == self.top else None

    def commit_id(self, revision: str, flag: str) -> str:
        """The commit that a flag names. An id that git cannot be asked about is taken as given."""
        if self.repo and (commit := self.repo.resolve(revision)):
            return commit.id
        if re.fullmatch(r"[0-9a-fA-F]{40}|[0-9a-fA-F]{64}" if self.repo else r"[0-9a-fA-F]{7,64}", revision):
            return revision.lower()
        if self.repo:
            raise InputError(f"{flag}: git knows no commit `{revision}`", fix="check the name, or fetch it")
        raise InputError(f"{flag}: `{revision}` is not a commit id, and git is not in use", fix="give the id")

    def known_commit(self, revision: str, flag: str) -> str:
        """The same, for a commit whose files are needed."""
        if self.repo is None:
            raise InputError(f"{flag} needs git", fix="run it inside the repository, without --no-git")
        if commit := self.repo.resolve(revision):
            return commit.id
        fix = "fetch it; this clone is shallow" if self.repo.is_shallow else "check the name, or fetch it"
        raise InputError(f"{flag}: git knows no commit `{revision}`", fix=fix)


def real_path(path: Path) -> Path:
    # `Path.resolve` raises on a link that leads to itself.
    return Path(os.path.realpath(path))


def name_text(name: str) -> str:
    """A file's name as text that JSON can hold, even where its bytes are not UTF-8."""
    return name if name.isascii() else os.fsencode(name).decode(errors="backslashreplace")
