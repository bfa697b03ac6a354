"""Waivers, defects and artifacts."""

import hashlib
from datetime import UTC, datetime

import pytest
from gate.rows import OLD, bad, configure, found, job, judge, ok, waiver
from harness import codes

from qagate.model.limits import LIKE_FINDINGS

SCENARIOS = {"TOP-1": {}, "MID-1": {"priority": "P1", "levels": ["L1", "L2"]}}
PROVEN = [ok(scenario="TOP-1"), ok(scenario="MID-1", level="L1"), ok(scenario="MID-1", level="L2")]


@pytest.mark.parametrize(
    ("rows", "granted", "findings"),
    [
        pytest.param(
            PROVEN[:1], waiver("obligation-missing", "mid-1"), ["waived obligation-missing"], id="all"
        ),
        pytest.param(
            PROVEN[:1],
            waiver("obligation-missing", "MID-1@L1"),
            ["block obligation-missing", "waived obligation-missing"],
            id="one obligation",
        ),
        pytest.param(
            PROVEN[:1],
            waiver("obligation-stale", "MID-1"),
            ["block obligation-missing", "warn waiver-unused"],
            id="code",
        ),
        pytest.param(
            PROVEN[1:],
            waiver("obligation-missing", "TOP-1"),
            ["block obligation-missing", "warn waiver-refused"],
            id="P0",
        ),
        pytest.param(
            PROVEN, waiver("obligation-missing", "TOP-1@L1"), ["warn waiver-refused"], id="P0, unneeded"
        ),
        pytest.param([*PROVEN, bad("x")], waiver("test-failed", "x"), ["waived test-failed"], id="a test"),
        pytest.param(
            [*PROVEN, bad("x")],
            waiver("test-failed", "X"),
            ["block test-failed", "warn waiver-unused"],
            id="exact",
        ),
        pytest.param(
            [*PROVEN, bad("x", scenario="MID-1")],
            waiver("test-failed", "MID-1"),
            ["block test-failed", "warn waiver-unused"],
            id="a scenario id is for obligations only",
        ),
        pytest.param(
            [*PROVEN, bad("x", commit=OLD)],
            waiver("evidence-stale", "run.jsonl"),
            ["block evidence-stale", "warn waiver-refused"],
            id="evidence",
        ),
        pytest.param(
            [*PROVEN, ok("x", commit=None)],
            waiver("provenance-missing", "run.jsonl"),
            ["block provenance-missing", "warn waiver-refused"],
            id="provenance",
        ),
        pytest.param(
            [*PROVEN, *job("r", end=None)],
            waiver("run-incomplete", "unit"),
            ["block run-incomplete", "warn waiver-refused"],
            id="a run",
        ),
    ],
)
def test_waivers(folder, rows, granted, findings):
    configure(folder, SCENARIOS, {"require": ["P0", "P1"]}, waivers=[granted])
    assert found(judge(folder, rows)) == findings


def test_a_test_of_a_protected_scenario_cannot_be_waived_by_its_name(folder):
    configure(folder, {"TOP-1": {"levels": "L1"}}, waivers=[waiver("test-failed", "x")])
    rows = [ok(scenario="TOP-1", level="L1"), bad("x", scenario="TOP-1", level="L9")]
    assert found(judge(folder, rows)) == ["block test-failed", "warn waiver-refused"]


@pytest.mark.parametrize("expires", ["2030-03-04", "2030/3/4"])
def test_a_waiver_is_good_through_its_day(folder, expires):
    configure(folder, waivers=[waiver("test-failed", "x", expires=expires)])
    rows = [ok("a"), bad("x")]
    assert judge(folder, rows, now=datetime(2030, 3, 4, 23, 59, 59, tzinfo=UTC)).passed
    after = judge(folder, rows, now=datetime(2030, 3, 5, tzinfo=UTC))
    assert found(after) == ["block test-failed", "warn waiver-expired"]


@pytest.mark.parametrize(
    ("defect", "granted", "findings"),
    [
        *(
            ({"status": done}, None, [])
            for done in ("closed", "DONE", "verified", "resolved", "duplicate", "rejected")
        ),
        ({"status": "Fixed"}, None, ["block defect-open"]),
        ({"severity": "minor"}, None, ["warn defect-open"]),
        ({}, {}, ["block defect-open", "warn waiver-refused"]),
        ({}, {"follow_up": "T-2"}, ["waived defect-open"]),
        ({"severity": "blocker"}, {"follow_up": "T-2"}, ["block defect-open", "warn waiver-refused"]),
        ({"severity": "critical"}, {"follow_up": "T-2"}, ["block defect-open", "warn waiver-refused"]),
        ({"scenarios": "top-1"}, {"follow_up": "T-2"}, ["waived defect-open"]),
        ({"scenarios": "top-1", "severity": "minor"}, {}, ["warn defect-open", "warn waiver-refused"]),
    ],
)
def test_defects(folder, defect, granted, findings):
    waivers = [] if granted is None else [waiver("defect-open", "bug-1", **granted)]
    defects = [{"id": "BUG-1", "severity": "Major", "status": "open"} | defect]
    assert found(judge(configure(folder, SCENARIOS, waivers=waivers, defects=defects), PROVEN)) == findings


@pytest.mark.parametrize(
    ("path", "fields", "valid"),
    [
        pytest.param("shots/a.png", {}, True, id="as recorded"),
        pytest.param("shots\\a.png", {}, True, id="recorded on Windows"),
        pytest.param("shots/other.png", {}, False, id="altered"),
        pytest.param("shots/gone.png", {}, False, id="absent"),
        pytest.param("shots", {}, False, id="a folder"),
        pytest.param("../a.png", {}, False, id="outside"),
        pytest.param("a\0b", {}, False, id="not a path"),
        pytest.param("shots/gone.png", {"commit": OLD}, True, id="of a stale result"),
    ],
)
def test_artifacts(folder, path, fields, valid):
    configure(folder).put({"shots/a.png": "pixels", "shots/other.png": "other", "../a.png": "pixels"})
    artifacts = [{"path": path, "sha256": hashlib.sha256(b"pixels").hexdigest()}]
    decision = judge(folder, [ok("base"), ok("a", artifacts=artifacts, **fields)])
    assert codes(decision) == (set() if valid else {"artifact-invalid"})


def test_every_artifact_is_checked_however_many_results_come_before(folder):
    rows = [
        *(ok(f"t{n}") for n in range(LIKE_FINDINGS)),
        ok("last", artifacts=[{"path": "gone", "sha256": "0" * 64}]),
    ]
    assert codes(judge(configure(folder), rows)) == {"artifact-invalid"}
