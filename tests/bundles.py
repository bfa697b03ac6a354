"""Sealing, and editing what was sealed."""

import hashlib
import json
import zipfile

from cryptography.hazmat.primitives import serialization

from qagate.commands.seal import seal


def sealed(sandbox, decision, name="b.zip", key=None):
    """The bundle goes beside the project, and not into it."""
    path = sandbox.path.parent / name
    seal(decision, str(path), key and str(key), sandbox.path)
    return path


def write_keys(private, stem):
    pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    paths = stem.with_suffix(".pem"), stem.with_suffix(".pub")
    paths[0].write_bytes(private.private_bytes(pem, form, serialization.NoEncryption()))
    paths[1].write_bytes(
        private.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)
    )
    return tuple(map(str, paths))


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def with_fresh_manifest(members):
    """As someone would leave it who edits a file and then corrects its hash."""
    own = {
        name: data for name, data in members.items() if name not in ("manifest.json", "statement.dsse.json")
    }
    files = {
        name: {"sha256": hashlib.sha256(data).hexdigest(), "size": len(data)} for name, data in own.items()
    }
    return members | {"manifest.json": json.dumps({"version": 1, "files": files}).encode()}
