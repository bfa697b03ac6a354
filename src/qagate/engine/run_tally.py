"""One run with all that the ledger says of it, and what it counts as: whole, partial or voided."""

from dataclasses import field

from qagate.engine.group import Place
from qagate.engine.request import Input
from qagate.engine.world import PastRun, RunKey, Source, source_of
from qagate.model.deferred import dataclass
from qagate.model.location import Location
from qagate.model.policy import Policy
from qagate.model.records import Artifact, CheckRecord, End, FoldedResults, Run, Void
from qagate.model.values import pairs, plural
from qagate.text.command_line import suite_line, words_of
from qagate.text.secrets import redact
from qagate.text.selection import is_known_runner, narrowing


@dataclass(slots=True, eq=False)
class RunTally:
    input: Input
    run: Run
    # As the policy has it; another package's suite has that package's folder before its name.
    suite: str | None = None
    ends: list[End] = field(default_factory=list)
    # The records that named it before its end.
    records: int = 0
    check_records: list[CheckRecord] = field(default_factory=list)
    # Whether it has a result that is not a skip, or a record for a check.
    has_tested: bool = False
    # Whether it has any record but the one result that stands for its exit status.
    saw_tests: bool = False
    has_failure: bool = False
    # Whether each of its records is plain, so that none matters once the run is stale.
    is_plain: bool = True
    # Its records that have been counted, and not yet read.
    folded: list[FoldedResults] = field(default_factory=list)
    void: tuple[Void, Location] | None = None
    # The rest is set by `classify`. These are the words that make it partial.
    narrowed: str | None = None
    has_suite_command: bool = False
    # Its suite has a command, and qagate saw it run another.
    has_other_command: bool = False
    # It took its command from its suite, and the policy that judges it has another there.
    has_edited_command: bool = False
    is_whole: bool = False

    @property
    def at(self) -> Location:
        return Location(self.input.path, self.run.line)

    @property
    def order(self) -> tuple[float, int]:
        """Sorts runs from the oldest."""
        return self.run.time or 0, self.run.line or 0

    @property
    def has_known_runner(self) -> bool:
        """Whether its command starts a runner whose flags and exit codes qagate knows."""
        return is_known_runner(words_of(self.run.command or ""))

    @property
    def unfinished(self) -> str | None:
        """Why it did not come to a good end."""
        if not self.ends:
            return "it has no end: it was killed, is still going, or its ledger was cut"
        return next((end.error for end in self.ends if end.error), None)

    @property
    def miscount(self) -> str | None:
        """Why the ledger cannot be holding what the run wrote."""
        for end in self.ends:
            if end.records not in (None, self.records):
                return f"it wrote {plural(end.records or 0, 'record')}, but the ledger holds {self.records:,}"
        return None

    @property
    def is_complete(self) -> bool:
        return not (self.unfinished or self.miscount)

    @property
    def has_exit_code(self) -> bool:
        """Whether its command exited with anything but 0."""
        return any(end.exit_code for end in self.ends)

    @property
    def has_ended_well(self) -> bool:
        return self.is_complete and not (self.void or self.has_exit_code)

    @property
    def is_exit_only(self) -> bool:
        return self.run.provenance == "observed" and self.has_tested and not self.saw_tests

    @property
    def tested_nothing(self) -> bool:
        """A slip of the hand, which says nothing about the code."""
        return not self.has_tested and any(end.tested_nothing for end in self.ends)

    @property
    def is_idle(self) -> bool:
        """It ran to a good end, and all its tests were skipped, or it is a shard that got none."""
        is_in_full = self._had_its_command or not self.narrowed
        is_of_tests = self.saw_tests or self.run.shard is not None
        return is_of_tests and self.has_ended_well and is_in_full and not self.has_tested

    @property
    def stopped_early(self) -> bool:
        return any(end.stopped_early for end in self.ends)

    @property
    def other_cause(self) -> str | None:
        return next((end.other_cause for end in self.ends if end.other_cause), None)

    @property
    def source(self) -> Source | None:
        """None unless it says exactly what it tested."""
        return source_of(self.run.commit, self.run) if self.run.commit and not self.run.dirty else None

    @property
    def loaded(self) -> tuple[str, ...]:
        return tuple(path for end in self.ends for path in end.loaded)

    @property
    def produced(self) -> tuple[Artifact, ...]:
        return tuple(file for end in self.ends for file in end.produced)

    @property
    def job(self) -> tuple[object, ...]:
        """What two runs must share for one to be the other done again."""
        return self.suite, self.run.shard, self.place

    @property
    def place(self) -> Place:
        return self.run.level and self.run.level.casefold(), pairs(self.run.env)

    def is_same_command(self, other: "RunTally") -> bool:
        return (self.run.command, self.run.env_flags) == (other.run.command, other.run.env_flags)

    def narrowed_from(self, other: "RunTally") -> str | None:
        """The words by which it selects fewer tests than the other did, whatever the policy says."""
        run, command = self.run, other.run.command
        if not (run.command and command) or self.is_same_command(other):
            return None
        return narrowing(run.command, run.env_flags, command, is_shard=run.shard is not None)

    def does_all_of(self, other: "RunTally") -> bool:
        """Of two runs of one job, where this one is whole."""
        if self.has_suite_command:
            return True
        # The same words may select fewer tests, through a variable such as PYTEST_ADDOPTS.
        return self.run.command == other.run.command and not self.narrowed_from(other)

    def as_past(self) -> PastRun:
        run = self.run
        return PastRun(
            RunKey(self.input.path, run.line or 0),
            run.id,
            self.suite or "",
            *self.place,
            shard=run.shard,
            time=run.time or 0,
            source=self.source,
            loaded=self.loaded,
            other_command=None if self._had_its_command or run.provenance == "declared" else run.command,
            is_complete=self.is_complete,
            is_whole=self.is_whole or (self._had_its_command and self.is_complete and self.has_tested),
            is_voided=self.void is not None,
            is_exit_only=self.is_exit_only,
            stopped_early=self.stopped_early,
            has_failure=self.has_failure,
            is_idle=self.is_idle,
        )

    @property
    def _had_its_command(self) -> bool:
        """The suite's command as it was then will do, since the past outlives edits to the policy."""
        run = self.run
        was_as_stated = (
            run.suite_command is not None and run.command == run.suite_command and not run.env_flags
        )
        return self.has_suite_command or was_as_stated

    def classify(self, policy: Policy, rules: int) -> None:
        """The one definition of a whole run. Call it once all the run's records have been read."""
        if rules < 2:
            self.is_whole = not self.unfinished
            return
        suite = policy.suites.get(self.suite or "")
        # An import says nothing of what was run.
        if suite and suite.command and self.run.command and self.run.provenance == "observed":
            self._compare_commands(suite.command)
        has_tested = self.has_tested or any(end.logs for end in self.ends)
        self.is_whole = self.is_complete and has_tested and not self.narrowed and not self.void

    def _compare_commands(self, stated: str | tuple[str, ...]) -> None:
        run, command = self.run, self.run.command or ""
        # A ledger gives its canaries back when it is read, and no other secret.
        wanted = redact(suite_line(stated, run.env, run.shard) or str(stated))
        self.narrowed = narrowing(command, run.env_flags, wanted, is_shard=run.shard is not None)
        # Words that are added to a runner which qagate does not know could narrow it unseen.
        is_extended = run.suite_command == wanted and is_known_runner(words_of(stated))
        self.has_suite_command = not self.narrowed and (command == wanted or is_extended)
        self.has_other_command = not (self.narrowed or self.has_suite_command)
        self.has_edited_command = run.suite_command not in (None, wanted) and command != wanted
