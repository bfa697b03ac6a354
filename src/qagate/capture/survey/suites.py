"""Chooses the suites: the project's own command, and one for each package of a workspace."""

import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count

from qagate.capture.survey.checkout import ProjectFiles
from qagate.capture.survey.coverage import with_coverage
from qagate.capture.survey.make import make_suite
from qagate.capture.survey.node import Scripts, node_suite
from qagate.capture.survey.packages import ECOSYSTEMS, Ecosystem, Package, inputs_of, owner, packages_of
from qagate.capture.survey.plan import PlannedSuite
from qagate.capture.survey.python import TEST_FILES, python_suite

_MAVEN = "**/target/surefire-reports/TEST-*.xml"
_GRADLE = "**/build/test-results/test/*.xml"
_DOTNET = ("dotnet", "test", "--logger", "trx;LogFileName=qagate.trx")
# The first whose files are there is taken.
_BUILD_TOOLS = {
    ("mvnw",): PlannedSuite(("./mvnw", "clean", "test"), _MAVEN),
    ("pom.xml",): PlannedSuite(("mvn", "clean", "test"), _MAVEN),
    ("gradlew",): PlannedSuite(("./gradlew", "cleanTest", "test"), _GRADLE),
    ("build.gradle", "build.gradle.kts"): PlannedSuite(("gradle", "cleanTest", "test"), _GRADLE),
    ("*.sln", "*.slnx", "*.csproj"): PlannedSuite(_DOTNET, "**/TestResults/qagate.trx"),
    ("pytest.ini", "conftest.py", "test_*.py", "test*/test_*.py"): PlannedSuite(("pytest",)),
    ("Cargo.toml",): PlannedSuite(("cargo", "test")),
}
_UV_PYTEST = ("uv", "run", "--all-packages", "pytest")
_TEST_FILES = {"python": TEST_FILES, "go": ("**/*_test.go",)}
# A step of the top `test` script that does nothing but run the `test` script of each package.
_EACH_PACKAGE = re.compile(
    r"(?=.* (-r|--recursive|-ws|--workspaces?|workspaces|--filter)\b)"
    r"(npm|pnpm|yarn|bun)( (run|workspaces|foreach|(--filter|--workspace) \S+|-[\w-]+(=\S+)?))* test"
    r"( (-ws|--workspaces|--if-present|-r|--recursive))*"
    r"|(?P<builds>(turbo|lerna)( run)? test|nx run-many (-t |--targets?=)test)"
    r"( --(parallel|stream|continue|all|concurrency=\S+))*"
)


def planned_suites(checkout: ProjectFiles) -> list[PlannedSuite]:
    """Empty if no runner is recognised."""
    return [with_coverage(checkout, suite) for suite in _suites(checkout)]


def _suites(checkout: ProjectFiles) -> list[PlannedSuite]:
    packages = packages_of(checkout)
    inner = _of_packages(checkout, packages)
    split = {package.ecosystem for package in inner}
    if make := make_suite(checkout):
        return [make, *inner.values()]
    ecosystems = _tested_at_top(checkout, packages, split)
    before: list[PlannedSuite] = []
    after: list[PlannedSuite] = []
    if "node" in split and (steps := _other_steps(Scripts(checkout))):
        before, after = steps
        ecosystems.remove("node")
    names = ("unit", *ecosystems[1:])
    found = (_at_top(checkout, one, name, packages) for one, name in zip(ecosystems, names, strict=False))
    top = list(filter(None, found))
    if not (top or inner):
        tools = (suite for files, suite in _BUILD_TOOLS.items() if checkout.matching(*files))
        fallback = next(tools, None) or make_suite(checkout, or_alias=True)
        return [fallback] if fallback else []
    needs = tuple(suite.name for suite in before)
    waiting = [
        replace(suite, needs=needs + suite.needs) if at.ecosystem == "node" else suite
        for at, suite in inner.items()
    ]
    return [*top, *before, *waiting, *after]


def _tested_at_top(
    checkout: ProjectFiles, packages: Sequence[Package], split: set[Ecosystem]
) -> list[Ecosystem]:
    """The ecosystems with tests outside any package. Those in `split` have suites for their packages."""
    found = {one: suite for one in ECOSYSTEMS if (suite := _at_top(checkout, one, one, packages))}
    if "node" in split and not Scripts(checkout).has_tests:
        found.pop("node", None)
    # A tool that is only named, with no test for it to find, would never pass.
    tested = [one for one, suite in found.items() if suite.inner or _has_tests(checkout, one, "", packages)]
    return tested if tested or split else list(found)[:1]


def _at_top(
    checkout: ProjectFiles, ecosystem: Ecosystem, name: str, packages: Sequence[Package]
) -> PlannedSuite | None:
    own = [package for package in packages if package.ecosystem == ecosystem]
    if ecosystem == "node":
        return node_suite(checkout, name)
    if ecosystem == "go":
        return PlannedSuite(("go", "test", "./..."), name=name) if checkout.has("go.mod") else None
    if ecosystem == "rust":
        return PlannedSuite(("cargo", "test"), name=name) if own and own[0].name else None
    suite = python_suite(checkout)
    if own and not (suite and suite.inner):
        suite = PlannedSuite((*_UV_PYTEST, *(f"--ignore={package.folder}" for package in own[1:])))
    return suite and replace(suite, name=name)


def _has_tests(checkout: ProjectFiles, ecosystem: str, folder: str, packages: Sequence[Package]) -> bool:
    """Only pytest and Go, whose tests are known by their names, can be seen to have none."""
    if ecosystem not in _TEST_FILES:
        return True
    folders = {package.folder: package for package in packages if package.ecosystem == ecosystem}
    return any(owner(file, folders) == folder for file in checkout.matching(*_TEST_FILES[ecosystem]))


def _other_steps(scripts: Scripts) -> tuple[list[PlannedSuite], list[PlannedSuite]] | None:
    """What the top `test` script runs before its packages' tests, and after. None if it cannot be cut so."""
    steps = scripts.steps("test")
    each = next(filter(None, map(_EACH_PACKAGE.fullmatch, steps)), None)
    if each is None:
        return None
    cut = steps.index(each[0])
    # A task runner builds a package's dependencies before it tests it.
    before = ["pretest", *map(scripts.called, steps[:cut]), *(["build"] if each["builds"] else [])]
    after = [*map(scripts.called, steps[cut + 1 :]), "posttest"]
    if None in before + after:
        return None

    def suites(names: Sequence[str | None]) -> list[PlannedSuite]:
        known = [name for name in dict.fromkeys(names) if name and name in scripts.lines]
        return [scripts.suite(name, _slug(name)) for name in known]

    return suites(before), suites([name for name in after if name not in before])


def _of_packages(checkout: ProjectFiles, packages: Sequence[Package]) -> dict[Package, PlannedSuite]:
    if not packages:
        return {}
    inputs, suites = inputs_of(checkout, packages), {}
    taken = {"unit", *ECOSYSTEMS, *map(_slug, Scripts(checkout).lines)}
    for package in packages:
        name = _free_name(package.folder, taken)
        if package.folder and (suite := _of_package(checkout, package, name, packages)):
            paths = tuple(checkout.pattern(folder, "**") for folder in inputs[package.folder])
            suites[package] = replace(suite, name=name, paths=paths, folder=package.folder)
            taken.add(name)
    return _after_builds(checkout, suites, inputs)


def _after_builds(
    checkout: ProjectFiles, suites: Mapping[Package, PlannedSuite], inputs: Mapping[str, Sequence[str]]
) -> dict[Package, PlannedSuite]:
    """Where a package's `test` script builds it, others import what that built, and so must run later."""
    builders = {
        package.folder: suite.name
        for package, suite in suites.items()
        if set(Scripts(checkout, package.folder).steps("build")) & set(suite.inner.splitlines())
    }

    def needs(folder: str) -> tuple[str, ...]:
        # `needs` cannot go in a circle, as dependencies can.
        return tuple(builders[one] for one in inputs[folder] if one in builders and folder not in inputs[one])

    return {package: replace(suite, needs=needs(package.folder)) for package, suite in suites.items()}


def _of_package(
    checkout: ProjectFiles, package: Package, name: str, packages: Sequence[Package]
) -> PlannedSuite | None:
    folder = f"./{package.folder}"
    if package.ecosystem == "node":
        scripts = Scripts(checkout, package.folder)
        return scripts.suite("test", name) if scripts.has_tests else None
    words = {
        "python": (*_UV_PYTEST, folder),
        "go": ("go", "test", "-C", folder, "./..."),
        "rust": ("cargo", "test", "--manifest-path", f"{folder}/Cargo.toml"),
    }[package.ecosystem]
    return PlannedSuite(words) if _has_tests(checkout, package.ecosystem, package.folder, packages) else None


def _free_name(folder: str, taken: Container[str]) -> str:
    whole = _slug(folder)
    names = chain([_slug(folder.rpartition("/")[2]), whole], (f"{whole}-{number}" for number in count(2)))
    return next(name for name in names if name not in taken)


def _slug(name: str) -> str:
    """A suite's name is typed in a shell, and is part of its report's."""
    return re.sub(r"\W+", "-", name.lower()).strip("-") or "package"
