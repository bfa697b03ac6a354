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
from qagate.model.values import Pairs, env_options, pairs_text, plural
from qagate.text.lines import error_line
from qagate.text.words import shortened

_HEADLINE_CHARS = 300
_RUNS_NAMED = 3


def sources(refs: Sequence[ResultRef]) -> tuple[Location, ...]:
    return tuple(dict.fromkeys(ref.seen.group.at(ref.position) for ref in refs[:SOURCES_KEPT]))


def place_text(level: str | None, env: Pairs) -> str:
    """` at L2 with os=linux`, or nothing."""
    return (f" at {level}" if level else "") + (f" with {pairs_text(env)}" if env else "")


def said(case: Case, outcome: Outcome) -> str:
    """`: ` and the line of a result's message that says what went wrong, or nothing."""
    message = case.message(outcome.group, outcome.refs[0].position)
    return f": {shortened(error_line(message), _HEADLINE_CHARS)}" if message else ""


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
        needed = (run.suite for run in runs if run.suite in case.gate.suites and run.suite not in others)
        if again := run_command(case, runnable(case, needed)):
            fix += f", and then `{again}`"
    return fix


def void_command(tally: RunTally) -> str:
    return f"`qagate void {shlex.quote(tally.run.id)} --reason TEXT`"


def runnable(case: Case | CheckCase, suites: Iterable[str | None]) -> tuple[str, ...]:
    """Those of some suites that the policy knows."""
    return tuple(name for name in dict.fromkeys(suites) if name and name in case.request.setup.policy.suites)


def run_command(case: Case | CheckCase, suites: tuple[str, ...], cell: Pairs = ()) -> str | None:
    """How to run the first of these suites that has a command, in one cell of a matrix."""
    known = case.request.setup.policy.suites
    name = next((name for name in suites if known[name].command), None)
    if name is None:
        return None
    suite = known[name]
    # `--env` only labels a run, so it is offered only for keys that the suite says it is run with.
    taken = {key for key, _ in cell if f"{{env.{key}}}" in str(suite.command)}
    own = {key for keys in suite.matrix.cells for key, _ in keys}.union(taken) - {"os"}
    flags = env_options(tuple((key, value) for key, value in cell if key in own))
    rest = tuple((key, value) for key, value in cell if key not in own and key not in suite.env)
    return shlex.join(["qagate", "run", name, *flags]) + (f" (where {pairs_text(rest)})" if rest else "")


def run_gate(case: Case) -> str | None:
    """How to run the first of the gate's suites, or else of the policy's."""
    return run_command(case, tuple(case.gate.suites or case.setup.policy.suites))


def run_again(case: Case, group: Group) -> str:
    return suite_command(case, group) or "run these tests again on this code"


def suite_command(case: Case, group: Group) -> str | None:
    """How to run the suite that gave these results, in their cell of its matrix."""
    suites = runnable(case, [group.suite])
    cells = (cell for name in suites for cell in case.setup.policy.suites[name].matrix.cells)
    cell = next((cell for cell in cells if set(cell) <= set(group.place[1])), ())
    return run_command(case, suites, cell)
