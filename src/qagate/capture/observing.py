"""An observed run: its record is written before the tests start, and their results after they end."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from qagate.capture import ledger, runs
from qagate.capture.artifacts import artifact_folder
from qagate.capture.builds import RunFiles
from qagate.capture.destination import RunOutcome, files_at, new_transcript, outcome_of
from qagate.capture.exit_causes import other_cause
from qagate.capture.leftovers import Leftovers
from qagate.capture.loaded import loaded_fields
from qagate.capture.pytest_notes import SessionNotes, session_notes
from qagate.capture.runs import this_os
from qagate.capture.source import Snapshot
from qagate.capture.transcript import NestedRun, enriched
from qagate.checks.kind import Capture
from qagate.engine.links import NOTHING, Linker
from qagate.model.policy import Suite
from qagate.model.records import Artifact, Item, Result
from qagate.model.values import some_of
from qagate.project.evidence import EvidenceFile, gather, members
from qagate.project.inputs import read_items
from qagate.project.opening import Project
from qagate.text.redaction import excerpt
from qagate.text.report_paths import ReportPlace
from qagate.text.runner_flags import Runner
from qagate.world.artifacts import sha256_of
from qagate.world.discovery import expand
from qagate.world.source_files import SourceFiles
from qagate.world.workspace import real_path

# The message that the pytest reporter gives a test that was deselected.
_DESELECTED = "deselected"


@dataclass(frozen=True, slots=True, kw_only=True)
class RunSpec:
    """What a run is. `reports`, `logs` and `coverage` are globs, each with the folder where it starts."""

    ledger: Path
    suite: str
    command: str
    # Where the command starts, if not in the current folder.
    folder: Path | None = None
    level: str | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    facts: Mapping[str, str] = field(default_factory=dict)
    shard: tuple[int, int] | None = None
    reports: Sequence[tuple[Path, str]] = ()
    logs: Sequence[tuple[Path, str]] = ()
    coverage: Sequence[tuple[Path, str]] = ()
    # The suite's patterns, from the policy's folder.
    produces: Sequence[str] = ()
    uses: Sequence[str] = ()
    # Reports that the run writes and qagate does not read.
    other_outputs: Sequence[Path] = ()
    # A folder of qagate's own, whose path would mean nothing in a message.
    scratch: Path | None = None
    # As in the run's record.
    suite_command: str | None = None
    env_flags: Sequence[str] = ()
    # Whether it retries the suite's last run on this source, whatever the command of that was.
    is_retry: bool = False
    # The known runner that the command starts directly.
    runner: Runner | None = None
    # Whether its flags make the runner give up at a failure.
    gives_up: bool = False
    # For a known runner: given the exit code and whether a report was written, whether that means a usage
    # error or that no test was selected. It is asked only of a run in which no test passed or failed.
    is_slip: Callable[[int, bool], bool] | None = None

    @property
    def outputs(self) -> list[tuple[Path, str]]:
        return [*self.reports, *self.logs, *self.coverage]


@contextmanager
def observed(project: Project, spec: RunSpec) -> Iterator["ObservedRun"]:
    """Begins the run. Unless `finish` is called inside, it stays incomplete, and the gate blocks."""
    observation = ObservedRun(project, spec)
    with ExitStack() as alive:
        # Inside the ledger's lock, a folder that cannot be written is reported as the ledger's fault.
        with ledger.locked(spec.ledger):
            alive.enter_context(runs.going(spec.ledger, observation.run["id"]))
        ledger.append(spec.ledger, [observation.run], project.setup.policy.canaries)
        yield observation


class ObservedRun:
    def __init__(self, project: Project, spec: RunSpec) -> None:
        self._project, self._spec = project, spec
        self._source = Snapshot(project, self._reached(), self._named_outputs())
        self._leftovers = Leftovers(file for place in spec.outputs for file in files_at(*place))
        self._may_change = self._written()
        self._files = RunFiles(project.folder, spec.uses, spec.produces)
        run = runs.new_run(
            "observed",
            spec.shard,
            suite=spec.suite,
            command=spec.command,
            time=runs.now_text(),
            level=spec.level,
            env={"os": this_os(), **spec.env},
            facts=spec.facts,
            folder=project.setup.folder,
            suite_command=spec.suite_command,
            env_flags=list(spec.env_flags),
            used=self._files.used,
            **self._source.fields,
        )
        self.run = runs.with_retry(
            run,
            spec.ledger,
            self._source.is_same,
            any_command=spec.is_retry,
            canaries=project.setup.policy.canaries,
        )
        self._transcript = new_transcript(project, run, spec.ledger, dated=False)

    @property
    def obstacle(self) -> str | None:
        """Why the command is not to be started. It would fail for want of a build, and that would stand."""
        return "; ".join(self._files.errors) or None

    def finish(self, exit_code: int, error: str | None = None, *, has_started: bool = True) -> RunOutcome:
        """`error` says why the command did not come to its own end."""
        spec, errors = self._spec, self._transcript.errors
        errors += [error] if error else []
        if changed := self._source.changed_since([*self._may_change, *self._written()]):
            errors.append(f"{some_of(changed)} changed while it ran")
        produced = self._produced() if has_started else []
        logs = [log for place in spec.logs for log in self._logs(*place)]
        suite = self._project.setup.policy.suites.get(spec.suite, Suite())
        notes = session_notes(spec.scratch)
        files = {file for session in notes for file in session.files}
        is_exit_only = not (spec.reports or error)
        end: ledger.Row = {}

        def rows(cleanup: ExitStack) -> Iterator[ledger.Row]:
            # A build that cleans its folder may have taken the ledger with it.
            if all(run.get("id") != self.run["id"] for run in runs.runs_in(spec.ledger)):
                yield self.run
            reports = self._fresh_reports(spec.reports, "report", cleanup) if has_started else []
            coverage = self._fresh_reports(spec.coverage, "coverage", cleanup) if has_started else []
            yield from self._reported(list(dict.fromkeys([*reports, *coverage])), files)
            loaded = loaded_fields(self._project, self._source, suite.paths, files)
            extent = self._extent(exit_code, notes, has_ended=not error, has_report=bool(reports))
            if is_exit_only:
                result = _exit_result(self.run["suite"], exit_code)
                yield from self._transcript.rows([result], spec.ledger, None)
            end.update(self._transcript.end(exit_code, suite.tolerate_exit, logs))
            end.update(extent if has_started else {"tested_nothing": True})
            end.update(runs.given({**loaded, "other_cause": self._other_cause(exit_code, reports)}))
            end.update(runs.given({"produced": produced}))
            yield end

        with ExitStack() as cleanup:
            ledger.append(spec.ledger, rows(cleanup), self._project.setup.policy.canaries)
        outcome = outcome_of(self._project, spec.ledger, self.run, self._transcript, end)
        return replace(outcome, exit_status_only=is_exit_only)

    def _produced(self) -> list[ledger.Row]:
        retried: ledger.Row = {}
        if self._spec.produces and "retries" in self.run:
            ends = runs.ends_in(self._spec.ledger, self._project.setup.policy.canaries)
            retried = ends.get(self.run["retries"], {})
        has_passed = not (retried.get("exit_code") or retried.get("error"))
        produced = self._files.finish(runs.hashes_in(retried, "produced") if has_passed else {})
        self._transcript.errors += self._files.errors
        return produced

    def _extent(
        self, exit_code: int, notes: list[SessionNotes], *, has_ended: bool, has_report: bool
    ) -> ledger.Row:
        """How far the runner got, as the end row says it."""
        spec, seen = self._spec, self._transcript.counts.keys()
        is_idle = has_ended and not seen & {"passed", "failed", "flaky"}
        if is_idle and spec.is_slip and spec.is_slip(exit_code, has_report):
            return {"tested_nothing": True}
        if notes:
            stopped = any(session.stopped_early for session in notes)
        else:
            stopped = spec.gives_up and ("failed" in seen or exit_code != 0)
        return {"stopped_early": True} if stopped else {}

    def _other_cause(self, exit_code: int, reports: Sequence[EvidenceFile]) -> str | None:
        spec = self._spec
        if not (exit_code and spec.runner and spec.scratch and "failed" in self._transcript.counts):
            return None
        cause = other_cause(spec.runner, reports, spec.scratch)
        return cause and excerpt(cause.splitlines()[0], self._project.setup.policy.canaries)

    def _reported(self, reports: Sequence[EvidenceFile], loaded: set[str]) -> Iterator[ledger.Row]:
        """It adds to `loaded` the files that they show to have run."""
        linker, workspace = Linker(self._project.setup.catalog), self._project.workspace
        tested = SourceFiles(self._source.files, self._source.untracked)
        folder = workspace.repo_path(self._spec.folder or workspace.cwd) or "."
        for file in reports:
            items: Iterator[Item] = (item for item in read_items(file) if self._is_wanted(item, linker))
            shown = None if self._is_scratch(file.path) else file.shown
            # In qagate's own folder nothing is left from before, and an old date is a test's frozen clock.
            if shown and file.adapter:
                items = self._leftovers.recent(
                    items, is_report=file.adapter.manifest.is_report, found_for=file.found_for
                )
            place = ReportPlace((), folder, workspace.repo_path(file.path))
            items = enriched(items, Capture(tested, place, loaded, self._project.setup.policy.canaries))
            try:
                yield from self._transcript.rows(items, file.path, shown)
            except NestedRun as nested:
                self._transcript.errors.append(f"{nested}, which `qagate verify` takes as it is")

    def _fresh_reports(
        self, places: Sequence[tuple[Path, str]], what: str, cleanup: ExitStack
    ) -> list[EvidenceFile]:
        errors, own = self._transcript.errors, real_path(self._spec.ledger)
        found: dict[Path, EvidenceFile] = {}
        for folder, name in places:
            files = gather([name], folder, self._project.workspace, cleanup).files
            reached = {real_path(file.path): file for file in files if real_path(file.path) != own}
            found |= reached
            if not any(map(self._is_needed, reached.values())):
                where = "" if self._is_scratch(folder / name) else f" at {self._named(folder / name)}"
                errors.append(f"it wrote no {what}{where}")
        # A known runner writes its coverage anew. That is the old text and more whenever new code comes last.
        may_be_appended = what != "coverage" or self._spec.runner is None
        old = [file for file in found.values() if self._is_old(file, may_be_appended)]
        if names := some_of([file.shown for file in old if self._is_needed(file)]):
            errors.append(f"{names}: left from before this run, wholly or in part; delete old reports first")
        return [file for file in found.values() if file not in old]

    def _is_needed(self, file: EvidenceFile) -> bool:
        return file.matters_to(self._project.setup.policy.kinds)

    def _is_old(self, file: EvidenceFile, may_be_appended: bool) -> bool:
        return any(
            self._leftovers.is_unwritten(path) or (may_be_appended and self._leftovers.is_extended(path))
            for path in members(file)
        )

    def _is_wanted(self, item: Item, linker: Linker) -> bool:
        """A deselected test is kept, as skipped, if some obligation would otherwise pass without it."""
        if not (isinstance(item, Result) and item.status == "skipped" and item.message == _DESELECTED):
            return True
        # `-m unit` at one level and `-m e2e` at another: neither's tests belong to the other's level.
        if self._spec.level and not item.level:
            return False
        return bool(item.scenarios or linker.by_test_id(item.test or "") != NOTHING)

    def _logs(self, folder: Path, name: str) -> Iterator[Artifact]:
        # Older logs beside the new ones are another run's to vouch for.
        own = real_path(self._spec.ledger)
        files = [real_path(path) for path in files_at(folder, name) if not self._leftovers.is_unwritten(path)]
        if not set(files) - {own}:
            self._transcript.errors.append(f"it wrote no log at {self._named(folder / name)}")
        for path in sorted(set(files) - {own}):
            try:
                relative = os.path.relpath(path, real_path(self._spec.ledger.parent))
                yield Artifact(Path(relative).as_posix(), sha256_of(path))
            except (OSError, ValueError) as error:
                self._transcript.errors.append(f"the log {self._named(path)} cannot be recorded: {error}")

    def _patterns(self) -> list[tuple[Path, str]]:
        """Wherever this run or any suite leaves evidence."""
        project = self._project
        names = [*project.evidence, *project.outputs]
        return [*self._spec.outputs, *((project.folder, name) for name in names)]

    def _reached(self) -> list[Path]:
        return [path for folder, name in self._patterns() for path in expand(name, folder)]

    def _named_outputs(self) -> list[Path]:
        """A file that is named outright is evidence. A glob or a folder may reach source as well."""
        spec = self._spec
        files = [folder / name for folder, name in self._patterns() if os.path.isfile(folder / name)]
        return [spec.ledger, artifact_folder(spec.ledger), *spec.other_outputs, *files]

    def _written(self) -> list[Path]:
        """The files that this run, or another beside it, is expected to change."""
        own = [path for place in self._spec.outputs for path in files_at(*place)]
        return [*self._named_outputs(), *self._reached(), *own]

    def _is_scratch(self, path: Path) -> bool:
        return self._spec.scratch is not None and path.is_relative_to(self._spec.scratch)

    def _named(self, path: Path) -> str:
        return self._project.workspace.shown(path)


def _exit_result(suite: str, exit_code: int) -> Result:
    if exit_code:
        return Result(test=suite, status="failed", message=f"the command exited with {exit_code}")
    return Result(test=suite, status="passed")
