"""The base: the revision from which a change is measured, and with which the tests are compared."""

from functools import partial

from qagate.config.defects import parse_defects
from qagate.config.text import Fetched
from qagate.engine.request import Base, Since
from qagate.model.errors import InputError
from qagate.model.setup import Setup
from qagate.project.opening import Project
from qagate.text.patterns import matcher
from qagate.world.candidate import CandidateFiles, differences
from qagate.world.config_files import ConfigFiles
from qagate.world.workspace import real_path


def find_since(project: Project, candidate: CandidateFiles, evidence: frozenset[str]) -> Since:
    """For what cannot do without one. `evidence` is the files that are read as evidence."""
    base = find_base(project, candidate, evidence)
    repo = project.workspace.repo
    if base is None:
        shallow = ", or fetch the history that this shallow clone lacks" if repo and repo.is_shallow else ""
        raise InputError(
            f"no earlier tag matches `{project.gate.since}`, so the change cannot be measured",
            fix=f"name the last release with --since REF, or the target branch with --base REF{shallow}",
        )
    if base.commit is None:
        raise InputError(
            f"--base: this shallow clone hides where this code and {base.name} part",
            fix="fetch the history with `git fetch --unshallow`",
        )
    return since_of(project, base.name, base.commit)


def since_of(project: Project, name: str, commit: str) -> Since:
    return Since(name, commit, _closed_defects(project, commit))


def find_base(project: Project, candidate: CandidateFiles, evidence: frozenset[str]) -> Base | None:
    """The one that a flag names, or else the last release, if there is one."""
    options, workspace = project.options, project.workspace
    if project.pinned_base:
        return project.pinned_base
    if options.base is not None and options.since is not None:
        raise InputError("--base and --since both name the revision to compare with", fix="give only one")
    if options.base is not None:
        return Base(options.base, _merge_base(project, candidate, options.base))
    name = _last_release(project, candidate, evidence) if options.since is None else options.since
    return None if name is None else Base(name, workspace.known_commit(name, "--since"))


def _merge_base(project: Project, candidate: CandidateFiles, name: str) -> str | None:
    other, repo = project.workspace.known_commit(name, "--base"), project.workspace.repo
    if not (repo and candidate.commit):
        raise InputError("--base needs a commit that git knows", fix="fetch that commit, or leave --base out")
    # A shallow clone hides a commit's parents from `merge-base`, though the commit itself still names them.
    if other in candidate.commit.parents:
        return other
    found = repo.ask("merge-base", other, candidate.commit.id)
    if found is None and not repo.is_shallow:
        raise InputError(f"--base: {name} and this code share no history", fix="name another, or use --since")
    return found


def _last_release(project: Project, candidate: CandidateFiles, evidence: frozenset[str]) -> str | None:
    repo, pattern = project.workspace.repo, project.gate.since
    if not (repo and candidate.commit):
        return None
    describe = partial(
        repo.ask, "describe", "--tags", "--abbrev=0", f"--match={pattern}", candidate.commit.id
    )
    tag = describe()
    own = (repo.ask("tag", "--points-at", candidate.commit.id) or "").split() if tag else []
    # With uncommitted edits the candidate is not that commit, so a tag on it is the last release.
    if tag in own and not _is_edited(project.setup, candidate, evidence):
        return describe(*(f"--exclude={one}" for one in own))
    return tag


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
