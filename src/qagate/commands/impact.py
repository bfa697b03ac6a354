"""What a change touches, and what it leaves to prove."""

from dataclasses import replace

from qagate.capture.source import untracked_files
from qagate.checks.kind import judge_of
from qagate.commands.verify import prepare
from qagate.engine.decide import decide
from qagate.engine.world import Source
from qagate.model.impact import Impact
from qagate.project.opening import Project
from qagate.project.since import find_since
from qagate.views.guesses import Guesser, PastCommit
from qagate.views.impact import covered_files, impact_of, unmapped_paths
from qagate.world.repo import Repo


def impact(project: Project) -> Impact:
    """Judges as `verify` does, so the two never disagree about what is open. Nothing is saved."""
    with prepare(project) as (request, world, candidate, _):
        since = request.since or find_since(project, candidate, request.evidence_paths)
        decision = decide(replace(request, since=since, base=None), world, judge_of)
    repo, commit = project.workspace.repo, request.candidate.commit
    past = _recent_commits(repo, commit) if repo and commit and unmapped_paths(decision) else []
    found = impact_of(decision, Guesser(project.setup, world.compare(Source(since.commit)).changes, past))
    if not (repo and candidate.on_disk):
        return found
    paths = (path for path in untracked_files(repo) if path not in request.evidence_paths)
    return replace(found, untracked=covered_files(project.setup.catalog, paths))


_COMMITS_READ = 300
# A first commit adds every file, which is long to list and says nothing.
_SETTINGS = ("-c", "log.showRoot=false", "-c", "log.showSignature=false")


def _recent_commits(repo: Repo, start: str) -> list[PastCommit]:
    """Empty where git cannot list them, as in a clone without trees: they serve only for guesses."""
    form = ("--no-merges", "--no-renames", "--name-only", "-z", "--format=%x01%B")
    listing = repo.ask(*_SETTINGS, "log", f"--max-count={_COMMITS_READ}", *form, start, "--") or ""
    commits = []
    for record in listing.split("\x01")[1:]:
        message, _, names = record.partition("\0")
        commits.append(PastCommit(message, tuple(filter(None, names.removeprefix("\n").split("\0")))))
    return commits
