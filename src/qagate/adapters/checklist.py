"""The sheet that `qagate checklist` writes as CSV or as a workbook, once a tester has filled it in."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.config.dates import parse_date
from qagate.config.sheet import read_sheet
from qagate.config.table import Table, TableRow, heading, is_workbook
from qagate.config.text import Fetched
from qagate.config.workbook import read_workbook
from qagate.model.checklist import COLUMNS, NOBODY
from qagate.model.errors import InputError, Unreadable
from qagate.model.facts import fact_key
from qagate.model.records import Artifact, Item, Notice, Result
from qagate.model.values import DAY, Scalar, parse_object_id, parse_status, same_id

manifest = Manifest(
    name="checklist",
    version="1",
    tells=("manual results", "commits", "testers", "artifacts", "facts"),
    needs="qagate checklist --format csv or xlsx, filled in and saved",
    is_report=False,
)

# The digest of an artifact that cannot be read. No file has it, so the gate says what is wrong.
UNREAD = "0" * 64

_NAMES = {name: name for name in COLUMNS} | {
    "artifacts": "artifact",
    "fact": "facts",
    "defect": "defects",
}
# The first revision of the rules read no other column.
_FIRST_NAMES = {name: key for name, key in _NAMES.items() if key in (*COLUMNS[:10], "defects")}
_TREE = re.compile(r"([0-9a-f]{40,64}) of ([0-9a-f]{7,64})")
_OBLIGATION = re.compile(r"([^\s@\[\]|,~]+)(?:\s*@\s*([^\[\]]+?))?\s*(?:\[(.+)\])?")
_HEAD_LINES = 50


def recognises(head: str) -> bool:
    rows = head.splitlines()[:_HEAD_LINES]
    return any(
        _is_header({heading(cell.strip(' "\xa0')) for cell in re.split(r"[,;\t|]", row)})
        for row in rows
        if "obligation" in row.lower()
    )


def _is_header(headings: set[str]) -> bool:
    return {"obligation", "status"} <= headings and not headings.isdisjoint(("commit", "by", "date"))


def tree_cell(tree: str, commit: str) -> str:
    """It names its commit, so that it vouches for no other that a tester puts in the row."""
    return f"{tree} of {commit[:12]}"


def can_be_column(fact: str) -> bool:
    """Whether a column under this name would be read as that fact."""
    return heading(fact) not in _NAMES and _fact_name(fact) == fact


def has_results(document: Document) -> bool:
    """Whether a workbook has a worksheet with the header. Raises `Unreadable` if that cannot be told."""
    return bool(_tables(document))


def read(document: Document) -> Iterator[Item]:
    tables = _tables(document)
    if not tables:
        raise Unreadable("it has no header row with the columns obligation, commit and status")
    with _as_unreadable():
        for table in tables:
            yield from _items(table, document)


def _tables(document: Document) -> list[Table]:
    name, head = document.path.name, document.head
    with _as_unreadable():
        # A pipe has no name to go by, and CSV text may be under any.
        if head.startswith("PK\x03\x04") or (is_workbook(name) and not recognises(head)):
            return read_workbook(document.binary(), name, _is_header)
        table = read_sheet(Fetched(name, document.whole()).text(), name, _is_header)
        return [table] if table else []


@contextmanager
def _as_unreadable() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        cause, fix, at = error.problems[0]
        raise Unreadable(cause, at.line if at else None, fix) from None


def _items(table: Table, document: Document) -> Iterator[Item]:
    is_first = document.rules < 2
    names = _FIRST_NAMES if is_first else _NAMES
    known = table.columns(names)
    own = {i: name for i, name in enumerate(table.header.cells) if i not in known.values() and not is_first}
    for row, written in table.records(names):
        cells = {key: text for key, cell in written.items() if (text := _bare(cell))}
        if not is_first:
            # A Chinese keyboard types this semicolon.
            cells |= {key: cells[key].replace("；", ";") for key in ("artifact", "defects") if key in cells}
        if _is_note(cells, document.rules):
            continue
        try:
            for key in ("status", "date"):
                if key in cells and known[key] in row.formulas:
                    raise ValueError(f"the {key} is a formula, which is not the tester's word; type it")
            result = _result(cells, row.line, document.path.parent)
            result.facts = _with_columns(result.facts, cells, _own_cells(own, row))
            yield result
        except ValueError as error:
            cause = table.placed(str(error))
            yield Notice("evidence-invalid", cause, row.line, "correct the row, and save it again")


def _bare(cell: str) -> str:
    """An apostrophe is how a cell is kept from becoming a number or a formula."""
    return cell.removeprefix("'").strip()


def _own_cells(headings: Mapping[int, str], row: TableRow) -> Iterator[tuple[str, str]]:
    """What stands in the columns that testers added, each with its heading."""
    for index, cell in enumerate(row.cells):
        if index in headings and _bare(cell):
            yield _bare(headings[index]) or f"column_{index + 1}", _bare(cell)


def _with_columns(
    facts: Mapping[str, Scalar], cells: Mapping[str, str], own: Iterable[tuple[str, str]]
) -> dict[str, Scalar]:
    """A column stands for the fact that the `facts` cell names, however its heading spells that."""
    named = {heading(name): name for name in re.findall(r"([\w.-]+)\s*[=:]", cells.get("facts", ""))}
    joined = dict(facts)
    if "tree" in cells and not _TREE.fullmatch(cells["tree"]):
        own = [*own, ("tree", cells["tree"])]
    for title, value in own:
        name = named.get(heading(title)) or _fact_name(title)
        if fact_key(joined.setdefault(name, value)) != fact_key(value):
            raise ValueError(
                f"the column `{title}` says `{value}`, but the row also has {name}={joined[name]}"
            )
    return joined


def _fact_name(title: str) -> str:
    """`Run ID` is `run_id`, and what is already spelled as a name, such as `p95-ms`, stays."""
    return title if re.fullmatch(r"[a-z][\w.-]*", title) else heading(title)


def _is_note(cells: Mapping[str, str], rules: int) -> bool:
    """A section's heading or a line of totals, which claims nothing."""
    is_blank = cells.keys().isdisjoint(("status", "commit", "by", "date"))
    name = cells.get("obligation", "")
    is_total = rules >= 2 and name.casefold().rstrip(":") in ("total", "totals", "sum", "合计", "总计")
    return is_blank and (is_total or not _OBLIGATION.fullmatch(name))


def _result(cells: Mapping[str, str], line: int, folder: Path) -> Result:
    scenario, level, env = _obligation(cells.get("obligation", ""))
    result = Result(
        status="skipped", scenarios=(scenario,), level=level, env=env, line=line, commit=_commit(cells)
    )
    result.expected, result.actual, result.note = (
        cells.get("expected"),
        cells.get("actual"),
        cells.get("note"),
    )
    if (tree := _TREE.fullmatch(cells.get("tree", ""))) and result.commit and same_id(tree[2], result.commit):
        result.tree = tree[1]
    if "status" not in cells:
        # Its reason is only a remark: as a `reason` it would correct what was recorded before.
        result.by, result.message = cells.get("by", NOBODY), cells.get("reason")
        return result
    result.status = parse_status(unicodedata.normalize("NFKC", cells["status"]))
    needed = ("by", "date", "reason") if result.status == "not_applicable" else ("by", "date")
    for column in needed:
        if column not in cells:
            raise ValueError(f"a row with the status `{cells['status']}` needs `{column}` filled in")
    result.by, result.reviewer, result.reason = cells["by"], cells.get("reviewer"), cells.get("reason")
    result.time, has_hour = parse_date(cells["date"])
    if result.status == "failed" and not has_hour:
        # It may have been found at any hour, so nothing earlier that day can pass for its correction.
        result.time += DAY - 1
    result.facts = _facts(cells.get("facts", ""))
    result.defects = tuple(re.findall(r"[^\s,;，、]+", cells.get("defects", "")))
    names = filter(None, map(str.strip, re.split(r"[;\n]", cells.get("artifact", ""))))
    result.artifacts = tuple(_artifact(folder, name.replace("\\", "/")) for name in names)
    return result


def _obligation(text: str) -> tuple[str, str | None, dict[str, str]]:
    """`PAY-01@L3[host=wasm]` in its parts."""
    match = _OBLIGATION.fullmatch(text)
    parts = re.split(r",(?=[^,=]+=)", match[3]) if match and match[3] else []
    env = {key.strip(): value.strip() for key, _, value in (part.partition("=") for part in parts)}
    if not match or not all(env) or not all(env.values()):
        cause = f"`{text}` is not one obligation" if text else "the row names no obligation"
        raise ValueError(f"{cause}; write it as the checklist does, such as PAY-01@L3[host=wasm]")
    if "|" in (match[2] or ""):
        raise ValueError(f"`{text}` names several levels; keep the one that was tested")
    return match[1], match[2], env


def _commit(cells: Mapping[str, str]) -> str | None:
    text = cells.get("commit")
    if text and re.fullmatch(r"\d[\d.,]*E\+\d+|\d+[.,][\d.,]+", text, re.IGNORECASE):
        raise ValueError(f"the commit has become the number {text}; type its id again after an apostrophe")
    return parse_object_id(text) if text else None


def _facts(text: str) -> dict[str, str]:
    """`a=1; b=two words`. A name with no value is one that the tester was prompted for, and left."""
    facts: dict[str, str] = {}
    for part in re.split(r"[;；\n]|[,，]\s*(?=[\w.-]+\s*[=:])|\s+(?=[\w.-]+=)", text):
        if part.strip():
            match = re.fullmatch(r"([^=:]+)[=:](.*)", part)
            if not match:
                raise ValueError(f"`{part.strip()}` is not a fact; write NAME=VALUE; NAME=VALUE")
            name, value = match[1].strip(), match[2].strip()
            if value and facts.setdefault(name, value) != value:
                raise ValueError(f"the fact `{name}` is given two values")
    return facts


def _artifact(folder: Path, name: str) -> Artifact:
    try:
        path = (folder / name).resolve()
        if path.is_relative_to(folder.resolve()) and path.is_file():
            with path.open("rb") as file:
                return Artifact(name, hashlib.file_digest(file, "sha256").hexdigest())
    except (OSError, ValueError, RuntimeError):
        pass
    return Artifact(name, UNREAD)
