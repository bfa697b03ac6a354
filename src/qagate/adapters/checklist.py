"""The sheet that `qagate checklist --format csv` writes, after a tester has filled it in and saved it."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.config.dates import parse_date
from qagate.config.sheet import read_sheet
from qagate.config.table import heading
from qagate.config.text import Fetched
from qagate.model.checklist import COLUMNS
from qagate.model.errors import InputError, Unreadable
from qagate.model.records import Artifact, Item, Notice, Result
from qagate.model.values import DAY, parse_object_id, parse_status

manifest = Manifest(
    name="checklist",
    version="1",
    tells=("manual results", "commits", "testers", "artifacts", "facts"),
    needs="qagate checklist --format csv, filled in and saved as CSV",
    is_report=False,
)

# Stands for the tester of a row that was left empty, since only a result with `by` is manual.
NOBODY = "nobody"
# The digest of an artifact that cannot be read. No file has it, so the gate says what is wrong.
UNREAD = "0" * 64

_NAMES = {name: name for name in (*COLUMNS, "defects")} | {
    "artifacts": "artifact",
    "fact": "facts",
    "defect": "defects",
}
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


def read(document: Document) -> Iterator[Item]:
    name = document.path.name
    try:
        table = read_sheet(Fetched(name, document.whole()).text(), name, _is_header)
        if table is None:
            raise Unreadable("it has no header row with the columns obligation, commit and status")
        for row, written in table.records(_NAMES):
            # An apostrophe is how a cell is kept from becoming a number or a formula.
            cells = {key: text for key, cell in written.items() if (text := cell.removeprefix("'").strip())}
            try:
                if not _is_note(cells):
                    yield _result(cells, row.line, document.path.parent)
            except ValueError as error:
                yield Notice("evidence-invalid", str(error), row.line, "correct the row, and save it again")
    except InputError as error:
        cause, fix, at = error.problems[0]
        raise Unreadable(cause, at.line if at else None, fix) from None


def _is_note(cells: Mapping[str, str]) -> bool:
    """A section's heading or a line of totals, which claims nothing."""
    is_blank = cells.keys().isdisjoint(("status", "commit", "by", "date"))
    return is_blank and not _OBLIGATION.fullmatch(cells.get("obligation", ""))


def _result(cells: Mapping[str, str], line: int, folder: Path) -> Result:
    scenario, level, env = _obligation(cells.get("obligation", ""))
    result = Result(
        status="skipped", scenarios=(scenario,), level=level, env=env, line=line, commit=_commit(cells)
    )
    if "status" not in cells:
        # Its reason is only a remark: as a `reason` it would correct what was recorded before.
        result.by, result.message = cells.get("by", NOBODY), cells.get("reason")
        return result
    result.status = parse_status(unicodedata.normalize("NFKC", cells["status"]))
    for column in ("by", "date", *(["reason"] if result.status == "not_applicable" else [])):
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
