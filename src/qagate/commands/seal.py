"""Packs a decision with everything that it was made from."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from qagate import __version__
from qagate.checks.kind import judge_of
from qagate.commands.replay import replay
from qagate.commands.verify import prepare
from qagate.engine.decide import decide
from qagate.engine.request import Base, CheckFiles, Input
from qagate.engine.world import Answers, remembering
from qagate.model.decision import Decision, FileRecord
from qagate.model.errors import InputError
from qagate.model.values import parse_time
from qagate.project.evidence import STDIN, EvidenceFile, members
from qagate.project.opening import Folder, Project, config_files, open_project
from qagate.project.request import Prepared
from qagate.store import bundle, sealed, signing
from qagate.store.bundle import member_name
from qagate.views.reproduction import changed_files, differences
from qagate.world.recorded import written
from qagate.world.workspace import Workspace
from qagate.world.writing import replacing


@dataclass(frozen=True, slots=True)
class Seal:
    path: str
    verdict: str
    signed: bool
    manifest_sha256: str
    files: int


def seal(decision: Decision, path: str, key: str | None = None, cwd: Folder = None) -> Seal:
    """Decides again, to record what git answers. The bundle is replayed before it is put in its place."""
    here = Workspace(cwd)
    target = here.cwd / path
    if target.exists() and (target.is_dir() or (target.stat().st_size and not bundle.is_bundle(target))):
        raise InputError(f"{path} exists, and is not a bundle", fix="name another file")
    sign = None if key is None else signing.signer(here.cwd / key, decision)
    project = _reopen(decision, here)
    with prepare(project, parse_time(decision.evaluated_at)) as prepared:
        answers: Answers = {}
        # The options that pin the candidate are not those that were asked, and rules may read them.
        asked = replace(prepared.request, basis=decision.basis)
        again = decide(asked, remembering(prepared.world, answers), judge_of)
        _refuse_if_any(differences(decision, again))
        sealer = _Sealer(project, prepared, decision)
        request = sealer.request(answers)
        contents = sealer.members | {sealed.DECISION: decision.to_json(), sealed.REQUEST: request.to_json()}
        target.parent.mkdir(parents=True, exist_ok=True)
        with replacing(target) as partial:
            bundle.write(partial, contents, sign)
            replayed = replay(partial)
    return Seal(here.shown(target), decision.verdict, bool(sign), replayed.manifest_sha256, len(contents))


def _reopen(decision: Decision, here: Workspace) -> Project:
    """The project, with options that ask about the same candidate and base, though HEAD has moved on."""
    options, candidate = decision.basis.options, decision.candidate
    if STDIN in options.inputs:
        fix = "save the evidence to a file, run `qagate verify` on that, and seal again"
        raise InputError("the decision read evidence from standard input, which is gone", fix=fix)
    pinned = replace(options, commit=None if candidate.dirty else candidate.commit)
    if options.base is None:
        pinned = replace(pinned, since=decision.since)
    # Files that were read from the disk are read from it again, so that an edit to them is noticed.
    project = open_project(
        pinned if options.commit else options, (here.top or here.cwd) / decision.basis.folder
    )
    now = (FileRecord(file.path, file.sha256) for file in project.setup.files)
    _refuse_if_any(changed_files(decision.basis.files, now))
    base = decision.comparison["base"] if decision.comparison else None
    return replace(project, options=pinned, pinned_base=Base(base["name"], base["commit"]) if base else None)


def _refuse_if_any(changes: Iterable[str]) -> None:
    if found := list(islice(changes, 3)):
        cause = f"the decision no longer holds: {'; '.join(found)}"
        raise InputError(cause, fix="run `qagate verify` again, and seal that decision")


class _Sealer:
    """Each file gets a numbered folder, so that no two names clash and none depends on this machine."""

    def __init__(self, project: Project, prepared: Prepared, decision: Decision) -> None:
        self._prepared, self._decision = prepared, decision
        self._project, self._cwd = project, project.workspace.cwd
        self.members: dict[str, Path | bytes] = {}
        self._names: dict[Path, str] = {}

    def request(self, answers: Answers) -> sealed.SealedRequest:
        request, basis = self._prepared.request, self._decision.basis
        inputs = zip(request.inputs, self._prepared.files, strict=True)
        return sealed.SealedRequest(
            qagate=__version__,
            gate=request.gate_name,
            evaluated_at=self._decision.evaluated_at,
            candidate=request.candidate,
            folder=basis.folder,
            options=basis.options,
            since=request.since,
            base=request.base,
            config=tuple(self._config()),
            inputs=tuple(self._input(source, file, "evidence") for source, file in inputs),
            check_files={
                key: tuple(self._check_files(key, check) for check in checks)
                for key, checks in request.check_files.items()
            },
            artifacts=tuple(
                self._artifact(*asked) for asked, state in answers.get("artifact", {}).items() if state.sha256
            ),
            missing=request.missing,
            passed_over=request.passed_over,
            evidence_paths=request.evidence_paths,
            answers=written(answers),
            rules=basis.rules,
        )

    def _config(self) -> Iterable[sealed.SealedConfig]:
        options = self._decision.basis.options
        pinned = replace(options, commit=options.commit and self._decision.candidate.commit)
        files = config_files(self._project.workspace, pinned)
        for number, file in enumerate(self._project.setup.files, 1):
            member = member_name("config", number, Path(file.path).name)
            self.members[member] = files.fetch(self._project.folder, file.name, file.role).data
            yield sealed.SealedConfig(file.name, file.path, file.repo_path, member)

    def _input(self, source: Input, file: EvidenceFile, kind: str) -> sealed.SealedInput:
        fault = file.fault
        return sealed.SealedInput(
            path=source.path,
            member=self._keep(file, kind) if source.sha256 else None,
            format=source.format,
            repo_path=source.repo_path,
            is_report=source.is_report,
            suite=source.suite,
            level=source.level,
            env=source.env,
            commit=source.commit,
            fault=sealed.SealedFault(fault.cause, fault.line, fault.fix) if fault else None,
            found_for=file.found_for,
        )

    def _check_files(self, key: str, check: CheckFiles[Any]) -> sealed.SealedFiles:
        files = (
            self._input(one, EvidenceFile(self._cwd / one.path, one.path), key) for one, _ in check.files
        )
        return sealed.SealedFiles(tuple(files), check.missing)

    def _artifact(self, input_path: str, name: str) -> sealed.SealedArtifact:
        path = ((self._cwd / input_path).parent / name.replace("\\", "/")).resolve()
        return sealed.SealedArtifact(input_path, name, self._keep(EvidenceFile(path, name), "artifacts"))

    def _keep(self, file: EvidenceFile, kind: str) -> str:
        if file.path not in self._names:
            name = self._names[file.path] = member_name(kind, len(self._names) + 1, file.path.name)
            for path in members(file):
                inside = member_name(*path.relative_to(file.path).parts)
                self.members[f"{name}/{inside}" if inside else name] = path
        return self._names[file.path]
