"""The JSON Schemas of qagate's files, generated from the models that read them."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from qagate.adapters.ledger.types import row_type
from qagate.checks.registry import RECORD_TYPES
from qagate.model.catalog import CatalogFile
from qagate.model.decision import Decision
from qagate.model.defects import Defect
from qagate.model.draft import Draft
from qagate.model.errors import InputError, nearest
from qagate.model.fields import type_adapter
from qagate.model.graph import Graph
from qagate.model.policy import Policy
from qagate.model.waivers import Waiver


def _ledger_row() -> Any:
    return type_adapter(reduce(operator.or_, (row_type(name).row for name in RECORD_TYPES)))


SCHEMAS: dict[str, Callable[[], Any]] = {
    "policy": lambda: type_adapter(Policy),
    "catalog": lambda: type_adapter(CatalogFile),
    "ledger": _ledger_row,
    "waivers": lambda: type_adapter(tuple[Waiver, ...]),
    "defects": lambda: type_adapter(tuple[Defect, ...]),
    "decision": lambda: type_adapter(Decision),
    "graph": lambda: type_adapter(Graph),
    "draft": lambda: type_adapter(Draft),
}


def schema(name: str) -> dict[str, Any]:
    if name not in SCHEMAS:
        raise InputError(f"there is no schema `{name}`", fix=nearest(name, SCHEMAS))
    body = _without_defaults(SCHEMAS[name]().json_schema())
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **body, "title": f"qagate {name}"}


def _without_defaults(node: Any, is_schema: bool = True) -> Any:
    """A model's defaults are its parsed values, such as seconds for a duration, and not what users write."""
    if isinstance(node, list):
        return [_without_defaults(item) for item in node]
    if not isinstance(node, dict):
        return node
    return {
        key: _without_defaults(value, not is_schema or key not in ("properties", "$defs"))
        for key, value in node.items()
        if not (is_schema and key in ("default", "title"))
    }
