"""An in-toto Statement about a bundle, in a DSSE envelope. All cryptography is securesystemslib's."""

import base64
import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import orjson

from qagate.model.decision import Decision
from qagate.model.errors import InputError
from qagate.store.bundle import MANIFEST, refusal
from qagate.views.subjects import STATEMENT_TYPE, subjects

PAYLOAD_TYPE = "application/vnd.in-toto+json"
PREDICATE_TYPE = "urn:qagate:decision:v1"
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError)


def statement(decision: Decision, manifest: bytes) -> dict[str, Any]:
    predicate = {
        "verdict": decision.verdict,
        "gate": decision.gate,
        "slice": decision.slice,
        "evaluated_at": decision.evaluated_at,
        "policy": decision.policy and {"path": decision.policy.path, "sha256": decision.policy.sha256},
        "qagate": decision.basis.qagate,
    }
    return {
        "_type": STATEMENT_TYPE,
        "subject": subjects(decision, _manifest_subject(manifest)),
        "predicateType": PREDICATE_TYPE,
        "predicate": predicate,
    }


def signer(key: Path, decision: Decision) -> Callable[[bytes], bytes]:
    """What makes the envelope for a manifest. A bad key is refused now, before any work is done."""
    _need_library()
    from cryptography.hazmat.primitives.serialization import load_pem_private_key
    from securesystemslib.dsse import Envelope
    from securesystemslib.signer import CryptoSigner  # type: ignore[attr-defined]

    with _key_errors(key, "private", "make one with `openssl genpkey -algorithm ed25519 -out KEY.pem`"):
        own = CryptoSigner(load_pem_private_key(key.read_bytes(), password=None))

    def sign(manifest: bytes) -> bytes:
        envelope = Envelope(orjson.dumps(statement(decision, manifest)), PAYLOAD_TYPE, {})
        envelope.sign(own)
        return orjson.dumps(envelope.to_dict(), option=orjson.OPT_INDENT_2)

    return sign


def verify(envelope: bytes | None, key: Path) -> None:
    """Raises InputError unless the envelope is signed by this public key."""
    _need_library()
    from cryptography.hazmat.primitives.serialization import load_pem_public_key
    from securesystemslib.dsse import Envelope
    from securesystemslib.exceptions import Error
    from securesystemslib.signer import SSlibKey  # type: ignore[attr-defined]

    with _key_errors(key, "public", "get it with `openssl pkey -in KEY.pem -pubout -out PUBLIC.pem`"):
        public = SSlibKey.from_crypto(load_pem_public_key(key.read_bytes()))
    if envelope is None:
        raise InputError("the bundle is not signed", fix="have it sealed with --key, or replay it without")
    try:
        Envelope.from_dict(orjson.loads(envelope)).verify([public], 1)
    except (Error, *_MALFORMED):
        fix = "check that it is the key of whoever sealed it; if so, do not trust the bundle"
        raise InputError(f"the bundle has no valid signature by {key.name}", fix=fix) from None


def signed_statement(envelope: bytes, manifest: bytes) -> dict[str, Any]:
    """The statement in an envelope, which must be about this manifest. This needs no key."""
    try:
        parts = orjson.loads(envelope)
        found: dict[str, Any] = orjson.loads(base64.b64decode(parts["payload"], validate=True))
        is_ours = (parts["payloadType"], found["predicateType"]) == (PAYLOAD_TYPE, PREDICATE_TYPE)
        is_about_it = _manifest_subject(manifest) in found["subject"]
    except _MALFORMED:
        raise refusal("is damaged: its signature is not a DSSE envelope around a statement") from None
    if not (is_ours and is_about_it):
        raise refusal("has been altered: its signed statement is about another manifest")
    return found


def _manifest_subject(manifest: bytes) -> dict[str, Any]:
    return {"name": MANIFEST, "digest": {"sha256": hashlib.sha256(manifest).hexdigest()}}


def _need_library() -> None:
    if not (find_spec("securesystemslib") and find_spec("cryptography")):
        fix = 'install it as you did qagate; in a clone: pip install ".[sign]"'
        raise InputError("--key needs the extra qagate[sign]", fix=fix)


@contextmanager
def _key_errors(key: Path, kind: str, fix: str) -> Iterator[None]:
    from cryptography.exceptions import UnsupportedAlgorithm

    try:
        yield
    except OSError as error:
        raise InputError(f"--key: {key} cannot be read: {error.strerror}", fix="check the path") from None
    except (ValueError, TypeError, UnsupportedAlgorithm):
        cause = f"--key: {key.name} is not an unencrypted Ed25519, ECDSA or RSA {kind} key in PEM form"
        raise InputError(cause, fix=fix) from None
