"""A repository with two large scans in ruff's shape. Between them, every finding has moved down a line."""

import subprocess
import sys
from pathlib import Path

import orjson

SCANS = ("base.sarif", "now.sarif")
_LINES_A_FILE = 50
_RULES = 40
_POLICY = """\
version: 1
suites: {lint: {report: "*.sarif"}}
gates: {release: {scans: [{name: lint, only: new}]}}
"""


def write_scans(folder: Path, results: int) -> None:
    """The scan of the tag v1 is in the ledger, and that of HEAD is only in its file."""
    (folder / "src").mkdir(parents=True)
    (folder / "qagate.yaml").write_text(_POLICY, encoding="utf-8")
    (folder / ".gitignore").write_text("*.sarif\n*.jsonl\n", encoding="utf-8")
    _git(folder, "init", "--quiet")
    for shift, name in enumerate(SCANS):
        for file in range(results // _LINES_A_FILE):
            lines = (f"value_{line} = eval(text_{file})\n" for line in range(_LINES_A_FILE))
            (folder / f"src/module_{file}.py").write_text("\n" * shift + "".join(lines), encoding="utf-8")
        _git(folder, "add", ".")
        _git(folder, "commit", "--quiet", "--message", name)
        found = [_result(folder, number, shift) for number in range(results)]
        log = {"version": "2.1.0", "runs": [{"results": found, "tool": {"driver": {"name": "ruff"}}}]}
        (folder / name).write_bytes(orjson.dumps(log, option=orjson.OPT_INDENT_2))
    _git(folder, "tag", "v1", "HEAD~")
    import_scan(folder, SCANS[0], "v1")


def import_scan(folder: Path, name: str, commit: str) -> None:
    command = [sys.executable, "-m", "qagate", "import", name, "--commit", commit]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def _result(folder: Path, number: int, shift: int) -> object:
    file, line = divmod(number, _LINES_A_FILE)
    region = {"endColumn": 30, "endLine": line + shift + 1, "startColumn": 11, "startLine": line + shift + 1}
    place = {"artifactLocation": {"uri": f"file://{folder}/src/module_{file}.py"}, "region": region}
    return {
        "level": "error",
        "locations": [{"physicalLocation": place}],
        "message": {"text": f"`value_{line}` comes from a call that may be unsafe"},
        "ruleId": f"S{number % _RULES}",
    }


def _git(folder: Path, *words: str) -> None:
    identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    subprocess.run(["git", *identity, *words], cwd=folder, check=True)
