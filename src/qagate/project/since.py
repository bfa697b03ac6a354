"""The revision from which a change is measured."""

from qagate.config.defects import parse_defects
from qagate.config.text import Fetched
from qagate.engine.request import Since
from qagate.model.errors import InputError
from qagate.model.setup import Setup
from qagate.project.opening import Project
from qagate.text.patterns import matcher
from qagate.world.candidate import CandidateFiles, differences
from qagate.world.config_files import ConfigFiles
from qagate.world.workspace import real_path


def find_since(project: Project, candidate: CandidateFiles, evidence: frozenset[str]) -> Since:
    """`evidence` is the files that are read as evidence, from the repository's root."""
    named = project.options.since
    name = _last_release(project, candidate, evidence) if named is None else named
    commit = project.workspace.known_commit(name, "--since")
    return Since(name, commit, _closed_defects(project, commit))


def _last_release(project: Project, candidate: CandidateFiles, evidence: frozenset[str]) -> str:
    repo, pattern = project.workspace.repo, project.gate.since
    if repo and candidate.commit:
        # With uncommitted edits the candidate is not that commit, so a tag on it is the last release.
        edited = _is_edited(project.setup, candidate, evidence)
        own = "" if edited else repo.ask("tag", "--points-at", candidate.commit.id) or ""
        excluded = [f"--exclude={tag}" for tag in own.split()]
        tag = repo.ask(
            "describe", "--tags", "--abbrev=0", f"--match={pattern}", *excluded, candidate.commit.id
        )
        if tag:
            return tag
    shallow = ", or fetch the history that this shallow clone lacks" if repo and repo.is_shallow else ""
    raise InputError(
        f"no earlier tag matches `{pattern}`, so the change cannot be measured",
        fix=f"name the last release with --since REF{shallow}",
    )


def _is_edited(setup: Setup, candidate: CandidateFiles, evidence: frozenset[str]) -> bool:
    """A tracked ledger that has grown is no edit, or a tagged release would be measured from itself."""
    exempt = evidence | setup.repo_paths("waivers", "defects")
    ignored = matcher(setup.policy.freshness.ignore)
    changes = differences(candidate.committed, candidate.listing, {})
    return any(change.path not in exempt and not ignored(change.path) for change in changes)


def _closed_defects(project: Project, commit: str) -> frozenset[str]:
    name = project.setup.policy.defects
    data = (
        ConfigFiles(project.workspace, commit).committed(real_path(project.folder / name)) if name else None
    )
    if name is None or data is None:
        return frozenset()

    try:
        return frozenset(one.id.casefold() for one, _ in parse_defects(Fetched(name, data)) if one.closed)
    except InputError:
        # Then every closed defect counts as closed in this change, which can only require more.
        return frozenset()
