"""What `init` makes of a project's files."""

import shlex

import pytest

from qagate.commands.init import start
from qagate.model.options import Options
from qagate.project.opening import open_project
from qagate.text.patterns import matcher

TOX = """'{}.set_env+=PYTEST_ADDOPTS=--junitxml="{{tox_root}}/.qagate/tox/{{env_name}}.xml"'"""
TOX_INI = "[tox]\nenvlist = py311, py312\n[testenv]\ncommands = pytest {posargs:tests}\n"
NOX = "env 'PYTEST_ADDOPTS=--junitxml=$VIRTUAL_ENV/qagate.xml' nox"
NOXFILE = "import nox\n@nox.session\ndef tests(s):\n    s.install('pytest')\n    s.run('pytest')\n"
PUBLISH = "@nox.session\ndef release(s):\n    s.run('flit', 'publish')\n"
JEST = "--json --outputFile=.qagate/unit.report"
MOCHA = "--reporter=json --reporter-option=output=.qagate/unit.report"


def policy_for(box, files, preset="basic"):
    start(preset, box.put(files).path)
    return open_project(Options(), box.path).setup.policy


def line_of(suite):
    return suite.command if isinstance(suite.command, str) else shlex.join(suite.command)


def npm(test, **scripts):
    return {"package.json": {"scripts": {"test": test, **scripts}}}


COMMANDS = {
    "pytest": ({"pyproject.toml": "[tool.pytest.ini_options]"}, "pytest", False),
    "uv": ({"uv.lock": 'name = "pytest"'}, "uv run pytest", False),
    "maven": ({"pom.xml": "<project/>"}, "mvn clean test", True),
    "dotnet": ({"Shop.sln": ""}, "dotnet test --logger 'trx;LogFileName=qagate.trx'", True),
    "nothing known": ({"pyproject.toml": "[project]"}, "make test", False),
    "malformed files": ({"package.json": "[", "pyproject.toml": "=", "noxfile.py": "("}, "make test", False),
    "tox": ({"tox.ini": TOX_INI}, f"tox -x {TOX.format('testenv')}", True),
    "tox, with a set_env that is not inherited": (
        {"tox.ini": TOX_INI + "[testenv:py312]\nsetenv = A=1\n"},
        f"tox -x {TOX.format('testenv')} -x {TOX.format('testenv:py312')}",
        True,
    ),
    "tox in TOML": (
        {"pyproject.toml": "[tool.tox.env_run_base]\ncommands = [['pytest']]"},
        f"tox -x {TOX.format('tool.tox.env_run_base')}",
        True,
    ),
    "tox with no list never publishes": (
        {"tox.ini": "[testenv]\ncommands = pytest\n[testenv:release]\ncommands = twine upload"},
        f"tox -e py -x {TOX.format('testenv')}",
        True,
    ),
    "tox would overwrite a report": ({"tox.ini": TOX_INI + "  pytest docs\n"}, "tox", False),
    "tox has its own report": ({"tox.ini": TOX_INI + "[pytest]\naddopts = --junitxml=a.xml"}, "tox", False),
    "tox.ini that only configures pytest": ({"tox.ini": "[pytest]"}, "pytest", False),
    "nox": ({"noxfile.py": NOXFILE}, NOX, True),
    "nox never publishes": ({"noxfile.py": NOXFILE + PUBLISH}, f"{NOX} -s tests", True),
    "nox with defaults": ({"noxfile.py": NOXFILE + PUBLISH + "nox.options.sessions = ['tests']"}, NOX, True),
    "nox would overwrite a report": ({"noxfile.py": NOXFILE + "    s.run('pytest', 'b')"}, "nox", False),
    "make with pytest": (
        {"Makefile": "RUN = python -m pytest\ntest: lint\n\t$(RUN)\nlint:\n\truff check\n", "pytest.ini": ""},
        """make test 'PYTEST_ADDOPTS=--junitxml="$(CURDIR)/.qagate/unit.xml"'""",
        True,
    ),
    "make would overwrite a report": (
        {"Makefile": "test: a\n\tpytest b\na:\n\tpytest a\n"},
        "make test",
        False,
    ),
    "make adds nothing": ({"go.mod": "", "Makefile": "test:\n\tgo test ./...\n"}, "go test ./...", False),
    "make only announces go test": (
        {"go.mod": "", "Makefile": 'test:\n\t@echo "==> Testing"\n\tCGO_ENABLED=1 go test -race .\n'},
        "env CGO_ENABLED=1 go test -race .",
        False,
    ),
    "make exports to go test": (
        {"go.mod": "", "Makefile": "export TZ = UTC\ntest:\n\tgo test -race .\n"},
        "make test",
        False,
    ),
    "make computes the packages": (
        {"go.mod": "", "Makefile": "test:\n\tgo test $$(go list ./...)\n"},
        "make test",
        False,
    ),
    "make also vets": ({"go.mod": "", "Makefile": "test:\n\tgo vet\n\tgo test ./...\n"}, "make test", False),
    "no script": ({"package.json": {"devDependencies": {"vitest": "3"}}}, "npx vitest run", False),
    "npm's placeholder": (npm('echo "no test" && exit 1'), "make test", False),
    "lint and then jest": (npm("eslint . && cross-env A=1 jest"), f"npm test -- {JEST}", True),
    "jest and then lint": (npm("jest && eslint ."), "npm test", False),
    "jest into a pipe": (npm("jest | tee log"), "npm test", False),
    "jest in another folder": (npm("cd web && jest"), "npm test", False),
    "a script in a script": (npm("npm run unit", unit="jest"), f"npm test -- -- {JEST}", True),
    "a script that passes arguments on": (npm("npm run unit --", unit="jest"), f"npm test -- {JEST}", True),
    "a script that calls itself": (npm("npm test"), "npm test", False),
    "yarn": (npm("jest") | {"yarn.lock": ""}, f"yarn run test {JEST}", True),
    "playwright": (
        npm("playwright test"),
        "env PLAYWRIGHT_JSON_OUTPUT_FILE=.qagate/unit.report npm test -- --reporter=list,json",
        True,
    ),
    "mocha": (npm("mocha"), f"npm test -- {MOCHA}", True),
    "mocha under nyc": (npm("nyc --reporter=lcov mocha -R spec test/"), f"npm test -- {MOCHA}", True),
    "mocha with a reporter of its own": (npm("mocha --reporter mochawesome"), "npm test", False),
    "a mocha whose JSON cannot go to a file": (
        {"package.json": {"scripts": {"test": "mocha"}, "devDependencies": {"mocha": "^8.4.0"}}},
        "npm test",
        False,
    ),
    "pytest is only named": (npm("ava") | {"requirements.txt": "pytest"}, "npm test", False),
}


@pytest.mark.parametrize(("files", "command", "has_report"), COMMANDS.values(), ids=COMMANDS)
def test_the_suite_runs_the_projects_own_command(folder, files, command, has_report):
    (suite,) = policy_for(folder, files).suites.values()
    assert (line_of(suite), bool(suite.report)) == (command, has_report)


def test_each_language_with_tests_gets_a_suite(folder):
    files = npm("mocha") | {"setup.cfg": "[tool:pytest]", "test_a.py": "", "go.mod": "", "a_test.go": ""}
    assert policy_for(folder, files).gates["release"].suites == ("unit", "go", "node")


def package(name, **more):
    return {f"libs/{name}/package.json": {"name": f"@shop/{name}", "scripts": {"test": "jest"}, **more}}


def crate(name, more=""):
    return {f"libs/{name}/Cargo.toml": f'[package]\nname = "{name}"\n{more}'}


def wheel(name, *needs):
    manifest = f'[project]\nname = "shop-{name}"\ndependencies = {list(needs)}'
    return {f"libs/{name}/pyproject.toml": manifest, f"libs/{name}/test_it.py": ""}


def module(name, text=""):
    return {f"libs/{name}/go.mod": f"module example.com/{name}", f"libs/{name}/a_test.go": text}


NPM = {"package.json": {"workspaces": ["libs/*"]}}
PACKAGES = package("a") | package("b") | package("c")
CHAIN = {"a": "abc", "b": "bc", "c": "c"}
WORKSPACES = {
    "npm": (
        NPM
        | PACKAGES
        | package("a", dependencies={"@shop/b": "*"})
        | package("b", peerDependencies={"@shop/c": "*"}),
        CHAIN,
    ),
    "imports that no manifest names": (
        NPM
        | PACKAGES
        | {"libs/a/x.ts": "import b from '@shop/b/x'", "libs/b/x.js": "load('../c/data.json')"},
        CHAIN,
    ),
    "a dependency with no tests": (
        NPM | package("a", dependencies={"@shop/b": "*"}) | package("b", scripts={}),
        {"a": "ab"},
    ),
    "a circle": (
        NPM | package("a", dependencies={"@shop/b": "*"}) | package("b", devDependencies={"@shop/a": "*"}),
        {"a": "ab", "b": "ab"},
    ),
    "what the top installs serves all": (
        PACKAGES
        | {"package.json": {"workspaces": {"packages": ["libs/*"]}, "devDependencies": {"@shop/c": "*"}}},
        {"a": "ac", "b": "bc", "c": "c"},
    ),
    "pnpm, with one left out": (
        PACKAGES | {"pnpm-workspace.yaml": "packages: [libs/**, '!libs/b']"},
        {"a": "a", "c": "c"},
    ),
    "uv": (
        {"pyproject.toml": "[tool.uv.workspace]\nmembers = ['libs/*']"}
        | wheel("a", "Shop_B>=1")
        | wheel("b", "shop-c[fast]")
        | wheel("c"),
        CHAIN,
    ),
    "go.work": (
        {"go.work": "use ./libs/a // first\nuse (\n\t./libs/b\n\t./libs/c\n)"}
        | module("a", 'import (\n\tb "example.com/b/sub"\n)')
        | module("b", 'import "example.com/c"')
        | module("c"),
        CHAIN,
    ),
    "cargo": (
        {"Cargo.toml": "[workspace]\nmembers = ['libs/*']\ndependencies.x = {package = 'c', path = 'libs/c'}"}
        | crate("a", "[dev-dependencies]\nb = {path = '../b'}")
        | crate("b", "[dependencies]\nx.workspace = true")
        | crate("c"),
        CHAIN,
    ),
}


@pytest.mark.parametrize(("files", "inputs"), WORKSPACES.values(), ids=WORKSPACES)
def test_a_package_s_paths_hold_all_that_it_depends_on(folder, files, inputs):
    found = {name: sorted(suite.paths) for name, suite in policy_for(folder, files).suites.items()}
    assert found == {name: [f"libs/{one}/**" for one in used] for name, used in inputs.items()}


@pytest.mark.parametrize(
    ("scripts", "needs"),
    [
        pytest.param({"test": "npm test --workspaces"}, {"a": ()}, id="only each package"),
        pytest.param(
            {"pretest": "tsc", "test": "pnpm -r test && pnpm lint", "lint": "eslint"},
            {"pretest": (), "a": ("pretest",), "lint": ()},
            id="other scripts",
        ),
        pytest.param({"test": "turbo run test", "build": "tsc"}, {"build": (), "a": ("build",)}, id="turbo"),
        pytest.param({"test": "eslint . && npm test -ws"}, {"unit": (), "a": ()}, id="cannot be cut"),
    ],
)
def test_no_check_of_the_top_script_is_lost(folder, scripts, needs):
    policy = policy_for(
        folder, package("a") | {"package.json": {"workspaces": ["libs/*"], "scripts": scripts}}
    )
    assert {name: suite.needs for name, suite in policy.suites.items()} == needs
    assert policy.gates["release"].suites == tuple(needs)


def test_a_package_that_its_tests_build_runs_before_those_that_import_it(folder):
    built = {"pretest": "npm run build", "build": "tsc", "test": "jest"}
    files = NPM | package("a", dependencies={"@shop/b": "*", "@shop/c": "*"}) | package("b", scripts=built)
    suites = policy_for(folder, files | package("c")).suites
    assert {name: suite.needs for name, suite in suites.items()} == {"a": ("b",), "b": (), "c": ()}


def test_patterns_start_at_the_repository_and_commands_at_the_policy(repo):
    inner = type(repo)(repo.path / "web")
    policy = policy_for(inner, NPM | package("a") | {"README.md": ""})
    suite = policy.suites["a"]
    assert (suite.paths, policy.freshness.ignore) == (("web/libs/a/**",), ("web/README.md",))
    assert "--workspace ./libs/a " in suite.command
    assert suite.report == (".qagate/a.report",)


def test_auto_may_run_every_package_of_a_large_workspace(folder):
    files = NPM | {name: text for number in range(120) for name, text in package(f"p{number}").items()}
    bounds = policy_for(folder, files).auto
    assert min(bounds.max_steps, bounds.budget) >= 120


@pytest.mark.parametrize("name", ["null", "a, b # c", "[id]", "it's {x}", "支付", "-x", "unit", "&&"])
def test_a_folder_s_name_stays_text(folder, name):
    (suite,) = policy_for(folder, NPM | package(name)).suites.values()
    assert f"./libs/{name}" in shlex.split(line_of(suite))
    assert list(map(matcher(suite.paths), [f"libs/{name}/a.js", "libs/i/a.js"])) == [True, False]


README, GUIDE, LICENSE, CI = DOCUMENTS = (
    "README.md",
    "docs/guide.rst",
    "LICENSE",
    ".github/workflows/ci.yml",
)
NEVER_IGNORED = (
    "docs/example.py",
    "docs/requirements.txt",
    "tests/data/README.md",
    "history.py",
    "PROMPT.md",
)
READERS = {
    "none": ({}, []),
    "a comment or an address": ({"a.py": "# See 'LICENSE'.\nURL = 'https://example.com/docs/'"}, []),
    "packaging": ({"setup.py": "open('README.md')"}, []),
    "a megabyte with no space": ({"data.js": "a" * 10**6 + "\n" * 10**5}, []),
    "doctests of modules": ({"pytest.ini": "[pytest]\naddopts = --doctest-modules"}, []),
    "doctests of documents": ({"pytest.ini": "[pytest]\naddopts = --doctest-glob=*.rst"}, [README, GUIDE]),
    "testpaths": ({"pyproject.toml": "[tool.pytest.ini_options]\ntestpaths = ['docs']"}, [GUIDE]),
    "a plugin": ({"conftest.py": "from sybil import Sybil"}, [README, GUIDE]),
    "a test opens it": ({"test_a.py": "(ROOT / 'README.md').read_text()"}, [README]),
    "a test globs": ({"test_a.py": "ROOT.rglob('*.md')"}, [README]),
    "a test reads the workflows": ({"a.test.js": "read('../.github/workflows/ci.yml')"}, [CI]),
    "Rust includes it": ({"lib.rs": '#![doc = include_str!("../README.md")]'}, [README]),
    "Go embeds it": ({"a.go": "//go:embed LICENSE\nvar text string"}, [LICENSE]),
    "make runs doctest": ({"Makefile": "test:\n\tpython -m doctest README.md\n"}, [README]),
    "make runs a script": (
        {"Makefile": "test:\n\t./bin/check\n", "bin/check": "grep MIT LICENSE"},
        [LICENSE],
    ),
    "a formatter of everything": (npm("jest", pretest="prettier --check ."), DOCUMENTS),
    "a formatter behind make": ({"Makefile": "test:\n\tnpm test\n\tls\n"} | npm("prettier -c ."), DOCUMENTS),
    "a formatter of source": (npm("prettier --check src && jest"), []),
}


@pytest.mark.parametrize(("files", "read"), READERS.values(), ids=READERS)
def test_only_what_no_test_reads_is_ignored(folder, files, read):
    names = (*DOCUMENTS, *NEVER_IGNORED)
    is_ignored = matcher(policy_for(folder, dict.fromkeys(names, "") | files).freshness.ignore)
    assert set(filter(is_ignored, names)) == set(DOCUMENTS) - set(read)


def test_a_fixture_that_links_to_a_document_keeps_it(repo):
    (repo.put({README: "", "tests/a.py": ""}).path / "tests/sample").symlink_to("../README.md")
    assert README not in policy_for(repo, {}).freshness.ignore


def test_the_release_preset_does_not_ignore_a_readme_that_is_tested(repo):
    policy = policy_for(repo, {README: "", "test_a.py": "open('README.md')"}, "release")
    assert policy.freshness.ignore == ("CHANGELOG.md",)


@pytest.mark.parametrize(
    ("files", "name", "text"),
    [
        pytest.param({"tox.ini": TOX_INI}, ".gitignore", "run.jsonl\n.tox/\n", id="tox"),
        pytest.param({"noxfile.py": NOXFILE}, ".gitignore", "run.jsonl\n.nox/\n", id="nox"),
        pytest.param(
            npm("prettier -c . && jest"), ".prettierignore", "qagate.yaml\nscenarios.yaml\n", id="prettier"
        ),
        pytest.param(
            {"tox.ini": TOX_INI + "  check-manifest", "MANIFEST.in": "graft src\n"},
            "MANIFEST.in",
            "graft src\nexclude qagate.yaml scenarios.yaml\n",
            id="check-manifest",
        ),
    ],
)
def test_the_gate_s_files_trip_none_of_the_project_s_tools(folder, files, name, text):
    assert name in start("basic", folder.put(files).path).extended
    assert folder.text(name) == text


def test_the_policy_is_laid_out_as_prettier_would(folder):
    names = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "LICENSE", "SECURITY.md", "docs/a.md"]
    start("basic", folder.put(npm("vitest --coverage", pretest="tsc") | dict.fromkeys(names, "")).path)
    lines = [line for line in folder.text("qagate.yaml").splitlines() if not line.lstrip().startswith("#")]
    assert "  ignore:" in lines
    assert [line for line in lines if "  #" in line or " '" in line or ("[" in line and len(line) > 80)] == []
