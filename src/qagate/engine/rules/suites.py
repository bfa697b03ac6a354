"""A required suite must have run, in each of its cells, with enough tests and with its own command."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from qagate.engine.case import Case
from qagate.engine.group import Group, Place
from qagate.engine.run_tally import RunTally
from qagate.engine.wording import command_like, place_text, run_command
from qagate.model.finding import Finding
from qagate.model.matrix import CellIndex
from qagate.model.values import Pairs, pairs_text, plural
from qagate.text.redaction import excerpt
from qagate.text.selection import variables_behind

_COMMAND_CHARS = 200
_ANY_TEST = "get a test to run and pass"
_MORE_TESTS = "get more tests to run, or lower its `min_tests`"


def missing_suites(case: Case) -> Iterator[Finding]:
    for name in case.gate.suites:
        suite, counts = case.setup.policy.suites[name], _tests_by_cell(case, name)
        answered = _cells_answered_by_checks(case, name)
        for cell in suite.matrix.cells:
            if (found := counts[cell]) < suite.min_tests and cell not in answered:
                where = place_text(None, cell)
                again = run_command(case, (name,), cell) or f"run `{name}`{where}, and pass on its report"
                why, fix = _why_not(case, name, again)
                if _has_run_short(case, name, cell):
                    fix = f"{_MORE_TESTS if found else _ANY_TEST}, then {again}"
                yield Finding(
                    code="suite-missing",
                    subject=name + (f"[{pairs_text(cell)}]" if cell else ""),
                    message=f"the suite `{name}`{where} has {plural(found, 'fresh test')}, "
                    f"and needs {suite.min_tests:,}{why}",
                    fix=fix,
                    sources=case.setup.places("suites", name),
                    suites=(name,),
                )


def other_commands(case: Case) -> Iterator[Finding]:
    runs = case.results.runs
    is_trusted = case.request.basis.options.policy_from is not None
    done = {one.job for one in runs.whole_and_fresh if one.has_suite_command}
    done_suites = {job[0] for job in done}
    by_suite: dict[str, list[RunTally]] = defaultdict(list)
    for tally in runs.judged:
        if tally.suite is None or tally.tested_nothing or not runs.is_fresh(tally):
            continue
        if is_trusted and tally.has_edited_command:
            # One shard or env that ran the trusted command does not speak for the others.
            if done.isdisjoint([tally.job, (tally.suite, None, tally.place)]):
                by_suite[tally.suite].insert(0, tally)
        elif tally.has_other_command and tally.suite not in done_suites:
            by_suite[tally.suite].append(tally)
    for suite, own in by_suite.items():
        yield _other_command(case, suite, own, is_swapped=is_trusted and own[0].has_edited_command)


def _other_command(case: Case, suite: str, runs: list[RunTally], *, is_swapped: bool) -> Finding:
    command, fix = (
        excerpt(runs[0].run.command or "", case.canaries, _COMMAND_CHARS),
        command_like(case, runs[0]),
    )
    if is_swapped:
        message = (
            f"this branch has edited the suite's command, and ran `{command}` in place of the trusted one"
        )
    else:
        message = f"it ran as `{command}`, which is not the suite's command"
    return Finding(
        code="suite-command",
        effect="block" if is_swapped else "warn",
        subject=suite,
        message=message,
        fix=fix or "run the suite's own command",
        sources=(*(one.at for one in runs[:3]), *case.setup.places("suites", suite, "command")),
        suites=(suite,),
    )


def _why_not(case: Case, suite: str, again: str) -> tuple[str, str]:
    """What keeps the latest run that might have been taken for the suite's from counting.

    With it comes the fix, which is `again` unless a new run would go the same way.
    """
    runs = case.results.runs
    latest = next((one for one in reversed(runs.tallies.values()) if one.suite == suite), None)
    stale = runs.validity(latest).stale if latest and latest.run.absent else None
    if latest and stale and stale.fix:
        return f"; run {latest.run.id} is stale, since {stale.why}", stale.fix
    for tally in reversed(runs.live):
        if tally.run.suite != suite:
            continue
        if package := tally.input.package_of(tally.run):
            return f"; run {tally.run.id} belongs to the policy in `{package}`", again
        if tally.void:
            return f"; run {tally.run.id} was voided", again
        if tally.narrowed:
            names = variables_behind(tally.run.command or "", tally.run.env_flags)
            fix = f"unset {' and '.join(names)}, and then: {again}" if names else again
            return f"; run {tally.run.id} is partial, since it was narrowed by `{tally.narrowed}`", fix
    return "", again


def _has_run_short(case: Case, suite: str, cell: Pairs) -> bool:
    """Whether its command has succeeded in this cell, so that a second run would find no more tests."""
    runs = case.results.runs
    return any(
        one.suite == suite
        and one.has_suite_command
        and one.has_ended_well
        and not one.run.shard
        and set(cell) <= set(one.place[1])
        and runs.is_fresh(one)
        and not (runs.validity(one).aged or runs.validity(one).unverified)
        for one in runs.live
    )


def _cells_answered_by_checks(case: Case, suite: str) -> set[Pairs]:
    """A suite that has tests as well is held to `min_tests` by its tests alone."""
    envs = [env for one in case.checked.values() for name, env in one.answers_min_tests if name == suite]
    if not envs or suite in case.fresh_suites:
        return set()
    cells = CellIndex(case.setup.policy.suites[suite].matrix.cells)
    return {cell for env in envs for cell in cells.within(env)}


def _tests_by_cell(case: Case, suite: str) -> Counter[Pairs]:
    """The counting stops at about the suite's `min_tests`, which is all that is asked of it."""
    results = case.results
    groups: dict[Place, list[Group]] = defaultdict(list)
    for group in results.groups:
        failed = group.common.status == "failed" and not results.is_stale(group)
        if group.suite != suite or not (failed or results.proves(group)):
            continue
        if not ((run := results.run_of(group)) and (run.narrowed or run.void)):
            groups[group.place].append(group)
    cells = CellIndex(case.setup.policy.suites[suite].matrix.cells)
    counts: Counter[Pairs] = Counter()
    for (_, env), own in groups.items():
        tests: set[int] = set()
        for group in own:
            if len(tests) < case.setup.policy.suites[suite].min_tests:
                tests.update(group.digests)
        counts.update(dict.fromkeys(cells.within(env), len(tests)))
    return counts
