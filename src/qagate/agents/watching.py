"""Judges again whenever something that bears on the verdict has changed."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import watchfiles

from qagate.agents import approvals
from qagate.agents.journal import Journal
from qagate.agents.marks import Marks, marks_of, stamps
from qagate.agents.observation import Observation
from qagate.agents.outcome import AutoOutcome, summary
from qagate.agents.runner import AutoRunner
from qagate.model.decision import Decision
from qagate.model.errors import InputError
from qagate.model.finding import Finding
from qagate.model.options import Options
from qagate.model.values import plural, some_of
from qagate.project.opening import Folder, Project, open_project
from qagate.render import text
from qagate.text.lines import BLANK, Line, aside, line
from qagate.views.causes import leads
from qagate.world.workspace import name_text

# Events only say when to look. Looking this often as well covers what they miss, such as a network drive.
_LOOK_SECONDS = 5.0
_TICK_MS = 300
_SHOWN = 10


@dataclass(frozen=True, slots=True)
class Update:
    decision: Decision
    is_first: bool
    paths: tuple[str, ...]
    opened: tuple[Finding, ...]
    closed: tuple[Finding, ...]
    auto: AutoOutcome | None

    def data(self) -> dict[str, object]:
        auto = self.auto and {"status": self.auto.status, "steps": self.auto.steps, "held": self.auto.held}
        verdict = {"version": 1, "time": self.decision.evaluated_at, "verdict": self.decision.verdict}
        return verdict | {"changed": self.paths, "opened": self.opened, "closed": self.closed, "auto": auto}

    def lines(self) -> Iterator[Line]:
        if not self.is_first:
            cause = f"{some_of(self.paths)} changed" if self.paths else "judged again"
            yield from (BLANK, line((f"{time.strftime('%H:%M:%S')}  {cause}", "dim")))
        if self.auto and (self.auto.steps or self.auto.held):
            yield from summary(self.auto)
        if self.is_first:
            yield from text.report(self.decision)
            return
        yield text.headline(self.decision)
        opened, closed = leads(self.opened), leads(self.closed)
        yield from map(text.one_line, opened[:_SHOWN])
        for one in closed[:_SHOWN]:
            yield Line((("✓ ", "green"),), ((one.subject, "bold"), ("  no longer", ""), aside(one.code)))
        if rest := len(opened[_SHOWN:]) + len(closed[_SHOWN:]):
            yield line((f"  and {plural(rest, 'more change')}; see `qagate explain`", "dim"))


class Watcher:
    def __init__(self, options: Options, cwd: Folder, say: Callable[[str], None], *, auto: bool) -> None:
        self._options, self._say = options, say
        self._project = open_project(options, cwd)
        self._runner = AutoRunner(options, cwd, say) if auto else None
        self._journal = Journal(self._project.workspace.root, "watch")
        self._last: Observation | None = None
        self._approvals: set[object] = set()
        self._error: str | None = None

    def changes(self) -> Iterator[Update]:
        """The first decision, and then each one that is made from something else. It never ends."""
        workspace, due = self._project.workspace, 0.0
        top = workspace.top or workspace.root
        if name_text(str(top)) != str(top):
            raise InputError("a folder whose name is not UTF-8 cannot be watched", fix="rename the folder")
        # It yields nothing until it is listening, so no change is lost after the first judgement.
        for events in watchfiles.watch(
            top,
            watch_filter=None,
            rust_timeout=_TICK_MS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        ):
            if events or time.monotonic() >= due:
                yield from self.look()
                due = time.monotonic() + _LOOK_SECONDS

    def look(self) -> Iterator[Update]:
        try:
            marks = marks_of(self._project)
            if self._is_news(marks):
                yield from self._judge(marks)
            self._error = None
        except (InputError, OSError) as error:
            if self._last is None:
                raise
            # A policy is often invalid while it is being edited.
            if str(error) != self._error:
                self._say(f"error: {error}\nthere is no verdict until that is mended")
            self._error = str(error)

    def _is_news(self, marks: Marks) -> bool:
        # Whatever its own runs wrote was written before the last observation took its marks.
        known, self._approvals = self._approvals, set(stamps(approvals.pending(self._project)).items())
        approved = self._runner is not None and not self._approvals <= known
        return self._last is None or self._error is not None or approved or marks != self._last.marks

    def _judge(self, marks: Marks) -> Iterator[Update]:
        # A second round is for a save during the first. It may be a suite's own doing, so there is no third.
        for _ in range(2):
            outcome, seen = self._round()
            last, self._last, self._project = self._last, seen, seen.project
            change = _change(last, seen, _paths(self._project, last.marks, marks) if last else (), outcome)
            if not last or self._error or (outcome and outcome.steps) or _basis(last) != _basis(seen):
                yield change
            if outcome is None or seen.marks.source == marks.source:
                return
            marks = seen.marks

    def _round(self) -> tuple[AutoOutcome | None, Observation]:
        workspace = self._project.workspace
        if self._runner is None:
            return None, Observation(self._options, workspace.cwd)
        self._runner.renew()
        return self._runner.close(self._journal)


def _basis(seen: Observation) -> tuple[object, ...]:
    decision = seen.decision
    # Another build shows in what ships, or else in the results that it makes stale.
    of_builds = decision.ships, decision.counts
    return seen.marks.commit, seen.marks.source, decision.inputs, decision.basis.files, of_builds


def _paths(project: Project, before: Marks, after: Marks) -> tuple[str, ...]:
    top = project.workspace.top or Path()
    paths = {top / name for name, _ in before.source.items() ^ after.source.items()}
    paths |= {path for path, _ in before.files.items() ^ after.files.items()}
    return tuple(sorted(set(map(project.workspace.shown, paths))))


def _change(
    last: Observation | None, seen: Observation, paths: tuple[str, ...], auto: AutoOutcome | None
) -> Update:
    before, after = (
        {(one.code, one.subject, one.effect): one for one in findings}
        for findings in (last.decision.findings if last else (), seen.decision.findings)
    )
    opened = tuple(one for key, one in after.items() if key not in before)
    closed = tuple(one for key, one in before.items() if key not in after)
    return Update(seen.decision, last is None, paths, opened, closed, auto)
