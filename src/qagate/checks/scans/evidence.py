"""The scans among the inputs, each whole again, and the alerts that they come to when taken together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter

from qagate.checks.scans.locating import located
from qagate.checks.scans.records import Alert, Scan
from qagate.engine.checks import CheckCase
from qagate.engine.request import Input
from qagate.engine.run_tally import RunTally
from qagate.engine.validity import Validity
from qagate.model.location import Location
from qagate.text.command_line import script_commands

# What two alerts share if they are the same one: the rule, the severity, the path and the digest.
AlertKey = tuple[str, str, str, str]
key_of = itemgetter(0, 1, 2, 5)
# A file may have the same faulty line several times.
Alerts = dict[AlertKey, list[Alert]]


@dataclass(eq=False)
class HeldScan:
    case: CheckCase
    input: Input
    # One for each row that it takes in a ledger.
    parts: list[Scan]
    tally: RunTally | None

    @property
    def record(self) -> Scan:
        return self.parts[0]

    @property
    def tool(self) -> str:
        return self.record.tool

    @property
    def suite(self) -> str | None:
        return self.input.suite_of(self.record)

    @property
    def at(self) -> Location:
        return Location(self.input.path, self.record.line)

    @property
    def has_findings(self) -> bool:
        return any(part.findings for part in self.parts)

    @property
    def is_whole(self) -> bool:
        """Whether what it does not report can be taken not to be there."""
        return not self.record.failed and (self.tally is None or self.tally.is_whole)

    @property
    def explains_exit(self) -> bool:
        """Whether its run's exit code can be put down to its findings.

        Not if a script has a command after the scanner, which may have failed or never have run.
        """
        if not (self.tally and self.has_findings):
            return False
        tool = self.tool.casefold().partition(" ")[0]
        commands = script_commands((self.tally.run.command or "").casefold())
        scans = [tool in command and "sarif" in command for command in commands]
        return not any(scans) or scans[-1]

    def validity(self, scenario: str | None) -> Validity:
        return self.case.validity_rules.validity_of(self.input, self.record, scenario and scenario.casefold())

    @cached_property
    def scan(self) -> Scan:
        """With its parts joined, and located."""
        findings = [alert for part in self.parts for alert in part.findings]
        suppressed = [alert for part in self.parts for alert in part.suppressed]
        whole = replace(self.record, findings=findings, suppressed=suppressed)
        return located(whole, self.case.world, self.case.place_of(self.input, self.record))


def scans_in(case: CheckCase) -> list[HeldScan]:
    """Without those of the suites that the gate leaves out."""
    tallies, left_out = {tally.run: tally for tally in case.runs}, case.request.suites_left_out
    scans: list[HeldScan] = []
    last: dict[object, HeldScan] = {}
    for source, record in case.records:
        if not isinstance(record, Scan) or source.suite_of(record) in left_out:
            continue
        key = source, record.run, record.tool
        if record.continues and key in last:
            last[key].parts.append(record)
        else:
            last[key] = HeldScan(case, source, [record], tallies[record.run] if record.run else None)
            scans.append(last[key])
    return scans


def by_tool(scans: Iterable[HeldScan]) -> dict[str, list[HeldScan]]:
    found = defaultdict(list)
    for held in scans:
        found[held.tool].append(held)
    return dict(sorted(found.items()))


def standing(scans: Sequence[HeldScan]) -> Alerts:
    """The findings of one tool's fresh scans."""
    return merged(_without_scratch(held, scans) for held in scans)


def merged(reports: Iterable[Iterable[Alert]]) -> Alerts:
    """An alert that several scans report counts as often as any one of them has it."""
    total: Alerts = {}
    for alerts in reports:
        own: Alerts = {}
        for alert in alerts:
            own.setdefault(key_of(alert), []).append(alert)
        total |= {key: like for key, like in own.items() if len(like) > len(total.get(key, ()))}
    return total


def each(alerts: Alerts) -> Iterator[Alert]:
    return (alert for like in alerts.values() for alert in like)


def _without_scratch(held: HeldScan, scans: Sequence[HeldScan]) -> Iterable[Alert]:
    """Mending or deleting an untracked file leaves the source the same, so a later scan must speak for it."""
    own = held.tally
    if own is None or not own.run.untracked:
        return held.scan.findings
    later = [
        other.tally.run
        for other in scans
        if other.tally and other.is_whole and other.tally.job == own.job and other.tally.does_all_of(own)
        if (other.tally.run.time or 0) > (own.run.time or 0)
    ]
    comparison = held.case.validity_rules.comparison(held.record)
    if comparison is None:
        return held.scan.findings
    gone = {
        path
        for path in comparison.lacking
        if any(run.untracked.get(path) != own.run.untracked.get(path) for run in later)
    }
    return [alert for alert in held.scan.findings if alert.path not in gone]
