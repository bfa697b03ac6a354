"""Projects whose tests are linked as real ones are: by an id in a name, by a glob, and to source patterns."""

from collections.abc import Iterable
from pathlib import Path

import orjson
from past import repository

_POLICY = "version: 1\ncatalog: c.yaml\nsuites: {unit: {command: pytest}}\ngates: {g: {suites: [unit]}}\n"


def write_named(folder: Path, results: int, scenarios: int) -> None:
    """Each test is one parameter of a function that has its scenario's id in its name."""
    tests = (f"tests.test_m{n // 50}::test_sc_{n % scenarios:04}_works[{n}]" for n in range(results))
    _write(folder, [{}] * scenarios, tests)


def write_globbed(folder: Path, prefix: str) -> None:
    """400 scenarios, whose globs all begin with `prefix`, and 20,000 tests."""
    tests = (f"tests.integration.checkout.m{n // 50}::test_step{n % 400:04}_{n}" for n in range(20_000))
    _write(folder, ({"tests": [f"{prefix}*::test_step{n:04}_*"]} for n in range(400)), tests)


def write_covered(folder: Path, prefix: str) -> None:
    """500 scenarios, whose patterns all begin with `prefix`, and 5,000 files."""
    scenarios = ({"covers": [f"{prefix}m{n}/*.py"]} for n in range(500))
    files = (f"src/m{n // 10}/f{n % 10}.py" for n in range(5000))
    _write(folder, scenarios, (f"test_sc_{n:04}" for n in range(500)), files, "freshness: {scope: covers}\n")


def _write(
    folder: Path,
    scenarios: Iterable[dict[str, list[str]]],
    tests: Iterable[str],
    files: Iterable[str] = (),
    settings: str = "",
) -> None:
    """A repository with one commit, and a ledger with one run on it in which every test passed."""
    entries = ({"id": f"SC-{n:04}", "priority": "P0", **own} for n, own in enumerate(scenarios))
    catalog = "version: 1\nscenarios:\n" + "".join(f"- {orjson.dumps(one).decode()}\n" for one in entries)
    setup = {"qagate.yaml": _POLICY + settings, "c.yaml": catalog}
    (commit,) = repository(folder, [setup | dict.fromkeys(files, "")])
    results = [{"run": "r1", "test": test, "status": "passed", "duration": 0.01} for test in tests]
    rows = [
        {"type": "run", "id": "r1", "suite": "unit", "command": "pytest", "commit": commit},
        *results,
        {"type": "end", "run": "r1", "exit_code": 0, "records": len(results)},
    ]
    (folder / "run.jsonl").write_bytes(b"".join(orjson.dumps(row) + b"\n" for row in rows))
