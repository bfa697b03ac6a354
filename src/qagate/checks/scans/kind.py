"""Scans as a kind of check: which check judges which scan, and what that says of the scan's suite and run."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import ClassVar, cast

from qagate.checks.kind import Annotation, Capture, CheckKind, unused_name
from qagate.checks.scans import lines, verdicts
from qagate.checks.scans.evidence import HeldScan, by_tool, scans_in
from qagate.checks.scans.locating import in_rows, located
from qagate.checks.scans.records import Scan
from qagate.checks.shared.arms import RecordSet, result_of
from qagate.engine.checks import CheckCase, Checked, CheckResult
from qagate.engine.validity import Validity
from qagate.model.finding import Finding
from qagate.model.location import Location
from qagate.model.records import CheckRecord
from qagate.model.scans import ScanCheck, ScanFigures
from qagate.model.values import pairs
from qagate.text.lines import Line


class Scans(CheckKind[ScanCheck, Mapping[str, ScanFigures]]):
    title = "Scans"
    page_helpers: ClassVar = {"wording": lines}

    def judge(self, checks: Sequence[ScanCheck], case: CheckCase) -> Checked:
        judging = _Judging(case)
        for index, check in enumerate(checks):
            own = [held for held in judging.scans if verdicts.is_for(check, held.tool)]
            judging.hold(check, own, case.in_policy(index))
        if not case.request.setup.files:
            for tool, own in by_tool(filter(_is_asked_for, judging.scans)).items():
                judging.hold(ScanCheck(name=tool, tool=tool), own, ())
        return judging.finish()

    def lines(self, figures: Mapping[str, ScanFigures]) -> list[Line]:
        return lines.figure_lines(figures)

    def summary(self, figures: Mapping[str, ScanFigures]) -> list[str]:
        return [lines.summary_text(name, one) for name, one in figures.items()]

    def annotations(self, figures: Mapping[str, ScanFigures]) -> Iterable[Annotation]:
        # Two checks may judge one scan.
        return dict.fromkeys(lines.annotations(figures))

    def is_baseline(self, check: ScanCheck, record: CheckRecord) -> bool:
        # It reads base runs from the archive too.
        return False

    def captured(self, records: Iterable[CheckRecord], capture: Capture) -> Iterator[CheckRecord]:
        for scan in cast(Iterable[Scan], records):
            yield from in_rows(located(scan, capture.files, capture.place), capture.canaries)


KIND = Scans()


def _is_asked_for(held: HeldScan) -> bool:
    """With no policy, to name a scan is to ask for a verdict on it. A ledger's old scans ask nothing."""
    return not held.record.in_folder and not (held.tally and held.validity(None).stale)


class _Judging:
    def __init__(self, case: CheckCase) -> None:
        self._case, self.scans = case, scans_in(case)
        self._results: list[CheckResult] = []
        self._figures: dict[str, ScanFigures] = {}
        # The fresh scans that some check has judged, and those of them that count as a pass would.
        self._judged: set[HeldScan] = set()
        self._counting: set[HeldScan] = set()

    def hold(self, check: ScanCheck, scans: Sequence[HeldScan], in_policy: tuple[Location, ...]) -> None:
        """A finding needs only to be fresh. To say that there are no others, a scan needs more."""
        case = self._case
        fresh = {held: validity for held in scans if not (validity := held.validity(check.scenario)).stale}
        young = [held for held, validity in fresh.items() if held.is_whole and not validity.aged]
        counting = [held for held in young if fresh[held].counts]
        tools = verdicts.tools_of(case, list(fresh))
        findings = verdicts.scan_findings(case, check, tools)
        findings += verdicts.missing_base(case, check, tools, in_policy)
        if not young:
            findings.append(verdicts.missing_scan(case, check, self.scans, in_policy))
        else:
            findings += verdicts.unanswered_scans(case, check, self.scans, in_policy)
        parts = [RecordSet(held.input, [held.record], validity) for held, validity in fresh.items()]
        result = result_of(check, tuple(findings), parts, in_policy or (scans[0].at,))
        validity = fresh[(counting or young)[0]] if young else Validity()
        self._results.append(result._replace(validity=validity, is_test=False))
        self._show(check.name, verdicts.figures_of(case, tools, check))
        self._judged.update(fresh)
        self._counting.update(counting)

    def finish(self) -> Checked:
        others = [held for held in self.scans if held not in self._judged and not held.validity(None).stale]
        tools = verdicts.tools_of(self._case, others)
        for tool, own in tools.items():
            self._show(tool, verdicts.figures_of(self._case, {tool: own}, None))
        # A suite whose own report is a scan has run, whether or not a check judges what it found.
        named = (
            one for one in others if one.is_whole and not one.record.in_folder and one.validity(None).counts
        )
        return Checked(
            self._results,
            self._figures,
            [self._unjudged(tool, own) for tool, own in tools.items() if own.alerts],
            answers_no_results=bool(self._counting),
            answers_min_tests={
                (held.suite, pairs(held.record.env)) for held in (*self._counting, *named) if held.suite
            },
            explains_exit_of={held.tally.run for held in self._judged if held.tally and held.explains_exit},
        )

    def _unjudged(self, tool: str, own: verdicts.ToolScans) -> Finding:
        places = tuple(held.at for held in own.scans if held.has_findings)
        found = lines.counts_text(verdicts.figures_of(self._case, {tool: own}, None))
        has_policy = self._case.request.setup.files
        return Finding(
            code="input-unjudged",
            effect="warn",
            subject=places[0].path,
            message=f"no check judges what {tool} found: {found}",
            fix="add a check under the gate's `scans`"
            if has_policy
            else "name the file as an input to judge it",
            sources=places[:3],
        )

    def _show(self, name: str, figures: ScanFigures) -> None:
        self._figures[unused_name(name, self._figures)] = figures
