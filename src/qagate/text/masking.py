"""Hides secrets in what is read back as evidence, where plain redaction could change a verdict.

A mask is `[redacted:1a2b3c4d]`, with the start of the secret's digest, so names that differed still differ.
The policy lists its canaries, so their masks are undone on reading, and the engine judges what was tested.
"""

import hashlib
import json
import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from qagate.text.redaction import rewritten
from qagate.text.secrets import REDACTED, redact

_MASK = r"\[redacted(?::[0-9a-f]{8})?\]"
# Two of these must never become one. Elsewhere, as in a command, a token that is renewed changes nothing.
_IDENTIFYING = frozenset({"test", "task", "name", "facts", "config", "edits", "untracked"})


def masked(row: dict[str, Any], canaries: Sequence[str]) -> dict[str, Any]:
    """A ledger row with no secret in it. Masking it again changes nothing."""
    known = tuple(canaries)
    # A run's id is qagate's own, and the rows that name the run are left as they are too.
    own = {"id": row["id"]} if row.get("type") == "run" and "id" in row else {}
    clean: dict[str, Any] = rewritten(row, lambda text, field: masked_text(text, known, field))
    return clean | own


def masked_text(text: str, canaries: tuple[str, ...], field: str = "") -> str:
    text = redact(
        text, label=lambda one: _mask(one) if field in _IDENTIFYING or one in canaries else REDACTED
    )
    if not any(canary in text for canary in canaries):
        return text
    return _outside_masks(canaries).sub(lambda found: found[1] or _mask(found[0]), text)


def unmasked(lines: list[bytes], canaries: Sequence[str]) -> list[bytes]:
    """Lines of JSON, with the canaries back in place of their masks."""
    if not canaries or b"[redacted:" not in (text := b"\n".join(lines)):
        return lines
    spelled = {_mask(canary).encode(): json.dumps(canary)[1:-1].encode() for canary in canaries}
    return re.sub(_MASK.encode(), lambda found: spelled.get(found[0], found[0]), text).split(b"\n")


def _mask(secret: str) -> str:
    return f"[redacted:{hashlib.sha256(secret.encode(errors='replace')).hexdigest()[:8]}]"


@cache
def _outside_masks(canaries: tuple[str, ...]) -> re.Pattern[str]:
    longest_first = sorted(filter(None, canaries), key=len, reverse=True)
    return re.compile("|".join([f"({_MASK})", *map(re.escape, longest_first)]))
