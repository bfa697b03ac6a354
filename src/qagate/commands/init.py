"""Starts a project from a preset."""

import json
import os
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import qagate
from qagate.capture.init_survey import TestCommand, find_runner, release_tags
from qagate.capture.runners import is_known_runner
from qagate.model.errors import InputError, nearest
from qagate.project.opening import Folder
from qagate.world.workspace import POLICY_NAME, Workspace

PRESETS = ("basic", "release", "manual-qa", "agent-eval")

# The presets are whole, valid policies. These are the lines in them that depend on the project.
_COMMAND = "    command: make test\n"
_REGRESSION = '    regression: true\n    since: "v*"\n'


@dataclass(frozen=True, slots=True)
class Started:
    preset: str
    written: tuple[str, ...]
    # Files of the preset that were there already, and that the policy now names.
    kept: tuple[str, ...]
    notes: tuple[str, ...]


def start(preset: str, cwd: Folder = None) -> Started:
    """Writes all of the preset's files that are absent, or else none."""
    workspace = Workspace(cwd)
    files = preset_files(preset)
    for name in (POLICY_NAME, "qagate.yml"):
        if os.path.lexists(workspace.cwd / name):
            fix = "edit it, or move it away first; to see a preset, run this in an empty folder"
            raise InputError(f"{name} is already there, so nothing was written", fix=fix)
    files[POLICY_NAME], notes = _fitted(files[POLICY_NAME], workspace)
    kept = tuple(name for name in files if os.path.lexists(workspace.cwd / name))
    new = {name: text for name, text in files.items() if name not in kept}
    _create(workspace.cwd, new)
    return Started(preset, tuple(new), kept, tuple(notes))


def preset_files(preset: str) -> dict[str, str]:
    """By name, with the policy first."""
    if preset not in PRESETS:
        raise InputError(f"there is no preset `{preset}`", fix=nearest(preset, PRESETS))
    package = Path(qagate.__file__).parent
    # A wheel has them inside the package; an editable install, at the top of its checkout.
    top = package if (package / "policies").is_dir() else package.parents[1]
    folder = top / "policies" / preset
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*") if path.is_file())
    return {name: (folder / name).read_text(encoding="utf-8") for name in (POLICY_NAME, *names)}


def _fitted(policy: str, workspace: Workspace) -> tuple[str, list[str]]:
    notes = []
    if _COMMAND in policy:
        runner = find_runner(workspace.cwd)
        if runner:
            policy = policy.replace(_COMMAND, _suite_lines(runner))
            notes.append(f"The suite `unit` runs `{runner.command}`.")
            if not (runner.report or is_known_runner(runner.command.split())):
                notes.append(
                    "It gives only an exit status: add a `report` before linking tests to scenarios."
                )
        else:
            notes.append("No test runner was recognised: put your command in the suite `unit`.")
    if _REGRESSION in policy:
        if tags := release_tags(workspace.repo):
            policy = policy.replace(_REGRESSION, _REGRESSION.replace("v*", tags))
        else:
            # With no release to measure a change from, the gate could judge nothing at all.
            off = "    # Switch this on once the first release is tagged.\n    # " + _REGRESSION.lstrip()
            policy = policy.replace(_REGRESSION, off)
            notes.append("No release is tagged yet, so `regression` is off: switch it on after the first.")
    if not (workspace.repo and workspace.repo.resolve("HEAD")):
        notes.append("Evidence is tied to a commit, so make a first one in a git repository.")
    return policy, notes


def _suite_lines(runner: TestCommand) -> str:
    # A semicolon in a command line would read as a shell's, and a leading asterisk as YAML's alias.
    command = json.dumps(runner.command.split()) if ";" in runner.command else runner.command
    return f"    command: {command}\n" + (f'    report: "{runner.report}"\n' if runner.report else "")


def _create(folder: Path, files: dict[str, str]) -> None:
    with ExitStack() as undo:
        for name, text in files.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(exist_ok=False)
            undo.callback(path.unlink)
            path.write_bytes(text.encode())
        undo.pop_all()
