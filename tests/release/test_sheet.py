"""The checklist as testers fill it in and spreadsheets save it."""

import pytest
from harness import ago, codes, states

from qagate.config.dates import parse_date
from qagate.model.options import Options
from qagate.model.values import time_text
from qagate.project.opening import open_project

HEADER = "obligation,title,commit,status,by,date,reviewer,reason,artifact,facts\n"
ROWS = "QA-1@L6[host=wasm],停止,{commit},Pass,tester,{day},,,,seconds=2\nQA-2,,{commit},,,,,,,\n"
CATALOG = {
    "QA-1": {"manual": True, "levels": "L6", "matrix": {"host": "wasm"}, "expect": {"seconds": "<= 5"}},
    "QA-2": {"manual": True},
}
SAVED = {"QA-1@L6[host=wasm]": "passed", "QA-2": "skipped"}


def sheet(repo, rows):
    return HEADER + rows.format(commit=repo.git("rev-parse", "HEAD"), day=ago()[:10])


@pytest.mark.parametrize(
    "save",
    [
        pytest.param(lambda text: text, id="clean"),
        pytest.param(
            lambda text: "\ufeff" + text.replace(",", ";").replace("\n", "\r\n"), id="Excel in Europe"
        ),
        pytest.param(lambda text: text.replace(",", "\t").encode("utf-16"), id="Unicode text"),
        pytest.param(lambda text: text.replace("\n", "\r"), id="old Mac"),
        pytest.param(lambda text: f"sep=,\nRelease 1.4,,\n\n{text},,,\n2 in all,,\n", id="title and totals"),
        pytest.param(lambda text: text.replace("\nQA-2", "\nSecond day,,\nQA-2"), id="section heading"),
        pytest.param(lambda text: text.replace(HEADER, HEADER.title()).replace(",", ", "), id="typed"),
        pytest.param(lambda text: "".join(f"x,{row}\n" for row in text.splitlines()), id="a column more"),
        pytest.param(lambda text: text.replace("\nQA", "\n'QA"), id="apostrophes"),
        pytest.param(lambda text: f"```csv\n{text}```\n", id="pasted from a chat"),
        pytest.param(lambda text: text.replace("Pass", "Ｐａｓｓ"), id="full-width letters"),
    ],
)
def test_a_saved_sheet_gives_the_clean_ones_result(repo, save):
    repo.policy(CATALOG)
    decision = repo.put({"qa.csv": save(sheet(repo, ROWS))}).verify("qa.csv")
    assert (states(decision), codes(decision)) == (SAVED, {"obligation-skipped"})


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        pytest.param("QA-2,,{commit},done,t,{day}", "`done` is not a status", id="status"),
        pytest.param("QA-2,,{commit},ok,,{day}", "needs `by`", id="no tester"),
        pytest.param("QA-2,,{commit},ok,t,", "needs `date`", id="no date"),
        pytest.param("QA-2,,{commit},n/a,t,{day}", "needs `reason`", id="no reason"),
        pytest.param("QA-2,,{commit},ok,t,03/04/2026", "`03/04/2026` is ambiguous", id="ambiguous date"),
        pytest.param("QA-2,,1.23457E+39,ok,t,{day}", "has become the number", id="mangled commit"),
        pytest.param("QA-2,,main,ok,t,{day}", "not a git id", id="a name for a commit"),
        pytest.param("QA-1 to QA-2,,{commit},ok,t,{day}", "not one obligation", id="range"),
        pytest.param(",,{commit},fail,t,{day}", "names no obligation", id="failure of nothing"),
        pytest.param("QA-1@L2|L6,,{commit},ok,t,{day}", "several levels", id="several levels"),
        pytest.param("QA-2,,{commit},ok,t,{day},,,,quick", "`quick` is not a fact", id="fact"),
        pytest.param('QA-2,"open,{commit},ok,t,{day}', "not valid CSV", id="open quote"),
    ],
)
def test_a_bad_row_blocks_with_its_line_and_cause(repo, row, cause):
    repo.policy(CATALOG)
    decision = repo.put({"qa.csv": sheet(repo, row)}).verify("qa.csv")
    (finding,) = (one for one in decision.findings if one.code.startswith("evidence-"))
    assert cause in finding.message
    assert (finding.effect, str(finding.sources[0])) == ("block", "qa.csv:2")


def test_a_legacy_encoding_is_named(repo):
    repo.policy(CATALOG)
    decision = repo.put({"qa.csv": sheet(repo, ROWS.replace("停止", "Arrêt")).encode("cp1252")}).verify(
        "qa.csv"
    )
    assert any("UTF-8" in finding.message for finding in decision.findings)


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        *(
            (text, "2026-12-25T00:00:00Z")
            for text in (
                *("2026-12-25", "2026/12/25", "2026.12.25", "20261225", "2026年12月25日", "46381"),
                *("25/12/2026", "12/25/2026", "12/25/26", "25.12.26", "25-Dec-26", "12/25/2026 0:00"),
                *("Dec 25, 2026", "Friday, December 25th, 2026", "25 DECEMBER 2026"),
            )
        ),
        ("03.04.2026", "2026-04-03T00:00:00Z"),
        ("4/4/2026", "2026-04-04T00:00:00Z"),
        ("12/25/2026 1:30 PM", "2026-12-25T13:30:00Z"),
        ("2026-12-25T09:00:05+08:00", "2026-12-25T01:00:05Z"),
        ("46381,5", "2026-12-25T12:00:00Z"),
    ],
)
def test_a_date_with_one_reading(text, moment):
    assert time_text(parse_date(text)[0]) == moment


@pytest.mark.parametrize(
    "text",
    ["03/04/2026", "25/12/26", "25-Dec", "2026", "today", "2026-02-30", "2026-12-25 25:00", "########"],
)
def test_any_other_date_is_refused_by_name(text):
    with pytest.raises(ValueError, match=f"`{text}`"):
        parse_date(text)


def test_each_row_counts_for_its_own_commit(repo):
    repo.policy({"QA-1": {"manual": True}, "QA-2": {"manual": True}})
    old = sheet(repo, "QA-1,,{commit},ok,t,{day}\n")
    repo.commit({"app/cart.py": "v2"})
    repo.put({"qa.csv": old + sheet(repo, "QA-2,,{commit},ok,t,{day}\n")})
    assert states(repo.verify("qa.csv")) == {"QA-1": "stale", "QA-2": "passed"}


@pytest.mark.parametrize(
    "rows",
    [
        pytest.param("QA-2,,{commit},ok,t,{day} 09:00,,a slip\n", id="a correction that may be earlier"),
        pytest.param("QA-2,,{commit},,t,2999-01-01,,next week\n", id="a remark in an empty row"),
    ],
)
def test_a_failure_is_not_corrected_by(repo, rows):
    repo.policy(CATALOG)
    repo.put({"qa.csv": sheet(repo, "QA-2,,{commit},fail,t,{day}\n" + rows)})
    assert states(repo.verify("qa.csv"))["QA-2"] == "failed"


@pytest.mark.parametrize(
    ("name", "blockers"),
    [
        pytest.param("shots\\a.png", set(), id="beside the sheet"),
        pytest.param("shots/b.png", {"artifact-invalid"}, id="absent"),
        pytest.param("../app/cart.py", {"artifact-invalid"}, id="outside its folder"),
    ],
)
def test_an_artifact_is_hashed_where_it_lies(repo, name, blockers):
    repo.policy({"QA-2": {"manual": True}}, {"signoff": {"artifact": True}})
    repo.put({"qa/qa.csv": sheet(repo, "QA-2,,{commit},ok,t,{day},,," + name), "qa/shots/a.png": b"png"})
    assert codes(repo.verify("qa/qa.csv")) == blockers


def test_an_imported_sheet_gives_the_same_states(repo, tmp_path):
    repo.policy(CATALOG, {"signoff": {"artifact": True}})
    (tmp_path / "a.png").write_bytes(b"png")
    (tmp_path / "qa.csv").write_bytes(sheet(repo, ROWS.replace(",,,,seconds", ",,,a.png,seconds")).encode())
    repo.cli("import", tmp_path / "qa.csv", expect=0)
    (tmp_path / "a.png").unlink()
    decision = repo.verify()
    assert (states(decision), codes(decision)) == (SAVED, {"obligation-skipped"})


def test_an_imported_failure_can_be_corrected_the_same_day(repo):
    repo.policy({"QA-2": {"manual": True}})
    repo.put({"qa.csv": sheet(repo, "QA-2,,{commit},fail,t,{day}")}).cli("import", "qa.csv")
    assert not repo.verify().passed
    repo.cli("record", "QA-2", "--status", "passed", "--reason", "the wrong row", expect=0)
    assert repo.verify().passed


def test_a_sheet_that_was_mended_and_imported_again_no_longer_blocks(repo):
    repo.policy({"QA-1": {"manual": True}, "QA-2": {"manual": True}})
    rows = "QA-1,,{commit},ok,t,{day},,,shot.png\nQA-2,,{commit},ok,t,"
    done = repo.put({"qa.csv": sheet(repo, rows + "03/04/2026")}).cli("import", "qa.csv", expect=1)
    assert all(cause in done.stdout + done.stderr for cause in ("shot.png", "03/04/2026"))
    (incomplete,) = (one for one in repo.verify().findings if one.code == "run-incomplete")
    assert incomplete.fix.startswith("import the same paths again")
    repo.put({"qa.csv": sheet(repo, rows + "{day}"), "shot.png": b"png"}).cli("import", "qa.csv", expect=0)
    assert repo.verify().passed


def test_a_pasted_catalog_and_defect_list_read_as_the_clean_ones(repo):
    catalog, defects = (
        "id,priority,title,reworded\nA-1,P0,Pay now,1\n",
        "id,severity,status\nB-1,major,in review\n",
    )

    def read(save):
        repo.policy(files={"c.csv": save(catalog), "d.csv": save(defects)}, catalog="c.csv", defects="d.csv")
        setup = open_project(Options(), repo.path).setup
        return setup.catalog.scenarios, [defect for defect, _ in setup.defects]

    assert read(lambda text: f"```\n{text}```\n".replace(" ", "\xa0").replace(",1", ",1.00")) == read(str)


def test_a_full_width_semicolon_parts_a_list(repo):
    defects = "id,severity,status,scenarios\nB-1,minor,closed,QA-1；QA-2\nB-2,minor,closed,\n"
    repo.policy({"QA-1": {}, "QA-2": {"manual": True}}, files={"d.csv": defects}, defects="d.csv")
    text = sheet(repo, "QA-2,,{commit},ok,t,{day},,,a.png；b.png,B-1；B-2").replace("facts", "defects")
    decision = repo.put({"qa.csv": text, "a.png": b"a", "b.png": b"b"}).verify("qa.csv")
    (result,) = decision.manual_results
    assert ([one.path for one in result.artifacts], result.defects) == (["a.png", "b.png"], ("B-1", "B-2"))
    assert decision.defects[0].scenarios == ("QA-1", "QA-2")
