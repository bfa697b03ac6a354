"""Which of a tool's findings the base had too. Each old one excuses one that is like it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from qagate.checks.scans.evidence import AlertKey, Alerts, HeldScan
from qagate.checks.scans.records import Alert
from qagate.checks.shared.jobs import Job, job_of
from qagate.engine.base_runs import BaseRuns, find_base_runs
from qagate.engine.checks import CheckCase
from qagate.engine.world import PastRun
from qagate.model.records import PastRecord
from qagate.model.scans import SEVERITIES


class Novelty(NamedTuple):
    new: list[Alert]
    fixed: int
    # The suites, or else the reports, that have no scan at the base. All that only they found is new.
    unpaired: list[str]


class _BaseScan(NamedTuple):
    commit: str
    # By the paths that the files have now.
    alerts: Counter[AlertKey]


def novelty(case: CheckCase, scans: Sequence[HeldScan], alerts: Alerts) -> Novelty | None:
    """`scans` are one tool's, and `alerts` what they found. None if the base has no scan by that tool."""
    base = case.request.base
    if base is None or base.commit is None:
        return None
    jobs = {(held.tally and job_of(held.tally.as_past())) or held.input: held for held in scans}
    found = {held: _base_scan(case, base.commit, held) for held in jobs.values()}
    paired = [one for one in found.values() if one]
    if not paired:
        return None
    old = paired[0].alerts
    for other in paired[1:]:
        old |= other.alerts
    excused, fixed = _excused(alerts, old)
    unpaired = sorted({held.suite or held.input.path for held, one in found.items() if not one})
    return Novelty(list(_new(case, paired[0].commit, alerts, excused)), fixed, unpaired)


def _excused(alerts: Alerts, old: Counter[AlertKey]) -> tuple[dict[AlertKey, int], int]:
    """How many of each are old, and how many old ones are left over."""
    excused = {key: min(len(like), old.get(key, 0)) for key, like in alerts.items()}
    left = {key: rest for key, count in old.items() if (rest := count - excused.get(key, 0))}
    # A finding is not new because its tool now gives it another severity.
    for (rule, _, path, digest), rest in left.items():
        for severity in reversed(SEVERITIES):
            if (key := (rule, severity, path, digest)) in alerts:
                taken = min(rest, len(alerts[key]) - excused[key])
                excused[key] += taken
                rest -= taken
    return excused, old.total() - sum(excused.values())


def _new(case: CheckCase, commit: str, alerts: Alerts, excused: dict[AlertKey, int]) -> Iterator[Alert]:
    """Of a faulty line and its copy, the one that the change added is the new one."""
    copied = {like[0].path for key, like in alerts.items() if 0 < excused[key] < len(like)}
    added = case.world.added_lines(commit, tuple(sorted(copied))) if copied else None
    spans = {one.path: one.spans for one in added or ()}

    def is_added(alert: Alert) -> bool:
        return any(first <= alert.line <= last for first, last in spans.get(alert.path, ()))

    for key, like in alerts.items():
        if excused[key] < len(like):
            yield from sorted(like, key=is_added)[excused[key] :]


def _base_scan(case: CheckCase, base: str, held: HeldScan) -> _BaseScan | None:
    for runs in _earlier_runs(case, held):
        for found in find_base_runs(case.past, case.world, base, runs):
            records = case.past.records(found.runs, "scan")
            own = [one for rows in records.values() for one in rows if one[0] == held.tool]
            if own and len(records) == len(found.runs):
                return _BaseScan(found.commit, _old_alerts(case, found, own))
    return None


def _earlier_runs(case: CheckCase, held: HeldScan) -> list[list[PastRun]]:
    """Those of its own job first. What a scan on another machine found at the base is old all the same."""
    own = held.tally and job_of(held.tally.as_past())
    by_job: dict[Job, list[PastRun]] = defaultdict(list)
    suites = [held.suite] if held.suite else ["", *case.request.setup.policy.suites]
    for suite in suites:
        for run in case.past.runs_of(suite):
            by_job[job_of(run)].append(run)
    return [by_job[job] for job in sorted(by_job, key=lambda job: job != own)]


def _old_alerts(case: CheckCase, found: BaseRuns, records: Sequence[PastRecord]) -> Counter[AlertKey]:
    """Reads what `Scan.as_past` gives."""
    moved, scratch = dict(case.world.renames(found.commit)), set(found.scratch)
    scans: list[Counter[AlertKey]] = []
    for record in records:
        if not (record[1] and scans):
            scans.append(Counter())
        fields = iter(cast(Sequence[str], record[2:]))
        scans[-1].update(
            (rule, severity, moved.get(path, path), digest)
            for rule, severity, path, digest in zip(fields, fields, fields, fields, strict=True)
            if path not in scratch
        )
    for other in scans[1:]:
        scans[0] |= other
    return scans[0]
