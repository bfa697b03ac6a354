"""Measurements as a kind of check."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import ClassVar

from qagate.checks.kind import CheckKind
from qagate.checks.measures import sections
from qagate.checks.measures.series import MISSING, MeasureCase
from qagate.checks.shared.arms import ArmRecords, Objection, RecordSet, check_result, records_in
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
            groups, objections = _measure_cases(check, parts, records)
            objections += [objection for own in groups for objection in own.objections()]
            results.append(check_result(check, objections, parts, records, case.in_policy(index)))
            figures += [own.figures() for own in groups]
        return Checked(results, tuple(figures))

    def lines(self, figures: Sequence[MeasureFigures]) -> list[Line]:
        return sections.figure_lines(figures)

    def summary(self, figures: Sequence[MeasureFigures]) -> list[str]:
        return [f"{sum(one['passed'] for one in figures):,} of {len(figures):,} within their limits"]

    def is_baseline(self, check: MeasureCheck, record: CheckRecord) -> bool:
        is_its_own = isinstance(record, Measure) and (record.name, record.arm) == (check.name, check.baseline)
        return is_its_own and check.baseline is not None


KIND = Measures()


def _measure_cases(
    check: MeasureCheck, parts: Sequence[RecordSet], evidence: ArmRecords
) -> tuple[list[MeasureCase], list[Objection]]:
    """All the samples as one case, or with `by` a case for each value; and what is wrong with `by` itself."""
    note = _uncounted(parts) if parts else _on_record(check, evidence)
    current = [part for part in parts if not part.validity.stale]
    unverified = set(records_in(part for part in current if not part.validity.counts))
    baseline = records_in(evidence.parts(Measure, check.name, check.baseline)) if check.baseline else []
    samples = records_in(current)
    whole = MeasureCase(check, samples, unverified, baseline, note)
    # With no samples, or with several units, every value would only repeat the one finding.
    if not check.by or not samples or len(whole.units) > 1:
        return [whole], []
    groups, objections = [], []
    for key in dict.fromkeys(check.by):
        new, old = _by_value(samples, key), _by_value(baseline, key)
        if new.keys() == {None}:
            fix = f"record `{key}` in the `env` of each sample, or remove it from `by`"
            objections.append(
                Objection(MISSING, f"the check is by `{key}`, and no sample has it", fix, samples)
            )
            continue
        for value in sorted(new.keys() | old.keys(), key=lambda value: (value is None, value)):
            groups.append(MeasureCase(check, new[value], unverified, old[value], note, {key: value}))
    return groups, objections


def _by_value(samples: Sequence[Measure], key: str) -> defaultdict[str | None, list[Measure]]:
    groups = defaultdict(list)
    for sample in samples:
        groups[sample.env.get(key)].append(sample)
    return groups


def _uncounted(parts: Sequence[RecordSet]) -> str:
    reasons: Counter[str] = Counter()
    for part in parts:
        if part.reason:
            reasons[part.reason] += len(part.records)
    return "".join(f"; {plural(n, 'sample')} did not count ({why})" for why, n in sorted(reasons.items()))


def _on_record(check: MeasureCheck, evidence: ArmRecords) -> str:
    """What was measured instead, since the likeliest cause is another spelling."""
    known = evidence.arms(Measure)
    if check.name in known:
        return f"; the arms on record are {some_of([arm or '(none)' for arm in known[check.name]], 5)}"
    return f"; the names on record are {some_of(list(known), 5)}" if known else ""
