"""Phrases that several rules share."""

import shlex
from collections.abc import Iterable, Sequence

from qagate.engine.case import Case
from qagate.engine.checks import CheckCase
from qagate.engine.group import Group
from qagate.engine.outcomes import Outcome, ResultRef
from qagate.engine.run_tally import RunTally
from qagate.model.limits import SOURCES_KEPT
from qagate.model.location import Location
from qagate.model.policy import Suite
from qagate.model.records import Run
from qagate.model.values import Pairs, env_options, pairs_text, plural
from qagate.text.command_line import keys_in, takes_a_shard
from qagate.text.lines import message_heading

_RUNS_NAMED = 3


def sources(refs: Sequence[ResultRef]) -> tuple[Location, ...]:
    return tuple(dict.fromkeys(ref.seen.group.at(ref.position) for ref in refs[:SOURCES_KEPT]))


def place_text(level: str | None, env: Pairs) -> str:
    """` at L2 with os=linux`, or nothing."""
    return (f" at {level}" if level else "") + (f" with {pairs_text(env)}" if env else "")


def said(case: Case, outcome: Outcome) -> str:
    """`: ` and the line of a result's message that says what went wrong, or nothing."""
    message = case.message(outcome.group, outcome.refs[0].position)
    return f": {message_heading(message)}" if message else ""


def from_the_past(case: Case, outcome: Outcome) -> str:
    """In brackets: whether a failure is new, and how often the test has flaked. Or nothing."""
    if outcome.state not in ("failed", "flaky"):
        return ""
    key = outcome.group.suite or "", outcome.test
    clauses = [checked.notes[key] for checked in case.checked.values() if key in checked.notes]
    if history := case.flaky_histories.get(key):
        flaked = sum(one.flaked for one in history)
        clauses.append(f"flaked on {flaked} of its last {plural(len(history), 'source')}")
    return f" ({'; '.join(clauses)})" if clauses else ""


def failure_fix(case: Case, outcome: Outcome) -> str:
    if outcome.group.common.by:
        return "fix the fault and test the new build; if the result was a slip, record it again with --reason"
    rerun = suite_command(case, outcome.group)
    fix = "fix the fault or the test, and " + (f"then `{rerun}`" if rerun else "run it again on the new code")
    results, refs = case.results, [(ref.seen.group, ref.position) for ref in outcome.refs]
    if all(results.is_voided(group) for group, _ in refs):
        return f"voiding its run is not a pass: {run_again(case, outcome.group)}"
    if outcome.also_passed:
        fix += "; its pass on the same code undoes a failure only as a retry, under `reruns: allow`"
    if all(results.ways_out.is_lifted(*ref) for ref in refs):
        runs = dict.fromkeys(run for group, _ in refs if (run := results.run_of(group)) and not run.void)
        fix += f"; if the machine was at fault, {' and '.join(map(void_command, list(runs)[:_RUNS_NAMED]))}"
        # A voided run no longer stands for its suite, and a retry of its failures alone never did.
        others = {one.suite for one in results.runs.whole_and_fresh if one not in runs}
        needed = (run for run in runs if run.suite in case.gate.suites and run.suite not in others)
        if again := next(filter(None, (command_like(case, run) for run in needed)), None):
            fix += f", and then `{again}`"
    return fix


def void_command(tally: RunTally) -> str:
    return f"`qagate void {shlex.quote(tally.run.id)} --reason TEXT`"


def runnable(case: Case | CheckCase, suites: Iterable[str | None]) -> tuple[str, ...]:
    """Those of some suites that the policy knows."""
    return tuple(name for name in dict.fromkeys(suites) if name and name in case.request.setup.policy.suites)


def run_command(
    case: Case | CheckCase,
    suites: tuple[str, ...],
    cell: Pairs = (),
    shard: tuple[int, int] | None = None,
    *,
    policy_from: str | None = None,
) -> str | None:
    """How to run the first of these suites that has a command, in one cell of a matrix or as one shard."""
    known = case.request.setup.policy.suites
    name = next((name for name in suites if known[name].command), None)
    if name is None:
        return None
    suite = known[name]
    # A placeholder needs a value, and the suite's last run has the likeliest.
    if unfilled := _unfilled(suite, cell):
        env = last.env if (last := _last_run(case, name)) else {}
        cell = (*cell, *((key, env.get(key, "VALUE")) for key in sorted(unfilled)))
    if not shard and is_sharded(suite):
        shard = 1, last.shard[1] if (last := _last_run(case, name)) and last.shard else 1
    # `--env` only labels a run, so it is offered only for keys that the suite says it is run with.
    own = {key for pairs in suite.matrix.cells for key, _ in pairs}.union(keys_in(_templates(suite))) - {"os"}
    flags = env_options(tuple((key, value) for key, value in cell if key in own))
    flags += ["--shard", "{}/{}".format(*shard)] if shard else []
    # The branch's own policy may have another command for the suite, or no such suite.
    if trusted := policy_from or case.request.basis.options.policy_from:
        flags += ["--policy-from", trusted]
    rest = tuple((key, value) for key, value in cell if key not in own and key not in suite.env)
    return shlex.join(["qagate", "run", name, *flags]) + (f" (where {pairs_text(rest)})" if rest else "")


def is_sharded(suite: Suite) -> bool:
    return takes_a_shard(_templates(suite))


def _templates(suite: Suite) -> tuple[str, ...]:
    """All of its settings that may have placeholders. The command is not split, which would take time."""
    command = [suite.command] if isinstance(suite.command, str) else suite.command or ()
    return (*command, *suite.report, *suite.log, *suite.coverage, *suite.produces, *suite.uses)


def _unfilled(suite: Suite, cell: Pairs) -> set[str]:
    """The keys of its placeholders that neither the cell, its own env nor the machine gives a value."""
    return keys_in(_templates(suite)).difference(dict(cell), suite.env, ["os"])


def _last_run(case: Case | CheckCase, suite: str) -> Run | None:
    runs = case.tally.runs.values() if isinstance(case, Case) else case.runs
    return max((one.run for one in runs if one.suite == suite), key=lambda run: run.time or 0, default=None)


def run_gate(case: Case) -> str | None:
    """How to run the first of the gate's suites, or else of the policy's."""
    return run_command(case, tuple(case.gate.suites or case.setup.policy.suites))


def run_again(case: Case, group: Group) -> str:
    return suite_command(case, group) or "run these tests again on this code"


def suite_command(case: Case, group: Group) -> str | None:
    """How to run the suite that gave these results, in their cell of its matrix."""
    run = group.common.run
    return command_in(case, group.suite, group.place[1], _own_shard(case, group.suite, run))


def command_like(case: Case, tally: RunTally) -> str | None:
    """How to run this run's suite again, in its cell and as its shard."""
    return command_in(case, tally.suite, tally.place[1], _own_shard(case, tally.suite, tally.run))


def _own_shard(case: Case, name: str | None, run: Run | None) -> tuple[int, int] | None:
    """A command with no placeholder for the shard runs the whole suite."""
    suite = case.setup.policy.suites.get(name or "")
    return run.shard if run and suite and is_sharded(suite) else None


def command_in(
    case: Case | CheckCase,
    name: str | None,
    env: Pairs,
    shard: tuple[int, int] | None = None,
    *,
    policy_from: str | None = None,
) -> str | None:
    """How to run a suite as it ran in this env."""
    if name is None or (suite := case.request.setup.policy.suites.get(name)) is None:
        return None
    cell = next((cell for cell in suite.matrix.cells if set(cell) <= set(env)), ())
    filling = _unfilled(suite, cell)
    cell = (*cell, *(pair for pair in env if pair[0] in filling))
    return run_command(case, (name,), cell, shard, policy_from=policy_from)
