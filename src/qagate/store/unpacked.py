"""The files of a bundle, as the request that was judged when it was sealed."""

from pathlib import Path
from typing import Any

from qagate import __version__
from qagate.adapters import registry
from qagate.checks.kind import FileCheckKind, file_kinds
from qagate.checks.logs.events import EventRecord
from qagate.checks.logs.formats.native import is_kind
from qagate.checks.registry import FIRST_RECORD_TYPES
from qagate.config.setup import load_setup
from qagate.config.text import Fetched
from qagate.engine.request import CheckFiles, Input, Request
from qagate.model.decision import RULES_REVISION, Basis, FileRecord
from qagate.model.errors import InputError, Unreadable
from qagate.model.policy import Gate
from qagate.model.records import Artifact, FoldedItem, Notice, Record, Result, ledger_type
from qagate.model.setup import Role, Setup
from qagate.model.values import parse_time
from qagate.project.evidence import EvidenceFile
from qagate.project.inputs import digest_of, long_ledger, read_items
from qagate.project.own_schemas import own_schemas
from qagate.store import bundle, sealed
from qagate.store.bundle import Bundle, refusal


def _has_files_for(gate: Gate, stored: sealed.SealedRequest) -> bool:
    wanted = {key: len(checks) for key, _, checks in file_kinds(gate)}
    return wanted == {key: len(checks) for key, checks in stored.check_files.items()}


def _as_first_read(item: FoldedItem) -> FoldedItem:
    """A row of a type, or an event of a kind, that came after the first revision of the rules was invalid."""
    if isinstance(item, EventRecord):
        is_known = is_kind(item.kind, rules=1)
    elif isinstance(item, Record):
        is_known = ledger_type(type(item)) in FIRST_RECORD_TYPES
    else:
        return item
    cause = "the qagate that sealed the bundle did not know this sort of row"
    return item if is_known else Notice("evidence-invalid", cause, item.line)


class Unpacked:
    """Every file is reached through the manifest, so nothing that a bundle says can lead outside it."""

    def __init__(self, packed: Bundle, folder: Path) -> None:
        self._files, self._folder = packed.files, folder
        self._folders = {name.rpartition("/")[0] for name in packed.files} - {""}
        self.sealed, self.answers = sealed.parse_request(self.read(sealed.REQUEST))
        config = self.sealed.config
        self._setup = load_setup(config[0].name, self._fetch, self.sealed.rules) if config else Setup()

    def read(self, member: str) -> bytes:
        path = self._path(member)
        bundle.check_size(member, path.stat().st_size)
        return path.read_bytes()

    def request(self) -> Request:
        stored, setup = self.sealed, self._setup
        gate = setup.policy.all_gates.get(stored.gate)
        if gate is None or not _has_files_for(gate, stored):
            raise refusal(f"has been altered: its policy does not have the gate `{stored.gate}` as judged")
        if stored.rules > RULES_REVISION:
            raise InputError(
                f"the bundle was judged by the newer rules of qagate {stored.qagate}", fix="upgrade qagate"
            )
        self._check_artifacts()
        try:
            now = parse_time(stored.evaluated_at)
        except ValueError as error:
            raise refusal(f"is damaged: {error}") from None
        files = tuple(FileRecord(file.path, file.sha256, file.role) for file in setup.files)
        return Request(
            setup=setup,
            gate_name=stored.gate,
            now=now,
            candidate=stored.candidate,
            basis=Basis(__version__, stored.folder, stored.options, files, stored.rules),
            since=stored.since,
            base=stored.base,
            inputs=tuple(map(self._evidence, stored.inputs)),
            missing=stored.missing,
            passed_over=stored.passed_over,
            evidence_paths=stored.evidence_paths,
            check_files={
                key: tuple(self._check_files(kind, check) for check in stored.check_files[key])
                for key, kind, _ in file_kinds(gate)
            },
        )

    def _path(self, member: str) -> Path:
        if member not in self._files and member not in self._folders:
            raise refusal(f"has been altered: {member} is missing")
        return self._folder / member

    def _fetch(self, name: str, _role: Role) -> Fetched:
        for file in self.sealed.config:
            if file.name == name:
                return Fetched(file.path, self.read(file.member), file.repo_path)
        raise refusal(f"has been altered: its policy names {name}, which it does not hold")

    def _check_artifacts(self) -> None:
        held = {(one.input, one.path): self._files.get(one.member) for one in self.sealed.artifacts}
        for asked, state in self.answers.get("artifact", {}).items():
            file = held.get(asked)
            if state.sha256 != (file.sha256 if file else None):
                raise refusal(f"has been altered: the artifact {asked[1]} is not the one that was judged")

    def _evidence(self, stored: sealed.SealedInput) -> Input:
        source = self._labelled(stored)
        fault = Unreadable(stored.fault.cause, stored.fault.line, stored.fault.fix) if stored.fault else None
        if stored.member and stored.format:
            file = EvidenceFile(self._path(stored.member), stored.path, registry.named(stored.format), fault)
        else:
            file = EvidenceFile(self._folder, stored.path, fault=fault or Unreadable("it could not be read"))
        file = file._replace(found_for=stored.found_for)
        if self.sealed.rules >= 2 and (folded := long_ledger(file, self._setup, None)):
            source.items = folded.items(self._setup.policy.canaries)
            return source
        source.items = read_items(
            file,
            check_row=own_schemas(self._setup, source, self.sealed.rules),
            canaries=self._setup.policy.canaries,
            rules=self.sealed.rules,
        )
        if file.is_ledger and self.sealed.rules < 2:
            source.items = map(_as_first_read, source.items)
        if stored.format == "checklist":
            source.items = (self._rehashed(item, stored.path) for item in source.items)
        return source

    def _rehashed(self, item: FoldedItem, sheet: str) -> FoldedItem:
        """A sheet's artifacts are hashed where they lie, and in a bundle they do not lie beside it."""
        if isinstance(item, Result):
            states = self.answers.get("artifact", {})
            found = ((one, states.get((sheet, one.path))) for one in item.artifacts)
            item.artifacts = tuple(
                Artifact(one.path, state.sha256) if state and state.sha256 else one for one, state in found
            )
        return item

    def _check_files(self, kind: FileCheckKind[Any, Any], check: sealed.SealedFiles) -> CheckFiles[Any]:
        files = []
        for stored in check.logs:
            source, path = self._labelled(stored), self._path(stored.member) if stored.member else None
            files.append((source, kind.reopen(source, path, self._setup, self.sealed.rules)))
        return CheckFiles(tuple(files), check.missing)

    def _labelled(self, stored: sealed.SealedInput) -> Input:
        return Input(
            path=stored.path,
            format=stored.format,
            sha256=digest_of(EvidenceFile(self._path(stored.member), stored.path)) if stored.member else None,
            repo_path=stored.repo_path,
            is_report=stored.is_report,
            suite=stored.suite,
            level=stored.level,
            env=stored.env,
            commit=stored.commit,
        )
