"""A gate's log checks. Each is a result that is only as fresh, and as well vouched for, as its worst log."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from qagate.checks.logs.findings import audit_logs, missing
from qagate.checks.logs.origins import Origins
from qagate.engine.checks import CheckCase, Checked, CheckResult
from qagate.engine.request import Input
from qagate.engine.validity import Validity
from qagate.model.finding import Finding
from qagate.model.location import Location
from qagate.model.logs import LogCheck
from qagate.model.records import Record
from qagate.model.values import same_id


class _LogSource(NamedTuple):
    """One thing that says where a log came from: the run that wrote it, or its own events."""

    path: str
    record: Record
    validity: Validity


def judge_logs(checks: Sequence[LogCheck], case: CheckCase) -> Checked:
    canaries = case.request.setup.policy.canaries
    results, figures = [], {}
    for index, (check, own) in enumerate(zip(checks, case.request.check_files[case.key], strict=True)):
        (place,) = case.in_policy(index, "files") or (Location(check.name),)
        watched = [(source, Origins(log)) for source, log in own.files]
        audited = audit_logs([origins.log for _, origins in watched], check, canaries, by_path=False)
        findings = [missing(name, check.name, place) for name in own.missing]
        findings += [_misnamed(check, origins) for _, origins in watched if origins.misnamed]
        sources = [each for one in watched for each in _sources(*one, check, case)]
        figures.update(audited.figures)
        results.append(_result(check, (*findings, *audited.findings), sources, place))
    return Checked(results, figures)


def _sources(source: Input, origins: Origins, check: LogCheck, case: CheckCase) -> Iterator[_LogSource]:
    def source_of(holder: Input, record: Record) -> _LogSource:
        scenario = check.scenario.casefold() if check.scenario else None
        return _LogSource(source.path, record, case.validity_rules.validity_of(holder, record, scenario))

    records = origins.records()
    recorded = [
        source_of(run.input, end)
        for run in case.runs
        for end in run.ends
        if any(log.sha256 == source.sha256 for log in end.logs)
    ]
    if recorded:
        # Several runs may have written the very same bytes, and any one of them vouches for the log.
        best = min(recorded, key=_badness)
        yield best
        commit = best.record.commit or ""
        records = [record for record in records if record.commit and not same_id(record.commit, commit)]
    for record in records:
        source.fill(record)
        yield source_of(source, record)


def _badness(source: _LogSource) -> tuple[bool, ...]:
    return tuple(map(bool, source.validity))


def _result(
    check: LogCheck, findings: tuple[Finding, ...], sources: list[_LogSource], place: Location
) -> CheckResult:
    if not sources:
        return CheckResult(check.name, check.scenario, check.level, findings, place)
    validities, records = [each.validity for each in sources], [each.record for each in sources]
    validity = Validity(
        stale=next((each.stale for each in validities if each.stale), None),
        aged=next((each.aged for each in validities if each.aged), None),
        unverified=next((each.unverified for each in validities if each.unverified), None),
        no_provenance=any(each.no_provenance for each in validities),
    )
    worst, levels = max(sources, key=_badness), {record.level for record in records}
    level = check.level or (levels.pop() if len(levels) == 1 else None)
    at = Location(worst.path)
    return CheckResult(
        check.name, check.scenario, level, findings, at, validity, _env(records), worst.record.commit
    )


def _env(records: list[Record]) -> Mapping[str, str]:
    first, *rest = (record.env for record in records)
    return {name: value for name, value in first.items() if all(env.get(name) == value for env in rest)}


def _misnamed(check: LogCheck, origins: Origins) -> Finding:
    return Finding(
        code="evidence-invalid",
        subject=check.name,
        message="an event's `commit` is not a git id, or its source cannot be read",
        fix="give `commit` as 7 to 64 hex digits, never a name, and `env` and `facts` as plain values",
        sources=(Location(origins.log.path, origins.misnamed),),
    )
