"""Each piece of work beside its yardstick, whole process, in the same run."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import peers
from event_inputs import EVENTS_A_TURN, PATTERNS, write_check, write_events
from gate_inputs import COMMIT, RULE_FACTS, write_junit, write_ledger, write_rules
from impact_inputs import write_change
from linked_inputs import write_covered, write_globbed, write_named
from measure import best, once
from scan_inputs import SCANS, import_scan, write_scans
from ship_inputs import write_build
from trial_inputs import write_trials
from wrap_inputs import write_repository

Job = tuple[list[str], Path]
_LOOP = "import orjson, sys\nfor line in open(sys.argv[1], 'rb'): orjson.loads(line)"
_LOADS = "import orjson, sys\nfor name in sys.argv[1:]: orjson.loads(open(name, 'rb').read())"
_VERIFY_SCAN = ["qagate", "verify", "run.jsonl", SCANS[1], "--produced-at", "HEAD"]
_VERIFY = ["qagate", "verify", "--no-git", "--commit", COMMIT]
_AUDIT = ["qagate", "audit", "--check", "log"]


class Work(NamedTuple):
    name: str
    # Writes the inputs under a folder, and returns qagate's command and then the yardstick's.
    prepare: Callable[[Path], tuple[Job, Job]]
    yardstick: str
    ratio: float | None
    mib: int | None = None
    repeats: int = 3


def _junit(cases: int, files: int, folder: Path) -> tuple[Job, Job]:
    write_junit(folder, cases, files)
    return (["qagate", "verify", "reports"], folder), (peers.command("junitparser", folder), folder)


def _ledger(folder: Path) -> tuple[Job, Job]:
    write_ledger(folder, 1_000_000, 500)
    return (_VERIFY, folder), ([sys.executable, "-c", _LOOP, "run.jsonl"], folder)


def _daily(folder: Path) -> tuple[Job, Job]:
    write_named(folder / "project", 2000, 50)
    write_junit(folder, 2000)
    return (["qagate", "verify"], folder / "project"), (peers.command("junitparser", folder), folder)


def _named(folder: Path) -> tuple[Job, Job]:
    write_named(folder, 500_000, 500)
    return (["qagate", "verify"], folder), ([sys.executable, "-c", _LOOP, "run.jsonl"], folder)


def _prefixed(write: Callable[[Path, str], None], prefix: str, plain: str, folder: Path) -> tuple[Job, Job]:
    write(folder / "with", prefix)
    write(folder / "without", plain)
    return (["qagate", "verify"], folder / "with"), (["qagate", "verify"], folder / "without")


def _tenfold(results: int, scenarios: int, tenth: int, folder: Path) -> tuple[Job, Job]:
    write_ledger(folder / "whole", results, scenarios)
    write_ledger(folder / "tenth", results // 10, tenth)
    return (_VERIFY, folder / "whole"), (_VERIFY, folder / "tenth")


def _rules(folder: Path) -> tuple[Job, Job]:
    for name in ("with", "without"):
        write_ledger(folder / name, 100_000, 5000, facts=RULE_FACTS)
    write_rules(folder / "with", 200)
    return (_VERIFY, folder / "with"), (_VERIFY, folder / "without")


def _trials(folder: Path) -> tuple[Job, Job]:
    write_trials(folder / "trials", 100_000)
    write_ledger(folder / "results", 100_000, 500, dated=True)
    return (["qagate", "verify", "--no-git"], folder / "trials"), (_VERIFY, folder / "results")


def _events(folder: Path) -> tuple[Job, Job]:
    folder.mkdir()
    write_events(folder / "log.jsonl", 1_000_000)
    return (["qagate", "audit", "log.jsonl"], folder), ([sys.executable, "-c", _LOOP, "log.jsonl"], folder)


def _checked_events(settings: str, folder: Path) -> tuple[Job, Job]:
    write_check(folder, 1_000_000, settings)
    return (_AUDIT, folder), ([sys.executable, "-c", _LOOP, "log.jsonl"], folder)


def _distinct_values(folder: Path) -> tuple[Job, Job]:
    write_check(folder / "whole", 100_000 * EVENTS_A_TURN, PATTERNS)
    write_check(folder / "tenth", 10_000 * EVENTS_A_TURN, PATTERNS)
    return (_AUDIT, folder / "whole"), (_AUDIT, folder / "tenth")


def _impact(folder: Path) -> tuple[Job, Job]:
    write_change(folder, 5000, 50_000, 1000)
    return (["qagate", "impact"], folder), (["qagate", "verify"], folder)


def _wrap(folder: Path) -> tuple[Job, Job]:
    write_repository(folder, 50_000)
    return (["qagate", "run", "--", "true"], folder), (["git", "status"], folder)


def _ships(folder: Path) -> tuple[Job, Job]:
    return (_VERIFY, folder), (["sha256sum", *write_build(folder, 8, 256 << 20)], folder)


def _many_shipped(folder: Path) -> tuple[Job, Job]:
    write_build(folder / "whole", 10_000, 4096)
    write_build(folder / "tenth", 1000, 4096)
    return (_VERIFY, folder / "whole"), (_VERIFY, folder / "tenth")


def _scan_report(folder: Path) -> tuple[Job, Job]:
    write_scans(folder, 100_000)
    return (_VERIFY_SCAN, folder), ([sys.executable, "-c", _LOADS, *SCANS], folder)


def _scan_ledger(folder: Path) -> tuple[Job, Job]:
    _, loads = _scan_report(folder)
    import_scan(folder, SCANS[1], "HEAD")
    return (["qagate", "verify"], folder), loads


def _scan_growth(folder: Path) -> tuple[Job, Job]:
    write_scans(folder / "whole", 100_000)
    write_scans(folder / "tenth", 10_000)
    return (_VERIFY_SCAN, folder / "whole"), (_VERIFY_SCAN, folder / "tenth")


WORK = (
    Work("JUnit, 200 cases", partial(_junit, 200, 1), "junitparser", 3.0, 80, repeats=15),
    Work("JUnit, 100,000 cases", partial(_junit, 100_000, 1), "junitparser", 1.25, 100, repeats=7),
    Work("JUnit, 1,000,000 cases", partial(_junit, 1_000_000, 1), "junitparser", 0.8, 300),
    Work("JUnit, 100,000 cases in 10,000 files", partial(_junit, 100_000, 10_000), "junitparser", 1.5, 100),
    Work("A day's `verify`: git, a policy, 2,000 linked tests", _daily, "junitparser", 4.0, 60, repeats=7),
    Work("500,000 results linked by an id in their names", _named, "an `orjson.loads` loop", 6.0, 300),
    Work(
        "400 `tests` globs that share a prefix, 20,000 tests",
        partial(_prefixed, write_globbed, "tests.integration.checkout.", ""),
        "the same with no prefix",
        2.0,
    ),
    Work(
        "500 `covers` with an early `**`, 5,000 files",
        partial(_prefixed, write_covered, "src/**/", "src/"),
        "the same without it",
        2.0,
    ),
    Work("Ledger, 1,000,000 results, 500 scenarios", _ledger, "an `orjson.loads` loop", 4.0, 300),
    Work(
        "Ledger, 1,000,000 results",
        partial(_tenfold, 1_000_000, 500, 500),
        "a tenth of the results",
        10.0,
        300,
    ),
    Work(
        "5,000 scenarios, 100,000 results",
        partial(_tenfold, 100_000, 5000, 500),
        "a tenth of both",
        10.0,
        300,
    ),
    Work("200 rules, 5,000 scenarios, 100,000 results", _rules, "no rules", 1.3, 300, repeats=5),
    Work("100,000 trials", _trials, "100,000 dated results", 2.0, repeats=5),
    Work("`audit`, 1,000,000 events", _events, "an `orjson.loads` loop", 8.0, 200),
    Work(
        "`audit`, the same with six patterns",
        partial(_checked_events, PATTERNS),
        "an `orjson.loads` loop",
        8.0,
        200,
    ),
    Work(
        "`audit`, the same with `stream_by`",
        partial(_checked_events, "stream_by: stream"),
        "an `orjson.loads` loop",
        8.0,
        200,
    ),
    Work("`audit`, 100,000 values of `same` and `per`", _distinct_values, "a tenth of the values", 10.0, 200),
    Work("SARIF, 100,000 results, `only: new`", _scan_report, "`orjson.loads` of both scans", 6.0, 500),
    Work("SARIF, the same from a ledger", _scan_ledger, "`orjson.loads` of both scans", 6.0, 500),
    Work("SARIF, 100,000 results", _scan_growth, "a tenth of the results", 10.0, 500),
    Work("`ships`, 2 GiB in 8 files", _ships, "`sha256sum`", 1.2, 80),
    Work("`ships`, 10,000 files of 4 KiB", _many_shipped, "a tenth of the files", 10.0),
    Work("`impact`, 5,000 scenarios, 50,000 files", _impact, "`verify`", 2.0),
    Work("`run -- true`, 50,000 files", _wrap, "`git status`", None),
)


def speed_rows(scratch: Path, only: str) -> Iterator[list[str]]:
    yield ["Work", "CPU", "Memory", "Yardstick", "Its CPU", "Ratio", "Target"]
    for number, work in enumerate(WORK):
        if only.lower() in work.name.lower():
            ours, theirs = best(list(work.prepare(scratch / str(number))), work.repeats)
            if ours.status:
                raise SystemExit(f"{work.name}: qagate exited with {ours.status}")
            ratio = ours.seconds / theirs.seconds
            limits = [f"{work.ratio:g}×" if work.ratio else "", f"{work.mib} MiB" if work.mib else ""]
            missed = ratio > (work.ratio or ratio) or ours.mib > (work.mib or ours.mib)
            target = ", ".join(filter(None, limits)) + (": missed" if missed else "")
            costs = f"{ours.seconds:.2f} s", f"{ours.mib:.0f} MiB", work.yardstick, f"{theirs.seconds:.2f} s"
            yield [work.name, *costs, f"{ratio:.2f}×", target]


def peer_rows(scratch: Path) -> Iterator[list[str]]:
    names = peers.installed()
    yield ["Green JUnit cases", "qagate", *names]
    for cases in (200, 10_000):
        folder = scratch / f"peers-{cases}"
        write_junit(folder, cases)
        commands = [["qagate", "verify", "reports"], *(peers.command(name, folder) for name in names)]
        costs = [min(once(command, folder) for _ in range(3)) for command in commands]
        yield [
            f"{cases:,}",
            *("failed" if c.status else f"{c.seconds:.2f} s, {c.mib:.0f} MiB" for c in costs),
        ]
