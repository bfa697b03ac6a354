"""Records what a person tested."""

import shlex
import time
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from qagate.capture import ledger as ledgers
from qagate.capture.artifacts import artifact_folder, kept, secret_fault
from qagate.capture.destination import chosen_ledger
from qagate.capture.ledger import Row
from qagate.capture.manual_obligations import find_obligation
from qagate.capture.runs import given, new_run
from qagate.capture.source import snapshot
from qagate.engine.asks import is_named_like
from qagate.engine.signoff import needs_of
from qagate.engine.specs import ObligationSpec
from qagate.model.errors import InputError
from qagate.model.records import Artifact, Result
from qagate.model.values import PASSES, Status, time_text
from qagate.project.opening import Project
from qagate.world.candidate import CandidateFiles
from qagate.world.discovery import expand_all


@dataclass(frozen=True, slots=True, kw_only=True)
class ManualResult:
    """What the tester says. Paths start from the current folder."""

    scenario: str
    status: Status
    commit: str | None = None
    level: str | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    facts: Mapping[str, str] = field(default_factory=dict)
    by: str | None = None
    reviewer: str | None = None
    reason: str | None = None
    expected: str | None = None
    actual: str | None = None
    note: str | None = None
    artifacts: tuple[str, ...] = ()
    defects: tuple[str, ...] = ()
    ledger: str | None = None


@dataclass(frozen=True, slots=True)
class Recorded:
    obligation: str
    status: Status
    by: str
    commit: str | None
    # The files that differed from that commit on disk, and that the result is therefore for.
    edits: tuple[str, ...]
    ledger: str
    artifacts: tuple[str, ...]
    # Why the gate will not count it as it is.
    warnings: tuple[str, ...]


def record(project: Project, entry: ManualResult) -> Recorded:
    """Appends one result, or else raises InputError and leaves nothing behind."""
    spec = find_obligation(project.setup, entry.scenario, entry.level, entry.env)
    _check_status(project, spec, entry)
    by, cwd = tester(project, entry.by), project.workspace.cwd
    ledger = chosen_ledger(project, entry.ledger)
    files = [cwd / name for name in entry.artifacts]
    for file in files:
        if fault := secret_fault(file, project.setup.policy.canaries):
            raise InputError(fault, fix="take the secret out of the file, and record the result again")
    source = _source(project, entry.commit, [ledger, artifact_folder(ledger), *files])
    with kept(files, ledger, project.setup.policy.canaries) as artifacts:
        result = _result_row(entry, spec, by, source, artifacts)
        ledgers.append(ledger, _rows(result, spec, source), project.setup.policy.canaries)
    return Recorded(
        spec.id,
        entry.status,
        by,
        source.get("commit"),
        tuple(source.get("edits", ())),
        project.workspace.shown(ledger),
        tuple(artifact.path for artifact in artifacts),
        (*_shortfalls(project, spec, entry, by, artifacts), *_empty_files(files)),
    )


def tester(project: Project, named: str | None) -> str:
    repo = project.workspace.repo
    name = repo.ask("config", "user.name") if named is None and repo else named
    if not name or not name.strip():
        raise InputError("a manual result must say who tested", fix="give --by NAME, or set git's user.name")
    return name.strip()


def _check_status(project: Project, spec: ObligationSpec, entry: ManualResult) -> None:
    if entry.status == "not_applicable" and not (entry.reason or "").strip():
        raise InputError("a result that is not applicable needs a reason", fix="say why with --reason TEXT")
    if entry.status in PASSES and not spec.manual:
        raise InputError(
            f"{spec.id} is not manual, so a person's pass would not count",
            fix="run its automated tests, or mark it `manual` in the catalog",
            at=project.setup.catalog.place("scenario", spec.scenario.id),
        )


def _source(project: Project, commit: str | None, own: list[Path]) -> Row:
    if commit is not None:
        tested = CandidateFiles(project.workspace, commit)
        return {"commit": tested.id, "tree": tested.commit and tested.commit.tree}
    source = snapshot(project, [*own, *expand_all(project.evidence, project.folder)])
    if not source and project.gate.provenance != "optional":
        raise InputError("there is no commit here to say what was tested", fix="name it with --commit ID")
    return source


def _result_row(
    entry: ManualResult, spec: ObligationSpec, by: str, source: Row, artifacts: list[Artifact]
) -> Row:
    row = {
        "scenario": spec.scenario.id,
        "status": entry.status,
        "level": next(iter(spec.levels), None),
        "env": dict(spec.cell),
        "commit": source.get("commit"),
        "tree": source.get("tree"),
        # To the microsecond: a correction must be later than what it corrects.
        "time": time_text(time.time()),
        "by": by,
        "reviewer": (entry.reviewer or "").strip(),
        "reason": (entry.reason or "").strip(),
        "expected": (entry.expected or "").strip(),
        "actual": (entry.actual or "").strip(),
        "note": (entry.note or "").strip(),
        "facts": dict(entry.facts),
        "artifacts": list(map(asdict, artifacts)),
        "defects": [name.strip() for name in entry.defects if name.strip()],
    }
    return given(row)


def _rows(result: Row, spec: ObligationSpec, source: Row) -> list[Row]:
    """Only a run can say that the files differed from their commit."""
    if not (source.get("edits") or source.get("dirty")):
        return [result]
    # A fresh run replaces the stale results of any with the same command, so each obligation has its own.
    run = new_run("declared", None, command=f"qagate record {spec.id}", time=result["time"], **source)
    return [run, result | {"run": run["id"]}, {"type": "end", "run": run["id"], "records": 1}]


def _shortfalls(
    project: Project, spec: ObligationSpec, entry: ManualResult, by: str, artifacts: list[Artifact]
) -> Iterator[str]:
    needs = needs_of(spec, project.gate.signoff, entry.status)
    asks = f"the gate `{project.gate_name}` counts a pass only with"
    if needs.reviewer and (entry.reviewer or "").strip().casefold() in ("", by.casefold()):
        yield f"{asks} a reviewer other than its tester; record it again with --reviewer NAME"
    for glob in needs.artifacts:
        if not any(is_named_like(artifact, glob) for artifact in artifacts):
            named = "" if glob == "*" else f" named like `{glob}`"
            yield f"{asks} an artifact{named}; record it again with --artifact FILE"
    for name in needs.facts:
        if name not in entry.facts:
            yield f"{asks} the fact `{name}`; record it again with --fact {shlex.quote(f'{name}=VALUE')}"
    if broken := spec.asked_of(entry.status).broken(Result(status=entry.status, facts=entry.facts)):
        yield f"{broken.why}, so this counts as a failure"


def _empty_files(files: list[Path]) -> Iterator[str]:
    for file in files:
        if not file.stat().st_size:
            yield f"the artifact {file.name} is empty, which blocks; record it again with --reason"
