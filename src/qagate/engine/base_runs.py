"""Finds the runs that show a suite as it was at the base."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from qagate.engine.past import Past
from qagate.engine.world import Ancestor, PastRun, Source, World

# So many commits and runs are compared by content. Further back, a run must have had a commit's very tree.
_NEAR = 100
_FAR = 10_000


class BaseRuns(NamedTuple):
    """One whole run, or a whole set of shards, and the commit that it tested."""

    runs: tuple[PastRun, ...]
    commit: str
    # Untracked files that they had beside that commit's.
    scratch: tuple[str, ...] = ()


def find_base_runs(past: Past, world: World, base: str, runs: Sequence[PastRun]) -> Iterator[BaseRuns]:
    """The best first. `runs` are of one suite, level and env, with the newest first."""
    usable = [run for run in runs if (run.is_whole or run.is_idle) and run.source and not run.stopped_early]
    if not usable:
        return
    near = world.ancestors(base, _NEAR)
    yield from _by_content(past, near, _likely(usable, near))
    by_id = defaultdict(list)
    for run in usable:
        if (source := run.source) and not (source.edits or source.untracked or source.absent):
            by_id[source.tree or source.commit].append(run)
    ancestors = world.ancestors(base, _FAR) if len(near) == _NEAR else near
    for one in ancestors:
        yield from (BaseRuns(own, one.commit) for own in _whole_sets([*by_id[one.tree], *by_id[one.commit]]))


def _whole_sets(runs: Iterable[PastRun]) -> list[tuple[PastRun, ...]]:
    """Runs that tested nothing are no base: beside them, no test would seem lost."""
    return [own for own in full_sets(runs) if any(run.is_whole for run in own)]


def full_sets(runs: Iterable[PastRun]) -> list[tuple[PastRun, ...]]:
    """Each run that is not a shard, and the first full set of each split: the suite's own command first."""
    found: list[tuple[PastRun, ...]] = []
    splits: dict[int, dict[int, PastRun]] = defaultdict(dict)
    for run in sorted(runs, key=lambda run: not run.is_whole):
        if run.shard is None:
            found.append((run,))
        else:
            splits[run.shard[1]].setdefault(run.shard[0], run)
    found += [
        tuple(own[index] for index in sorted(own)) for total, own in splits.items() if len(own) == total
    ]
    return sorted(
        found, key=lambda own: (any(run.other_command for run in own), -max(run.time for run in own))
    )


def _likely(runs: Sequence[PastRun], near: Sequence[Ancestor]) -> list[PastRun]:
    """The latest runs, and those that began from a near commit. Most runs come just before their commit."""
    distance = {name: index for index, one in enumerate(near) for name in one}
    sources = ((run, run.source) for run in runs if run.source)
    distances = {run: distance.get(source.tree or source.commit) for run, source in sources}
    nearest = sorted((run for run in runs if distances[run] is not None), key=lambda run: distances[run] or 0)
    chosen = {*runs[:_NEAR], *nearest[:_NEAR]}
    return [run for run in runs if run in chosen]


def _by_content(past: Past, near: Sequence[Ancestor], runs: Sequence[PastRun]) -> Iterator[BaseRuns]:
    commits = [Source(one.commit, one.tree) for one in near]
    sources = {run: run.source for run in runs if run.source}
    contents = past.contents([*commits, *sources.values()], runs[0].suite)
    by_content = defaultdict(list)
    for run, source in sources.items():
        by_content[contents[source].fingerprint].append(run)
    for commit in commits:
        for own in _whole_sets(by_content.pop(contents[commit].fingerprint, [])):
            scratch = {path for run in own for path in contents[sources[run]].lacking}
            yield BaseRuns(own, commit.commit, tuple(sorted(scratch)))
