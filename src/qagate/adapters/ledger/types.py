"""The ledger's record types, and the step from a parsed row to a record."""

import re
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from importlib import import_module
from typing import Any, NamedTuple

from qagate.checks.registry import KIND_OF_RECORD, RECORD_TYPES
from qagate.model.errors import nearest
from qagate.model.fields import type_adapter
from qagate.model.records import Record, Run

# Reads a row and its line number. It leaves an unusual row to the full reader by raising ValueError.
QuickReader = Callable[[dict[str, Any], int], Record]
# What is wrong with one of these is never that it should be a number.
_TEXTS_OF_DIGITS = ("commit", "tree", "time", "status", "shard", "sha256")
_NUMBER = re.compile(r"\s*[-+]?(?:(\d{1,18})|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?)\s*", re.ASCII)
# The first release let a ledger have fields of its own under these names. So one of another shape is absent.
_LATER_FIELDS = {
    "run": {"absent", "modes", "folder", "suite_command", "env_flags", "fixed_checks", "used"},
    "result": {"former_id", "tree"},
    "end": {"produced", "tested_nothing", "stopped_early", "other_cause", "loaded", "installed", "cached"},
}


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


def to_record(
    row: dict[str, Any], line: int, runs: Mapping[str, Run], *, numbers_as_text: bool = False, rules: int = 2
) -> Record:
    """The record for a row, with what it inherits from its run. Raises ValueError with the cause."""
    name = type_of(row)
    validate, build, invalid = _reader("first_signal" if name == "signal" and rules < 2 else name)
    if None in row.values():
        row = {key: value for key, value in row.items() if value is not None}
    try:
        fields = validate(row)
    except invalid as error:
        # Only a row that was refused is searched, so clean rows pay nothing for this.
        if numbers_as_text and (mended := _with_numbers(row, error.errors())):
            return to_record(mended, line, runs)
        if own := _LATER_FIELDS.get(name, set()) & {one["loc"][0] for one in error.errors()}:
            rest = {key: value for key, value in row.items() if key not in own}
            return to_record(rest, line, runs, numbers_as_text=numbers_as_text, rules=rules)
        raise ValueError("; ".join(map(_cause, error.errors()[:3]))) from None
    fields.pop("type", None)
    fields.pop("version", None)
    # A void names a run without being part of it.
    if "run" in fields and row.get("type") != "void":
        _inherit(fields, runs)
    return build(line=line, **fields)


def number_in(value: object) -> int | float | None:
    """The number that a text spells, as shell scripts and spreadsheets write one."""
    found = _NUMBER.fullmatch(value) if isinstance(value, str) and len(value) < 100 else None
    if found is None:
        return None
    return int(found[0]) if found[1] else float(found[0])


def _with_numbers(row: dict[str, Any], errors: list[Any]) -> dict[str, Any] | None:
    """The row with a number in place of each refused text that spells one, if there is any such."""
    is_mended = False
    for error in errors:
        *outer, key = error["loc"]
        holder = row.get(outer[0]) if outer else row
        if (
            key not in _TEXTS_OF_DIGITS
            and isinstance(holder, dict)
            and (number := number_in(holder.get(key))) is not None
        ):
            holder[key], is_mended = number, True
    return row if is_mended else None


@cache
def _reader(name: str) -> tuple[Callable[[Any], Any], Callable[..., Record], type[Any]]:
    from pydantic import ValidationError

    found = row_type(name)
    return type_adapter(found.row).validator.validate_python, found.build, ValidationError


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
