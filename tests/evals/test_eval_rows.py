"""Trials, usage and measures in a ledger."""

import json
from dataclasses import fields

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qagate.adapters.ledger.batching import Batcher
from qagate.checks.evals.records import Tokens
from qagate.model.records import Notice

TRIAL = {"type": "trial", "eval": "e", "arm": "a", "task": "t", "status": "passed"}
MEASURE = {"type": "measure", "name": "n", "value": 1}


def read(*rows, check_row=None):
    return list(Batcher(check_row).read([(1, [json.dumps(row).encode() for row in rows])]))


@pytest.mark.parametrize(
    ("row", "field", "value"),
    [
        pytest.param(TRIAL | {"task": 7}, "task", "7", id="a numeric id"),
        pytest.param(TRIAL | {"status": "PASS"}, "status", "passed", id="another spelling"),
        pytest.param(TRIAL | {"status": "Error"}, "status", "error", id="an error is not a failure"),
        pytest.param(TRIAL | {"trial": 2.0}, "trial", 2, id="an integer from a data frame"),
        pytest.param(
            TRIAL | {"tokens": {"input": 5, "output": None}}, "tokens", Tokens(5), id="null is absent"
        ),
        pytest.param(MEASURE | {"stat": "P95.0"}, "stat", "p95", id="a summary"),
    ],
)
def test_rows_as_users_write_them(row, field, value):
    (record,) = read(row)
    assert getattr(record, field) == value


@pytest.mark.parametrize(
    ("row", "named"),
    [
        (TRIAL | {"status": "skipped"}, "status"),
        (TRIAL | {"trial": 0}, "trial"),
        (TRIAL | {"trial": True}, "trial"),
        (TRIAL | {"origin": "mock"}, "origin"),
        (TRIAL | {"tokens": {"input": -1}}, "tokens.input"),
        (TRIAL | {"tokens": {"input": 5, "cached": 50}}, "`cached` is a part"),
        (TRIAL | {"config": {"a": json.loads("[" * 300 + "]" * 300)}}, "limit of 200"),
        (TRIAL | {"cost_usd": 1e308}, "cost_usd"),
        ({"type": "usage", "eval": "e", "arm": "a"}, "`phase` is missing"),
        (MEASURE | {"value": "inf"}, "value"),
        (MEASURE | {"value": float("nan")}, "not JSON"),
        (MEASURE | {"stat": "p0"}, "stat"),
    ],
)
def test_a_bad_row_is_reported_after_a_good_one_of_its_shape(row, named):
    _, notice = read(TRIAL, row)
    assert (notice.code, notice.line) == ("evidence-invalid", 2)
    assert named in notice.message


def test_a_run_that_takes_over_an_id_gives_its_own_commit():
    runs = [{"type": "run", "id": "r", "commit": digit * 7} for digit in "ab"]
    _, first, _, second = read(runs[0], TRIAL | {"run": "r"}, runs[1], TRIAL | {"run": "r"})
    assert (first.commit, second.commit) == ("a" * 7, "b" * 7)


ODD = st.sampled_from([None, "", " x ", 0, -1, 1, 2.0, 2.5, 10**13, True, [], {}])
COUNTS = st.dictionaries(st.sampled_from(["input", "output", "cached", "reasoning", "total"]), ODD)
USUAL = {
    "task": ["t", "u"],
    "trial": [1, 3],
    "status": ["failed"],
    "run": ["r"],
    "commit": ["b" * 7],
    "dirty": [True],
    "time": ["2026-01-02T00:00:00Z"],
    "level": ["L1"],
    "env": [{"os": "mac"}],
    "facts": [{"build": 1}],
    "version": [1],
    "slice": ["s"],
    "origin": ["oracle"],
    "control": ["positive"],
    "config": [{"model": "m"}],
    "tokens": [{"input": 5, "output": 2, "cached": 1}],
    "cost_usd": [0.5],
    "duration": [3],
    "truncated": [True],
}
ROWS = st.builds(
    lambda usual, odd: TRIAL | usual | odd,
    st.fixed_dictionaries({}, optional={name: st.sampled_from(values) for name, values in USUAL.items()}),
    st.dictionaries(st.sampled_from(list(USUAL)), ODD, max_size=1)
    | st.fixed_dictionaries({"tokens": COUNTS}),
)


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.lists(ROWS, min_size=1, max_size=3))
def test_the_quick_reader_agrees_with_the_full_one(rows):
    def plain(item):
        values = {field.name: getattr(item, field.name) for field in fields(item)}
        return values if isinstance(item, Notice) else values | {"run": item.run and item.run.id}

    run = {"type": "run", "id": "r", "commit": "a" * 7, "time": "2026-01-01T00:00:00Z", "env": {"py": "3"}}
    # The first of a shape is always validated in full, so each odd row follows a usual one like it.
    own = {"task": "t", "trial": 1, "time": None, "tokens": None, "cost_usd": None, "duration": None}
    ledger = [run, *(row | own for row in rows), *rows]
    full = read(*ledger, check_row=lambda *_: None)
    assert [*map(plain, read(*ledger))] == [*map(plain, full)]
