"""A table's rows as scenarios, in the form that a YAML catalog would give."""

import re
from dataclasses import fields
from typing import Any

from qagate.config.sheet import is_sheet
from qagate.config.table import Table, unwrapped
from qagate.config.yaml_tree import Keys, Tree, parse_yaml
from qagate.model.catalog import Scenario
from qagate.model.errors import InputError
from qagate.model.location import Location

# A column with such a name may be prose, so it is read only under a policy that has `rules`.
_RULE_COLUMNS = {key: key for key in ("facts", "artifacts", "equal", "per")}
COLUMNS = {field.name: field.name for field in fields(Scenario) if field.name not in _RULE_COLUMNS} | {
    "pri": "priority",
    "优先级": "priority",
    "level": "levels",
    "主要层": "levels",
    "scenario": "title",
    "场景": "title",
    "核心断言": "assertion",
    "slice": "slices",
    "步骤": "steps",
    "关联": "related",
}
_PATTERN_KEYS = ("tests", "covers", "artifacts")
_BLANKS = ("-", "–", "—")
_TICKS = {"是": "true", "✓": "true", "✔": "true", "✅": "true", "否": "false"}
_BETWEEN_ITEMS = r"<br\s*/?>|[,;，；、\n]"


def as_tree(tables: list[Table], path: str, has_rules: bool) -> Tree:
    columns = COLUMNS | _RULE_COLUMNS if has_rules else COLUMNS
    scenarios: list[dict[str, Any]] = []
    lines: dict[Keys, int] = {}
    for table in tables:
        if "priority" not in table.columns(columns):
            mark = "a cell that says `qagate: ignore`" if table.worksheet else "<!-- qagate: ignore -->"
            fix = f"add one; if it is not a table of scenarios, put {mark} above it"
            raise InputError(
                table.placed("this table has no `Priority` column"), fix=fix, at=table.at(table.header)
            )
        for row, cells in table.records(columns):
            lines["scenarios", len(scenarios)] = row.line
            filled = {key: cell for key, cell in cells.items() if cell not in _BLANKS}
            scenarios.append({key: _value(key, cell, table.at(row)) for key, cell in filled.items()})
    return Tree(path, {"scenarios": scenarios}, lines)


def _value(key: str, cell: str, at: Location) -> Any:
    text = _patterns(cell, at) if key in _PATTERN_KEYS else unwrapped(cell)
    if key == "reworded":
        # A column that is formatted as a number is saved as 1.00.
        return re.sub(r"[.,]0+$", "", text)
    if key in ("title", "assertion", "owner", "id", "priority", "steps"):
        return text
    if key == "related":
        # A link keeps its address, which may hold a comma.
        return [one.strip() for one in re.split(r"<br\s*/?>|[,;]\s|[，；、\n]", cell) if one.strip()]
    if key in ("any_level", "retired") or (key == "manual" and text in _TICKS):
        return _TICKS.get(text, text)
    if key in ("matrix", "expect") or (key == "tests" and re.match(r"\{|\w+: ", text)):
        return _yaml(text, at)
    if text.startswith("[") and text.endswith("]"):
        text = text[1:-1]
    between = _BETWEEN_ITEMS + (r"|[/／\s]" if key in ("levels", "manual") else "")
    items = [item.strip().strip("\"'") for item in re.split(between, text) if item.strip()]
    items = items if key in _PATTERN_KEYS else list(map(unwrapped, items))
    return items[0] if len(items) == 1 else items


def _patterns(cell: str, at: Location) -> str:
    """Asterisks here are wildcards and not emphasis. Outside backticks, Markdown formatters escape them."""
    if "`" in cell or is_sheet(at.path):
        return cell.replace("`", "")
    return re.sub(r"\\([*_\[\]])", r"\1", cell)


def _yaml(text: str, at: Location) -> Any:
    braced = text if text.startswith(("{", "[")) or "\n" in text else f"{{{text}}}"
    try:
        return parse_yaml(braced, at.path).data
    except InputError as error:
        cause = f"`{text}`: {error.problems[0].cause}"
        raise InputError(cause, fix="write it as in YAML, such as {host: [wasm, sidecar]}", at=at) from None
