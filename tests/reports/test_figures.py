"""Plots of figures at their edges. test_page.py checks where the marks land."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reports.decisions import judged

from qagate.checks.shared.axis import Axis
from qagate.render import formats

EVAL = {"name": "e", "arm": "new", "baseline": "old", "tasks": "tasks.txt", "min_difference": -0.1}
MEASURE = {"name": "m", "stat": "p95", "arm": "new", "baseline": "old", "max_increase": 0.1, "min_samples": 1}


def trials(arm, *statuses):
    row = {"type": "trial", "eval": "e", "arm": arm, "task": "t"}
    return [row | {"trial": number, "status": status} for number, status in enumerate(statuses, 1)]


def samples(arm, *values, **more):
    return [{"type": "measure", "name": "m", "arm": arm, "value": value} | more for value in values]


@given(st.lists(st.floats(-1e100, 1e100), min_size=1, max_size=4))
def test_an_axis_holds_its_values_and_a_few_ticks(values):
    axis = Axis(values)
    assert all(0 <= abs(float(axis.at(value)[:-1])) <= 100 for value in (*values, *axis.ticks))
    assert 2 <= len(axis.ticks) <= 8


@pytest.mark.parametrize(
    ("gate", "rows", "expected"),
    [
        pytest.param({"evals": [EVAL]}, [], "eval-incomplete", id="no trials"),
        pytest.param({"evals": [EVAL]}, trials("new", "passed"), "1.000", id="no baseline"),
        pytest.param(
            {"evals": [EVAL]}, trials("new", "failed") + trials("old", "failed"), "inconclusive", id="no pass"
        ),
        pytest.param(
            {"evals": [EVAL | {"confidence": "none"}]},
            trials("new", "failed") + trials("old", "passed"),
            "whatever its interval",
            id="no confidence",
        ),
        pytest.param(
            {"evals": [EVAL | {"trials": 200, "min": {"pass^200": 0.5}}]},
            trials("new", *["passed"] * 200) + trials("old", "passed"),
            "1.000 at k = 200",
            id="many and unequal trials",
        ),
        pytest.param({"measures": [MEASURE]}, [], "no value", id="no samples"),
        pytest.param(
            {"measures": [MEASURE]}, samples("new", 0, 0) + samples("old", 0), "not met", id="zeros"
        ),
        pytest.param(
            {"measures": [MEASURE]},
            samples("new", 9, stat="p95") + samples("old", 10, stat="p95"),
            "as its report states",
            id="only a percentile",
        ),
    ],
)
def test_edge_cases_are_drawn(folder, gate, rows, expected):
    page = formats.render(judged(folder.put({"tasks.txt": "t\n"}), {}, rows, gate), "html")
    body = page.partition("<body>")[2]
    assert expected in body
    assert not re.search(r"\b(nan|inf|None)\b", body)
