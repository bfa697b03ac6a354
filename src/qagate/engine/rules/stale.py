"""Stale tests that no obligation answers for."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from qagate.engine.case import Case
from qagate.engine.group import Group, Place, digests_of
from qagate.engine.request import Input
from qagate.engine.wording import run_again, run_command, runnable
from qagate.model.finding import Finding
from qagate.model.values import plural

_Stale = list[tuple[Group, Sequence[int]]]


def stale_evidence(case: Case) -> Iterator[Finding]:
    current = {group.input for group in case.results.everything if case.results.is_current(group)}
    by_input: dict[Input, _Stale] = defaultdict(list)
    for group, indexes in _stale_tests(case):
        by_input[group.input].append((group, indexes))
    for source, stale in by_input.items():
        yield _finding(case, source, stale, only_stale=source not in current)


def _stale_tests(case: Case) -> Iterator[tuple[Group, Sequence[int]]]:
    results = case.results

    @cache
    def current(place: Place) -> set[int]:
        return digests_of(filter(results.is_current, results.by_place[place]))

    for group in results.groups:
        if results.is_current(group) or not (case.is_outside_required(group) or _would_block(case, group)):
            continue
        indexes = results.remaining(group, None) if results.is_stale(group) else range(len(group))
        if indexes and group.common.status != "failed" and (others := current(group.place)):
            indexes = [index for index in indexes if group.digests[index] not in others]
        if indexes:
            yield group, indexes


def _would_block(case: Case, group: Group) -> bool:
    return (
        group.common.status == "failed"
        and case.matters(group)
        and not any(case.obligations_of(group, stale_too=True))
    )


def _was_followed(case: Case, group: Group) -> bool:
    """Whether a later run did all the work of this group's run, though it is stale too."""
    own = case.results.run_of(group)
    if own is None or group.common.by or case.request.rules < 2:
        return False
    return any(
        other.is_whole
        and (other.run.time or 0) > (own.run.time or 0)
        and other.job == own.job
        and other.does_all_of(own)
        for other in reversed(case.results.runs.tallies.values())
    )


def _names(stale: _Stale) -> str:
    (group, indexes), more = stale[0], sum(len(own) for _, own in stale) - 1
    return group.name(indexes[0]) + (f" and {plural(more, 'other')}" if more else "")


def _first_shard(group: Group, stale: _Stale) -> Group:
    """Of those that are stale as this group is, since a person runs them in order."""
    shards = {
        one.common.run.shard: one
        for one, _ in stale
        if (one.suite, one.place) == (group.suite, group.place) and one.common.run and one.common.run.shard
    }
    return shards[min(shards)] if shards else group


def _finding(case: Case, source: Input, stale: _Stale, only_stale: bool) -> Finding:
    failed = [(group, indexes) for group, indexes in stale if group.common.status == "failed"]
    # They still block, but the message is about the last run, and not a failure that was mended long ago.
    named = [one for one in failed if not _was_followed(case, one[0])]
    group, _ = (named or stale)[0]
    if not named and group.common.run and case.request.rules > 1:
        group, _ = max(stale, key=lambda one: one[0].common.time or 0)
    validity = case.results.overall(group)
    shortfall = validity.stale or validity.aged
    assert shortfall is not None
    fix = shortfall.fix or run_again(case, _first_shard(group, stale))
    if named:
        message = f"{_names(named)} failed, and no fresh run has replaced that: {shortfall.why}"
    else:
        number = sum(len(own) for _, own in stale)
        lost = f"{plural(number, 'result')} {'is' if number == 1 else 'are'} stale"
        is_change = shortfall.why.endswith("changed since")
        message = f"{shortfall.why} the tests ran, so {lost}" if is_change else f"{lost}: {shortfall.why}"
        if failed and not only_stale:
            message += (
                f"; that blocks until a fresh run replaces an earlier one, in which {_names(failed)} failed"
            )
    # A run of the whole suite replaces its old results. If one has not, they are of tests that it lacks.
    has_run = any(one.suite == group.suite for one in case.results.runs.whole_and_fresh)
    is_left_to_run = run_command(case, runnable(case, [group.suite])) and not has_run
    if group.common.run and validity.stale and not is_left_to_run:
        fix += "; if those tests are gone, `qagate prune` archives their runs"
    return Finding(
        code="evidence-stale",
        effect="block" if failed or only_stale else "warn",
        subject=source.path,
        message=message,
        fix=fix,
        sources=tuple(one.at(own[0]) for one, own in (failed or stale)[:10]),
        suites=runnable(case, [one.suite for one, _ in failed or stale]),
        files=shortfall.files,
    )
