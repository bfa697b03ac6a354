"""What `run`, `import` and the pytest plugin share: which ledger, what a run is called, and its outcome."""

import fnmatch
import glob
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from qagate.capture.attachments import AttachmentKeeper
from qagate.capture.ledger import Row
from qagate.capture.transcript import Transcript
from qagate.model.values import SPELLINGS, plural, state_text
from qagate.project.opening import DEFAULT_LEDGER, Project
from qagate.world.discovery import expand, files_in


@dataclass(frozen=True, slots=True)
class RunOutcome:
    run_id: str
    # The command's own.
    exit_code: int
    # Why the run is not to be trusted.
    error: str | None
    ledger: str
    suite: str | None
    commit: str | None
    # How many tracked files differed from that commit.
    edits: int
    retries: str | None
    # Results by status, and other records by type.
    counts: Mapping[str, int]
    # Its one result is the command's exit status.
    exit_status_only: bool = False
    # What is wrong with files that no check needs.
    warnings: tuple[str, ...] = ()

    @property
    def status(self) -> int:
        return self.exit_code or int(self.error is not None)

    @property
    def summary(self) -> list[str]:
        """Lines for a person."""
        results = [f"{self.counts[s]:,} {state_text(s)}" for s in SPELLINGS if s in self.counts]
        others = [
            plural(count, f"{kind} record") for kind, count in self.counts.items() if kind not in SPELLINGS
        ]
        edits = f" with {plural(self.edits, 'edited file')}" if self.edits else ""
        source = f" for {self.commit[:7]}{edits}" if self.commit else ""
        retry = f", a retry of {self.retries}" if self.retries else ""
        what = "that" if self.exit_status_only else ", ".join([*results, *others]) or "no results"
        recorded = f"recorded {what}{source} in {self.ledger} (run {self.run_id}{retry})"
        if self.exit_status_only:
            verb = "failed" if self.exit_code else "passed"
            recorded = f"the command {verb}; no tests were seen; {recorded}"
        warnings = [f"{text} (no check needs this file)" for text in self.warnings]
        return [recorded, *warnings, *([f"the run is incomplete: {self.error}"] if self.error else [])]


def default_ledger(project: Project) -> Path:
    """One that a plain `qagate verify` will read, if the policy's `evidence` leaves room for one."""
    taken = set(project.outputs)
    found = [path for name in project.evidence if name not in taken for path in _ledgers_for(project, name)]
    # The usual name wins wherever it is listed.
    return min(found, key=lambda path: path.name != DEFAULT_LEDGER, default=project.folder / DEFAULT_LEDGER)


def chosen_ledger(project: Project, name: str | None) -> Path:
    return default_ledger(project) if name is None else project.workspace.cwd / name


def files_at(folder: Path, name: str) -> Iterator[Path]:
    for path in expand(name, folder):
        yield from files_in(path)


def from_base(project: Project, path: Path) -> str:
    """A path that reads the same wherever in the project a command is typed, and on every machine."""
    base = project.folder if project.setup.policy_file else project.workspace.top or project.folder
    plain = Path(os.path.normpath(path))
    return (plain.relative_to(base) if plain.is_relative_to(base) else plain).as_posix()


def command_in(project: Project, folder: Path, line: str) -> str:
    """`pytest` in one package must not pass for a retry of `pytest` in another."""
    inner = from_base(project, folder)
    return line if inner == "." else f"cd {inner} && {line}"


def new_transcript(project: Project, run: Row, ledger: Path, *, dated: bool) -> Transcript:
    return Transcript(
        run["id"], ledger, project.setup.policy, dated=dated, keeper=AttachmentKeeper(project, ledger)
    )


def outcome_of(project: Project, ledger: Path, run: Row, transcript: Transcript, end: Row) -> RunOutcome:
    return RunOutcome(
        run_id=run["id"],
        exit_code=end.get("exit_code", 0),
        error=end.get("error"),
        ledger=project.workspace.shown(ledger),
        suite=run.get("suite"),
        commit=run.get("commit"),
        edits=len(run.get("edits", ())),
        retries=run.get("retries"),
        counts=dict(transcript.counts),
        warnings=tuple(transcript.warnings),
    )


def _ledgers_for(project: Project, name: str) -> list[Path]:
    path = project.folder / name
    if glob.has_magic(name):
        folder = Path(*(part for part in Path(name).parent.parts if part != "**"))
        names = fnmatch.filter([DEFAULT_LEDGER], path.name) or [path.name.replace("*", "run")]
        fits = names[0].endswith(".jsonl") and not glob.has_magic(str(folder / names[0]))
        return [project.folder / folder / names[0]] if fits else []
    if path.is_dir() or not path.suffix:
        return [path / DEFAULT_LEDGER]
    return [path] if path.suffix in (".jsonl", ".ndjson") else []
