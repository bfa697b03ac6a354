"""Finding evidence, and what becomes of a file that is damaged."""

import gzip
import json
import os

import pytest
from gate.rows import NEW, found, ok
from harness import Sandbox, codes, junit_xml, states
from hypothesis import given
from hypothesis import strategies as st

from qagate.adapters.ledger.rows import EndRow, ResultRow, RunRow
from qagate.model.limits import LIKE_FINDINGS, LINE_BYTES

GREEN = junit_xml(a="")
ROW = '{"test": "a", "status": "passed"}'


@pytest.mark.parametrize(
    ("name", "content", "outcome"),
    [
        ("b.xml", junit_xml(b="<failure/>"), "test-failed"),
        ("named-like-allure-result.json", '{"test": "b", "status": "failed"}', "test-failed"),
        ("deep/er/b.txt", junit_xml(b="<failure/>"), "test-failed"),
        ("b.xml.gz", gzip.compress(junit_xml(b="<failure/>").encode()), "test-failed"),
        ("b.xml.gz", gzip.compress(GREEN.encode())[:-9], "evidence-unreadable"),
        ("b.xml", "<?xml version='1.0'?><testsu", "evidence-unreadable"),
        ("b.XML", b"\0" * 100, "evidence-unreadable"),
        ("b.json", '{"suites": [', "evidence-unreadable"),
        ("b.json", " \n", "evidence-unreadable"),
        ("b.jsonl", '{"test": "b", "sta', "evidence-unreadable"),
        ("b.tap", "Segmentation fault", "evidence-unreadable"),
        ("b.jsonl", f"torn\n{ROW}", "evidence-invalid"),
        ("b.xml", "<coverage/>", None),
        ("b.json", '{\n"name": "package"\n}', None),
        ("b.jsonl", '{"msg": "hello"}\n', None),
        ("b.log", "", None),
        ("b.png", b"\x89PNG\r\n\x1a\n\0\0", None),
        ("b.xml", "<!-- qagate:decision -->" + GREEN, None),
    ],
    # Compressed bytes hold the time at which they were made, so they stay out of the id.
    ids=lambda value: "bytes" if isinstance(value, bytes) else ascii(value)[:20],
)
def test_a_file_in_a_folder(folder, name, content, outcome):
    decision = folder.put({"out/a.xml": GREEN, f"out/{name}": content}).verify("out")
    assert codes(decision) == ({outcome} if outcome else set())
    assert decision.passed_over == (() if outcome else (f"out/{name}",))


@pytest.mark.parametrize("name", ["gone.xml", "out/*.json", "empty", "pictures"])
def test_an_input_that_names_no_evidence(folder, name):
    (folder.put({"out/a.xml": GREEN, "pictures/a.png": "x"}).path / "empty").mkdir()
    assert codes(folder.verify("out/a.xml", name)) == {"evidence-missing"}


def test_an_audit_log_is_sent_to_the_right_command(folder):
    rows = [{"type": "thread.started", "thread_id": "t"}, {"type": "turn.started"}]
    assert "qagate audit" in folder.put({"a.jsonl": rows}).verify("a.jsonl").findings[0].fix


def test_qagate_s_own_report_is_not_evidence_even_in_a_named_format(folder):
    folder.put({"own.xml": "<!-- qagate:decision -->" + GREEN})
    assert "evidence-unreadable" in codes(folder.verify("own.xml", input_format="junit"))


def test_a_file_that_is_named_is_never_passed_over(folder):
    folder.put({"out/a.xml": GREEN, "out/cov.xml": "<coverage/>"})
    decision = folder.verify("out", "out/cov.xml")
    assert (codes(decision), decision.passed_over) == ({"evidence-unreadable"}, ())


@pytest.mark.skipif(os.name == "nt", reason="needs links")
def test_a_file_reached_twice_counts_once(folder):
    (folder.put({"out/a[1].xml": GREEN}).path / "out/loop").symlink_to(".")
    assert folder.verify("out", "./out/a[1].xml", "out/a*.xml", "out/loop").counts.passed == 1


@pytest.mark.parametrize(
    ("years", "blocks"),
    [
        pytest.param([None], True, id="fresh"),
        pytest.param([None, 2001], True, id="partly stale"),
        pytest.param([2001], False, id="stale throughout, and replaced"),
    ],
)
def test_totals_that_claim_a_failure_count_while_any_of_the_report_does(repo, years, blocks):
    dates = [f' timestamp="{year}-01-01T00:00:00"' if year else "" for year in years]
    suites = "".join(GREEN.replace("<testsuite>", f"<testsuite{date}>") for date in dates)
    repo.put({"lying.xml": f'<testsuites failures="1">{suites}</testsuites>', "good.xml": GREEN})
    assert codes(repo.verify("*.xml", produced_at="HEAD")) == ({"run-failed"} if blocks else set())


def test_a_bad_line_blocks_even_among_stale_results(folder):
    folder.put({"old.jsonl": [ok("a", dirty=True), {"test": "b"}], "new.jsonl": [ok("a", commit=NEW)]})
    assert codes(folder.verify("*.jsonl", no_git=True, commit=NEW)) == {"evidence-invalid"}


def test_an_empty_report_beside_a_good_one_only_warns(folder):
    decision = folder.put({"a.xml": GREEN, "b.xml": junit_xml()}).verify("*.xml")
    assert found(decision) == ["warn provenance-missing", "warn report-empty"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
def test_a_ledger_as_windows_saves_it(folder, encoding):
    text = f'{ROW}\r\n\r\n{{"test": "结账", "status": "通过"}}\r\n'
    assert folder.put({"run.jsonl": text.encode(encoding)}).verify().counts.passed == 2


def test_ledgers_with_byte_order_marks_can_be_joined(folder):
    assert folder.put({"run.jsonl": f"{ROW}\n".encode("utf-8-sig") * 2}).verify().passed


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"status": "green"}, "`green` is not a status"),
        ({"status": True}, "not a status"),
        ({"test": ""}, "needs a `test` or a `scenario`"),
        ({"test": 7}, "test:"),
        ({"time": "2026"}, "not an ISO 8601 time"),
        ({"time": 1767225600}, "not an ISO 8601 time"),
        ({"commit": 1234567}, "not a git id"),
        ({"commit": "abc123"}, "not a git id"),
        ({"dirty": "no"}, "dirty:"),
        ({"env": {"os": ["a"]}}, "env.os:"),
        ({"duration": "1s"}, "duration:"),
        ({"version": 2}, "version:"),
        ({"type": "reslt"}, "did you mean `result`"),
        ({"run": "later"}, "has not begun"),
        ({"by": "tester", "scenario": "S-1"}, "needs a `time`"),
        ({"status": "n/a", "reason": " "}, "needs a `reason`"),
        ({"artifacts": [{"path": "a"}]}, "sha256` is missing"),
        ({"type": "run", "id": "r", "shard": "3/2"}, "not a shard"),
        ({"type": "signal", "id": "I", "kind": "incident", "scenario": "S", "time": None}, "needs a `time`"),
    ],
    ids=str,
)
def test_a_bad_row_is_located_even_after_a_good_one_like_it(folder, fields, cause):
    good = ok("a", time="2026-01-01T00:00:00Z", duration=0.1) | ({"time": None} if "by" in fields else {})
    decision = folder.put({"run.jsonl": [good, good | fields, good]}).verify()
    (finding,) = [finding for finding in decision.findings if finding.effect == "block"]
    assert (finding.code, str(finding.sources[0]), decision.counts.passed) == (
        "evidence-invalid",
        "run.jsonl:2",
        2,
    )
    assert cause in finding.message


def test_lines_keep_their_numbers_after_a_great_many_blank_ones(folder):
    decision = folder.put({"run.jsonl": ROW + "\n" * 1_000_000 + "torn"}).verify()
    assert decision.findings[0].sources[0].line == 1_000_001


def test_a_flood_of_bad_lines_is_counted(folder):
    decision = folder.put({"run.jsonl": f"{ROW}\n" + "{\n" * (LIKE_FINDINGS + 5)}).verify()
    assert decision.left_out == {"block": {"evidence-invalid": 5}}


def test_a_line_past_the_limit_is_refused_and_what_came_before_is_judged(folder):
    decision = folder.put({"run.jsonl": f"{ROW}\n" + "x" * (LINE_BYTES + 1)}).verify()
    finding = decision.findings[0]
    assert (finding.code, finding.sources[0].line, decision.counts.passed) == ("evidence-unreadable", 2, 1)
    assert "16 MiB" in finding.message


def test_records_inherit_from_the_last_run_of_their_id(folder):
    catalog = {
        "scenarios": [{"id": "S", "priority": "P0", "levels": ["L1", "L2"], "matrix": {"os": "a", "py": 3}}]
    }
    run = {"type": "run", "id": "r", "commit": NEW, "env": {"os": "a", "py": 2}}
    result, end = ok("t", run="r", scenario="S", env={"py": 3}), {"type": "end", "run": "r", "records": 1}
    rows = [run | {"level": "L1"}, result, end, run | {"level": "L2"}, result, end]
    folder.put({"qagate.yaml": {"version": 1, "catalog": "c.yaml"}, "c.yaml": catalog, "run.jsonl": rows})
    assert folder.verify(no_git=True, commit=NEW).findings == ()


def test_flags_and_suites_fill_in_only_what_an_input_leaves_out(folder):
    scenarios = [
        {"id": f"S-{n}", "priority": "P0", "levels": f"L{n}", "matrix": {"os": n}} for n in (1, 2, 3)
    ]
    policy = {
        "version": 1,
        "catalog": "c.yaml",
        "suites": {"e2e": {"report": "e2e", "level": "L2", "env": {"os": 2}}},
    }
    own = [ok("s_3", level="L3", env={"os": 3})]
    files = {"a.xml": junit_xml(s_1=""), "e2e/b.xml": junit_xml(s_2=""), "c.jsonl": own}
    folder.put(files | {"qagate.yaml": policy, "c.yaml": {"scenarios": scenarios}})
    decision = folder.verify(*files, no_git=True, commit=NEW, produced_at=NEW, level="L1", env={"os": "1"})
    assert set(states(decision).values()) == {"passed"}


values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 2)
    | st.sampled_from(["", "r", "passed", "run", "end", NEW, "1/1"]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["path", "a"]), inner, max_size=2)
    ),
    max_leaves=3,
)
KEYS = sorted({*ResultRow.__annotations__, *RunRow.__annotations__, *EndRow.__annotations__})


@given(st.lists(st.dictionaries(st.sampled_from(KEYS), values, max_size=5) | values, max_size=5))
def test_no_row_crashes_the_reader_or_hides_a_failure(tmp_path_factory, rows):
    place = Sandbox(tmp_path_factory.getbasetemp() / "rows")
    text = "".join(f"{json.dumps(row)}\n" for row in [ok("a"), *rows, ok("b", status="failed")])
    assert "test-failed" in codes(place.put({"run.jsonl": text}).verify())


@pytest.mark.parametrize(
    ("name", "report"),
    [
        ("b.xml", junit_xml(b='<failure message="no qagate:decision in the comment"/>')),
        ("b.xml", junit_xml(b="<failure><![CDATA[<!-- qagate:decision -->]]></failure>")),
        ("b.jsonl", [{"test": "b", "status": "failed", "tags": ["qagate:decision"]}]),
    ],
)
def test_a_report_that_quotes_the_marker_of_qagate_s_own_is_still_evidence(folder, name, report):
    folder.put({"out/a.xml": junit_xml(a=""), f"out/{name}": report})
    assert codes(folder.verify("out")) == {"test-failed"}
