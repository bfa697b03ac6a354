"""A decision as JSON."""

import json
from dataclasses import asdict

import orjson

from qagate.model.decision import Decision


def render(decision: Decision) -> str:
    return pretty(decision)


def pretty(value: object) -> str:
    """Any dataclass or plain data."""
    try:
        return orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE).decode()
    except orjson.JSONEncodeError:
        # An argument that is not UTF-8, or an integer past 64 bits. A ledger holds them in the same way.
        text = json.dumps(value, default=asdict, ensure_ascii=False, indent=2)
        return text.encode(errors="replace").decode() + "\n"
