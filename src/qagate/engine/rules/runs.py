"""Runs that did not finish, failed in a way that their tests do not explain, were voided or lack a shard."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from qagate.engine.case import Case
from qagate.engine.group import Group, Place
from qagate.engine.run_tally import RunTally
from qagate.engine.runs import can_be_retried_in_part
from qagate.engine.wording import command_in, command_like, place_text, runnable, void_command
from qagate.model.finding import Finding
from qagate.model.location import Location
from qagate.model.values import some_of
from qagate.text.redaction import excerpt

_FAILURES_NAMED = 5


def untrusted_runs(case: Case, found: Iterable[Finding]) -> Iterator[Finding]:
    """`found` is what the other rules found, after waivers."""
    blocking = [finding for finding in found if finding.effect == "block"]
    invalid = [finding for finding in blocking if finding.code == "evidence-invalid"]
    tests = {finding.subject for finding in blocking if finding.code == "test-failed"}
    scenarios = {name for f in blocking if f.code == "obligation-failed" for name in f.scenarios}
    runs = case.results.runs
    exits = {tally: _unexplained_exit(case, tally, tests, scenarios) for tally in runs.judged}
    clean = [one.run for one in runs.judged if one.is_complete and not exits[one]]
    for tally in runs.judged:
        cause, code = tally.miscount or tally.unfinished, exits[tally]
        if not (cause or code) or (not tally.miscount and _is_replaced(case, tally)):
            continue
        is_excused, is_redone = _is_excused_slip(case, tally), runs.redone_by(clean, tally)
        if cause:
            is_made_up_for = is_excused or (is_redone and not tally.miscount)
            yield _traced(
                case, tally, _finding(case, tally, "run-incomplete", cause, is_made_up_for), invalid
            )
        if code:
            is_answered = case.gate.reruns == "allow" and (is_redone or _has_all_answered(case, tally))
            message = f"it exited with {code}, and no failure that blocks explains that"
            yield _finding(
                case, tally, "run-failed", message, is_excused or is_answered or (is_redone and bool(cause))
            )


def voided_runs(case: Case) -> Iterator[Finding]:
    for tally in case.results.runs.live:
        if tally.void and tally.suite not in case.request.suites_left_out:
            void, at = tally.void
            failed = list(
                dict.fromkeys(test for group in _recorded_failures(case, tally) for test in group.names or ())
            )
            held = f"; it held the failure of {some_of(failed, _FAILURES_NAMED)}" if failed else ""
            yield Finding(
                code="run-voided",
                effect="warn",
                subject=tally.suite or tally.run.id,
                message=f"{void.by} voided run {tally.run.id}: {excerpt(void.reason, case.canaries)}{held}",
                fix="check that the reason holds; this goes once the code changes",
                sources=(at, tally.at),
            )


def missing_shards(case: Case) -> Iterator[Finding]:
    """A run split into shards needs every one."""
    splits: dict[tuple[str | None, Place, int], list[RunTally]] = defaultdict(list)
    for tally in case.results.runs.judged:
        is_slip = tally.tested_nothing and tally.has_exit_code
        if tally.run.shard and not tally.narrowed and not is_slip:
            splits[tally.suite, tally.place, tally.run.shard[1]].append(tally)
    for (suite, place, total), shards in splits.items():
        present = {one.run.shard[0]: one for one in _current_shards(case, shards) if one.run.shard}
        lost = [index for index in range(1, total + 1) if index not in present]
        if lost and not _has_unsplit_run(case, suite, place):
            named = some_of([f"{index}/{total}" for index in lost])
            yield Finding(
                code="run-incomplete",
                subject=suite or "shards",
                message=f"no fresh run{place_text(shards[0].run.level, place[1])} is shard {named}",
                fix=_shard_fix(case, suite, place, (lost[0], total)),
                sources=tuple(
                    one.at for one in ([present[index] for index in sorted(present)] or shards)[:3]
                ),
                suites=runnable(case, [suite]),
            )


def _shard_fix(case: Case, suite: str | None, place: Place, shard: tuple[int, int]) -> str:
    runs = case.results.runs
    again = command_in(case, suite, place[1], shard) or "run the shards that are missing"
    own = (one for one in runs.judged if one.job == (suite, shard, place) and runs.is_fresh(one))
    if any(one.tested_nothing and one.has_suite_command for one in own):
        return f"it tested nothing: see that it starts and gets some tests, or cut fewer shards; then {again}"
    return f"{again}; if they ran elsewhere, give every shard's ledger to `qagate verify`"


def _current_shards(case: Case, shards: list[RunTally]) -> list[RunTally]:
    if case.request.rules < 2:
        return shards
    validities = {one: case.results.runs.validity(one) for one in shards}
    # Under `scope: covers`, a whole set of older shards may still prove what has not changed.
    fresh = [one for one in shards if not validities[one].stale] or shards
    return [one for one in fresh if not validities[one].aged]


def _has_unsplit_run(case: Case, suite: str | None, place: Place) -> bool:
    runs = case.results.runs
    return any(
        one.job == (suite, None, place) and one.has_suite_command and runs.validity(one).counts
        for one in runs.whole_and_fresh
    )


def _unexplained_exit(case: Case, tally: RunTally, tests: set[str], scenarios: set[str]) -> int | None:
    codes = [end.exit_code for end in tally.ends if end.exit_code]
    if not codes:
        return None
    failed = _failures(case, tally)
    if any(not tests.isdisjoint(g.names or ()) or not scenarios.isdisjoint(case.ids(g)) for g in failed):
        return None
    if _left_tests_unrun(case, tally):
        return codes[0]
    if set(codes) == {1} and _is_quarantined(case, tally) and _shows_no_other_cause(tally):
        return None
    is_explained = case.has_explained_exit(tally)
    if set(codes) == {1} and is_explained and not tally.other_cause:
        return None
    has_cause = failed or is_explained or any(record.explains_exit for record in tally.check_records)
    suite = case.setup.policy.suites.get(tally.suite or "")
    tolerated = suite.tolerate_exit if suite and has_cause else ()
    return next((code for code in codes if code not in tolerated), None)


def _left_tests_unrun(case: Case, tally: RunTally) -> bool:
    """Whether it gave up at a failure, and no run of the same job has gone on to the tests after that."""
    return tally.stopped_early and all(one.stopped_early for one in case.results.runs.replacements(tally))


def _is_quarantined(case: Case, tally: RunTally) -> bool:
    failed = _failures(case, tally)
    return bool(failed) and all(map(case.quarantine.excuses_all, failed))


def _shows_no_other_cause(tally: RunTally) -> bool:
    """Behind a script, something after the tests may have failed too."""
    is_direct = tally.run.provenance == "observed" and tally.has_known_runner
    return is_direct and not tally.other_cause


def _recorded_failures(case: Case, tally: RunTally) -> list[Group]:
    return [group for group in case.results.runs.groups[tally.run] if group.common.status == "failed"]


def _failures(case: Case, tally: RunTally) -> list[Group]:
    """Without those of scratch files that are gone."""
    return [
        part for group in _recorded_failures(case, tally) for part in case.results.ways_out.left_of(group)
    ]


def _is_replaced(case: Case, tally: RunTally) -> bool:
    """Whether what went wrong is about files that are no longer there, and a whole run has followed."""
    runs = case.results.runs
    if tally.run in case.results.ways_out.had_scratch_failure and not _failures(case, tally):
        return True
    # Under `scope: covers`, such a run is still judged for the scenarios that the change did not touch.
    return case.request.rules >= 2 and bool(runs.validity(tally).stale) and any(runs.replacements(tally))


def _is_excused_slip(case: Case, tally: RunTally) -> bool:
    is_known = tally.suite in case.setup.policy.suites
    whole = case.results.runs.whole_and_fresh
    return tally.tested_nothing and any(one.suite == tally.suite or not is_known for one in whole)


def _has_all_answered(case: Case, tally: RunTally) -> bool:
    """Whether retries of only its failures have passed every one of them."""

    def is_answered(group: Group, digest: int) -> bool:
        outcome = case.tests[group.place].notable.get(digest) if group.place in case.tests else None
        return outcome is not None and outcome.state == "flaky"

    failures = _failures(case, tally)
    answers = [is_answered(group, digest) for group in failures for digest in group.digests]
    # A test that passes again says nothing of a coverage floor that the same run missed.
    is_all = can_be_retried_in_part(tally) and not tally.other_cause
    return case.request.rules >= 2 and is_all and bool(answers) and all(answers)


def _finding(case: Case, tally: RunTally, code: str, cause: str, is_made_up_for: bool) -> Finding:
    suites = runnable(case, [tally.suite])
    return Finding(
        code=code,
        effect="warn" if is_made_up_for else "block",
        subject=tally.suite or tally.run.id,
        message=f"run {tally.run.id}: {excerpt(cause, case.canaries)}",
        fix="nothing, since a later run made up for it" if is_made_up_for else _fix(case, tally, code),
        sources=(*(Location(tally.input.path, end.line) for end in tally.ends[:1]), tally.at),
        suites=suites,
    )


def _traced(case: Case, tally: RunTally, finding: Finding, invalid: Iterable[Finding]) -> Finding:
    """To a line of the run that was refused, which no other run can mend."""
    if case.request.rules < 2 or finding.effect != "block" or not tally.miscount:
        return finding
    lines = range(tally.run.line or 0, tally.ends[0].line or 0)
    for refusal in invalid:
        at = refusal.sources[0]
        if at.path == tally.input.path and (at.line or 0) in lines:
            message = f"{finding.message} that can be used"
            return replace(finding, message=message, fix=refusal.fix, sources=(*finding.sources, at))
    return finding


def _fix(case: Case, tally: RunTally, code: str) -> str:
    again = command_like(case, tally)
    if tally.tested_nothing:
        how = again or "run the tests with `qagate run`"
        return f"it tested nothing, so any whole run makes up for it: {how}"
    if code == "run-failed" and (fix := _exit_fix(case, tally, again)):
        return fix
    if again and (tally.has_suite_command or case.request.rules < 2):
        return again
    if tally.run.provenance == "declared" and case.request.rules >= 2:
        return f"import the same paths again once they are mended, or run it again; or {void_command(tally)}"
    return f"run the same command again with `qagate run`, and let it finish; or {void_command(tally)}"


def _exit_fix(case: Case, tally: RunTally, again: str | None) -> str | None:
    """For an exit code that nothing explains. None if the run has only to be finished."""
    cause = tally.other_cause and excerpt(tally.other_cause, case.canaries)
    if tally.has_failure and not tally.unfinished and _left_tests_unrun(case, tally):
        return "it gave up at a failure: run it again, and let the runner go on to the tests after that"
    if _is_quarantined(case, tally) and not tally.unfinished:
        if tally.other_cause:
            return (
                f"a quarantine excuses only its tests, and there is more: {cause}; "
                "mend that, or, to let it through when a test fails, list 1 in the suite's `tolerate_exit`"
            )
        return (
            "a quarantine explains an exit code only for a known runner that is run directly; "
            "if that code only means that a test failed, list it in the suite's `tolerate_exit`"
        )
    if again and case.gate.reruns == "allow" and tally.other_cause:
        return f"only a whole run answers it, since {cause}: {again}"
    if tally.unfinished:
        return None
    return (
        "fix what the command reported; if that code only means that a test failed, list it in the suite's "
        f"`tolerate_exit`; if the machine was at fault, {void_command(tally)}"
        + (f", and then `{again}`" if again else "")
    )
