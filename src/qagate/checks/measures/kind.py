"""Measurements as a kind of check."""

from collections import Counter
from collections.abc import Sequence
from typing import ClassVar

from qagate.checks.kind import CheckKind
from qagate.checks.measures import sections
from qagate.checks.measures.series import MeasureCase
from qagate.checks.shared.arms import ArmRecords, RecordSet, check_result, records_in
from qagate.engine.checks import CheckCase, Checked
from qagate.model.measures import Measure, MeasureCheck, MeasureFigures
from qagate.model.records import CheckRecord
from qagate.model.values import plural, some_of
from qagate.text.lines import Line


class Measures(CheckKind[MeasureCheck, Sequence[MeasureFigures]]):
    title = "Measures"
    page_helpers: ClassVar = {"figures": sections}

    def judge(self, checks: Sequence[MeasureCheck], case: CheckCase) -> Checked:
        records = ArmRecords(case, (Measure,), "name")
        results, figures = [], []
        for index, check in enumerate(checks):
            parts = records.with_validity(Measure, check.name, check.arm, check.scenario)
            own = _measure_case(check, parts, records)
            results.append(check_result(check, own.objections(), parts, records, case.in_policy(index)))
            figures.append(own.figures())
        return Checked(results, tuple(figures))

    def lines(self, figures: Sequence[MeasureFigures]) -> list[Line]:
        return sections.figure_lines(figures)

    def is_baseline(self, check: MeasureCheck, record: CheckRecord) -> bool:
        is_its_own = isinstance(record, Measure) and (record.name, record.arm) == (check.name, check.baseline)
        return is_its_own and check.baseline is not None


KIND = Measures()


def _measure_case(check: MeasureCheck, parts: Sequence[RecordSet], evidence: ArmRecords) -> MeasureCase:
    reasons: Counter[str] = Counter()
    for part in parts:
        if part.reason:
            reasons[part.reason] += len(part.records)
    note = "".join(f"; {plural(n, 'sample')} did not count ({why})" for why, n in sorted(reasons.items()))
    if not parts:
        note = _on_record(check, evidence)
    current = [part for part in parts if not part.validity.stale]
    unverified = set(records_in(part for part in current if not part.validity.counts))
    baseline = records_in(evidence.parts(Measure, check.name, check.baseline)) if check.baseline else []
    return MeasureCase(check, records_in(current), unverified, baseline, note)


def _on_record(check: MeasureCheck, evidence: ArmRecords) -> str:
    """What was measured instead, since the likeliest cause is another spelling."""
    known = evidence.arms(Measure)
    if check.name in known:
        return f"; the arms on record are {some_of([arm or '(none)' for arm in known[check.name]], 5)}"
    return f"; the names on record are {some_of(list(known), 5)}" if known else ""
