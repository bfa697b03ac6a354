"""Evaluations as a kind of check. Each check becomes one result, its findings and its figures."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

from qagate.checks.evals import lines, plots, tables, wording
from qagate.checks.evals.advance import Advance
from qagate.checks.evals.records import Trial, Usage
from qagate.checks.evals.rules import RULES
from qagate.checks.evals.rules.settings import setting_figures
from qagate.checks.evals.rules.thresholds import set_figures
from qagate.checks.evals.trials import case_of
from qagate.checks.kind import CheckKind, unused_name
from qagate.checks.shared.arms import ArmRecords, RecordSet, check_result
from qagate.engine.checks import CheckCase, Checked
from qagate.engine.request import Input
from qagate.model.evals import EvalCheck, EvalFigures
from qagate.model.finding import Finding
from qagate.model.records import CheckRecord
from qagate.model.values import plural, some_of
from qagate.text.lines import Line


class Evals(CheckKind[EvalCheck, Mapping[str, EvalFigures]]):
    title = "Evaluations"
    page_helpers: ClassVar = {"figures": plots, "wording": wording, "tables": tables}

    def judge(self, checks: Sequence[EvalCheck], case: CheckCase) -> Checked:
        records = ArmRecords(case, (Trial, Usage), "eval")
        results, figures = [], dict[str, EvalFigures]()
        for index, check in enumerate(checks):
            advance = Advance(check, case)
            parts = advance.parts(records, Trial)
            own = case_of(check, parts, records, advance, case.request)
            objections = [objection for rule in RULES for objection in rule(own)]
            results.append(check_result(check, objections, parts, records, case.in_policy(index)))
            own.figures["check"]["any_of"] = set_figures(own)
            own.figures["check"]["config"] = {arm.name: setting_figures(check, arm) for arm in own.arms}
            figures[unused_name(check.name, figures)] = own.figures
        return Checked(results, figures, list(_unjudged(checks, records, case)))

    def lines(self, figures: Mapping[str, EvalFigures]) -> list[Line]:
        return lines.figure_lines(figures)

    def summary(self, figures: Mapping[str, EvalFigures]) -> list[str]:
        return [some_of([f"{name} ({plural(len(one['arms']), 'arm')})" for name, one in figures.items()])]

    def is_baseline(self, check: EvalCheck, record: CheckRecord) -> bool:
        return isinstance(record, Trial | Usage) and (record.eval, record.arm) == (check.name, check.baseline)


KIND = Evals()


def _unjudged(checks: Sequence[EvalCheck], records: ArmRecords, case: CheckCase) -> Iterator[Finding]:
    if case.request.rules < 2:
        return
    by_input: dict[Input, dict[str, RecordSet]] = defaultdict(dict)
    for name in sorted(records.arms(Trial).keys() - {check.name for check in checks}):
        for part in records.with_validity(Trial, name, None, None):
            is_left_out = part.input.suite_of(part.records[0]) in case.request.suites_left_out
            if not (part.validity.stale or is_left_out):
                by_input[part.input].setdefault(name, part)
    for source, parts in by_input.items():
        yield Finding(
            code="input-unjudged",
            effect="warn",
            subject=source.path,
            message=f"it holds trials of {some_of(list(parts))}, which no check of this gate judges",
            fix="add a check of that name under the gate's `evals`, or see its figures with `qagate evals`",
            sources=records.places(part.records[0] for part in parts.values()),
        )
