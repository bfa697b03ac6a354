"""Writes drafts: proposed additions to the catalog and the waivers, which `qagate confirm` takes."""

import hashlib
import os
import re
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

import orjson

from qagate.config.draft import draft_text, parse_draft
from qagate.config.text import Fetched
from qagate.model.draft import Draft, ProposedLink, ProposedWaiver
from qagate.model.errors import InputError
from qagate.model.impact import Impact
from qagate.model.limits import CONFIG_BYTES
from qagate.model.listing import ListedTest
from qagate.model.options import Options
from qagate.model.values import DAY, plural, time_text
from qagate.model.waivers import QUARANTINE
from qagate.project.opening import Folder, Project, open_project
from qagate.text.globs import id_matcher
from qagate.text.redaction import scrubbed
from qagate.text.secrets import as_glob, redact
from qagate.views.guesses import pattern_for
from qagate.world.candidate import CandidateFiles
from qagate.world.discovery import expand_all
from qagate.world.writing import write_whole

DraftPath = str | os.PathLike[str]
_QUARANTINE_DAYS = 30


def basis(project: Project, draft_path: DraftPath | None = None) -> str:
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


def write_draft(project: Project, path: DraftPath, draft: Draft, unplaced: Iterable[str] = ()) -> None:
    """Replaces nothing but an earlier draft. Raises InputError for a draft that could not be read back."""
    target = project.workspace.cwd / path
    shown = project.workspace.shown(target)
    if target.exists() and (old := fetch_draft(target, shown).data) and not re.search(rb"(?m)^basis: ", old):
        raise InputError(f"{shown} exists, and is not a draft", fix="name another file")
    canaries = project.setup.policy.canaries
    content = draft_text(scrubbed(draft, canaries), [redact(name, canaries) for name in unplaced]).encode()
    parse_draft(Fetched(shown, content))
    target.parent.mkdir(parents=True, exist_ok=True)
    write_whole(target, content)


def write_guesses(impact: Impact, path: DraftPath, policy: str | None = None, cwd: Folder = None) -> Draft:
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


def write_quarantines(project: Project, tests: Sequence[ListedTest], path: str) -> Draft:
    """For those of the tests that no quarantine in force covers yet."""
    now, repo = time.time(), project.workspace.repo
    globs = [
        one.subject for one, _ in project.setup.waivers if one.code == QUARANTINE and not one.expired(now)
    ]
    author = (repo and repo.ask("config", "user.name")) or "maintainers"
    waivers = {
        test.id: ProposedWaiver(
            code=QUARANTINE,
            subject=as_glob(test.id, project.setup.policy.canaries),
            owner=_owner(project, test) or author,
            expires=time_text(now + _QUARANTINE_DAYS * DAY)[:10],
            reason=f"flaked on {test.history.flaked} of its last {plural(test.history.sources, 'source')}",
            confidence=round(test.history.flaked / test.history.sources, 2),
        )
        for test in tests
        if test.history.flaked and not any(id_matcher(glob)(test.id) for glob in globs)
    }
    draft = Draft(basis=basis(project, path), waivers=tuple(waivers.values()))
    write_draft(project, path, draft)
    return draft


def _owner(project: Project, test: ListedTest) -> str | None:
    scenarios = (project.setup.catalog.scenarios[one.id.casefold()] for one in test.scenarios)
    return next((scenario.owner for scenario in scenarios if scenario.owner), None)


def fetch_draft(path: Path, shown: str) -> Fetched:
    try:
        with path.open("rb") as file:
            return Fetched(shown, file.read(CONFIG_BYTES + 1))
    except OSError as error:
        raise InputError(f"{shown} cannot be read: {error.strerror}", fix="check the path") from None
