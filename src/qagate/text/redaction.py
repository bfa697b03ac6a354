"""Takes secrets out of a decision before anyone sees it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any

import orjson
from typing_extensions import is_typeddict

from qagate.checks.registry import KINDS
from qagate.model.decision import Decision, Evidence
from qagate.model.limits import MESSAGE_CHARS
from qagate.text.secrets import redact

# Fields that hold qagate's own words, times and digests. A canary such as `block` or `2026` must not
# turn one into something that no reader of a decision understands.
_OWN = frozenset(
    {"verdict", "effect", "code", "state", "status", "kind", "role", "format", "severity", "level"}
    | {"outcome", "stat", "not_checked", "qagate", "commit", "sha256", "left_out"}
    | {"time", "evaluated_at", "committed_at", "expires"}
)
# Mappings whose keys are always a project's own, and the names of the fields in any kind's figures.
_FREELY_KEYED = frozenset({"env", "cell", "facts"})
_FIGURE_FIELDS = frozenset(
    name
    for kind in KINDS
    for one in vars(kind.model()).values()
    if is_typeddict(one)
    for name in one.__annotations__
)


def excerpt(text: str, canaries: Sequence[str], most: int = MESSAGE_CHARS) -> str:
    """The start of a text. It is redacted first, since half a secret is no longer recognised."""
    text = redact(text, canaries).strip()
    return text if len(text) <= most else text[: most - 1] + "…"


def redacted(decision: Decision, canaries: Sequence[str] = ()) -> Decision:
    if not canaries:
        # One scan of the whole is far cheaper than one for each string, and nearly always finds nothing.
        whole = re.sub(r"\\(?:u....|.)", " ", orjson.dumps(_texts(decision)).decode())
        if redact(whole) == whole:
            return decision
    clean: Decision = scrubbed(decision, canaries)
    return clean


def _texts(decision: Decision) -> object:
    """All of a decision but the bulk of its evidence, which is numbers, states and repeated names."""
    own = [
        (one.id, one.tests, one.suites, [item for item in one.evidence if _says_more(item)])
        for one in decision.obligations
    ]
    return replace(decision, obligations=()), own


def _says_more(evidence: Evidence) -> bool:
    return bool(evidence.note or evidence.message or evidence.artifacts or evidence.defects)


def scrubbed(value: Any, canaries: Sequence[str] = (), field: str = "") -> Any:
    """Any dataclass or plain data, with every string in it redacted. `field` is the one that holds it."""
    canaries = () if field in _OWN else canaries
    if isinstance(value, str):
        return redact(value, canaries)
    if isinstance(value, tuple | list):
        return type(value)(scrubbed(item, canaries) for item in value)
    if isinstance(value, Mapping) and (field in _FREELY_KEYED or not _FIGURE_FIELDS.issuperset(value)):
        return {scrubbed(key, canaries): scrubbed(item, canaries) for key, item in value.items()}
    if isinstance(value, Mapping):
        return {scrubbed(key): scrubbed(item, canaries, key) for key, item in value.items()}
    if is_dataclass(value) and not isinstance(value, type):
        names = [one.name for one in fields(value)]
        return replace(value, **{name: scrubbed(getattr(value, name), canaries, name) for name in names})
    return value
