"""Holds some fresh scans against one check, or against none: the figures, and the findings that follow."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple, cast

from qagate.checks.scans.evidence import Alerts, HeldScan, by_tool, each, key_of, merged, standing
from qagate.checks.scans.locating import headline
from qagate.checks.scans.novelty import Novelty, novelty
from qagate.checks.scans.records import Alert
from qagate.checks.shared.jobs import Job, how_to_get_base_run
from qagate.engine.checks import CheckCase
from qagate.engine.wording import run_command, runnable, void_command
from qagate.model.finding import Finding
from qagate.model.location import Location
from qagate.model.scans import SEVERITIES, NewFinding, ScanCheck, ScanFigures, SeverityCounts
from qagate.model.values import plural, some_of

_COMMONEST = 5
_NEW_KEPT = 50


class ToolScans(NamedTuple):
    """One tool's fresh scans, and what they come to."""

    scans: list[HeldScan]
    alerts: Alerts
    novelty: Novelty | None

    def blocking(self, check: ScanCheck) -> list[Alert]:
        severities = _blocking_severities(check)
        judged = self.novelty.new if self.novelty and check.only == "new" else each(self.alerts)
        return [alert for alert in judged if alert.severity in severities]

    def new_allowed(self, check: ScanCheck | None) -> list[Alert]:
        severities = _blocking_severities(check) if check else ()
        return (
            [alert for alert in self.novelty.new if alert.severity not in severities] if self.novelty else []
        )


def _blocking_severities(check: ScanCheck) -> Sequence[str]:
    return SEVERITIES[: SEVERITIES.index(check.block) + 1]


def is_for(check: ScanCheck, tool: str) -> bool:
    return check.tool.casefold() == tool.casefold() or fnmatchcase(tool.casefold(), check.tool.casefold())


def tools_of(case: CheckCase, fresh: Sequence[HeldScan]) -> dict[str, ToolScans]:
    tools = {}
    for tool, scans in by_tool(fresh).items():
        alerts = standing(scans)
        tools[tool] = ToolScans(scans, alerts, novelty(case, scans, alerts))
    return tools


def figures_of(case: CheckCase, tools: dict[str, ToolScans], check: ScanCheck | None) -> ScanFigures:
    own = tools.values()
    alerts = [alert for one in own for alert in each(one.alerts)]
    severities, rules = Counter(one.severity for one in alerts), Counter(one.rule for one in alerts)
    commonest = sorted(rules, key=lambda rule: (-rules[rule], rule))[:_COMMONEST]
    suppressed = (merged(held.scan.suppressed for held in one.scans) for one in own)
    compared = [one.novelty for one in own if one.novelty]
    uncompared = sum(len(like) for one in own if not one.novelty for like in one.alerts.values())
    figures: ScanFigures = {
        "tools": list(tools),
        "findings": cast(SeverityCounts, {severity: severities[severity] for severity in SEVERITIES}),
        "suppressed": sum(len(like) for one in suppressed for like in one.values()),
        "new": uncompared + sum(len(one.new) for one in compared) if compared else None,
        "fixed": sum(one.fixed for one in compared) if compared else None,
        "commonest": [{"rule": rule, "count": rules[rule]} for rule in commonest],
        "block": check.block if check else None,
        "only": check.only if check else None,
        "blocking": sum(len(one.blocking(check)) for one in own) if check else 0,
    }
    if allowed := [alert for one in own for alert in one.new_allowed(check)]:
        allowed.sort(key=lambda alert: (SEVERITIES.index(alert.severity), alert.path, alert.line, alert.rule))
        figures["new_allowed"] = [_new_finding(case, alert) for alert in allowed[:_NEW_KEPT]]
        figures["new_allowed_left_out"] = len(allowed[_NEW_KEPT:])
    return figures


def _new_finding(case: CheckCase, alert: Alert) -> NewFinding:
    said = _said(alert, case.request.setup.policy.canaries)
    return NewFinding(
        rule=alert.rule, severity=alert.severity, path=alert.path, line=alert.line, message=said
    )


def _said(alert: Alert, canaries: Sequence[str]) -> str:
    return " ".join(headline(alert.message, canaries).split())


def scan_findings(case: CheckCase, check: ScanCheck, tools: dict[str, ToolScans]) -> list[Finding]:
    """The most severe first, since a report lists only so many."""
    by_severity: dict[str, list[Finding]] = {severity: [] for severity in SEVERITIES}
    canaries = case.request.setup.policy.canaries
    for tool, own in tools.items():
        base = case.request.base
        since = f", new since {base.name}" if base and own.novelty and check.only == "new" else ""
        blocking = sorted(own.blocking(check), key=lambda alert: (alert.path, alert.line, alert.rule))
        for alert, (at, suites, fix) in zip(blocking, _reporters(case, own.scans, blocking), strict=True):
            finding = Finding(
                code="scan-finding",
                subject=f"{alert.rule}:{alert.path}" if alert.path else alert.rule,
                message=f"{_said(alert, canaries)} ({tool}, {alert.severity}{since})".lstrip(),
                fix=fix,
                sources=(case.in_source(alert.path, alert.line or None), at) if alert.path else (at,),
                suites=suites,
            )
            by_severity[alert.severity].append(finding)
    return [finding for findings in by_severity.values() for finding in findings]


def _reporters(
    case: CheckCase, scans: Sequence[HeldScan], alerts: Sequence[Alert]
) -> Iterator[tuple[Location, tuple[str, ...], str]]:
    """For each alert, the last scan that has it: its place, its suite, and the way out."""
    last = {key_of(alert): held for held in scans for alert in held.scan.findings} if alerts else {}

    @cache
    def told(held: HeldScan) -> tuple[Location, tuple[str, ...], str]:
        command, own = run_command(case, runnable(case, [held.suite])), held.tally
        again = f"then `{command}`" if command else "scan again"
        fix = f"fix it and {again}; or suppress it as the scanner allows, or waive it"
        later = scans[scans.index(held) + 1 :]
        if own and any(one.tally and one.tally is not own and one.tally.job == own.job for one in later):
            fix += f"; a later scan of the same source lacks it, so if that one is right, {void_command(own)}"
        return held.at, runnable(case, [held.suite]), fix

    return (told(last[key_of(alert)]) for alert in alerts)


def missing_scan(
    case: CheckCase, check: ScanCheck, scans: Sequence[HeldScan], in_policy: tuple[Location, ...]
) -> Finding:
    """`scans` are those of every tool, however old."""
    own = [held for held in scans if is_for(check, held.tool)]
    suites = runnable(case, (held.suite for held in reversed(own))) or _likely_suites(case, check)
    by_whom = "" if check.tool == "*" else f" by {check.tool}"
    if own:
        validity = own[-1].validity(check.scenario)
        shortfall = validity.stale or validity.aged
        why = f"; the last does not count, as {shortfall.why if shortfall else 'it is not whole'}"
    else:
        why = f"; the tools on record are {some_of(list(by_tool(scans)), 5)}" if scans else ""
    return Finding(
        code="scan-missing",
        subject=check.name,
        message=f"there is no fresh scan{by_whom}{why}",
        fix=run_command(case, suites) or "scan this code with `qagate run --report FILE -- COMMAND`",
        sources=(*(held.at for held in own[-1:]), *in_policy),
        suites=suites,
    )


def unanswered_scans(
    case: CheckCase, check: ScanCheck, scans: Sequence[HeldScan], in_policy: tuple[Location, ...]
) -> Iterator[Finding]:
    """What would block stands until its own suite scans again: another scanner may not look for it."""
    renewed = {held.suite for held in scans if not held.validity(check.scenario).stale}
    waiting = case.request.setup.policy.suites.keys() - renewed
    in_order = sorted(scans, key=lambda held: held.record.time or 0)
    latest = {
        (held.suite, held.tool, held.tally and held.tally.job): held
        for held in in_order
        if held.suite in waiting
    }
    for held in latest.values():
        if is_for(check, held.tool) and (found := tools_of(case, [held])[held.tool].blocking(check)):
            suites = runnable(case, [held.suite])
            yield Finding(
                code="scan-missing",
                subject=check.name,
                message=f"{held.tool} had {plural(len(found), 'finding')} that would block, "
                f"and `{held.suite}` has not scanned this code",
                fix=run_command(case, suites) or f"run the suite `{held.suite}`",
                sources=(held.at, *in_policy),
                suites=suites,
            )


def _likely_suites(case: CheckCase, check: ScanCheck) -> tuple[str, ...]:
    """Before any has run, only a suite's own words tell that it scans, and with what."""
    words = {
        name: f"{name} {suite.command} {suite.report}".casefold()
        for name, suite in case.request.setup.policy.suites.items()
        if suite.report and name not in case.request.suites_left_out
    }
    scanning = [name for name in words if "sarif" in words[name]]
    tool = check.tool.casefold().strip("*").partition(" ")[0]
    return tuple([name for name in words if tool and tool in words[name]] or scanning)


def missing_base(
    case: CheckCase, check: ScanCheck, tools: dict[str, ToolScans], in_policy: tuple[Location, ...]
) -> Iterator[Finding]:
    unpaired = [tool for tool, own in tools.items() if not own.novelty]
    unpaired += [
        f"{tool} in {one}" for tool, own in tools.items() if own.novelty for one in own.novelty.unpaired
    ]
    if check.only != "new" or not unpaired:
        return
    base = case.request.base
    if base is None:
        cause = "there is no base"
    elif base.commit is None:
        cause = f"this shallow clone hides {base.name}"
    else:
        cause = f"no whole scan by {some_of(unpaired)} is of {base.name} or a commit behind it"
    suites = (
        held.suite
        for own in tools.values()
        for held in own.scans
        if not own.novelty or held.suite in own.novelty.unpaired
    )
    yield Finding(
        code="base-missing",
        effect="warn",
        subject=check.name,
        message=f"{cause}, so old findings count as new",
        fix=how_to_get_base_run(case, base, [Job(name, None, ()) for name in suites if name]),
        sources=in_policy,
    )
