"""pytest, by itself or under tox or nox.

A wrapper's pytest is asked for its report through PYTEST_ADDOPTS. Extra arguments would take the place of
the wrapper's default ones, and reach its linters too.
"""

import ast
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from qagate.capture.survey.checkout import ProjectFiles, ini, strings, table
from qagate.capture.survey.plan import REPORTS, PlannedSuite

TEST_FILES = ("**/test_*.py", "**/*_test.py")

_SETTINGS = ("pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "requirements*.txt")
_PYTEST = re.compile(r"(?<![\w.-])py\.?test(?![\w.-])")
_CHECK = re.compile(r"test|lint|typ|mypy|check|style|cov|flake|ruff|docs?$")


class _ToxSection(NamedTuple):
    # As `tox --override` names it.
    key: str
    commands: str
    has_set_env: bool


class _ToxFile(NamedTuple):
    # The first is what the others inherit.
    sections: list[_ToxSection]
    has_env_list: bool
    text: str


def python_suite(checkout: ProjectFiles) -> PlannedSuite | None:
    if wrapped := _tox(checkout) or _nox(checkout):
        return wrapped
    words = launched(checkout, "pytest")
    is_named = any(re.search(r"\bpytest\b", checkout.text(name)) for name in checkout.matching(*_SETTINGS))
    return PlannedSuite(words) if is_named or len(words) > 1 else None


def launched(checkout: ProjectFiles, tool: str) -> tuple[str, ...]:
    """The words that start a tool, in the environment that the project locks it in."""
    for manager in ("uv", "poetry", "pdm"):
        if f'name = "{tool}"' in checkout.text(f"{manager}.lock"):
            return manager, "run", tool
    return (tool,)


def can_report(environments: Iterable[str], settings: str) -> bool:
    """Given what each environment runs. A second pytest in one would overwrite the first one's report."""
    most = max((len(_pytest_lines(commands)) for commands in environments), default=0)
    return most == 1 and not re.search(r"--junit-?xml|PYTEST_ADDOPTS|no:junitxml", settings)


def _pytest_lines(commands: str) -> list[str]:
    steps = re.split(r"\n|&&|;", commands)
    return [step for step in steps if _PYTEST.search(step) and not re.search(r"\b(install|echo)\b", step)]


def _tox(checkout: ProjectFiles) -> PlannedSuite | None:
    config = (
        _tox_ini(checkout.text("tox.ini"))
        or _tox_ini(checkout.text("setup.cfg"))
        or _tox_ini(str(table(checkout.toml("pyproject.toml"), "tool", "tox").get("legacy_tox_ini", "")))
        or _tox_toml(table(checkout.toml("pyproject.toml"), "tool", "tox"), "tool.tox.")
        or _tox_toml(checkout.toml("tox.toml"), "")
    )
    if config is None:
        return None
    words, sections = launched(checkout, "tox"), config.sections
    if not config.has_env_list and len(sections) > 1:
        # With no list, tox would run every environment, even one that publishes.
        sections = (
            sections[:1] if sections[0].commands else [s for s in sections if _pytest_lines(s.commands)]
        )
        words += ("-e", ",".join(_tox_name(section.key) for section in sections))
    inner = "\n".join(section.commands for section in sections)
    # A project whose tox only lints has its tests elsewhere.
    if not (config.sections[0].commands or _pytest_lines(inner)):
        return None
    if not can_report((section.commands for section in sections), config.text):
        return PlannedSuite(words, inner=inner, outputs=(".tox/",))
    option = f'PYTEST_ADDOPTS=--junitxml="{{tox_root}}/{REPORTS}/tox/{{env_name}}.xml"'
    for section in config.sections:
        if section is config.sections[0] or (section.has_set_env and _is_tested(section, config)):
            words += ("-x", f"{section.key}.set_env+={option}")
    return PlannedSuite(words, f"{REPORTS}/tox/*.xml", inner=inner, outputs=(".tox/",))


def _tox_name(key: str) -> str:
    named = re.search(r"(?:^testenv:|\benv\.)(.+)", key)
    return named[1] if named else "py"


def _is_tested(section: _ToxSection, config: _ToxFile) -> bool:
    return "{" not in section.key and bool(_pytest_lines(section.commands or config.sections[0].commands))


def _tox_ini(text: str) -> _ToxFile | None:
    parser = ini(text)
    named = [name for name in parser.sections() if name.startswith("testenv:")]
    if not (named or parser.has_section("testenv")):
        return None
    sections = [
        _ToxSection(
            name,
            parser.get(name, "commands", fallback="").replace("\\\n", " "),
            parser.has_option(name, "set_env") or parser.has_option(name, "setenv"),
        )
        for name in ("testenv", *named)
    ]
    return _ToxFile(sections, bool(re.search(r"(?m)^\s*env_?list\s*=", text)), text)


def _tox_toml(settings: Mapping[str, object], prefix: str) -> _ToxFile | None:
    def section(key: str, own: Mapping[str, object]) -> _ToxSection:
        commands = own.get("commands")
        lines = [" ".join(strings(one)) for one in commands] if isinstance(commands, list) else []
        return _ToxSection(prefix + key, "\n".join(lines), "set_env" in own)

    if not settings:
        return None
    named = [section(f"env.{name}", table(own)) for name, own in table(settings, "env").items()]
    base = section("env_run_base", table(settings, "env_run_base"))
    return _ToxFile([base, *named], "env_list" in settings, str(settings))


def _nox(checkout: ProjectFiles) -> PlannedSuite | None:
    text = checkout.text("noxfile.py")
    sessions = _nox_sessions(text)
    tested = [name for name, commands in sessions.items() if _pytest_lines(commands)]
    if not tested:
        return None
    words, note = launched(checkout, "nox"), None
    has_defaults = re.search(r"\boptions\.(sessions|tags|keywords)\b|\bdefault\s*=\s*False", text)
    if not (has_defaults or all(map(_CHECK.search, sessions.keys() - tested))):
        # With no default list, nox would run every session, even one that publishes.
        words += ("-s", *tested)
        note = "noxfile.py names no default sessions, so only those that run pytest were taken."
        sessions = {name: sessions[name] for name in tested}
    inner = "\n".join(sessions.values())
    # A session's own virtual environment is the one place that no other session writes to.
    has_own_venvs = not re.search(r"""python\s*=\s*False|["']none["']|conda|mamba|envdir""", text)
    if not (has_own_venvs and can_report(sessions.values(), text)):
        return PlannedSuite(words, inner=inner, outputs=(".nox/",), note=note)
    words = ("env", "PYTEST_ADDOPTS=--junitxml=$VIRTUAL_ENV/qagate.xml", *words)
    return PlannedSuite(words, ".nox/*/qagate.xml", inner=inner, outputs=(".nox/",), note=note)


def _nox_sessions(text: str) -> dict[str, str]:
    """Each session that runs by default, with the literal words of its `session.run` calls."""
    try:
        module = ast.parse(text)
    except (SyntaxError, ValueError):
        return {}
    sessions = {}
    for function in module.body:
        if isinstance(function, ast.FunctionDef):
            marks = " ".join(map(ast.unparse, function.decorator_list))
            if re.search(r"\bsession\b", marks) and "default=False" not in marks:
                named = re.search(r"\bname='([^']+)'", marks)
                sessions[named[1] if named else function.name] = _run_by(function)
    listed = re.search(r"\boptions\.sessions\s*=\s*[\[(]([^\])]*)", text)
    return {name: commands for name, commands in sessions.items() if not listed or name in listed[1]}


def _run_by(function: ast.FunctionDef) -> str:
    calls = [node for node in ast.walk(function) if isinstance(node, ast.Call)]
    runs = [call for call in calls if isinstance(call.func, ast.Attribute) and call.func.attr == "run"]
    return "\n".join(" ".join(ast.unparse(arg).strip("'") for arg in call.args) for call in runs)
