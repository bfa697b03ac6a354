"""The ledger's record types, and the step from a parsed row to a record."""

from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from importlib import import_module
from typing import Any, NamedTuple

from qagate.checks.registry import KIND_OF_RECORD, RECORD_TYPES
from qagate.model.errors import nearest
from qagate.model.records import Record, Run

# Reads a row and its line number. It leaves an unusual row to the full reader by raising ValueError.
QuickReader = Callable[[dict[str, Any], int], Record]


class RowType(NamedTuple):
    """A record type: its row, and how a valid row's fields, with those it inherits, become a record.

    `build` raises ValueError for what is wrong only in combination.
    """

    row: Any
    build: Callable[..., Record]
    # For a type with very many rows: makes a quicker reader, given the runs that have begun.
    quick: Callable[[Mapping[str, Run]], QuickReader] | None = None
    # For a type that another package's adapter may yield: a test for each field of its own.
    field_tests: Mapping[str, Callable[[Any], bool]] | None = None


def row_type(name: str) -> RowType:
    """It is in a module `rows`, here or in its kind's folder, under the type's name in capitals."""
    kind = KIND_OF_RECORD.get(name)
    found: RowType = getattr(
        kind.module("rows") if kind else import_module(f"{__package__}.rows"), name.upper()
    )
    return found


def type_of(row: object) -> str:
    if not isinstance(row, dict):
        raise ValueError("the line is not a JSON object")
    name = "result" if row.get("type") is None else row["type"]
    if not isinstance(name, str) or name not in RECORD_TYPES:
        raise ValueError(_unknown_type(str(name)))
    return name


@lru_cache(maxsize=100)
def _unknown_type(name: str) -> str:
    return f"`{name}` is not a record type; {nearest(name, RECORD_TYPES)}"


def to_record(row: dict[str, Any], line: int, runs: Mapping[str, Run]) -> Record:
    """The record for a row, with what it inherits from its run. Raises ValueError with the cause."""
    validate, build, invalid = _reader(type_of(row))
    if None in row.values():
        row = {key: value for key, value in row.items() if value is not None}
    try:
        fields = validate(row)
    except invalid as error:
        raise ValueError("; ".join(map(_cause, error.errors()[:3]))) from None
    fields.pop("type", None)
    fields.pop("version", None)
    # A void names a run without being part of it.
    if "run" in fields and row.get("type") != "void":
        _inherit(fields, runs)
    return build(line=line, **fields)


@cache
def _reader(name: str) -> tuple[Callable[[Any], Any], Callable[..., Record], type[Any]]:
    from pydantic import TypeAdapter, ValidationError

    found = row_type(name)
    return TypeAdapter(found.row).validator.validate_python, found.build, ValidationError


def _inherit(fields: dict[str, Any], runs: Mapping[str, Run]) -> None:
    run = runs.get(fields["run"])
    if run is None:
        raise ValueError(f"it names the run `{fields['run']}`, which has not begun in this file")
    fields["run"] = run
    fields.setdefault("commit", run.commit)
    fields.setdefault("dirty", run.dirty)
    fields.setdefault("time", run.time)
    fields.setdefault("level", run.level)
    fields["env"] = {**run.env, **fields["env"]} if "env" in fields else run.env
    fields["facts"] = {**run.facts, **fields["facts"]} if "facts" in fields else run.facts


def _cause(error: Any) -> str:
    name = ".".join(map(str, error["loc"]))
    if error["type"] == "missing":
        return f"`{name}` is missing"
    return f"{name}: {error['msg'].removeprefix('Value error, ')}"
