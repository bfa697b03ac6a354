"""Makes a sealed decision again from its bundle alone: no git, no repository and no other file."""

import hashlib
import os
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal

from qagate import __version__
from qagate.checks.kind import judge_of
from qagate.engine.decide import decide
from qagate.model.decision import Candidate, Decision
from qagate.model.errors import InputError
from qagate.model.values import parse_object_id, same_id, some_of
from qagate.project.opening import Folder
from qagate.store import bundle, decisions, sealed, signing
from qagate.store.bundle import refusal
from qagate.store.unpacked import Unpacked
from qagate.views.reproduction import differences
from qagate.world.artifacts import sha256_of
from qagate.world.recorded import recorded_world
from qagate.world.workspace import Workspace

_SHORTEST_ID = 7


@dataclass(frozen=True, slots=True)
class Replay:
    """`decision` is the one just made, so none of its words can have been edited."""

    verdict: str
    signature: Literal["verified", "unchecked", "none"]
    manifest_sha256: str
    sealed_by: str
    decision: Decision


def replay(
    path: str | os.PathLike[str],
    key: str | None = None,
    commit: str | None = None,
    cwd: Folder = None,
    files: Iterable[str] = (),
) -> Replay:
    """Raises InputError if it is altered, not reproducible, wrongly signed, or for other code or files."""
    here = Workspace(cwd).cwd
    with bundle.opened(here / path) as packed, tempfile.TemporaryDirectory(prefix="qagate-") as folder:
        if key is not None:
            signing.verify(packed.envelope, here / key)
        claim = (
            None if packed.envelope is None else signing.signed_statement(packed.envelope, packed.manifest)
        )
        packed.unpack(Path(folder))
        unpacked = Unpacked(packed, Path(folder))
        then = decisions.parse(unpacked.read(sealed.DECISION), sealed.DECISION)
        now = decide(unpacked.request(), recorded_world(unpacked.answers), judge_of)
    sealed_by = unpacked.sealed.qagate
    if found := list(islice(differences(then, now), 3)):
        other = f"replay it with qagate {sealed_by}, which sealed it; if that fails too, "
        fix = f"{other if sealed_by != __version__ else ''}do not trust the bundle"
        raise InputError(f"the decision cannot be reproduced: {'; '.join(found)}", fix=fix)
    if claim is not None and claim != signing.statement(then, packed.manifest):
        raise refusal("has been altered: its signed statement does not describe its decision")
    if commit is not None:
        _check_commit(now.candidate, commit)
    for name in files:
        _check_file(now, here, name)
    digest = hashlib.sha256(packed.manifest).hexdigest()
    return Replay(
        now.verdict, "verified" if key else "unchecked" if claim else "none", digest, sealed_by, now
    )


def _check_commit(candidate: Candidate, wanted: str) -> None:
    try:
        wanted = parse_object_id(wanted)
    except ValueError as error:
        raise InputError(f"--commit: {error}", fix="give the commit's id") from None
    own, fix = candidate.commit or "", "use the bundle that was sealed for that commit"
    if len(own) < _SHORTEST_ID or not same_id(own, wanted):
        raise InputError(f"the bundle is for {own or 'no commit'}, and not for {wanted}", fix=fix)
    if candidate.dirty:
        raise InputError(
            f"the bundle is for {wanted} with uncommitted edits, and not for that commit", fix=fix
        )


def _check_file(decision: Decision, here: Path, name: str) -> None:
    """By its content alone, since a download may have any name."""
    path = here / name
    if not path.is_file():
        raise InputError(f"--file: there is no file at {name}", fix="name each file, and not its folder")
    try:
        digest = sha256_of(path)
    except OSError as error:
        raise InputError(f"--file: {name} cannot be read: {error.strerror}", fix="check the path") from None
    if all(file.sha256 != digest for file in decision.ships):
        paths = [file.path for file in decision.ships]
        why = f"its content is not that of {some_of(paths)}" if paths else "the decision covers none"
        raise InputError(
            f"{name} (sha256:{digest}) is not a file that was judged: {why}",
            fix="do not ship it on this bundle's word; use the file that was judged, or its own bundle",
        )
