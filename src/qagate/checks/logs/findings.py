"""Audits the logs of one check, and words what it found for a decision."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from qagate.checks.logs.events import Event, Log
from qagate.checks.logs.rule import Fault, Totals
from qagate.checks.logs.rules import RULES
from qagate.checks.logs.rules.secret import Secrets
from qagate.checks.logs.scan import Scan, scan
from qagate.checks.logs.timeline import summary, timelines
from qagate.model.codes import CODES
from qagate.model.finding import Finding, Moment
from qagate.model.limits import MESSAGE_CHARS
from qagate.model.location import Location
from qagate.model.logs import LogCheck, LogFigures
from qagate.text.secrets import redact

# For each code, in each log. A flood of like findings is understood from its first few.
_TIMELINES = 100
_SOURCES = 10


@dataclass(frozen=True, slots=True)
class Audited:
    findings: list[Finding]
    figures: dict[str, LogFigures]


def audit_logs(logs: Sequence[Log], check: LogCheck, canaries: Sequence[str], *, by_path: bool) -> Audited:
    """`canaries` are hidden in all that is said, and a finding's subject is the check or else its log."""
    totals = Totals()
    scans = [scan(log, check, totals) for log in logs]
    findings: list[Finding] = []
    for each in scans:
        faults = [fault for fault in each.faults if not totals[fault.unless]]
        subject = each.log.path if by_path else check.name
        for fault, timeline in zip(faults, _timelines(each, faults, canaries), strict=True):
            findings.append(_finding(fault, subject, [each.log], timeline, canaries))
    if any(each.figures["events"] for each in scans):
        subject = logs[0].path if by_path and len(logs) == 1 else check.name
        for rule in RULES:
            findings += [
                _finding(fault, subject, logs, (), canaries) for fault in rule.conclude(check, totals)
            ]
    return Audited(findings, {each.log.path: each.figures for each in scans})


def missing(name: str, subject: str, at: Location) -> Finding:
    return Finding(
        code="evidence-missing",
        subject=subject,
        message=f"there is no log at {name}",
        fix="run whatever writes it, or correct the name",
        sources=(at,),
    )


def _timelines(each: Scan, faults: list[Fault], canaries: Sequence[str]) -> Iterator[tuple[Moment, ...]]:
    # The lines after the first of a private key have no shape to be known by.
    with_text = all(fault.code != Secrets.code for fault in faults) and each.log.format == "text"

    def describe(event: Event) -> str:
        return redact(summary(event, with_text=with_text), canaries)

    seen: Counter[str] = Counter()
    shown = []
    for fault in faults:
        seen[fault.code] += 1
        wanted = seen[fault.code] <= _TIMELINES and CODES[fault.code].about == "test"
        shown.append(fault if wanted else fault._replace(line=None, events=()))
    return iter(timelines(each.log, shown, describe))


def _finding(
    fault: Fault, subject: str, logs: Sequence[Log], timeline: tuple[Moment, ...], canaries: Sequence[str]
) -> Finding:
    return Finding(
        code=fault.code,
        effect=fault.effect,
        subject=subject,
        message=redact(fault.message, canaries)[:MESSAGE_CHARS],
        fix=redact(fault.fix, canaries)[:MESSAGE_CHARS],
        sources=tuple(Location(log.path, fault.line) for log in logs[:_SOURCES]),
        timeline=timeline,
    )
