"""Installs the pre-push hook, and judges what it is told."""

import os
import shlex
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from qagate.capture import hook
from qagate.commands.verify import verify
from qagate.model.decision import Decision
from qagate.model.errors import InputError
from qagate.model.options import Options
from qagate.project.opening import Folder, open_project
from qagate.world.repo import Repo
from qagate.world.workspace import Workspace


class JudgedPush(NamedTuple):
    refs: list[str]
    decision: Decision


def install(gate: str | None, refs: Sequence[str], cwd: Folder = None) -> str:
    """Returns the hook's path. A hook that qagate wrote earlier is replaced."""
    workspace = open_project(Options(gate=gate), cwd).workspace
    repo = _repo(workspace)
    if any(not glob or glob != "".join(glob.split()) for glob in refs):
        raise InputError("--refs: no ref has a space in it, or no name", fix="give --refs once for each glob")
    # git starts a hook at the top of the working tree, and the policy may be further down.
    folder = workspace.repo_path(workspace.root) or "."
    arguments = [*([] if folder == "." else ["-C", folder]), "hook", "pre-push"]
    arguments += [*([f"--gate={gate}"] if gate else []), *(f"--refs={glob}" for glob in refs)]
    path = hook.hook_path(repo)
    shown, by_hand = workspace.shown(path), f"qagate {shlex.join(arguments)} || exit"
    if hook.is_someone_elses(path):
        fix = f"add this line to it, before anything else reads its input: {by_hand}"
        raise InputError(f"{shown} is someone else's hook, and is left as it is", fix=fix)
    if hook.serves_other_repositories(repo):
        fix = "give this repository its own: git config core.hooksPath .git/hooks"
        raise InputError(f"core.hooksPath makes {shown} the hook of all your repositories", fix=fix)
    hook.write_hook(path, arguments)
    return shown


def uninstall(cwd: Folder = None) -> str | None:
    """Returns the path of the hook that was removed, if there was one."""
    workspace = Workspace(cwd)
    path = hook.hook_path(_repo(workspace))
    if hook.is_someone_elses(path):
        cause = f"{workspace.shown(path)} is someone else's hook, and is left as it is"
        raise InputError(cause, fix="if it calls qagate, take that line out")
    if not path.exists():
        return None
    path.unlink()
    return workspace.shown(path)


def judge_push(lines: Iterable[str], gate: str | None, refs: Sequence[str]) -> Iterator[JudgedPush]:
    """Each commit that a guarded ref is about to point to, judged once."""
    workspace = Workspace()
    commits: dict[str, list[str]] = {}
    for update in hook.updates(lines, os.environ):
        if hook.is_guarded(update.ref, refs):
            commit = _repo(workspace).resolve(update.object)
            if commit is None:
                fix = "push it with --no-verify"
                raise InputError(f"{update.ref} points to no commit, so it cannot be judged", fix=fix)
            commits.setdefault(commit.id, []).append(update.ref)
    for commit_id, names in commits.items():
        yield JudgedPush(names, verify(open_project(Options(gate=gate, commit=commit_id))))


def _repo(workspace: Workspace) -> Repo:
    if workspace.repo is None:
        raise InputError("a hook needs git and a repository", fix="run this inside the repository")
    return workspace.repo
