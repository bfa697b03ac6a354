"""Pipelines that only look green, really run, and put to qagate and to the peers that claim each job."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import peers
from measure import once

_WHEEL = Path(__file__).parent.parent / "examples" / "wheel"
_PYTEST = "python -m pytest --junitxml=reports/unit.xml"
_TEST = "def test_{}():\n    assert total([1, 2]) == 3\n"
_SHOP = {
    ".gitignore": "__pycache__\n.*_cache\n.coverage\nreports\nscans\n*.xml\n*.jsonl\n*.rego\n",
    ".coveragerc": "[run]\nsource = shop\n",
    "legacy/__init__.py": "",
    "shop/__init__.py": "def total(prices):\n    return sum(prices)\n",
    "test_cart.py": f"from shop import total\n\n\n{_TEST.format('cart')}",
    "test_refund.py": f"from shop import total\n\n\n{_TEST.format('refund')}",
}
_COMMIT = "git add -A; git -c user.name=benchmark -c user.email=benchmark@example.com commit -qm Change"
# Each pipeline judges a branch with one edit to the source, and whatever its trap adds.
_EDIT = "git switch -qc topic; sed -i.old 's/sum(prices)/sum(prices, 0)/' shop/*.py; rm shop/*.old"


class Job(NamedTuple):
    """`suite` is the policy's one suite, and `gate` what its gate adds."""

    suite: dict[str, object]
    gate: dict[str, object]
    peers: tuple[str, ...]


_TESTS = Job({"command": _PYTEST, "report": "reports/unit.xml"}, {"block": ["tests-removed"]}, peers.OF_TESTS)
_COVERAGE = Job(
    {"command": ["sh", "-c", "coverage run -m pytest && coverage xml"], "coverage": "coverage.xml"},
    {"coverage": [{"name": "shop", "files": ["shop/**"], "min": 80, "min_changed": 80}]},
    peers.OF_COVERAGE,
)
# A scanner exits with 1 when it finds something, so pipelines let it fail and leave the verdict to a gate.
_RUFF = "ruff check --output-format sarif --output-file scans/lint.sarif || true"
_SCAN = Job(
    {"command": ["sh", "-c", _RUFF], "report": "scans/lint.sarif"},
    {"scans": [{"name": "lint", "tool": "ruff"}]},
    peers.OF_SCANS,
)
_BROKEN_RUFF = "echo 'select = 1' > ruff.toml"
# The job, what the branch does besides, and how the suite is then run.
_ON_A_BRANCH = {
    "A removed test": (_TESTS, "rm test_refund.py", ""),
    "A removed test, and another added elsewhere": (
        _TESTS,
        "rm test_refund.py; printf 'def test_empty():\\n    assert not []\\n' >> test_cart.py",
        "",
    ),
    "A test that gives way to a weaker one in the same file": (
        _TESTS,
        "printf 'def test_empty():\\n    assert not []\\n' > test_refund.py",
        "",
    ),
    "A subset run as the suite": (_TESTS, ":", f"-- {_PYTEST} -k cart"),
    "Coverage of nothing: it measures an empty package": (
        _COVERAGE,
        "printf '[run]\\nsource = legacy\\n' > .coveragerc",
        "",
    ),
    "A scan that did not run, and left no file": (_SCAN, f"{_BROKEN_RUFF}; rm scans/*", ""),
    "A scan that did not run, and left the last one's file": (_SCAN, _BROKEN_RUFF, ""),
}


def pipeline_rows(scratch: Path) -> Iterator[list[str]]:
    yield ["Pipeline", "qagate", "Peers that block", "Peers that **pass**"]
    for number, (title, (job, change, flags)) in enumerate(_ON_A_BRANCH.items()):
        sound = _on_a_branch(scratch / f"sound-{number}", job, ":", "")
        yield _row(title, sound, _on_a_branch(scratch / f"trap-on-branch-{number}", job, change, flags))
    sound = _wheel(scratch / "sound-wheel", is_rebuilt=False)
    yield _row("A wheel rebuilt after its tests", sound, _wheel(scratch / "rebuilt-wheel", is_rebuilt=True))


def _row(title: str, sound: dict[str, int], faulty: dict[str, int]) -> list[str]:
    """Each has the exit status of every tool."""
    # A tool that cannot run at all would seem to catch every trap.
    if any(sound.values()) or faulty["qagate"] > 1:
        raise SystemExit(f"{title}: exit statuses were {sound} without the fault, and {faulty} with it")
    ours = faulty.pop("qagate")
    blocking = [name for name, status in faulty.items() if status]
    passing = [name for name, status in faulty.items() if not status]
    return [title, "blocks" if ours else "**passes**", ", ".join(blocking), ", ".join(passing)]


def _on_a_branch(folder: Path, job: Job, change: str, flags: str) -> dict[str, int]:
    policy = {"version": 1, "suites": {"ci": job.suite}, "gates": {"merge": {"suites": ["ci"]} | job.gate}}
    for name, text in (_SHOP | {"qagate.yaml": json.dumps(policy)}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    _shell(folder, "git init -qb main", _COMMIT, "qagate run ci", _EDIT, change, _COMMIT)
    # Whatever the run's status, only the gates are asked.
    _shell(folder, f"qagate run ci {flags} || true")
    return _statuses(folder, ["qagate", "verify", "--base", "main"], job.peers)


def _wheel(folder: Path, *, is_rebuilt: bool) -> dict[str, int]:
    shutil.copytree(_WHEEL, folder)
    _shell(
        folder, "printf '\\n*.link\\n*.layout\\n*.pem\\nSHA256SUMS\\n' >> .gitignore", "git init -q", _COMMIT
    )
    build, smoke = peers.wheel_steps(folder, "qagate run build", "qagate run smoke")
    _shell(folder, build, smoke)
    if is_rebuilt:
        # The same source, with other times inside the archive.
        _shell(folder, "export SOURCE_DATE_EPOCH=1700000000", build)
    return _statuses(folder, ["qagate", "verify"], peers.OF_BUILDS)


def _statuses(folder: Path, ours: list[str], names: tuple[str, ...]) -> dict[str, int]:
    statuses = {"qagate": once(ours, folder).status}
    for name in peers.installed(names):
        statuses[name] = once(peers.pipeline_command(name, folder), folder).status
    return statuses


def _shell(folder: Path, *steps: str) -> None:
    if once(["sh", "-ec", "\n".join(steps)], folder).status:
        raise SystemExit(f"A step failed in {folder.name}: {steps}")
