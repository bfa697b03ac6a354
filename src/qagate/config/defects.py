"""The defects file, in YAML, as CSV or as a workbook."""

import re
from dataclasses import replace

from qagate.config.sheet import is_sheet, read_tables
from qagate.config.text import Fetched
from qagate.config.validation import validated
from qagate.config.yaml_tree import Keys, Tree, parse_yaml
from qagate.model.decision import RULES_REVISION
from qagate.model.defects import STATUS_TWINS, Defect
from qagate.model.errors import InputError, Problem, raise_if_any
from qagate.model.location import Location

_COLUMNS = {name: name for name in ("id", "severity", "status", "title", "scenarios")} | {
    "scenario": "scenarios"
}


def parse_defects(file: Fetched, rules: int = RULES_REVISION) -> tuple[tuple[Defect, Location], ...]:
    tree = _sheet(file, rules) if is_sheet(file.path) else parse_yaml(file.text(), file.path)
    if tree.data is None:
        # An export that failed leaves an empty file, which must not read as "no defects".
        raise InputError("it is empty", fix="write [] if there are no defects", at=Location(file.path))
    defects = [(one, tree.at(i)) for i, one in enumerate(validated(tuple[Defect, ...], tree, "defects"))]
    if rules >= 2:
        defects = [(replace(one, status=STATUS_TWINS.get(one.status, one.status)), at) for one, at in defects]
    first: dict[str, Location] = {}
    problems = []
    for defect, at in defects:
        if other := first.get(defect.id.casefold()):
            problems.append(Problem(f"`{defect.id}` is already listed at {other}", "keep one of them", at))
        first.setdefault(defect.id.casefold(), at)
    raise_if_any(problems)
    return tuple(defects)


def is_defects_header(headings: set[str]) -> bool:
    return {"id", "severity", "status"} <= headings


def _sheet(file: Fetched, rules: int) -> Tree:
    tables = read_tables(file, is_defects_header)
    if not tables:
        cause = "it has no header row with the columns id, severity and status"
        raise InputError(cause, fix="add one, or rename the columns", at=Location(file.path))
    rows: list[dict[str, object]] = []
    lines: dict[Keys, int] = {}
    one_id = r"[^\s,;，；、]+" if rules >= 2 else r"[^\s,;，、]+"
    for row, cells in (record for table in tables for record in table.records(_COLUMNS)):
        lines[(len(rows),)] = row.line
        rows.append({**cells, "scenarios": re.findall(one_id, cells.get("scenarios", ""))})
    return Tree(file.path, rows, lines)
