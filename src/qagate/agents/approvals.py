"""A person's leave for one run of one command on one source tree."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import orjson

from qagate.agents.jobs import PlannedJob, command_of, jobs_for
from qagate.agents.marks import marks_of
from qagate.capture.runs import now_text
from qagate.model.errors import InputError, nearest
from qagate.project.opening import Project
from qagate.text.redaction import scrubbed
from qagate.world.artifacts import sha256_of
from qagate.world.repo import Listing
from qagate.world.state import state_folder, state_path
from qagate.world.workspace import name_text
from qagate.world.writing import write_whole

_FOLDER = "approvals"


@dataclass(frozen=True, slots=True)
class Approval:
    suite: str
    env: dict[str, str]
    command: tuple[str, ...]
    commit: str
    by: str | None
    time: str
    # A digest of what was approved.
    scope: str


def approve(project: Project, name: str, env: dict[str, str]) -> Approval:
    """A second approval of the same job replaces the first, so they never add up."""
    job, repo, marks = _job_named(project, name, env), project.workspace.repo, marks_of(project)
    if repo is None or marks.commit is None:
        raise InputError(
            "an approval is for one source tree, and there is no commit here to tell which",
            fix=f"commit the project to git, or run it yourself: {job.command_line('run')}",
        )
    command = tuple(command_of(project, job))
    by, scope = repo.ask("config", "user.name"), _scope(project, job, marks.source)
    suite, cell, command, by = scrubbed((name, dict(job.env), command, by), project.setup.policy.canaries)
    approval = Approval(suite, cell, command, marks.commit, by, now_text(), scope)
    state_folder(project.workspace.root, _FOLDER)
    write_whole(_path(project, job), orjson.dumps(approval))
    return approval


def find(project: Project, job: PlannedJob, source: Listing) -> Approval | None:
    # One that cannot be read approves nothing.
    with suppress(OSError, ValueError, TypeError):
        approval = Approval(**orjson.loads(_path(project, job).read_bytes()))
        if approval.scope == _scope(project, job, source):
            return approval
    return None


def take(project: Project, job: PlannedJob) -> Approval | None:
    """Uses it up, before the run starts. Of several takers, only one can remove the file."""
    with suppress(FileNotFoundError):
        if approval := find(project, job, marks_of(project).source):
            _path(project, job).unlink()
            return approval
    return None


def pending(project: Project) -> list[Path]:
    return list(state_path(project.workspace.root, _FOLDER).glob("*.json"))


def _job_named(project: Project, name: str, env: dict[str, str]) -> PlannedJob:
    suites, at = project.setup.policy.suites, project.setup.place("suites", name)
    if name not in suites:
        raise InputError(f"there is no suite `{name}`", fix=nearest(name, suites), at=at)
    if not suites[name].approval:
        fix = "set `approval: true` on it if agents must wait for one"
        raise InputError(f"the suite `{name}` needs no approval", fix=fix, at=at)
    jobs = list(dict.fromkeys(jobs_for(project.setup.policy, name, env)))
    if len(jobs) > 1:
        fix = f"name one, as in `{jobs[0].command_line('approve')}`"
        raise InputError(f"the suite `{name}` has a command for each of {len(jobs)} cells", fix=fix, at=at)
    if not jobs:
        fix = "check its `command`, `matrix` and `env`, and give each {env.KEY} a value with --env"
        raise InputError(f"the suite `{name}` cannot be run so on this machine", fix=fix, at=at)
    return jobs[0]


def _scope(project: Project, job: PlannedJob, source: Listing) -> str:
    # Untracked files come and go with every run, so of those only the program and its script are held.
    words = [word for word in command_of(project, job) if not word.startswith("-")]
    named = (project.folder / word for word in words[:2])
    scripts = [sha256_of(path) for path in named if os.path.isfile(path)]
    return _digest(
        [repr(project.setup.policy.suites[job.suite]), name_text(project.folder.as_posix()), scripts, source]
    )


def _path(project: Project, job: PlannedJob) -> Path:
    return state_path(project.workspace.root, _FOLDER) / f"{_digest(str(job))[:16]}.json"


def _digest(value: object) -> str:
    return hashlib.sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).hexdigest()
