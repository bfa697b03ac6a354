"""Audits the logs of one check, and words what it found for a decision."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from qagate.checks.logs.events import Event, Log
from qagate.checks.logs.joining import Survey, join_faults, joined_logs
from qagate.checks.logs.rule import Fault, Totals
from qagate.checks.logs.rules import RULES
from qagate.checks.logs.rules.secret import Secrets
from qagate.checks.logs.scan import LogPass, scan
from qagate.checks.logs.timeline import summary, timelines
from qagate.model.codes import CODES
from qagate.model.finding import Finding, Moment
from qagate.model.location import Location
from qagate.model.logs import LogCheck, LogFigures
from qagate.text.redaction import excerpt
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
    scans, overall = _scans(logs, check, totals)
    findings: list[Finding] = []
    for each in scans:
        faults = [fault for fault in each.faults if not totals[fault.unless]]
        for fault, timeline in zip(faults, _timelines(each, faults, canaries), strict=True):
            places = [each.log.place(fault.line)] if fault.line else list(map(Location, each.log.paths))
            subject = places[0].path if by_path else check.name
            findings.append(
                _finding(fault, subject, places, _as_in(places[0].path, timeline, each.log), canaries)
            )
    if any(each.figures["events"] for each in scans):
        subject = logs[0].path if by_path and len(logs) == 1 else check.name
        everywhere = [Location(log.path) for log in logs]
        for fault in chain(overall, *(rule.conclude(check, totals) for rule in RULES)):
            findings.append(_finding(fault, subject, fault.places or everywhere, (), canaries))
    return Audited(findings, _figures(scans))


def _scans(logs: Sequence[Log], check: LogCheck, totals: Totals) -> tuple[list[LogPass], list[Fault]]:
    """One for each log, then any of joined logs; and what is wrong with the joining."""
    if check.stream_by is None:
        return [scan(log, check, totals, RULES) for log in logs], []
    by_file, by_stream = ([rule for rule in RULES if rule.by_file == which] for which in (True, False))
    surveys = [Survey(log, check.stream_by) for log in logs]
    scans = [scan(survey.log, check, totals, by_file, survey.see) for survey in surveys]
    scans += [scan(log, check, totals, by_stream) for log in joined_logs(surveys)]
    return scans, list(join_faults(surveys, check.stream_by))


def _figures(scans: list[LogPass]) -> dict[str, LogFigures]:
    figures = {each.log.path: each.figures for each in scans if not each.log.parts}
    for each in scans:
        if not each.figures["events"]:
            each.figures["not_checked"] = [rule.code for rule in RULES]
        for path in each.log.parts:
            unchecked = {*figures[path]["not_checked"], *each.figures["not_checked"]}
            figures[path]["not_checked"] = [rule.code for rule in RULES if rule.code in unchecked]
        for path, (rows, count) in each.assets.items():
            figures[path]["assets"], figures[path]["assets_left_out"] = rows, count - len(rows)
    return figures


def missing(name: str, subject: str, at: Location) -> Finding:
    return Finding(
        code="evidence-missing",
        subject=subject,
        message=f"there is no log at {name}",
        fix="run whatever writes it, or correct the name",
        sources=(at,),
    )


def _timelines(each: LogPass, faults: list[Fault], canaries: Sequence[str]) -> Iterator[tuple[Moment, ...]]:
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


def _as_in(path: str, timeline: tuple[Moment, ...], log: Log) -> tuple[Moment, ...]:
    """A timeline's lines are those of its finding's file, so a moment from another file says which."""
    moments = []
    for moment in timeline:
        at = log.place(moment.line or 0)
        if at.path == path:
            moments.append(replace(moment, line=at.line))
        else:
            moments.append(replace(moment, line=None, summary=f"{moment.summary} at {at}"))
    return tuple(moments)


def _finding(
    fault: Fault,
    subject: str,
    places: Sequence[Location],
    timeline: tuple[Moment, ...],
    canaries: Sequence[str],
) -> Finding:
    return Finding(
        code=fault.code,
        effect=fault.effect,
        subject=subject,
        message=excerpt(fault.message, canaries),
        fix=excerpt(fault.fix, canaries),
        sources=tuple(places[:_SOURCES]),
        timeline=timeline,
    )
