"""Drafts: proposed additions to the catalog, which a person confirms while they are still up to date."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

import orjson

from qagate.config.catalog_edit import edited
from qagate.config.draft import draft_text, parse_draft
from qagate.config.text import Fetched
from qagate.model.draft import Confirmation, Draft, ProposedLink
from qagate.model.errors import InputError
from qagate.model.impact import Impact
from qagate.model.limits import CONFIG_BYTES
from qagate.model.options import Options
from qagate.project.opening import Folder, Project, open_project
from qagate.text.secrets import redact
from qagate.views.guesses import pattern_for
from qagate.world.candidate import CandidateFiles
from qagate.world.config_files import ConfigFiles
from qagate.world.discovery import expand_all
from qagate.world.state import write_whole
from qagate.world.workspace import real_path

_Path = str | os.PathLike[str]


def basis(project: Project, draft_path: _Path | None = None) -> str:
    """A digest of the tracked files as they are on disk, and of the policy and all that it names.

    Neither the evidence nor the draft itself is part of it, so either may be committed meanwhile.
    """
    workspace = project.workspace
    own = [
        *expand_all(project.evidence, project.folder),
        *([workspace.cwd / draft_path] if draft_path else []),
    ]
    skipped = set(map(workspace.repo_path, own))
    files = sorted(item for item in CandidateFiles(workspace).listing.items() if item[0] not in skipped)
    config = [(file.name, file.sha256) for file in project.setup.files]
    return hashlib.sha256(orjson.dumps([files, config])).hexdigest()


def write_draft(project: Project, path: _Path, draft: Draft, unplaced: Iterable[str] = ()) -> None:
    """Replaces nothing but an earlier draft. Raises InputError for a draft that could not be read back."""
    target = project.workspace.cwd / path
    shown = project.workspace.shown(target)
    if target.exists() and (old := _read(target, shown).data) and not re.search(rb"(?m)^basis: ", old):
        raise InputError(f"{shown} exists, and is not a draft", fix="name another file")
    content = redact(draft_text(draft, unplaced)).encode()
    parse_draft(Fetched(shown, content))
    target.parent.mkdir(parents=True, exist_ok=True)
    write_whole(target, content)


def write_guesses(impact: Impact, path: _Path, policy: str | None = None, cwd: Folder = None) -> Draft:
    """Writes an impact's guesses as a draft. A file that is gone needs no pattern."""
    project = open_project(Options(policy=policy), cwd)
    files = [(pattern_for(one.path), one.guesses) for one in impact.needs_review if not one.deleted]
    links = tuple(
        ProposedLink(scenario=one.scenario, covers=(pattern,), reason=one.reason, confidence=one.confidence)
        for pattern, guesses in files
        for one in guesses
    )
    draft = Draft(basis=basis(project, path), links=links)
    write_draft(project, path, draft, [pattern for pattern, guesses in files if not guesses])
    return draft


def confirm(path: _Path, cwd: Folder = None, policy: str | None = None) -> Confirmation:
    """Adds a draft to the catalog and the waivers: all of it, or on any error, none."""
    project = open_project(Options(policy=policy), cwd)
    workspace = project.workspace
    draft, tree = parse_draft(_read(workspace.cwd / path, workspace.shown(workspace.cwd / path)))
    if project.setup.policy_file is None:
        raise InputError("there is no policy here", fix="run it in the project, or pass --policy FILE")
    if draft.basis != basis(project, path):
        raise InputError(
            "the draft is out of date: the code, the policy or the catalog has changed since it was written",
            fix="write it again, as with `qagate impact --draft FILE`",
            at=tree.at("basis"),
        )
    contents = edited(draft, tree, project.setup, partial(ConfigFiles(workspace).fetch, project.folder))
    files = {project.folder / name.replace("\\", "/"): content for name, content in contents.items()}
    _replace_all(files)
    shown = tuple(map(workspace.shown, files))
    return Confirmation(shown, draft.links, draft.scenarios, draft.risks, draft.waivers)


def _read(path: Path, shown: str) -> Fetched:
    try:
        with path.open("rb") as file:
            return Fetched(shown, file.read(CONFIG_BYTES + 1))
    except OSError as error:
        raise InputError(f"{shown} cannot be read: {error.strerror}", fix="check the path") from None


def _replace_all(contents: Mapping[Path, bytes]) -> None:
    """Every file is written beside its place before any is replaced. Links and permissions stay."""
    targets = {real_path(path): content for path, content in contents.items()}
    staged = {path: path.with_name(f".{path.name}.{os.getpid()}.partial") for path in targets}
    try:
        for path, beside in staged.items():
            beside.write_bytes(targets[path])
            shutil.copymode(path, beside)
        for path, beside in staged.items():
            os.replace(beside, path)
    finally:
        for beside in staged.values():
            beside.unlink(missing_ok=True)
