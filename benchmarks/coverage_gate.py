"""What coverage costs: beside diff-cover, in the ledger, and over a long past."""

import random
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import orjson
from measure import best, once
from past import VERIFY, repository, row

_LINES_A_FILE = 250
_POLICY = "version: 1\nsuites: {unit: {}}\ngates: {g: {coverage: [{name: src, min_changed: 1}]}}\n"
_JUDGE = [*VERIFY, "--base", "HEAD~1"]
_REPORTS = ["coverage.xml", "tests.xml"]


def _project(folder: Path, lines: int, later: int = 0) -> list[str]:
    """Two lines in three are measured, and four in five of those ran. Its last commit edits 50 files."""
    chance, names = random.Random(1), [f"src/p{n // 50}/m{n}.py" for n in range(lines // _LINES_A_FILE)]
    length = _LINES_A_FILE * 3 // 2

    def source(name: str, is_edited: bool) -> str:
        return "".join(f"a{n} = {name!r}{' * 2' * (is_edited and n % 50 < 5)}\n" for n in range(length))

    first = {"qagate.yaml": _POLICY} | {name: source(name, False) for name in names}
    between = ({"notes.txt": str(number)} for number in range(later))
    commits = repository(folder, [first, *between, {name: source(name, True) for name in names[:50]}])
    with (folder / "coverage.xml").open("w", encoding="utf-8") as file:
        file.write(f'<coverage line-rate="1"><sources><source>{folder}</source></sources>')
        file.write("<packages><package><classes>\n")
        for name in names:
            file.write(f'<class filename="{name}"><methods/><lines>\n')
            for number in sorted(chance.sample(range(1, length + 1), _LINES_A_FILE)):
                file.write(f'<line number="{number}" hits="{int(chance.random() < 0.8)}"/>\n')
            file.write("</lines></class>\n")
        file.write("</classes></package></packages></coverage>\n")
    (folder / "tests.xml").write_text('<testsuite><testcase name="a"/></testsuite>', encoding="utf-8")
    return commits


def _one_report(scratch: Path) -> Iterator[list[str]]:
    whole, tenth = scratch / "coverage-whole", scratch / "coverage-tenth"
    _project(whole, 500_000)
    _project(tenth, 50_000)
    ours = [*_JUDGE, *_REPORTS, "--produced-at", "HEAD"]
    jobs = [(ours, whole), (ours, tenth)]
    if shutil.which("diff-cover"):
        jobs.append(
            (["diff-cover", "coverage.xml", "--compare-branch", "HEAD~1", "--fail-under", "1"], whole)
        )
    large, small, *peer = best(jobs, 3)
    if any(one.status for one in peer):
        raise SystemExit("diff-cover failed")
    work = "`min_changed`, Cobertura, 500,000 lines"
    yield row(work, large, "diff-cover", next(iter(peer), None), "1.2×, 100 MiB")
    yield row("The same", large, "a tenth of the lines", small, "10×")


def _long_past(scratch: Path) -> Iterator[list[str]]:
    folder, alone = scratch / "coverage-past", scratch / "coverage-alone"
    commits = _project(folder, 100_000, later=298)
    command = ["qagate", "import", *_REPORTS, "--suite", "unit", "--commit", "HEAD"]
    cost, ledger = once(command, folder), folder / "run.jsonl"
    run = ledger.read_text(encoding="utf-8")
    yield row(f"`import` of 100,000 lines, which adds {len(run) / 1024:.0f} KiB", cost, "", None, "")
    shutil.copytree(folder, alone)
    trees = subprocess.check_output(["git", "log", "--reverse", "--format=%T"], cwd=folder, text=True).split()
    name = orjson.loads(run.partition("\n")[0])["id"]
    with ledger.open("w", encoding="utf-8") as file:
        for number, (commit, tree) in enumerate(zip(commits, trees, strict=True)):
            file.write(
                run.replace(name, f"run{number}").replace(commits[-1], commit).replace(trees[-1], tree)
            )
    yield row("300 such runs, the first time", once(_JUDGE, folder), "", None, "")
    many, one = best([(_JUDGE, folder), (_JUDGE, alone)], 3)
    yield row("The same, again", many, "one run alone", one, "2×")


def coverage_rows(scratch: Path) -> Iterator[list[str]]:
    yield ["Work", "CPU", "Memory", "Yardstick", "Its CPU", "Ratio", "Target"]
    yield from _one_report(scratch)
    yield from _long_past(scratch)
