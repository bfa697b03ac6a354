"""Finds the policy, and fetches the files that it names from the disk or from a commit."""

import os
from pathlib import Path

from qagate.adapters.memory import note_reading
from qagate.config.text import Fetched
from qagate.model.errors import InputError
from qagate.model.limits import CONFIG_BYTES
from qagate.model.setup import Role
from qagate.world.workspace import POLICY_NAME, Workspace, real_path


class ConfigFiles:
    """Files come from `commit` where it has them. If it is `trusted`, they come from nowhere else."""

    def __init__(self, workspace: Workspace, commit: str | None = None, *, trusted: bool = False) -> None:
        self._workspace, self._commit, self._trusted = workspace, commit, trusted

    def find_policy(self, named: str | None) -> Path | None:
        if named:
            path = Path(os.path.normpath(self._workspace.cwd / named))
            # `$PWD/qagate.yaml` may reach the repository through a link, and is still one of its files.
            is_inside = path.is_relative_to(self._workspace.top or self._workspace.cwd)
            return path if is_inside else real_path(path.parent) / path.name
        for folder in self._workspace.folders:
            path = folder / POLICY_NAME
            if self.committed(path) is not None or (not self._trusted and os.path.lexists(path)):
                return path
            # Passing over a near miss would judge with no policy at all.
            if not self._trusted and (folder / "qagate.yml").exists():
                shown = self._workspace.shown(folder / "qagate.yml")
                raise InputError(f"{shown} is not read by that name", fix=f"rename it to {POLICY_NAME}")
        if self._trusted:
            raise InputError(f"--policy-from: that revision has no {POLICY_NAME}", fix="name one that has")
        return None

    def fetch(self, folder: Path, name: str, role: Role) -> Fetched:
        path = Path(os.path.normpath(folder / name.replace("\\", "/")))
        shown = self._workspace.shown(path)
        # Waivers and defects say what is known today about a commit, so they are newer than it.
        is_current = role in ("waivers", "defects") and not self._trusted and path.exists()
        data = None if is_current else self.committed(path)
        if data is None and self._trusted:
            raise InputError(f"{shown} is not in the trusted revision", fix="commit it there first")
        return Fetched(shown, _read(path, shown) if data is None else data, self._workspace.repo_path(path))

    def committed(self, path: Path) -> bytes | None:
        repo = self._workspace.repo if self._commit else None
        # Not resolved: a link on disk must not choose which of the commit's files is read.
        if repo is None or not path.is_relative_to(repo.root):
            return None
        return repo.read(f"{self._commit}:{path.relative_to(repo.root).as_posix()}")


def _read(path: Path, shown: str) -> bytes:
    note_reading(path)
    try:
        with path.open("rb") as file:
            return file.read(CONFIG_BYTES + 1)
    except OSError as error:
        fix = "correct the name, or create the file; names in a policy are relative to the policy"
        raise InputError(f"{shown} cannot be read: {error.strerror}", fix=fix) from None
