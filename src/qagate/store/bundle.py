"""A bundle as a file: a zip whose manifest holds the hash of every other member."""

import hashlib
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import IO, Literal, cast

import orjson

from qagate.adapters.memory import note_reading
from qagate.model.errors import InputError
from qagate.model.fields import type_adapter
from qagate.model.limits import MIB, WHOLE_FILE_BYTES, expansion_fault

MANIFEST = "manifest.json"
ENVELOPE = "statement.dsse.json"
MOST_MEMBERS = 500_000
_ENCRYPTED = 0x1
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError, OSError)


@dataclass(frozen=True, slots=True)
class Member:
    sha256: str
    size: int


@dataclass(frozen=True, slots=True)
class BundleManifest:
    version: Literal[1]
    files: dict[str, Member]


def refusal(cause: str) -> InputError:
    return InputError(f"the bundle {cause}", fix="get the bundle again from whoever sealed it")


def member_name(*parts: str | int) -> str:
    """A name that any system can unpack. Adapters go by a file's name, so it changes as little as it can."""
    plain = (os.fsencode(str(part)).decode(errors="replace") for part in parts)
    return "/".join(re.sub(r'[\\/:*?"<>|\x00-\x1f]|[. ]$', "_", part) or "_" for part in plain)


def is_bundle(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return MANIFEST in archive.namelist()
    except _DAMAGE:
        return False


def write(path: Path, members: Mapping[str, Path | bytes], sign: Callable[[bytes], bytes] | None) -> None:
    """`sign` makes the envelope for a manifest. The same members always give the same bytes."""
    with zipfile.ZipFile(path, "w") as archive:
        files = {name: _add(archive, name, members[name]) for name in sorted(members)}
        manifest = orjson.dumps(BundleManifest(1, files), option=orjson.OPT_INDENT_2)
        _add(archive, MANIFEST, manifest)
        if sign:
            _add(archive, ENVELOPE, sign(manifest))


def _add(archive: zipfile.ZipFile, name: str, content: Path | bytes) -> Member:
    info = zipfile.ZipInfo(name)
    info.compress_type, info.create_system = zipfile.ZIP_DEFLATED, 3
    info.external_attr = (stat.S_IFREG | 0o644) << 16
    # Told the size, zipfile turns to its 64-bit form for a file that needs it.
    info.file_size = len(content) if isinstance(content, bytes) else content.stat().st_size
    source = BytesIO(content) if isinstance(content, bytes) else content.open("rb")
    with source, archive.open(info, "w") as target:
        return _copy(source, target)


def _copy(source: IO[bytes], target: IO[bytes]) -> Member:
    digest, size = hashlib.sha256(), 0
    while chunk := source.read(MIB):
        digest.update(chunk)
        size += target.write(chunk)
    return Member(digest.hexdigest(), size)


class Bundle:
    """Its table of contents is checked when it is opened, before anything is unpacked."""

    def __init__(self, archive: zipfile.ZipFile, size: int) -> None:
        self._archive = archive
        self._members = _checked_members(archive.infolist(), size)
        if MANIFEST not in self._members:
            raise refusal(f"has no {MANIFEST}, so it was not made by `qagate seal`")
        self.manifest = self._whole(MANIFEST)
        self.envelope = self._whole(ENVELOPE) if ENVELOPE in self._members else None
        self.files = _parse_manifest(self.manifest).files
        if added := sorted(self._members.keys() - self.files.keys() - {MANIFEST, ENVELOPE}):
            raise refusal(f"has been altered: {added[0]} is not in its manifest")
        if lost := sorted(self.files.keys() - self._members.keys()):
            raise refusal(f"has been altered: {lost[0]} is missing")

    def unpack(self, folder: Path) -> None:
        for name, promised in self.files.items():
            info, target = self._members[name], folder / name
            with _as_damage():
                target.parent.mkdir(parents=True, exist_ok=True)
                # zipfile reads no further than `file_size`, so a member cannot outgrow what it declared.
                with self._archive.open(info) as source, target.open("xb") as file:
                    is_intact = info.file_size == promised.size and _copy(source, file) == promised
            if not is_intact:
                raise refusal(f"has been altered: {name} does not match its manifest")

    def _whole(self, name: str) -> bytes:
        info = self._members[name]
        check_size(name, info.file_size)
        with _as_damage(), self._archive.open(info) as source:
            return source.read(info.file_size + 1)


@contextmanager
def opened(path: Path) -> Iterator[Bundle]:
    if not path.is_file():
        raise InputError(f"there is no file {path.name} in {path.parent}", fix="check the path")
    note_reading(path)
    with _as_damage():
        archive = zipfile.ZipFile(path)
    with archive:
        yield Bundle(archive, path.stat().st_size)


def check_size(name: str, size: int) -> None:
    """For a member that is read whole."""
    if size > WHOLE_FILE_BYTES:
        raise refusal(f"is too large: {name} is past the limit of {WHOLE_FILE_BYTES // MIB} MiB")


def _checked_members(infos: list[zipfile.ZipInfo], packed: int) -> dict[str, zipfile.ZipInfo]:
    if len(infos) > MOST_MEMBERS:
        raise refusal(f"is too large: it has more files than the limit of {MOST_MEMBERS:,}")
    if fault := expansion_fault(packed, sum(info.file_size for info in infos)):
        raise refusal(f"is too large: {fault}")
    seen: set[str] = set()
    for info in infos:
        name = info.orig_filename
        if fault := "a duplicate name" if name in seen else _fault(info):
            raise refusal(f"holds {name}, {fault}")
        seen.add(name)
    # A tool that zips a folder again adds an entry for each folder, which holds nothing.
    return {info.filename: info for info in infos if not info.is_dir()}


def _fault(info: zipfile.ZipInfo) -> str | None:
    name = info.orig_filename
    if re.search(r"[\\:\x00]", name) or any(
        not part.strip(". ") for part in name.removesuffix("/").split("/")
    ):
        return "a path that could leave the bundle"
    if stat.S_IFMT(info.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
        return "which is a link or a device, and not a file"
    if info.flag_bits & _ENCRYPTED or info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "which is encrypted, or compressed in a way that qagate never uses"
    return None


def _parse_manifest(content: bytes) -> BundleManifest:
    from pydantic import ValidationError

    try:
        return cast(BundleManifest, type_adapter(BundleManifest).validate_json(content))
    except ValidationError as error:
        if error.errors()[0]["loc"] == ("version",):
            raise InputError(
                "the bundle is of a version that this qagate cannot read", fix="upgrade qagate"
            ) from None
        raise refusal(f"is damaged: its {MANIFEST} is not a manifest") from None


@contextmanager
def _as_damage() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise refusal(f"is damaged, or cannot be unpacked here: {error}") from None
