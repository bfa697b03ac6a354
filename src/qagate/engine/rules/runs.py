"""Runs that did not finish, or that failed in a way that no blocking failure explains."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from qagate.engine.case import Case
from qagate.engine.tally import RunTally
from qagate.engine.wording import place_text, run_command, runnable
from qagate.model.finding import Finding
from qagate.model.location import Location
from qagate.model.values import Pairs, pairs, some_of
from qagate.text.redaction import excerpt


def untrusted_runs(case: Case, found: Iterable[Finding]) -> Iterator[Finding]:
    """`found` is what the other rules found, after waivers."""
    blocking = [f for f in found if f.effect == "block" and f.code in ("test-failed", "obligation-failed")]
    tests = {finding.subject for finding in blocking if finding.code == "test-failed"}
    scenarios = {name for f in blocking if f.code == "obligation-failed" for name in f.scenarios}
    live = case.results.runs.live
    exits = {tally: _unexplained_exit(case, tally, tests, scenarios) for tally in live}
    clean = frozenset(one.run for one in live if one.is_whole and not exits[one])
    for tally in live:
        retried, miscount = tally.run in case.results.runs.retried_by(clean), tally.miscount
        if cause := miscount or tally.unfinished:
            yield _finding(case, tally, "run-incomplete", cause, healed=retried and not miscount)
        if code := exits[tally]:
            healed = retried and (bool(cause) or case.gate.reruns == "allow")
            message = f"it exited with {code}, and no failure that blocks explains that"
            yield _finding(case, tally, "run-failed", message, healed=healed)


def _unexplained_exit(case: Case, tally: RunTally, tests: set[str], scenarios: set[str]) -> int | None:
    codes = [end.exit_code for end in tally.ends if end.exit_code]
    if not codes:
        return None
    failed = [group for group in case.results.runs.groups[tally.run] if group.common.status == "failed"]
    if any(not tests.isdisjoint(g.names or ()) or not scenarios.isdisjoint(case.ids(g)) for g in failed):
        return None
    has_cause = failed or any(record.explains_exit for record in tally.check_records)
    suite = case.setup.policy.suites.get(tally.suite or "")
    tolerated = suite.tolerate_exit if suite and has_cause else ()
    return next((code for code in codes if code not in tolerated), None)


def _finding(case: Case, tally: RunTally, code: str, cause: str, *, healed: bool) -> Finding:
    suite = tally.suite
    suites = runnable(case, [suite])
    if healed:
        fix = "nothing, since a later run made up for it"
    elif code == "run-failed" and not tally.unfinished:
        fix = (
            "fix what the command reported; if that code only means that a test failed, "
            "list it in the suite's `tolerate_exit`"
        )
    else:
        fix = run_command(case, suites) or (
            "run the same command again with `qagate run`, and let it finish; "
            "or drop the run with `qagate prune --damaged`"
        )
    return Finding(
        code=code,
        effect="warn" if healed else "block",
        subject=suite or tally.run.id,
        message=f"run {tally.run.id}: {excerpt(cause, case.canaries)}",
        fix=fix,
        sources=(*(Location(tally.input.path, end.line) for end in tally.ends[:1]), tally.at),
        suites=suites,
    )


def missing_shards(case: Case) -> Iterator[Finding]:
    """A run split into shards needs every one."""
    splits: dict[tuple[str | None, str | None, Pairs, int], dict[int, RunTally]] = defaultdict(dict)
    for tally in case.results.runs.live:
        if (run := tally.run).shard:
            level = run.level and run.level.casefold()
            splits[tally.suite, level, pairs(run.env), run.shard[1]][run.shard[0]] = tally
    for (suite, _, env, total), present in splits.items():
        if lost := [f"{index}/{total}" for index in range(1, total + 1) if index not in present]:
            first = next(iter(present.values())).run
            yield Finding(
                code="run-incomplete",
                subject=suite or "shards",
                message=f"no fresh run{place_text(first.level, env)} is shard {some_of(lost)}",
                fix="run the shards that are missing, and give every shard's ledger to `qagate verify`",
                sources=tuple(tally.at for _, tally in sorted(present.items())[:3]),
                suites=runnable(case, [suite]),
            )
