"""Workbooks as qagate writes them, and as testers and spreadsheets save them."""

import io
import re
import shutil
import subprocess
import sys
import zipfile
from datetime import UTC, datetime

import openpyxl
import pytest
from harness import states

from qagate.config.catalog import parse_catalog
from qagate.config.defects import parse_defects
from qagate.config.text import Fetched
from qagate.config.workbook import read_workbook
from qagate.model.errors import InputError

HEADER = ["obligation", "commit", "status", "by", "date"]
CATALOG = {"QA-1": {"manual": True}, "102": {"manual": True}}
SAVED = {"QA-1": "passed", "102": "failed"}
TODAY = datetime.now(UTC).date()
SHEET = "xl/worksheets/sheet1.xml"


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def workbook(*sheets, merged=(), formats=None):
    """`merged` and `formats` are of the first sheet."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for number, rows in enumerate(sheets, 1):
        page = book.create_sheet(f"Day {number}")
        for row in rows:
            page.append(row)
    for cells in merged:
        book.worksheets[0].merge_cells(cells)
    for cell, shown_as in (formats or {}).items():
        book.worksheets[0][cell].number_format = shown_as
    return saved(book)


def edited(data, name, edit):
    """With one part changed, or left out if `edit` gives None."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        for member in old.namelist():
            content = edit(old.read(member)) if member == name else old.read(member)
            if content is not None:
                new.writestr(member, content)
    return file.getvalue()


def replaced(data, old, new):
    assert re.search(old, zipfile.ZipFile(io.BytesIO(data)).read(SHEET))
    return edited(data, SHEET, lambda xml: re.sub(old, new, xml, count=1))


def rows(repo):
    commit = repo.policy(CATALOG)
    return ["QA-1", commit, "passed", "tester", TODAY], [102, commit, "failed", "tester", TODAY]


def blank(repo):
    command = [sys.executable, "-m", "qagate", "checklist", "--format", "xlsx"]
    book = openpyxl.load_workbook(io.BytesIO(subprocess.check_output(command, cwd=repo.path)))
    head, first = list(book.active.iter_rows())[:2]
    return book, {name.value: cell for name, cell in zip(head, first, strict=True)}


@pytest.mark.parametrize(
    "save",
    [
        pytest.param(lambda a, b: workbook([HEADER, a, b]), id="real dates and a numeric id"),
        pytest.param(
            lambda a, b: workbook(
                [["Release 1.4"], [], HEADER, a, [], ["Day2"], b], merged=["A1:E1", "A6:E6"]
            ),
            id="a title, an empty row and a section",
        ),
        pytest.param(
            lambda a, b: workbook([HEADER, a, b], merged=["B2:B3", "D2:D3", "E2:E3"]), id="merged down"
        ),
        pytest.param(
            lambda a, b: workbook([HEADER, [], a, b], merged=[f"{c}1:{c}2" for c in "ABCDE"]),
            id="a tall header",
        ),
        pytest.param(lambda a, b: workbook([["Read me"]], [HEADER, a], [HEADER, b]), id="several sheets"),
        pytest.param(
            lambda a, b: replaced(
                workbook([HEADER, a, b], merged=["A9:B9"]), b'ref="A9:B9"', b'ref="A9:XFD1048576"'
            ),
            id="an endless merge",
        ),
        pytest.param(lambda a, b: workbook([HEADER, a, b, ["Total", *[None] * 4, 2]]), id="totals"),
        pytest.param(lambda a, b: workbook([[None, *row] for row in (HEADER, a, b)]), id="a margin"),
        pytest.param(
            lambda a, b: replaced(workbook([HEADER, a, b]), rb'ref="A1:E3"', b'ref="A1:E2"'),
            id="a declared size that is too small",
        ),
        pytest.param(
            lambda a, b: replaced(workbook([HEADER, a, b]), rb'<row r="3"', b'<row hidden="1" r="3"'),
            id="a row that a filter hides",
        ),
    ],
)
def test_a_saved_workbook_gives_the_clean_ones_result(repo, save):
    decision = repo.put({"qa.xlsx": save(*rows(repo))}).verify("qa.xlsx")
    assert (states(decision), [one.code for one in decision.findings]) == (SAVED, ["obligation-failed"])


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        pytest.param(lambda data: data[:-200], "damaged", id="cut off"),
        pytest.param(lambda data: b"", "damaged", id="empty"),
        pytest.param(lambda data: data.decode("latin-1").encode("utf-16"), "damaged", id="sent as text"),
        pytest.param(
            lambda data: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "encrypted", id="encrypted"
        ),
        pytest.param(lambda data: edited(data, SHEET, lambda xml: None), "damaged", id="a lost sheet"),
        pytest.param(lambda data: edited(data, SHEET, lambda xml: xml[:-60]), "damaged", id="a cut sheet"),
        pytest.param(lambda data: edited(data, SHEET, lambda xml: xml + b" " * 2**25), "32 MiB", id="huge"),
        pytest.param(
            lambda data: edited(data, SHEET, lambda xml: b'<!DOCTYPE a [<!ENTITY b "c">]>' + xml),
            "Entities",
            id="entities",
        ),
        pytest.param(
            lambda data: replaced(data, b'<row r="3"', b'<row r="2000000000"'),
            "2,000,000 cells",
            id="an endless gap",
        ),
    ],
)
@pytest.mark.parametrize("named", ["qa/qa.xlsx", "qa"])
def test_a_bad_workbook_blocks_with_its_cause(repo, spoil, cause, named):
    decision = repo.put({"qa/qa.xlsx": spoil(workbook([HEADER, *rows(repo)]))}).verify(named)
    (finding,) = (one for one in decision.findings if one.code == "evidence-unreadable")
    assert cause in finding.message


def test_in_a_folder_only_workbooks_of_results_are_read(repo):
    files = {
        "qa/a.xlsx": workbook([HEADER, *rows(repo)]),
        "qa/b.xlsx": workbook([["price"]]),
        "qa/~$a.xlsx": "x",
    }
    decision = repo.put(files).verify("qa")
    assert (states(decision), decision.passed_over) == (SAVED, ("qa/b.xlsx", "qa/~$a.xlsx"))
    assert "no header row" in repo.verify("qa/b.xlsx").findings[0].message


def test_a_bad_row_is_named_with_its_worksheet(repo):
    first, second = rows(repo)
    second[1] = 1.234567890123456e39
    finding = (
        repo.put({"qa.xlsx": workbook([HEADER, first], [[], HEADER, second])}).verify("qa.xlsx").findings[0]
    )
    assert str(finding.sources[0]) == "qa.xlsx:3"
    assert "`Day 2`, the commit has become the number" in finding.message


def test_a_formula_is_no_status_though_a_spreadsheet_has_worked_it_out(repo):
    first, _ = rows(repo)
    first[2] = "=A1"
    data = replaced(
        workbook([HEADER, first]), rb"><f>A1</f><v ?/?>(</v>)?", b' t="str"><f>A1</f><v>passed</v>'
    )
    assert read_workbook(data, "qa.xlsx", bool)[0].rows[0].cells[2] == "passed"
    assert "the status is a formula" in repo.put({"qa.xlsx": data}).verify("qa.xlsx").findings[0].message


@pytest.mark.parametrize(
    ("value", "shown_as", "text"),
    [
        (7, "000", "007"),
        (1.1, "0.00", "1.10"),
        (5.4, "0", "5.4"),
        (0.1 + 0.2, "General", "0.3"),
        (True, "General", "true"),
        (46381.5, "yyyy-mm-dd h:mm", "2026-12-25 12:00:00"),
        ("=1+1", "General", "=1+1"),
    ],
)
def test_a_cell_is_read_as_it_is_shown_but_never_rounded(value, shown_as, text):
    (table,) = read_workbook(workbook([["id"], [value]], formats={"A2": shown_as}), "a.xlsx", bool)
    assert table.rows[0].cells == [text]


def test_one_workbook_holds_a_catalog_and_its_defects():
    scenarios = [["Scenarios"], ["ID", "Priority", "Steps"], [1, "P0", "1. Open\n2. Pay"], [2]]
    defects = [["ID", "Severity", "Status"], [31, "一般", "已关闭"]]
    file = Fetched(
        "qa.xlsx", workbook(scenarios, defects, [["qagate: ignore"], ["ID"], [9]], merged=["B3:B4"])
    )
    found = [(one.id, one.priority, one.steps) for one in parse_catalog(file).content.scenarios]
    assert found == [("1", "P0", ("Open", "Pay")), ("2", "P0", ())]
    assert [(one.id, one.severity, one.closed) for one, _ in parse_defects(file)] == [("31", "major", True)]


def test_a_worksheet_of_scenarios_is_not_dropped_for_a_mistyped_heading():
    data = workbook([["ID", "Priority"], ["A-1", "P0"]], [["ID", "Priorty"], ["A-2", "P0"]])
    with pytest.raises(InputError, match="`Day 2`, this table has no `Priority`"):
        parse_catalog(Fetched("c.xlsx", data))


def test_without_the_extra_a_workbook_is_told_how_to_install_it(repo):
    repo.put({"qa.xlsx": workbook([HEADER, *rows(repo)]), "hidden/openpyxl.py": "raise ImportError"})
    for command, status in ((["verify", "qa.xlsx"], 1), (["checklist", "--format", "xlsx"], 2)):
        done = repo.cli(*command, env={"PYTHONPATH": "hidden"}, expect=status)
        assert 'pip install ".[excel]"' in done.stdout + done.stderr


def test_what_qagate_writes_is_text_and_asks_for_all_that_the_gate_will(repo):
    scenario = {"manual": True, "title": "=1+1\x07", "assertion": "#N/A", "expect": {"seconds": "<= 5"}}
    gate = {"signoff": {"reviewer": True, "facts": ["browser", "note"]}}
    repo.policy({"007": scenario}, gate, rules=[{"where": {"id": "007"}, "artifacts": "*.png"}])
    _, cells = blank(repo)
    assert {cell.data_type for cell in cells.values() if cell.value} == {"s"}
    assert [cells[name].value for name in ("obligation", "title", "browser", "facts", "pass_needs")] == [
        *("007", "=1+1\\x07", None, "note=; seconds="),
        "a reviewer\nan artifact named like *.png\nseconds <= 5",
    ]


def test_a_decision_on_a_workbook_and_its_artifact_replays(repo):
    commit = repo.policy({"QA-1": {"manual": True}})
    data = workbook([[*HEADER, "artifact"], ["QA-1", commit, "passed", "tester", TODAY, "shot.txt"]])
    repo.put({"qa.xlsx": data, "shot.txt": "seen"}).cli("verify", "qa.xlsx", expect=0)
    repo.cli("seal", "release.zip", expect=0)
    assert "PASS" in repo.cli("replay", "release.zip", expect=0).stdout


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_a_checklist_comes_back_through_libreoffice(repo, tmp_path):
    repo.policy({"007": {"manual": True, "title": "=1+1"}}, {"signoff": {"facts": "build"}})
    book, cells = blank(repo)
    for name, value in {"status": "passed", "by": "测试", "date": TODAY, "build": "1.10"}.items():
        cells[name].value = value
    book.save(tmp_path / "qa.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    done = repo.sh("soffice", profile, "--headless", "--convert-to", "xlsx", tmp_path / "qa.xlsx")
    assert done.returncode == 0, done.stderr
    decision = repo.verify("qa.xlsx")
    assert decision.passed
    assert [(one.by, one.facts) for one in decision.manual_results] == [("测试", {"build": "1.10"})]
