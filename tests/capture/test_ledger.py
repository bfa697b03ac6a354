import gzip
import json
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from capture.driving import posix_only, project_of, rows

from qagate.capture.destination import default_ledger
from qagate.capture.ledger import append
from qagate.model.errors import InputError

ROW = {"test": "a", "status": "passed"}
LINE = b'{"test":"a","status":"passed"}\n'
TOKEN = "ghp_" + "a1" * 18


@pytest.mark.parametrize(
    ("before", "between"),
    [
        pytest.param(b"", b"", id="empty"),
        pytest.param(LINE, b"", id="whole"),
        pytest.param(LINE + b'{"test":"b","sta', b"\n", id="torn"),
        pytest.param(b"{", b"\n", id="torn after one byte"),
        pytest.param(b"\xef\xbb\xbf" + LINE.replace(b"\n", b"\r\n"), b"", id="saved on Windows"),
        pytest.param(b"<<<<<<< HEAD\n" + LINE, b"", id="damaged first line"),
    ],
)
def test_a_row_starts_its_own_line(folder, before, between):
    append(folder.put({"run.jsonl": before}).path / "run.jsonl", [ROW])
    assert (folder.path / "run.jsonl").read_bytes() == before + between + LINE


@pytest.mark.parametrize(
    ("before", "cause"),
    [
        pytest.param(LINE.decode().encode("utf-16"), "UTF-16", id="UTF-16"),
        pytest.param(LINE.decode().encode("utf-16-le"), "UTF-16", id="UTF-16 with no mark"),
        pytest.param(gzip.compress(LINE * 100), "compressed", id="gzip"),
        pytest.param(b"<testsuite/>\n", "not a ledger", id="a report"),
        pytest.param(b'{\n  "name": "app"\n}\n', "not a ledger", id="a JSON document"),
    ],
)
def test_a_file_that_a_row_would_ruin_is_refused(folder, before, cause):
    path = folder.put({"run.jsonl": before}).path / "run.jsonl"
    with pytest.raises(InputError, match=cause):
        append(path, [ROW])
    assert path.read_bytes() == before


def test_a_folder_is_refused(folder):
    with pytest.raises(InputError, match="plain file"):
        append(folder.path, [ROW])


@pytest.mark.parametrize(
    ("message", "stored"),
    [
        pytest.param(f"token\n{TOKEN}", "token\n[redacted]", id="a token"),
        pytest.param("-----BEGIN " + "PRIVATE KEY-----\nabc", "[redacted]", id="a key cut short"),
        pytest.param("half \udc80", "half ?", id="half of a surrogate pair"),
        pytest.param("通过\u2028", "通过\u2028", id="other text"),
    ],
)
def test_rows_stay_valid_and_hold_no_secret(folder, message, stored):
    append(folder.path / "run.jsonl", [ROW | {"message": message}, ROW])
    assert rows(folder) == [ROW | {"message": stored}, ROW]


@pytest.mark.parametrize("before", [None, LINE], ids=["new", "existing"])
def test_rows_are_added_all_or_not_at_all(folder, before):
    path = folder.put({"run.jsonl": before} if before else {}).path / "run.jsonl"
    with pytest.raises(InputError, match="16 MiB"):
        append(path, [ROW] * 3000 + [{"message": "x" * 17_000_000}])
    assert (path.read_bytes() if path.exists() else None) == before


@posix_only
def test_a_full_disk_loses_nothing(repo):
    report = "".join(f'<testcase name="t{n}"/>' for n in range(500))
    repo.put({"run.jsonl": LINE, "r.xml": f"<testsuite>{report}</testsuite>"})
    limited = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (4096, 4096)); import qagate.__main__"
    done = repo.sh(sys.executable, "-B", "-c", limited, "import", "r.xml")
    assert (done.returncode, repo.text("run.jsonl")) == (2, LINE.decode())
    assert "run.jsonl: the ledger cannot be written" in done.stderr


def test_parallel_writers_never_mix_and_leave_no_trace(repo):
    def write(writer):
        append(repo.path / "out/run.jsonl", ({"writer": writer, "n": n} for n in range(3000)))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    writers = [json.loads(line)["writer"] for line in repo.text("out/run.jsonl").splitlines()]
    assert writers == [writer for writer in writers[::3000] for _ in range(3000)]
    assert sorted(writers[::3000]) == [0, 1, 2, 3]
    assert repo.git("status", "--porcelain", "-uall") == "?? out/run.jsonl"


@pytest.mark.parametrize(
    ("evidence", "expected"),
    [
        ([], "run.jsonl"),
        (["reports/*.xml", "qa/ledger.jsonl"], "qa/ledger.jsonl"),
        (["manual.jsonl", "run.jsonl"], "run.jsonl"),
        (["evidence"], "evidence/run.jsonl"),
        (["evidence/**/*.jsonl"], "evidence/run.jsonl"),
        (["shard-*.jsonl"], "shard-run.jsonl"),
        (["go.jsonl"], "run.jsonl"),
    ],
)
def test_the_default_ledger_is_one_that_verify_reads(repo, evidence, expected):
    repo.policy(evidence=evidence, suites={"go": {"report": "go.jsonl"}})
    assert default_ledger(project_of(repo, "app")) == repo.path / expected
