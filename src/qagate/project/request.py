"""Gathers all that a judgement needs from the outside."""

import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import Any, NamedTuple

import orjson

from qagate import __version__
from qagate.engine.request import Base, CheckFiles, Input, Request, Since, inputs_of
from qagate.model.decision import RULES_REVISION, Basis, FileRecord
from qagate.model.errors import InputError
from qagate.project.earlier_catalog import catalog_findings
from qagate.project.evidence import EvidenceFile, Gathered, gather, members
from qagate.project.inputs import InputMaker
from qagate.project.opening import Project, check_demand
from qagate.project.since import find_base, find_since, since_of
from qagate.world.candidate import CandidateFiles
from qagate.world.live import LiveWorld
from qagate.world.workspace import POLICY_NAME, Workspace, name_text


class Prepared(NamedTuple):
    request: Request
    world: LiveWorld
    candidate: CandidateFiles
    # One for each of the request's inputs.
    files: list[EvidenceFile]


@contextmanager
def build_request(
    project: Project, check_files: Mapping[str, tuple[CheckFiles[Any], ...]], now: float | None = None
) -> Iterator[Prepared]:
    """The request's inputs can be read once, inside this block."""
    workspace, setup, options = project.workspace, project.setup, project.options
    check_demand(setup, project.gate_name, options.slice)
    candidate = CandidateFiles(workspace, options.commit)
    _check_candidate(project, candidate)
    _check_policy_is_there(project, candidate)
    maker, check_inputs = InputMaker(project), inputs_of(check_files)
    for source in check_inputs:
        maker.label(source)
    with ExitStack() as cleanup:
        gathered = _gather(project, cleanup, has_other_files=bool(check_files))
        evidence_paths = _evidence_paths(workspace, gathered, check_inputs)
        base, since = _base_and_since(project, candidate, gathered, evidence_paths)
        request = Request(
            setup=setup,
            gate_name=project.gate_name,
            now=float(int(time.time())) if now is None else now,
            candidate=candidate.record,
            basis=basis_of(project),
            since=since,
            base=base,
            inputs=tuple(map(maker.make, gathered.files)),
            missing=tuple(gathered.missing),
            passed_over=_passed_over(gathered, check_files),
            evidence_paths=evidence_paths,
            check_files=check_files,
        )
        world = LiveWorld(workspace, candidate, setup, maker.ledgers, project.folder)
        yield Prepared(request, world, candidate, gathered.files)


def basis_of(project: Project) -> Basis:
    workspace, options = project.workspace, project.options
    ordered = replace(
        options,
        inputs=tuple(sorted(set(map(name_text, options.inputs)))),
        env=dict(sorted(options.env.items())),
        facts=dict(sorted(options.facts.items())),
    )
    try:
        orjson.dumps(ordered)
    except orjson.JSONEncodeError:
        raise InputError(
            "a flag's value is not UTF-8 text", fix="give every flag as text, in UTF-8"
        ) from None
    files = tuple(FileRecord(file.path, file.sha256, file.role) for file in project.setup.files)
    return Basis(__version__, workspace.repo_path(workspace.cwd) or ".", ordered, files, RULES_REVISION)


def _base_and_since(
    project: Project, candidate: CandidateFiles, gathered: Gathered, evidence: frozenset[str]
) -> tuple[Base | None, Since | None]:
    """The last release's tag is a base unasked, but what has changed since is listed only on request."""
    if not project.has_base:
        return None, None
    options = project.options
    is_named = options.since is not None or options.base is not None
    since = find_since(project, candidate, evidence) if project.gate.regression else None
    is_needed = any(check.needs_base for _, checks in project.gate.checks_by_kind for check in checks)
    known = since or (find_since(project, candidate, evidence) if is_needed else None)
    if not (is_named or project.setup.policy_file or any(file.is_ledger for file in gathered.files)):
        return None, since
    base = Base(known.name, known.commit) if known else find_base(project, candidate, evidence)
    if base is None or base.commit is None:
        return base, since
    if is_named and not since:
        since = since_of(project, base.name, base.commit)
    if project.setup.policy_file:
        # A catalog that was invalid then says nothing against this one.
        with suppress(InputError):
            base = base._replace(catalog_findings=catalog_findings(project, base.name, base.commit))
    return base, since


def _gather(project: Project, cleanup: ExitStack, *, has_other_files: bool) -> Gathered:
    options = project.options
    names, folder = (
        (options.inputs, project.workspace.cwd) if options.inputs else (project.evidence, project.folder)
    )
    gathered = gather(names, folder, project.workspace, cleanup, options.input_format)
    # A gate may judge its checks' files alone; then nobody asked for the default ledger.
    if has_other_files and not options.inputs and not project.setup.policy.evidence:
        gathered.missing.clear()
    return gathered


def _evidence_paths(workspace: Workspace, gathered: Gathered, check_inputs: list[Input]) -> frozenset[str]:
    if workspace.top is None:
        return frozenset()
    paths = [
        workspace.repo_path(path, file.real)
        for file in gathered.files
        if file.adapter
        for path in members(file)
    ]
    return frozenset(filter(None, [*paths, *(source.repo_path for source in check_inputs)]))


def _passed_over(
    gathered: Gathered, check_files: Mapping[str, tuple[CheckFiles[Any], ...]]
) -> tuple[str, ...]:
    """A file that one reader passed over may be another's."""
    by_checks = {name for checks in check_files.values() for check in checks for name in check.passed_over}
    read = {file.shown for file in gathered.files} | {source.path for source in inputs_of(check_files)}
    return tuple(sorted(by_checks.union(gathered.passed_over) - read))


def _check_policy_is_there(project: Project, candidate: CandidateFiles) -> None:
    """A sparse checkout may leave the policy out, and any green test would then pass."""
    workspace = project.workspace
    if candidate.commit and not project.setup.policy_file:
        for folder in workspace.folders:
            if workspace.repo_path(folder / POLICY_NAME) in candidate.listing:
                raise InputError(
                    f"{workspace.shown(folder / POLICY_NAME)} is tracked, but is not checked out",
                    fix="add it to the sparse checkout, or read it from git with --commit HEAD",
                )


def _check_candidate(project: Project, candidate: CandidateFiles) -> None:
    if candidate.id is None and project.gate.provenance != "optional":
        why = "the repository has no commit yet" if project.workspace.repo else "git is not in use here"
        raise InputError(
            f"the gate `{project.gate_name}` needs to know which commit it is judging, and {why}",
            fix="name the commit with --commit ID, or set `provenance: optional` in the gate",
            at=project.setup.place("gates", project.gate_name, "provenance"),
        )
