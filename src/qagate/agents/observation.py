"""One look at the project: the gate's decision, and what it knew of each suite's runs."""

from functools import cached_property

from qagate.agents.jobs import PlannedJob
from qagate.agents.marks import Marks, marks_of
from qagate.capture.destination import default_ledger
from qagate.capture.runs import still_going, this_os
from qagate.commands.auto import SuiteRuns
from qagate.model.codes import CODES
from qagate.model.options import Options
from qagate.project.opening import Folder, open_project


class Observation:
    def __init__(self, options: Options, cwd: Folder = None) -> None:
        self.project = open_project(options, cwd)
        self.policy = self.project.setup.policy
        # Taken first, so that whatever is written while the gate judges shows as a change afterwards.
        self.marks: Marks = marks_of(self.project)
        self.ledger = default_ledger(self.project)
        was_busy = bool(still_going(self.ledger))
        self.runs = SuiteRuns(self.project)
        self.decision = self.runs.decision
        # A run that is under way looks incomplete, and must not be taken for one to retry.
        self.is_busy = was_busy or bool(still_going(self.ledger))

    def is_fresh(self, job: PlannedJob, scenario: str | None = None) -> bool:
        return self.runs.is_fresh(job.produced, (("os", this_os()), *job.env), scenario)

    def has_failed(self, job: PlannedJob) -> bool:
        """Whether it failed on this source, and that blocks."""
        return job.suite in self._at_fault and self.runs.has_failure(job.produced)

    @cached_property
    def _at_fault(self) -> set[str]:
        faults = (one for one in self.decision.having("block") if not CODES[one.code].closed_by_running)
        return {suite for finding in faults for suite in finding.suites}
