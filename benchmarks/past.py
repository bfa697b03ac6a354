"""What `verify` costs beside a long ledger, a sweeping commit, and many suites that have `paths`."""

import shutil
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import orjson
from measure import Cost, best, once

TESTS = 2000
VERIFY = ["qagate", "verify", "--no-save"]
_LOADS = "import orjson\nfor line in open('run.jsonl', 'rb'): orjson.loads(line)"


def repository(folder: Path, commits: Iterable[Mapping[str, str]]) -> list[str]:
    """Each commit writes some files. Gives their ids, oldest first."""
    stream = []
    for number, files in enumerate(commits):
        stream.append(f"commit refs/heads/main\ncommitter bench <bench@example.com> {number} +0000\ndata 0\n")
        stream += [f"M 100644 inline {name}\ndata {len(text)}\n{text}\n" for name, text in files.items()]
    folder.mkdir(parents=True)
    script = (
        "git init -qb main && git fast-import --quiet && git reset -q --hard && git rev-list --reverse main"
    )
    return subprocess.check_output(script, shell=True, cwd=folder, input="".join(stream), text=True).split()


def _ledger(folder: Path, runs: Iterable[tuple[str, str]], tests: int) -> None:
    with (folder / "run.jsonl").open("wb") as file:
        for number, (suite, commit) in enumerate(runs):
            name = f"run{number}"
            rows = [
                {"type": "run", "id": name, "suite": suite, "command": "pytest", "commit": commit},
                *(
                    {
                        "run": name,
                        "test": f"{suite}.m{n // 50}::test_sc_{n:04}",
                        "status": "passed",
                        "duration": 0.01,
                    }
                    for n in range(tests)
                ),
                {"type": "end", "run": name, "exit_code": 0, "records": tests},
            ]
            file.writelines(orjson.dumps(one) + b"\n" for one in rows)


def row(work: str, cost: Cost, yardstick: str, its: Cost | None, target: str) -> list[str]:
    if cost.status:
        raise SystemExit(f"{work}: qagate exited with {cost.status}")
    beside = [f"{its.seconds:.2f} s", f"{cost.seconds / its.seconds:.2f}×"] if its else ["", ""]
    return [work, f"{cost.seconds:.2f} s", f"{cost.mib:.0f} MiB", yardstick, *beside, target]


def _long_past(scratch: Path) -> Iterator[list[str]]:
    setup = {
        "qagate.yaml": (
            "version: 1\ncatalog: c.csv\nsuites: {unit: {command: pytest}}\ngates: {g: {suites: [unit]}}"
        ),
        "c.csv": "id,priority\n" + "".join(f"SC-{n:04},P0\n" for n in range(TESTS)),
    }
    folders = {runs: scratch / f"past-{runs}" for runs in (1, 300, 3000)}
    for runs, folder in folders.items():
        commits = repository(folder, [setup, *({f"src/m{n % 200}.py": str(n)} for n in range(runs))])
        _ledger(folder, (("unit", commit) for commit in commits[1:]), TESTS)
    first, loop = once(VERIFY, folders[300]), once(["python", "-c", _LOADS], folders[300])
    yield row(
        "300 runs of 2,000 linked tests, the first time",
        first,
        "an `orjson.loads` loop",
        loop,
        "10×, 200 MiB",
    )
    jobs = [(VERIFY, folder) for folder in folders.values()]
    alone, some, many, compared = best([*jobs, ([*VERIFY, "--since", "HEAD~20"], folders[3000])], 4)
    yield row("The same, again", some, "one run alone", alone, "2×, 200 MiB")
    yield row("3,000 such runs, again", many, "300 runs, again", some, "2×, 200 MiB")
    yield row("The same, compared with a base", compared, "with no base", many, "")
    shutil.rmtree(folders[3000])


def _sweeping_commit(scratch: Path) -> list[str]:
    def commit(number: int) -> dict[str, str]:
        swept = range(20_000 if number in (0, 29) else 0)
        return {"app": str(number)} | {f"src/m{n // 10}/f{n % 10}.py": str(number) for n in swept}

    folder = scratch / "sweep"
    rows = (
        {"test": "t", "status": "passed", "commit": one} for one in repository(folder, map(commit, range(30)))
    )
    (folder / "run.jsonl").write_bytes(b"".join(orjson.dumps(one) + b"\n" for one in rows))
    return row(
        "Results on 30 commits, after one that edits 20,000 files", once(VERIFY, folder), "", None, "120 MiB"
    )


def _many_paths(scratch: Path) -> list[str]:
    """With `paths`, only the suite whose file changed has run since. With none, every suite had to."""
    names, jobs = [f"p{n}" for n in range(50)], []
    files = {f"{names[n % 50]}/m{n // 500}/f{n}.py": "" for n in range(50_000)}
    for has_paths in (True, False):
        suites = {name: {"command": "pytest", "paths": [f"{name}/**"] * has_paths} for name in names}
        policy = orjson.dumps({"version": 1, "suites": suites, "gates": {"g": {"suites": names}}}).decode()
        folder = scratch / f"paths-{has_paths}"
        old, new = repository(folder, [files | {"qagate.yaml": policy}, {"p0/m0/f0.py": "edited"}])
        again = names[:1] if has_paths else names
        _ledger(folder, [*((name, old) for name in names), *((name, new) for name in again)], 100)
        jobs.append((VERIFY, folder))
    with_paths, without = best(jobs, 4)
    return row(
        "50 suites with `paths`, 50,000 files", with_paths, "the same with no `paths`", without, "1.5×"
    )


def past_rows(scratch: Path) -> Iterator[list[str]]:
    yield ["Work", "CPU", "Memory", "Yardstick", "Its CPU", "Ratio", "Target"]
    yield from _long_past(scratch)
    yield _sweeping_commit(scratch)
    yield _many_paths(scratch)
