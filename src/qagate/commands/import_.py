"""Appends reports that already exist to a ledger, as a declared run."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cache

from qagate.capture import ledger as ledgers
from qagate.capture import runs
from qagate.capture.destination import RunOutcome, chosen_ledger, from_base, new_transcript, outcome_of
from qagate.capture.ledger import Row
from qagate.capture.transcript import NestedRun, enriched
from qagate.checks.kind import Capture, is_baseline
from qagate.engine.request import Input
from qagate.model.errors import InputError
from qagate.model.policy import Suite
from qagate.model.records import Batch, CheckRecord, Item, Notice, Result, unfolded
from qagate.model.values import DAY, some_of, time_text
from qagate.project.evidence import STDIN, EvidenceFile, gather
from qagate.project.inputs import InputMaker
from qagate.project.opening import Project
from qagate.text.report_paths import ReportPlace
from qagate.world.candidate import CandidateFiles
from qagate.world.source_files import SourceFiles
from qagate.world.workspace import real_path

_Reports = list[tuple[EvidenceFile, Input]]


@dataclass(frozen=True, slots=True, kw_only=True)
class ImportOptions:
    """The arguments of `qagate import`."""

    reports: Sequence[str]
    commit: str | None = None
    suite: str | None = None
    level: str | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    shard: tuple[int, int] | None = None
    exit_code: int | None = None
    # Values for the fields that a check's records list under `labels`. Each has the flag of its name.
    labels: Mapping[str, str] = field(default_factory=dict)
    input_format: str | None = None
    ledger: str | None = None


@dataclass(frozen=True, slots=True)
class Imported:
    # One for each suite of the policy that the reports belong to.
    runs: tuple[RunOutcome, ...]
    # Whether the reports themselves show that something went wrong, failed tests aside.
    is_faulty: bool
    # Whether some record names no commit, though the gate asks for one.
    lacks_commit: bool


def import_reports(project: Project, options: ImportOptions) -> Imported:
    """Appends all of them, or else raises InputError and appends nothing."""
    importer = _Importer(project, options)
    with ExitStack() as cleanup:
        workspace = project.workspace
        gathered = gather(options.reports, workspace.cwd, workspace, cleanup, options.input_format)
        # Whatever `verify` would say of a name that leads nowhere, the first run says.
        missing = [f"nothing was found at {name}" for name in gathered.missing]
        try:
            rows = importer.rows(importer.by_suite(gathered.files), missing)
            ledgers.append(importer.ledger, rows, project.setup.policy.canaries)
        except NestedRun as nested:
            fix = "give it to `qagate verify` as it is, or join the two files end to end"
            raise InputError(str(nested), fix=fix) from None
    return Imported(tuple(importer.outcomes), importer.is_faulty, importer.lacks_commit)


class _Importer:
    def __init__(self, project: Project, options: ImportOptions) -> None:
        self._project, self._options = project, options
        self.ledger = chosen_ledger(project, options.ledger)
        # With no commit named, a report's date is still held against the candidate's, as `verify` does.
        self._tested = CandidateFiles(project.workspace, options.commit)
        self._files = SourceFiles(self._tested)
        self._folder = project.workspace.repo_path(project.workspace.cwd) or "."
        self._tree_of = cache(self._find_tree)
        self.outcomes: list[RunOutcome] = []
        self.is_faulty = self.lacks_commit = False

    def by_suite(self, files: Iterable[EvidenceFile]) -> dict[str | None, _Reports]:
        maker, found = InputMaker(self._project), defaultdict(list)
        for file in files:
            if real_path(file.path) == real_path(self.ledger):
                fix = "name only the reports, or another ledger with --ledger"
                raise InputError(f"{file.shown} is the ledger itself", fix=fix)
            source = maker.make(file)
            found[self._options.suite or source.suite].append((file, source))
        return found or {self._options.suite: []}

    def rows(self, suites: Mapping[str | None, _Reports], missing: list[str]) -> Iterator[Row]:
        for index, (name, reports) in enumerate(suites.items()):
            suite = self._project.setup.policy.suites.get(name or "", Suite())
            run = runs.with_retry(
                self._run(name, suite), self.ledger, canaries=self._project.setup.policy.canaries
            )
            transcript = new_transcript(self._project, run, self.ledger, dated=True)
            transcript.errors += [] if index else missing
            yield run
            for file, source in reports:
                items = self._commits_checked(self._labelled(self._wanted(file, source), source.path))
                items = map(self._with_tree, items)
                place = ReportPlace((), self._folder, source.repo_path)
                capture = Capture(self._files, place, set(), self._project.setup.policy.canaries)
                yield from transcript.rows(enriched(items, capture), file.path, file.shown)
            end = transcript.end(self._exit_code(bool(transcript.claims)), suite.tolerate_exit)
            yield end
            self.is_faulty |= bool(transcript.errors or transcript.claims)
            self.outcomes.append(outcome_of(self._project, self.ledger, run, transcript, end))

    def _run(self, name: str | None, suite: Suite) -> Row:
        """It has no time, which an undated result would inherit and so look new."""
        project, options, commit = self._project, self._options, self._tested.commit
        paths = {
            one if one == STDIN else from_base(project, project.workspace.cwd / one)
            for one in options.reports
        }
        source = {"commit": self._tested.id, "tree": commit and commit.tree} if options.commit else {}
        return runs.new_run(
            "declared",
            options.shard,
            suite=name,
            folder=project.setup.folder,
            command=shlex.join(sorted(paths)),
            level=options.level or suite.level,
            env={**suite.env, **options.env},
            **source,
        )

    def _exit_code(self, has_claims: bool) -> int | None:
        return 1 if has_claims and self._options.exit_code is None else self._options.exit_code

    def _wanted(self, file: EvidenceFile, source: Input) -> Iterable[Item]:
        """A file that lay in a folder, and that no check needs, is left out if it is old or unfinished."""
        if file.matters_to(self._project.setup.policy.kinds):
            return self._dates_checked(source)
        items = list(self._dates_checked(source))
        faults = [one for one in items if isinstance(one, Notice) and one.code == "run-incomplete"]
        return [replace(faults[0], found_for=file.found_for)] if faults else items

    def _dates_checked(self, source: Input) -> Iterator[Item]:
        """In a ledger, no result's date is held against its commit's, so that is done here."""
        commit, earliest = self._tested.commit, float("inf")
        for item in unfolded(source.items):
            if isinstance(item, Batch):
                earliest = min(earliest, min(item.times, default=item.common.time or earliest))
            elif not isinstance(item, Notice) and item.time is not None:
                earliest = min(earliest, item.time)
            yield item
        if source.is_report and commit and earliest < commit.time - DAY:
            dates = time_text(earliest)[:10], commit.id[:7], time_text(commit.time)[:10]
            yield Notice("run-incomplete", "the report is dated {}, but {} was made on {}".format(*dates))

    def _with_tree(self, item: Item) -> Item:
        """A person's result outlives its commit, which a squash takes away, by its tree."""
        if isinstance(item, Result) and item.by and item.commit and not item.tree:
            item.tree = self._tree_of(item.commit)
        return item

    def _find_tree(self, commit: str) -> str | None:
        repo = self._project.workspace.repo
        found = repo and repo.find(commit, "commit")
        return repo.trees([found])[0] if repo and found else None

    def _commits_checked(self, items: Iterable[Item]) -> Iterator[Item]:
        gate = self._project.gate
        is_needed = self._options.commit is None and gate.provenance != "optional"
        for item in items:
            record = item.common if isinstance(item, Batch) else item
            if is_needed and not isinstance(record, Notice) and not record.commit:
                # A baseline is from other code on purpose.
                self.lacks_commit = self.lacks_commit or not is_baseline([gate], record)
            yield item

    def _labelled(self, items: Iterable[Item], shown: str) -> Iterator[Item]:
        labels, arms, is_labelled = self._options.labels, set(), False
        for item in items:
            own = labels.keys() & item.set_by_flags if isinstance(item, CheckRecord) else set()
            if "arm" in own and (arm := getattr(item, "arm", None)):
                arms.add(arm)
            for name in own:
                setattr(item, name, labels[name])
            is_labelled = is_labelled or bool(own) or isinstance(item, Notice)
            yield item
        if len(arms) > 1:
            cause = f"{shown} holds several arms ({some_of(sorted(arms))}), which --arm would make one"
            raise InputError(cause, fix="leave out --arm, and use those names in the policy")
        if labels and not is_labelled:
            flags = " and ".join(f"--{name}" for name in labels)
            raise InputError(
                f"{shown} holds no record for {flags} to label", fix=f"import it without {flags}"
            )
