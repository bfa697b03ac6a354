"""Holds a tree against a model, and says in plain words, with lines, all that is wrong."""

from dataclasses import fields, is_dataclass
from typing import Any, get_args

from qagate.config.yaml_tree import Tree
from qagate.model.errors import InputError, Problem, nearest
from qagate.model.fields import type_adapter

_MAPPING = "expected a mapping of `key: value` lines"
_CAUSES = {
    "dataclass_type": _MAPPING,
    "dict_type": _MAPPING,
    "tuple_type": "expected a list",
    "string_type": "expected one value, as text",
    "bool_parsing": "expected true or false",
    "bool_type": "expected true or false",
}


def validated(model: Any, tree: Tree, schema: str) -> Any:
    """`schema` is the name under which `qagate schema` describes the file."""
    from pydantic import ValidationError

    try:
        return type_adapter(model).validate_python(tree.data)
    except ValidationError as error:
        problems = (_problem(detail, model, tree, schema) for detail in error.errors())
        raise InputError.of(sorted(problems, key=lambda p: p.at.order if p.at else ("", 0))) from None


def _problem(error: Any, model: Any, tree: Tree, schema: str) -> Problem:
    keys = error["loc"]
    name = next((key for key in reversed(keys) if isinstance(key, str) and key != "[key]"), None)
    at = tree.at(*keys)
    if error["type"] in ("unexpected_keyword_argument", "extra_forbidden"):
        return Problem(f"`{name}` is not a key here", nearest(str(name), _keys_at(model, keys[:-1])), at)
    if error["type"] == "missing":
        return Problem(f"`{name}` is missing", "add `version: 1`" if name == "version" else "add it", at)
    cause = _CAUSES.get(error["type"]) or error["msg"].removeprefix("Value error, ")
    if error["type"] == "literal_error":
        cause = f"`{error['input']}` is not one of {error['ctx']['expected']}"
    return Problem(f"{name}: {cause}" if name else cause, f"correct it; see `qagate schema {schema}`", at)


def _keys_at(model: Any, keys: tuple[str | int, ...]) -> list[str]:
    section = _section_in(model)
    for key in keys:
        inner = section and section.__dataclass_fields__.get(key)
        section = (inner and _section_in(inner.type)) or section
    return [field.name for field in fields(section)] if section else []


def _section_in(annotation: Any) -> Any:
    if is_dataclass(annotation):
        return annotation
    return next(filter(None, map(_section_in, get_args(annotation))), None)
