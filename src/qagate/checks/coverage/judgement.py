"""One check, held against what was measured."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from heapq import nsmallest
from itertools import islice

from qagate.checks.coverage import spans
from qagate.checks.coverage.base import AtBase, coverage_at
from qagate.checks.coverage.measured import Measured, Scope
from qagate.checks.coverage.merging import Covered, FileLines, total_of
from qagate.checks.shared.arms import result_of
from qagate.checks.shared.jobs import how_to_get_base_run
from qagate.checks.shared.numbers import exact
from qagate.engine.checks import CheckCase, CheckResult
from qagate.engine.wording import run_command, runnable
from qagate.engine.world import AddedLines
from qagate.model.coverage import ChangedFigures, CoverageCheck, CoverageFigures, FileFigures
from qagate.model.finding import Effect, Finding
from qagate.model.limits import SOURCES_KEPT
from qagate.model.location import Location
from qagate.model.values import plural, some_of

_FILES_KEPT = 1000


class Judgement:
    """`in_policy` is where the check is stated."""

    def __init__(
        self, case: CheckCase, check: CoverageCheck, measured: Measured, in_policy: tuple[Location, ...] = ()
    ) -> None:
        self._case, self._check, self._measured, self._in_policy = case, check, measured, in_policy
        self._scope, self._base = Scope(check.files), case.request.base
        self._files = {path: measured.files[path] for path in filter(self._scope.holds, measured.files)}
        self._share = total_of(self._files.values())
        self._reports = [
            report
            for report, paths in zip(measured.reports, measured.paths, strict=True)
            if not paths.isdisjoint(self._files)
        ]

    def result(self) -> CheckResult:
        found = [*self._thresholds(), *self._unmeasured_files()] if self._share.total else [self._missing()]
        gate = self._case.request.gate
        findings = tuple(
            # A warning that the gate raises fails the check, and so its scenario.
            replace(finding, effect="block") if finding.code in gate.block else finding
            for finding in (*found, *self._ambiguous_paths())
        )
        return result_of(self._check, findings, self._reports, self._in_policy)._replace(is_test=False)

    def figures(self, result: CheckResult | None) -> CoverageFigures:
        check, then = self._check, self._share_at_base
        worst = nsmallest(_FILES_KEPT, self._file_figures(), key=lambda one: one["hit"] - one["total"])
        commit = then and self._at_base and self._at_base.commit
        return {
            "hit": self._share.hit,
            "total": self._share.total,
            "unmeasured": self._unmeasured,
            "unmatched": len(self._measured.unmatched),
            "changed": self._changed_figures(),
            "base": {"commit": commit, "hit": then.hit, "total": then.total} if then and commit else None,
            "files": worst,
            "file_count": sum(bool(file.share.total) for file in self._files.values()),
            "min": check.min,
            "min_changed": check.min_changed,
            "max_drop": check.max_drop,
            "passed": result and all(finding.effect != "block" for finding in result.findings),
        }

    def _thresholds(self) -> Iterator[Finding]:
        if self._check.min is not None and self._share.percentage < exact(self._check.min):
            yield self._low(self._check.min)
        if self._check.min_changed is not None:
            yield from self._missed_changes(self._check.min_changed)
        if self._check.max_drop is not None:
            yield from self._drop(self._check.max_drop)

    def _missing(self) -> Finding:
        measured = self._measured
        if measured.reports:
            message = "no fresh report measures a line of its files"
            if measured.files and self._check.files:
                message += f"; they measure {some_of(list(measured.files))}"
            elif measured.unmatched:
                message += f"; no tracked file is {some_of(sorted(measured.unmatched))}"
        else:
            why = f": {measured.left_out[-1].reason}" if measured.left_out else ""
            message = f"there is no fresh coverage{why}"
        own = self._measuring_suites()
        command = run_command(self._case, own)
        if measured.reports:
            fix = "check `files`, which start at the repository's root, and what the coverage tool measures"
        elif own:
            fix = command or f"run the suite `{own[0]}`"
        else:
            fix = "name the coverage report under a suite's `coverage`, or give it to `qagate import`"
        return replace(self._finding("coverage-missing", message, fix), suites=own)

    def _measuring_suites(self) -> tuple[str, ...]:
        suites, left_out = self._case.request.setup.policy.suites, self._case.request.suites_left_out
        return tuple(name for name, suite in suites.items() if suite.coverage and name not in left_out)

    def _add_tests(self) -> str:
        command = run_command(self._case, self._measuring_suites())
        return "add tests that run those lines, and " + (
            f"then `{command}`" if command else "run the suite again"
        )

    def _low(self, least: float) -> Finding:
        share = self._share
        worst = nsmallest(3, self._file_figures(), key=lambda one: one["hit"] - one["total"])
        named = ", ".join(f"{one['path']} ({one['total'] - one['hit']:,})" for one in worst if one["missed"])
        message = f"{share} is covered ({share.hit:,} of {share.total:,}), and `min` is {least:g}%"
        return self._finding("coverage-low", f"{message}; most is missed in {named}", self._add_tests())

    def _missed_changes(self, least: float) -> Iterator[Finding]:
        name = self._base.name if self._base else "the base"
        if self._changed is None:
            message = f"git cannot tell which lines have changed since {name}"
            yield self._finding("coverage-changed", message, "fetch that commit with all of its files")
            return
        missed = {path: lines.missed for path, lines in self._changed.items() if lines.missed}
        share = self._changed_share
        if share.total and share.percentage < exact(least):
            named = some_of([f"{path}:{_some_lines(own)}" for path, own in missed.items()], 5)
            message = (
                f"{share.hit:,} of {plural(share.total, 'line')} changed since {name} ran ({share}), "
                f"and `min_changed` is {least:g}%; missed: {named}"
            )
            places = (self._case.in_source(path, own[0][0]) for path, own in missed.items())
            yield self._finding(
                "coverage-changed", message, self._add_tests(), places=places, files=list(missed)
            )

    def _drop(self, most: float) -> Iterator[Finding]:
        then, base, at_base = self._share_at_base, self._base, self._at_base
        if not (base and at_base):
            fix = how_to_get_base_run(self._case, base, ())
            yield self._finding(
                "base-missing", "there is no base for `max_drop` to compare with", fix, "warn"
            )
            return
        if then is None or at_base.lacking:
            suites = sorted({f"`{job.suite}`" for job in at_base.lacking if job.suite})
            message = f"no run of {some_of(suites) if suites else 'the tests'} at {base.name} has coverage"
            message += (
                ", so a drop could go unseen" if then else " of its files, so `max_drop` judged nothing"
            )
            fix = how_to_get_base_run(self._case, base, at_base.lacking)
            yield self._finding("base-missing", message, fix, "warn")
        if then and then.percentage - self._share.percentage > exact(most):
            message = (
                f"coverage fell from {then} at {base.name} to {self._share}, "
                f"and `max_drop` is {most:g} {'point' if most == 1 else 'points'}"
            )
            before = {path: file.share.total - file.share.hit for path, file in at_base.files.items()}
            gained = {
                one["path"]: one["total"] - one["hit"] - before.get(one["path"], 0)
                for one in self._file_figures()
            }
            if worse := sorted((path for path in gained if gained[path] > 0), key=lambda path: -gained[path]):
                message += f"; more is missed in {some_of(worse)}"
            fix = "add tests for the new code, or put back those that were removed"
            yield self._finding("coverage-dropped", message, fix, files=worse)

    def _unmeasured_files(self) -> Iterator[Finding]:
        if paths := self._unmeasured:
            message = f"no fresh coverage report has {some_of(paths)}"
            fix = "have the coverage tool measure it, or leave it out of `files` with a `!` pattern"
            if lapsed := [name for name, own in self._measured.lapsed.items() if not own.isdisjoint(paths)]:
                fix = f"run the suite `{min(lapsed)}` again, which measured it before"
            yield self._finding(
                "coverage-unmeasured", message, fix, "warn", map(self._case.in_source, paths), paths
            )

    def _ambiguous_paths(self) -> Iterator[Finding]:
        own = [one for one in self._measured.ambiguous if any(map(self._scope.holds, one.candidates))]
        if own:
            message = (
                f"the path {own[0].path} could be any of {some_of(own[0].candidates)}, so it is left out"
            )
            if others := len({one.path for one in own}) - 1:
                message += f", as {'is' if others == 1 else 'are'} {plural(others, 'other')}"
            fix = "have the coverage tool write absolute paths, or paths from the repository's root"
            yield self._finding("coverage-ambiguous", message, fix, "warn", (one.at for one in own))

    def _finding(
        self,
        code: str,
        message: str,
        fix: str,
        effect: Effect = "block",
        places: Iterable[Location] = (),
        files: Sequence[str] = (),
    ) -> Finding:
        check, reports = self._check, self._reports
        return Finding(
            code=code,
            effect=effect,
            subject=check.name,
            message=message,
            fix=fix,
            sources=(*islice(places, SOURCES_KEPT), *self._in_policy),
            scenarios=(check.scenario,) if check.scenario else (),
            suites=runnable(self._case, (one.input.suite_of(one.records[0]) for one in reports)),
            files=tuple(files[:SOURCES_KEPT]),
        )

    def _file_figures(self) -> Iterator[FileFigures]:
        for path, file in self._files.items():
            if file.share.total:
                yield {"path": path, "hit": file.share.hit, "total": file.share.total, "missed": file.missed}

    def _changed_figures(self) -> ChangedFigures | None:
        if self._changed is None:
            return None
        missed = {
            path: list(spans.each_line(own.missed)) for path, own in self._changed.items() if own.missed
        }
        return {"hit": self._changed_share.hit, "total": self._changed_share.total, "missed": missed}

    @cached_property
    def _changed(self) -> dict[str, FileLines] | None:
        added = self._added_to(list(self._files))
        if added is None:
            return None
        return {
            one.path: FileLines(*(spans.within(own, one.spans) for own in self._files[one.path].lines()))
            for one in added
        }

    @cached_property
    def _changed_share(self) -> Covered:
        changed = (self._changed or {}).values()
        hit = sum(spans.count(lines.hit) for lines in changed)
        return Covered(hit, hit + sum(spans.count(lines.missed) for lines in changed))

    @cached_property
    def _unmeasured(self) -> list[str]:
        check = self._check
        if not self._share.total or (check.min is None and check.min_changed is None):
            return []
        paths = self._measured.unmentioned(self._scope)
        if check.min is None:
            paths = [one.path for one in self._added_to(paths) or () if not one.is_blank]
        return list(self._case.world.with_code(tuple(paths))) if paths else []

    def _added_to(self, paths: Sequence[str]) -> Sequence[AddedLines] | None:
        commit = self._base and self._base.commit
        return self._case.world.added_lines(commit, tuple(paths)) if commit else None

    @cached_property
    def _at_base(self) -> AtBase | None:
        commit = self._base and self._base.commit
        if not (commit and self._share.total) or self._check.max_drop is None:
            return None
        return coverage_at(self._case, commit, self._reports)

    @cached_property
    def _share_at_base(self) -> Covered | None:
        files = self._at_base.files if self._at_base else {}
        share = total_of(files[path] for path in filter(self._scope.holds, files))
        return share if share.total else None


def _some_lines(lines: spans.Spans) -> str:
    return spans.written(lines[:5]) + (",…" if len(lines) > 5 else "")
