"""What git and the project's own checks must leave out, for a first run to be green and clean."""

import re
from collections.abc import Sequence

from qagate.capture.survey.checkout import ProjectFiles
from qagate.capture.survey.documents import PRETTIER_ON_ALL
from qagate.capture.survey.plan import PlannedSuite


def exclusions(
    checkout: ProjectFiles, suites: Sequence[PlannedSuite], written: Sequence[str], ledgers: Sequence[str]
) -> dict[str, list[str]]:
    """By file, the lines that it lacks. `written` is the files of the new gate."""
    commands = "\n".join(suite.inner for suite in suites)
    wanted = {".gitignore": [*ledgers, *(name for suite in suites for name in suite.outputs)]}
    # Either of these would fail on the gate's own files.
    if re.search(r"check[-_]manifest", commands) and checkout.has("MANIFEST.in"):
        wanted["MANIFEST.in"] = [f"exclude {' '.join(written)}"]
    if re.search(PRETTIER_ON_ALL, commands, re.MULTILINE):
        wanted[".prettierignore"] = list(written)
    lacking = {name: _lacking(checkout.text(name), lines) for name, lines in wanted.items()}
    return {name: lines for name, lines in lacking.items() if lines}


def _lacking(text: str, lines: Sequence[str]) -> list[str]:
    """git is not asked: what it ignores on this machine alone, a colleague would commit."""
    present = {line.strip().strip("/") for line in text.splitlines()}
    return [line for line in dict.fromkeys(lines) if line.strip("/") not in present]
