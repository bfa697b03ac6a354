"""The stale runs that say nothing which a later run does not. A long past is nearly all such runs.

They are set aside before their results are read, and without comparing each of their sources in full.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import compress

from qagate.engine.freshness import Freshness
from qagate.engine.run_tally import RunTally
from qagate.engine.validity import ValidityRules
from qagate.engine.world import Source, World


def obsolete_runs(
    runs: Iterable[RunTally], world: World, freshness: Freshness, validity_rules: ValidityRules
) -> list[RunTally]:
    """`freshness` is the most lenient, so that what is stale by it is stale in every way."""
    jobs = defaultdict(list)
    for tally in sorted(runs, key=lambda one: one.order, reverse=True):
        jobs[tally.job].append(tally)
    by_suite: dict[str | None, list[RunTally]] = defaultdict(list)
    for own in jobs.values():
        if len(own) > 1:
            by_suite[own[0].suite] += own
    stale = {one for suite, own in by_suite.items() for one in _stale(own, suite, world, freshness)}
    return [one for own in jobs.values() if len(own) > 1 for one in _pointless(own, stale, validity_rules)]


def _pointless(
    job: list[RunTally], stale: set[RunTally], validity_rules: ValidityRules
) -> Iterator[RunTally]:
    """`job` has the newest first. A failure stands until a fresh run replaces it; passes need less."""
    whole = (one for one in job if one.is_whole and one not in stale)
    fresh = [one for one in whole if validity_rules.vouches(one.input, one.run, None)]
    later: dict[str | None, RunTally] = {}
    for tally in job:
        if tally in stale and tally.is_plain and not any(end.logs for end in tally.ends):
            others = fresh if tally.has_failure else [*fresh, *later.values()]
            if any(other.does_all_of(tally) for other in others):
                yield tally
                continue
        if tally.is_whole:
            later.setdefault(tally.run.command, tally)


def _stale(runs: list[RunTally], suite: str | None, world: World, freshness: Freshness) -> list[RunTally]:
    """Those that are stale for every scenario.

    A file that makes one source stale usually differs in the older ones too, which is cheap to ask git.
    """
    sources = {one: source for one in runs if (source := one.source)}
    waiting, stale = list(dict.fromkeys(sources.values()))[::-1], set[Source]()
    while waiting:
        source = waiting.pop()
        changes = freshness.changes(source)
        path = freshness.deciding_file(changes, suite)
        if changes.problem or path:
            stale.add(source)
        if path and waiting:
            stale.update(compress(waiting, world.differ(tuple(waiting), path)))
            waiting = [one for one in waiting if one not in stale]
    return [one for one, source in sources.items() if source in stale]
