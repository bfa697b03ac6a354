"""Starts a project from a preset."""

import os
import shlex
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import qagate
from qagate.capture.survey import policy_text
from qagate.capture.survey.checkout import ProjectFiles
from qagate.capture.survey.documents import ignorable
from qagate.capture.survey.exclusions import exclusions
from qagate.capture.survey.plan import PlannedSuite
from qagate.capture.survey.suites import planned_suites
from qagate.model.errors import InputError, nearest
from qagate.model.values import some_of
from qagate.project.opening import DEFAULT_LEDGER, Folder
from qagate.text.selection import is_known_runner
from qagate.world.together import finish_writing, write_together
from qagate.world.workspace import POLICY_NAME, Workspace, real_path

PRESETS = ("basic", "release", "manual-qa", "agent-eval")


@dataclass(frozen=True, slots=True)
class Started:
    preset: str
    written: tuple[str, ...]
    # Files of the preset that were there already, and that the policy now names.
    kept: tuple[str, ...]
    notes: tuple[str, ...]
    # The suites that were found in the project.
    suites: tuple[str, ...] = ()
    # The project's own files that got more lines, such as .gitignore.
    extended: tuple[str, ...] = ()


def start(preset: str, cwd: Folder = None) -> Started:
    """Writes all of the preset's files that are absent, or else none."""
    workspace = Workspace(cwd)
    files = preset_files(preset)
    if finished := finish_writing(workspace.cwd, "init"):
        return _finished(preset, workspace, finished)
    for name in (POLICY_NAME, "qagate.yml"):
        if os.path.lexists(workspace.cwd / name):
            fix = "edit it, or move it away first; to see a preset, run this in an empty folder"
            raise InputError(f"{name} is already there, so nothing was written", fix=fix)
    checkout = ProjectFiles(workspace)
    suites: list[PlannedSuite] = []
    notes: list[str] = []
    if policy_text.SUITE in files[POLICY_NAME]:
        suites = planned_suites(checkout)
        files[POLICY_NAME], notes = _fitted(preset, files[POLICY_NAME], suites, checkout, workspace)
    # The other presets hold sign-offs and trials, which a team may well share through git.
    ledger = [DEFAULT_LEDGER] if preset == "basic" else []
    added = exclusions(checkout, suites, list(files), ledger)
    notes += [f"Added {', '.join(f'`{line}`' for line in lines)} to {name}." for name, lines in added.items()]
    if not (workspace.repo and workspace.repo.resolve("HEAD")):
        notes.append("Evidence is tied to a commit, so make a first one in a git repository.")
    kept = tuple(name for name in files if os.path.lexists(workspace.cwd / name))
    new = {name: text for name, text in files.items() if name not in kept}
    contents = {name: _with_lines(workspace.cwd / name, lines) for name, lines in added.items()}
    # The policy is last, so that no command finds it without the files that it names.
    contents |= {name: new[name].encode() for name in sorted(new, key=POLICY_NAME.__eq__)}
    write_together(workspace.cwd, "init", {workspace.cwd / name: data for name, data in contents.items()})
    return Started(
        preset, tuple(new), kept, tuple(notes), tuple(suite.name for suite in suites), tuple(added)
    )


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


def _fitted(
    preset: str, policy: str, suites: Sequence[PlannedSuite], checkout: ProjectFiles, workspace: Workspace
) -> tuple[str, list[str]]:
    notes = list(_about(suites, checkout))
    ignored, read = ignorable(checkout, "\n".join(suite.inner for suite in suites))
    if preset != "basic":
        named = map(checkout.pattern, policy_text.IGNORED)
        ignored = tuple(pattern for pattern in named if pattern not in read)
    if ignored:
        notes.append(f"No new run is needed after a change to {', '.join(ignored)}.")
    if read:
        notes.append(f"The checks may read {some_of(read)}, so a change there needs a new run.")
    tags = policy_text.release_tags(workspace.repo)
    if tags:
        notes.append(f"Releases are the tags that match `{tags}`.")
    elif policy_text.REGRESSION in policy:
        notes.append("No release is tagged yet, so `regression` is off: switch it on after the first.")
    policy = policy_text.with_ignored(policy_text.with_tags(policy, tags), ignored)
    policy = policy_text.with_coverage_check(policy, suites, has_release=bool(tags))
    return policy_text.with_suites(policy, suites) if suites else policy, notes


def _about(suites: Sequence[PlannedSuite], checkout: ProjectFiles) -> Iterator[str]:
    if not suites:
        yield "No test runner was recognised: put your command in the suite `unit`, in place of `make test`."
    for suite in suites:
        yield f"The suite `{suite.name}` runs `{shlex.join(suite.words)}`."
        if suite.paths:
            yield f"  Its `paths` are {some_of(suite.paths)}."
        if suite.coverage:
            yield f"  Its coverage is read from {suite.coverage}."
        if suite.note:
            yield f"  {suite.note}"
    if blind := [f"`{one.name}`" for one in suites if not (one.report or is_known_runner(one.words))]:
        yield f"Of {', '.join(blind)}, only an exit status will be seen. To see each test, add a `report`."
    programs = (next(word for word in suite.words if word != "env" and "=" not in word) for suite in suites)
    for program in dict.fromkeys(programs):
        if not (shutil.which(program) or checkout.has(program)):
            yield f"`{program}` is not on PATH: install it, or activate the environment that has it."


def _finished(preset: str, workspace: Workspace, paths: Sequence[Path]) -> Started:
    names = tuple(Path(os.path.relpath(path, real_path(workspace.cwd))).as_posix() for path in paths)
    suites = tuple(suite.name for suite in planned_suites(ProjectFiles(workspace)))
    return Started(preset, names, (), ("An earlier `init` was cut short, and this one finished it.",), suites)


def _with_lines(path: Path, lines: Sequence[str]) -> bytes:
    """The file's content and these lines, with the line ends that it has."""
    old = path.read_bytes() if path.exists() else b""
    end = b"\r\n" if b"\r\n" in old else b"\n"
    gap = end if old and not old.endswith(b"\n") else b""
    return old + gap + b"".join(line.encode() + end for line in lines)
