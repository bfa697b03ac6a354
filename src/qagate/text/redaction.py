"""Takes secrets out of a decision, or any other data, before anyone sees it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any

import orjson
from typing_extensions import is_typeddict

from qagate.checks.registry import KINDS
from qagate.model.catalog import RISK_LEVELS
from qagate.model.decision import Decision, Evidence
from qagate.model.limits import MESSAGE_CHARS
from qagate.text.secrets import find_secrets, redact
from qagate.text.words import shortened

# Fields that hold qagate's own words, times and digests. A canary such as `block` or `2026` must not
# turn one into something that no reader of a decision understands.
_OWN = frozenset(
    {"verdict", "effect", "code", "state", "status", "kind", "role", "format", "severity", "basis"}
    | {"outcome", "stat", "not_checked", "qagate", "commit", "sha256", "left_out"}
    | {"time", "evaluated_at", "committed_at", "expires"}
)
# The same in ledgers, journals and the results of commands.
_OWN_IN_DATA = _OWN | frozenset(
    {"type", "run", "run_id", "retries", "provenance", "tree", "shard", "origin", "control", "turn", "call"}
    | {"scope", "manifest_sha256"}
)
# Mappings from a project's paths to git's ids and modes.
_BY_PATH = frozenset({"edits", "untracked", "modes"})
# Mappings whose keys are always a project's own, and the names of the fields in any kind's figures.
_FREELY_KEYED = frozenset({"env", "cell", "facts", "config", "installed"})
_FIGURE_FIELDS = frozenset(
    name
    for kind in KINDS
    for one in vars(kind.model()).values()
    if is_typeddict(one)
    for name in one.__annotations__
)


def excerpt(text: str, canaries: Sequence[str], most: int = MESSAGE_CHARS) -> str:
    """Both ends of a text. It is redacted first, since half a secret is no longer recognised."""
    return shortened(redact(text, canaries).strip(), most)


def redacted(decision: Decision, canaries: Sequence[str] = ()) -> Decision:
    if not canaries and not may_hold_secret(orjson.dumps(_texts(decision))):
        return decision
    clean: Decision = scrubbed(decision, canaries)
    return clean


def may_hold_secret(json: bytes, canaries: Sequence[str] = ()) -> bool:
    """One scan of the whole is far cheaper than one for each string, and nearly always finds nothing."""
    if any(orjson.dumps(canary)[1:-1] in json for canary in canaries):
        return True
    return bool(find_secrets(re.sub(r"\\(?:u....|.)", " ", json.decode())))


def redacted_data(value: Any, canaries: Sequence[str]) -> Any:
    """What JSON holds, redacted. The names of its fields stay, and so do qagate's own words."""
    return rewritten(value, lambda text, _field: redact(text, canaries))


def rewritten(value: Any, hide: Callable[[str, str], str], field: str = "") -> Any:
    """What JSON holds, with each text of the project's own put through `hide`, with its field's name."""
    if isinstance(value, str):
        return redact(value) if field in _OWN_IN_DATA else hide(value, field)
    if isinstance(value, tuple | list):
        return [rewritten(item, hide, field) for item in value]
    if not isinstance(value, Mapping):
        return value
    if field in _BY_PATH:
        return {hide(key, field): item for key, item in value.items()}
    if field in _FREELY_KEYED:
        return {hide(key, field): rewritten(item, hide, field) for key, item in value.items()}
    return {redact(key): rewritten(item, hide, key) for key, item in value.items()}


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
    if (field in _OWN and not is_dataclass(value)) or (field == "level" and value in RISK_LEVELS):
        canaries = ()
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
