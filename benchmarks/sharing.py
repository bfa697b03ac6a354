"""What `qagate sync` costs beside a short and a long store, and how much room a run takes there."""

import os
import random
import subprocess
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import orjson
from measure import Cost, once

TESTS, RUNS_A_DAY, REPEATS = 2000, 30, 3
_POLICY = "version: 1\nsuites: {unit: {command: pytest}}\ngates: {release: {suites: [unit]}}\n"


def _git(folder: Path, *args: str, stdin: bytes = b"") -> str:
    return subprocess.run(
        ["git", *args], cwd=folder, input=stdin, capture_output=True, check=True
    ).stdout.decode()


def _history(remote: Path, commits: int) -> list[list[str]]:
    """Each commit edits one of 200 files. Gives their ids and trees, oldest first."""
    stream = []
    for number in range(commits):
        files = {f"src/module_{number % 200}.py": str(number), "qagate.yaml": _POLICY}
        stream.append("commit refs/heads/main\ncommitter bench <bench@example.com> 1 +0000\ndata 0\n")
        stream += [f"M 100644 inline {name}\ndata {len(text)}\n{text}\n" for name, text in files.items()]
    remote.mkdir(parents=True)
    _git(remote, "init", "--bare", "--initial-branch=main")
    _git(remote, "fast-import", stdin="".join(stream).encode())
    return [row.split() for row in _git(remote, "log", "--reverse", "--format=%H %T").splitlines()]


def _run(source: list[str], age: int, chance: random.Random) -> bytes:
    """Every test takes a little longer or shorter each time, which is most of what sets two runs apart."""
    name, time = chance.randbytes(6).hex(), datetime.now(UTC) - timedelta(days=age / RUNS_A_DAY)
    start = {"type": "run", "id": name, "suite": "unit", "command": "pytest", "time": time}
    results = [
        {
            "run": name,
            "test": f"tests.test_module_{number // 20}::test_behaviour_{number}",
            "status": "passed",
            "duration": round((1 + number % 50) * chance.uniform(0.0008, 0.0012), 3),
        }
        for number in range(TESTS)
    ]
    end = {"type": "end", "run": name, "exit_code": 0, "records": TESTS}
    rows = [start | {"commit": source[0], "tree": source[1]}, *results, end]
    return b"".join(orjson.dumps(row) + b"\n" for row in rows)


def _sync(job: Path, *flags: str) -> Cost:
    cost = once(["env", "CI=true", "qagate", "sync", *flags], job)
    if cost.status:
        raise SystemExit(f"qagate sync exited with {cost.status}")
    return cost


def _packed_bytes(remote: Path) -> int:
    _git(remote, "gc", "--prune=now")
    return sum(map(os.path.getsize, (remote / "objects/pack").glob("*.pack")))


def _row(folder: Path, runs: int) -> list[str]:
    remote, job, chance = folder / "origin.git", folder / "job", random.Random(0)
    sources = _history(remote, runs)
    empty, ledger = _packed_bytes(remote), job / "run.jsonl"
    _git(folder, "clone", remote.as_uri(), job.name)
    with ledger.open("wb") as file:
        file.writelines(_run(source, runs - number, chance) for number, source in enumerate(sources))
    _sync(job)
    room = (_packed_bytes(remote) - empty) / runs
    _git(job, "gc")
    sends, pulls, reuses = [], [], []
    for number in range(REPEATS):
        ledger.write_bytes(_run(sources[-1], 0, chance))
        sends.append(_sync(job))
        ledger.unlink()
        reuses.append(_sync(job, "--pull-only", "--reuse"))
        _git(folder, "clone", "--depth=1", remote.as_uri(), f"new-{number}")
        pulls.append(_sync(folder / f"new-{number}", "--pull-only"))
    costs = (f"{cost.seconds:.2f} s, {cost.mib:.0f} MiB" for cost in map(min, (sends, reuses, pulls)))
    return [f"{runs:,}", *costs, f"{room / 1024:.1f} KiB"]


def sharing_rows(scratch: Path) -> Iterator[list[str]]:
    yield [
        "Runs on the remote",
        "Send one run",
        "`--reuse`",
        "A new clone's first fetch",
        "Room for each run",
    ]
    for runs in (30, 3000):
        yield _row(scratch / f"sharing-{runs}", runs)
