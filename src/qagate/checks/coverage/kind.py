"""Coverage as a kind of check."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import ClassVar

from qagate.checks.coverage import sections
from qagate.checks.coverage.judgement import Judgement
from qagate.checks.coverage.measured import Measured
from qagate.checks.coverage.resolving import loaded_files, resolved
from qagate.checks.kind import Annotation, Capture, CheckKind, unused_name
from qagate.engine.checks import CheckCase, Checked
from qagate.model.coverage import Coverage, CoverageCheck, CoverageFigures
from qagate.model.records import CheckRecord
from qagate.text.lines import Line

_Figures = Mapping[str, CoverageFigures]
# The name of the figures that no check judges.
_ALL = "all"


class CoverageKind(CheckKind[CoverageCheck, _Figures]):
    title = "Coverage"
    page_helpers: ClassVar = {"figures": sections}

    def judge(self, checks: Sequence[CoverageCheck], case: CheckCase) -> Checked:
        measured = cache(partial(Measured, case))
        if not checks:
            if not measured(None).reports:
                return Checked((), {})
            return Checked(
                (), {_ALL: Judgement(case, CoverageCheck(name=_ALL), measured(None)).figures(None)}
            )
        results, figures = [], dict[str, CoverageFigures]()
        for index, check in enumerate(checks):
            judgement = Judgement(case, check, measured(check.scenario), case.in_policy(index))
            results.append(judgement.result())
            figures[unused_name(check.name, figures)] = judgement.figures(results[-1])
        return Checked(results, figures)

    def lines(self, figures: _Figures) -> list[Line]:
        return list(sections.figure_lines(figures))

    def summary(self, figures: _Figures) -> list[str]:
        return [sections.summary_text(own, name if len(figures) > 1 else "") for name, own in figures.items()]

    def annotations(self, figures: _Figures) -> Iterable[Annotation]:
        return sections.annotations(figures)

    def is_baseline(self, check: CoverageCheck, record: CheckRecord) -> bool:
        # It reads base runs from the archive too.
        return False

    def captured(self, records: Iterable[CheckRecord], capture: Capture) -> Iterator[CheckRecord]:
        own = [record for record in records if isinstance(record, Coverage)]
        capture.loaded.update(path for record in own for path in loaded_files(record))
        for record in resolved(own, capture.place, capture.files.resolve):
            if record.match == "one" and (record.hit or record.hit_blocks):
                capture.loaded.add(record.path)
            yield record


KIND = CoverageKind()
