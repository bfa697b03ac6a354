"""The blockers that running a suite could close, each with the jobs that might."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from qagate.agents.jobs import PlannedJob, jobs_for
from qagate.agents.observation import Observation
from qagate.capture.runs import this_os
from qagate.model.codes import CODES, is_about
from qagate.model.decision import Obligation
from qagate.model.finding import Finding
from qagate.model.policy import Policy
from qagate.text.command_line import any_filling

# In place of a code, for a suite that is asked for by name.
ASKED = "asked"
# Each thing that must be run: the suites that would do, and the env to run one in.
_Wanted = Iterator[tuple[Iterable[str], Mapping[str, str]]]


class Gap(NamedTuple):
    """Any one of `jobs` may close it."""

    code: str
    subject: str
    scenario: str | None
    jobs: tuple[PlannedJob, ...]
    # Keys of its cell that none of the jobs can be told. Only their own reports could supply these.
    untold: tuple[str, ...] = ()


def gaps_in(seen: Observation) -> list[Gap]:
    found, obligations = seen.decision.having("block"), {one.id: one for one in seen.decision.obligations}
    gaps = [
        _gap(finding, seen.policy, suites, cell)
        for finding in found
        if CODES[finding.code].closed_by_running
        for suites, cell in _wanted(finding, obligations.get(finding.subject), seen)
    ]
    if gaps := [gap for gap in dict.fromkeys(gaps) if gap.jobs]:
        return gaps
    # Any fresh pass closes what follows, so it is worth a run only when no other gap will bring one.
    if stale := [one for one in found if one.code == "evidence-stale" and one.suites]:
        return [_gap(one, seen.policy, one.suites, {}) for one in stale]
    if all(one.code in ("no-results", "evidence-missing", "evidence-stale") for one in found):
        return [_gap(one, seen.policy, seen.policy.suites, {}) for one in found if one.code == "no-results"]
    return []


def gaps_of_suite(name: str, seen: Observation) -> list[Gap]:
    """What one suite could do for the gate; failing that, a run of each of its cells."""
    own = (gap._replace(jobs=tuple(job for job in gap.jobs if job.suite == name)) for gap in gaps_in(seen))
    cells = dict.fromkeys(jobs_for(seen.policy, name, {})) or [PlannedJob(name)]
    return [gap for gap in own if gap.jobs] or [Gap(ASKED, str(job), None, (job,)) for job in cells]


def _wanted(finding: Finding, obligation: Obligation | None, seen: Observation) -> _Wanted:
    suites, project = seen.policy.suites, seen.project
    if is_about(finding, "obligation") and obligation:
        yield from _wanted_by(obligation, finding, seen)
    elif finding.code == "suite-missing":
        (name,) = finding.suites
        cells = (cell for cell in suites[name].matrix.cells if str(PlannedJob(name, cell)) == finding.subject)
        yield from (([name], dict(cell)) for cell in cells)
    elif finding.code == "evidence-missing":
        for name, suite in suites.items():
            outputs = map(any_filling, suite.outputs)
            written = (project.workspace.shown(project.folder / one) for one in outputs)
            if finding.subject in written:
                yield [name], {}
    elif finding.code == "evidence-stale":
        yield from (([name], env) for name, env in seen.runs.stale_failures() if name in finding.suites)
    else:
        yield from (([name], {}) for name in finding.suites)


def _wanted_by(obligation: Obligation, finding: Finding, seen: Observation) -> _Wanted:
    if obligation.state == "missing":
        yield finding.suites, obligation.cell
    # Every one of these tests holds the obligation open, until it is run again in the same env.
    for index in {one.execution for one in obligation.evidence if one.state in ("stale", "unverified")}:
        execution = seen.decision.executions[index]
        if not execution.by:
            own = [name for name in seen.policy.suites if name == execution.suite]
            yield own or finding.suites, execution.env


def _gap(finding: Finding, policy: Policy, suites: Iterable[str], cell: Mapping[str, str]) -> Gap:
    jobs = list(dict.fromkeys(job for name in suites for job in jobs_for(policy, name, cell)))

    def untold(job: PlannedJob) -> tuple[str, ...]:
        labels = {"os": this_os(), **policy.suites[job.suite].env, **dict(job.env)}
        return tuple(key for key in cell if key not in labels)

    sure = [job for job in jobs if not untold(job)]
    scenario = next(iter(finding.scenarios), None)
    keys = untold(jobs[0]) if jobs and not sure else ()
    return Gap(finding.code, finding.subject, scenario, tuple(sure or jobs), keys)
