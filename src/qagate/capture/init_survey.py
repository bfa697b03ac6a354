"""What a project's own files say about how it runs its tests and names its releases."""

import re
from pathlib import Path
from typing import NamedTuple

from qagate.world.repo import Repo


class TestCommand(NamedTuple):
    """`report` is None where `qagate run` asks the runner for one, or there is only an exit status."""

    command: str
    report: str | None = None


class _Sign(NamedTuple):
    files: tuple[str, ...]
    # What one of those files must hold.
    pattern: str
    runner: TestCommand


_GRADLE = TestCommand("gradle cleanTest test", "**/build/test-results/test/*.xml")
_MAVEN = TestCommand("mvn clean test", "**/target/surefire-reports/TEST-*.xml")
_PYTHON = ("pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "requirements*.txt")
# The first that fits is taken, so the particular come before the general.
_SIGNS = (
    _Sign(("uv.lock",), r'name = "pytest"', TestCommand("uv run pytest")),
    _Sign(("poetry.lock",), r'name = "pytest"', TestCommand("poetry run pytest")),
    _Sign(_PYTHON, r"\bpytest\b", TestCommand("pytest")),
    _Sign(("go.mod",), "", TestCommand("go test ./...")),
    _Sign(("package.json",), r'"vitest[" ]', TestCommand("npx vitest run")),
    _Sign(("package.json",), r'"jest[" ]', TestCommand("npx jest")),
    _Sign(("package.json",), r'"@playwright/test"', TestCommand("npx playwright test")),
    _Sign(("mvnw",), "", _MAVEN._replace(command="./mvnw clean test")),
    _Sign(("pom.xml",), "", _MAVEN),
    _Sign(("gradlew",), "", _GRADLE._replace(command="./gradlew cleanTest test")),
    _Sign(("build.gradle", "build.gradle.kts"), "", _GRADLE),
    _Sign(
        ("*.sln", "*.slnx", "*.csproj"),
        "",
        TestCommand("dotnet test --logger trx;LogFileName=qagate.trx", "**/TestResults/qagate.trx"),
    ),
    _Sign(("pytest.ini", "conftest.py", "test_*.py", "test*/test_*.py"), "", TestCommand("pytest")),
    _Sign(("Cargo.toml",), "", TestCommand("cargo test")),
    _Sign(("package.json",), r'"test"\s*:\s*"(?!echo )', TestCommand("npm test")),
    _Sign(("Makefile",), r"(?m)^test\s*:", TestCommand("make test")),
)


def find_runner(folder: Path) -> TestCommand | None:
    for files, pattern, runner in _SIGNS:
        found = (path for name in files for path in folder.glob(name) if path.is_file())
        if any(re.search(pattern, path.read_text(encoding="utf-8", errors="replace")) for path in found):
            return runner
    return None


def release_tags(repo: Repo | None) -> str | None:
    """A glob for tags like the last that looks like a version, or None before the first release."""
    tag = repo and repo.ask("describe", "--tags", "--abbrev=0", "--match=v[0-9]*", "--match=*[0-9].[0-9]*")
    prefix = re.match(r"([\w/@.-]*?)\d", tag or "")
    return (f"{prefix[1]}*" if prefix[1] else "[0-9]*") if prefix else None
