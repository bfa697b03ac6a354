"""The coverage report of a suite that already measures it.

One is named only where it is sure to be written, since a run that lacks it would be incomplete.
"""

import posixpath
import re
from dataclasses import replace

from qagate.capture.survey.checkout import ProjectFiles, ini, strings, table
from qagate.capture.survey.plan import REPORTS, PlannedSuite

_MEASURES = re.compile(r"--cov(erage)?(?![\w-])|\bcoverage run\b|(?<![\w.-])(nyc|c8) |-coverprofile")
# These install the project, or run it elsewhere, so a report may not name the checkout's files.
_ELSEWHERE = re.compile(r"\b(tox|nox|docker|podman|cd)\b")
_PYTHON_REPORTS = {"xml": "coverage.xml", "json": "coverage.json", "lcov": "coverage.lcov"}
_NODE_REPORTS = {
    "lcov": "lcov.info",
    "lcovonly": "lcov.info",
    "json": "coverage-final.json",
    "cobertura": "cobertura-coverage.xml",
    "clover": "clover.xml",
}
_NODE_SETTINGS = {
    "nyc": (".nycrc*", "nyc.config.*"),
    "c8": (".c8rc*", ".nycrc*"),
    "vitest": ("vitest.config.*", "vite.config.*"),
    "jest": ("jest.config.*",),
}
_BUILD_FILES = ("pom.xml", "build.gradle", "build.gradle.kts")


def with_coverage(checkout: ProjectFiles, suite: PlannedSuite) -> PlannedSuite:
    commands = suite.inner or " ".join(suite.words)
    if re.search(r"\bpy\.?test\b", commands):
        commands += f"\n{_pytest_options(checkout, suite.folder)}"
    if not _ELSEWHERE.search(f"{' '.join(suite.words)}\n{suite.inner}"):
        for find in (_python, _node, _go):
            if found := find(checkout, suite, commands):
                return found
    is_measured = _MEASURES.search(commands) or any("jacoco" in checkout.text(one) for one in _BUILD_FILES)
    note = "It may measure coverage. To gate on that, name its report under `coverage`."
    return replace(suite, note=suite.note or note) if is_measured else suite


def _python(checkout: ProjectFiles, suite: PlannedSuite, commands: str) -> PlannedSuite | None:
    if not re.search(r"--cov(?![\w-])|\bcoverage run\b", commands) or re.search(
        r"--no-cov\s", f"{commands} "
    ):
        return None
    settings = _coverage_settings(checkout)
    sources = re.findall(r"--cov[= ]([\w./][\w./-]*)", commands)
    are_folders = all(
        checkout.matching(f"{one}/__init__.py", f"src/{one}/__init__.py", f"{one}/*/") for one in sources
    )
    is_filtered = "--cov-config" in commands or any(
        key.endswith(("omit", "include", "skip_empty")) for key in settings
    )
    suite = replace(suite, reports_every_file=bool(sources) and are_folders and not is_filtered)
    asked = re.search(r"--cov-report[= ](xml|json|lcov)\b(?::(\S+))?", commands) or re.search(
        r"\bcoverage (xml|json|lcov)\b(?:.* -o[= ]?(\S+))?", commands
    )
    if asked:
        path = asked[2] or settings.get(f"{asked[1]}.output") or _PYTHON_REPORTS[asked[1]]
        return _writing(suite, path, ".coverage")
    if suite.inner:
        return None
    # Any `--cov-report` takes the place of the table that pytest-cov prints unasked.
    shown = () if "--cov-report" in commands else ("--cov-report=term",)
    path = f"{REPORTS}/{suite.name}-coverage.xml"
    return _writing(
        replace(suite, words=(*suite.words, *shown, f"--cov-report=xml:{path}")), path, ".coverage"
    )


def _go(checkout: ProjectFiles, suite: PlannedSuite, commands: str) -> PlannedSuite | None:
    if profile := re.search(r"\bgo test\b.*-coverprofile[= ](\S+)", commands):
        return _writing(suite, profile[1])
    scripts = checkout.matching("Makefile", ".github/workflows/*", ".gitlab-ci.yml")
    if suite.words == ("go", "test", "./...") and any(
        "-coverprofile" in checkout.text(one) for one in scripts
    ):
        path = f"{REPORTS}/{suite.name}.cover"
        return _writing(replace(suite, words=("go", "test", f"-coverprofile={path}", "./...")), path)
    return None


def _node(checkout: ProjectFiles, suite: PlannedSuite, commands: str) -> PlannedSuite | None:
    tool = next((name for name in _NODE_SETTINGS if re.search(rf"(?<![\w.-]){name}(\s|$)", commands)), None)
    if tool is None or re.search(r"--(config|projects)\b|\s-c\s", commands):
        return None
    names = checkout.matching(*(posixpath.join(suite.folder, name) for name in _NODE_SETTINGS[tool]))
    inline = checkout.json(posixpath.join(suite.folder, "package.json")).get(tool, "")
    settings = re.sub(r"(?m)^\s*(//|#).*", "", "\n".join([*map(checkout.text, names), str(inline)]))
    if tool == "vitest":
        settings = "".join(re.findall(r"(?s)\bcoverage\W?\s*:\s*\{.*", settings))
    is_on = re.search(r"--coverage(=true|\.enabled)?(\s|$)", commands) or re.search(
        r"(?i)collectCoverage\W?\s*:\s*true|coverage\W?\s*:\s*\{[^{}]*enabled\W?\s*:\s*true", settings
    )
    if not (is_on or tool in ("nyc", "c8")):
        return None
    # Reporters on the command line take the place of those in the settings.
    flag = r"--reporter|-r" if tool in ("nyc", "c8") else r"--coverageReporters|--coverage\.reporter"
    listed = re.search(r"\b(?:coverageReporters|reporter)\W?\s*:\s*(\[[^\]]*|.*)", settings)
    reporters = re.findall(rf"\s(?:{flag})[= ]([\w-]+)", commands) or (
        re.findall(r"[\w-]+", listed[1]) if listed else ["json"] if tool in ("jest", "vitest") else []
    )
    report = next((file for name, file in _NODE_REPORTS.items() if name in reporters), None)
    keys = r"coverageDirectory|reportsDirectory|reports?-dir|reports?Dir"
    folder = _stated(keys, f"{commands}\n{settings}") or "coverage"
    folder = posixpath.join(
        suite.folder, _stated("rootDir", settings) or "", folder.removeprefix("<rootDir>/")
    )
    folder = posixpath.normpath(folder)
    return _writing(suite, f"{folder}/{report}", f"{folder}/") if report else None


def _stated(keys: str, text: str) -> str | None:
    """A flag's or a setting's value. One that is computed comes back with its brackets."""
    found = re.search(rf"""\b(?:{keys})(?:["']?\s*:\s*|[= ])(?:["']([^"']+)["']|([^\s,]+))""", text)
    return found and (found[1] or (found[2] if "=" in found[0] or ":" not in found[0] else f"({found[2]})"))


def _writing(suite: PlannedSuite, path: str, *outputs: str) -> PlannedSuite | None:
    """None if the path is computed."""
    path = posixpath.normpath(path.strip("\"'"))
    if not re.fullmatch(r"[\w.][\w./-]*", path):
        return None
    is_ignored = path.startswith((f"{REPORTS}/", *(one for one in outputs if one.endswith("/"))))
    return replace(suite, coverage=path, outputs=(*suite.outputs, *outputs, *([] if is_ignored else [path])))


def _pytest_options(checkout: ProjectFiles, folder: str) -> str:
    settings = table(checkout.toml(posixpath.join(folder, "pyproject.toml")), "tool", "pytest")
    found = strings([settings.get("addopts"), table(settings, "ini_options").get("addopts")])
    for name, section in (("pytest.ini", "pytest"), ("tox.ini", "pytest"), ("setup.cfg", "tool:pytest")):
        found.append(_ini(checkout, posixpath.join(folder, name)).get(f"{section}.addopts", ""))
    return " ".join(" ".join(found).split())


def _coverage_settings(checkout: ProjectFiles) -> dict[str, str]:
    """By SECTION.KEY, as coverage.py has them."""
    sections = table(checkout.toml("pyproject.toml"), "tool", "coverage")
    found = {
        f"{name}.{key}": str(value) for name, own in sections.items() for key, value in table(own).items()
    }
    for name in ("tox.ini", "setup.cfg"):
        own = _ini(checkout, name).items()
        found |= {key.removeprefix("coverage:"): value for key, value in own if key.startswith("coverage:")}
    return found | _ini(checkout, ".coveragerc")


def _ini(checkout: ProjectFiles, name: str) -> dict[str, str]:
    parser = ini(checkout.text(name))
    return {
        f"{section}.{key}": value for section in parser.sections() for key, value in parser[section].items()
    }
