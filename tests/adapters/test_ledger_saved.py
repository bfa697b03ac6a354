"""A ledger as other tools save it: as one array, or with its numbers as text."""

import json
from dataclasses import asdict

import pytest
from adapters.samples import items, lines, told, write
from harness import codes

from qagate.capture import ledger
from qagate.model.errors import InputError, Unreadable

ROWS = [
    {"type": "run", "id": "r", "version": 1, "commit": "1234567"},
    {"run": "r", "test": "7", "status": "passed", "duration": 1.5, "facts": {"build": "12"}},
    {"run": "r", "test": "b", "status": "failed", "duration": 2},
    {"run": "r", "type": "measure", "name": "wait", "value": -0.25, "count": 3},
    {"type": "trial", "eval": "e", "arm": "a", "task": "t", "status": "passed", "tokens": {"input": 5}},
    {"type": "end", "run": "r", "exit_code": 1, "records": 3},
]
ARRAYS = {
    "on one line": json.dumps(ROWS).encode(),
    "indented": json.dumps(ROWS, indent=2).encode(),
    "a row a line": ("[\n" + ",\n".join(map(json.dumps, ROWS)) + "\n]\n").encode(),
    "by PowerShell": json.dumps(ROWS, indent=4).replace("\n", "\r\n").encode("utf-16"),
}
AS_TEXT = lines(*json.loads(json.dumps(ROWS), parse_int=str, parse_float=str))


def records(path):
    return [asdict(item) | {"line": None, "run": None} for item in items(path)]


@pytest.mark.parametrize("content", [*ARRAYS.values(), AS_TEXT], ids=[*ARRAYS, "numbers as text"])
def test_it_gives_the_clean_file_s_records(tmp_path, content):
    path = write(tmp_path, content)
    assert records(path) == records(write(tmp_path, lines(*ROWS), "clean"))
    assert "evidence-invalid" in told(path, "ledger", rules=1)


@pytest.mark.parametrize("text", ["1,5", "nan", "1e999", "", "1_000", "٣"], ids=ascii)
def test_text_that_is_not_plainly_a_number_is_refused(tmp_path, text):
    rows = [{"test": "a", "status": "passed", "duration": duration} for duration in ("1", text)]
    assert told(write(tmp_path, lines(*rows))) == "evidence-invalid passed"


def test_a_row_of_an_array_has_its_line(tmp_path):
    assert sorted(item.line for item in items(write(tmp_path, ARRAYS["a row a line"]))) == [2, 3, 4, 5, 6, 7]


def test_an_array_that_is_cut_anywhere_is_refused(tmp_path):
    whole = json.dumps(ROWS[:3])
    for content in [*(whole[:size] for size in range(2, len(whole))), whole + whole]:
        with pytest.raises(Unreadable):
            items(write(tmp_path, content), "ledger")


def test_an_array_with_a_long_first_row_is_found_in_a_folder(folder):
    failure = {"test": "b", "status": "failed", "message": "x" * 70_000}
    assert "test-failed" in codes(folder.put({"out/run.json": json.dumps([failure])}).verify("out"))


@pytest.mark.parametrize("content", ARRAYS.values(), ids=ARRAYS)
def test_nothing_is_appended_to_an_array(tmp_path, content):
    path = write(tmp_path, content)
    with pytest.raises(InputError, match="saved as"):
        ledger.append(path, ROWS[:1])
    assert path.read_bytes() == content
