"""What a run loaded that contradicts what is assumed of it."""

import sys

import pytest
from capture.driving import project_of, rows, run

from qagate.capture.loaded import loaded_fields
from qagate.capture.source import Snapshot

PYTEST = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider"]
IMPORTING = """
import api.own, new, secret
def test_a():
    open("made.py", "w").close()
    import made, web.page
"""
LAZY = """
import importlib.util, sys
spec = importlib.util.find_spec("web.lazy")
spec.loader = importlib.util.LazyLoader(spec.loader)
sys.modules["web.lazy"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["web.lazy"])
"""


@pytest.fixture(autouse=True)
def _only_the_plugins_under_test(monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")


@pytest.mark.parametrize("flags", [[], ["-p", "xdist", "-n", "1"]], ids=["alone", "xdist"])
def test_pytest_tells_what_is_untracked_or_outside_the_paths(repo, flags):
    files = {"api/test_a.py": IMPORTING, "api/own.py": "", "web/page.py": "", "web/unused.py": ""}
    repo.policy(suites={"api": {"paths": ["api/**"]}}, files=files | {".gitignore": "secret.py\nrun.jsonl"})
    repo.put({"new.py": "", "secret.py": "", "unused.py": ""})
    assert run(repo, [*PYTEST, "api", *flags], suite="api").status == 0
    assert rows(repo, "end")[0]["loaded"] == ["new.py", "web/page.py"]


@pytest.mark.parametrize(
    "untracked",
    [
        pytest.param({"test_new.py": "import freezegum"}, id="a test module"),
        pytest.param({"test_new.py": "def ("}, id="one that does not parse"),
        pytest.param({"test_new.py": "import helper", "helper.py": "1 / 0"}, id="what it imports"),
        pytest.param({"conftest.py": "import helper", "helper.py": "def ("}, id="a conftest"),
    ],
)
def test_a_file_that_failed_to_import_was_loaded(repo, untracked):
    repo.policy()
    run(repo.put(untracked), PYTEST)
    assert rows(repo, "end")[0]["loaded"] == sorted(untracked)


def test_a_lazy_module_is_left_asleep(repo):
    repo.policy(files={"test_a.py": LAZY + "def test_a(): pass", "web/lazy.py": "open('woken', 'w')"})
    assert run(repo, PYTEST).status == 0
    assert not (repo.path / "woken").exists()


def recorded(repo, files):
    project = project_of(repo)
    return loaded_fields(project, Snapshot(project, []), (), [str(repo.path / name) for name in files])


def test_an_environment_inside_the_repository_is_not_its_source(repo):
    files = ["env/bin/pytest", "env/lib/site-packages/six.py", "conda/lib/python3/os.py", "envy.py"]
    repo.put(dict.fromkeys([*files, "env/pyvenv.cfg", "conda/conda-meta/history"], ""))
    assert recorded(repo, files)["loaded"] == ["envy.py"]


def test_bytecode_that_git_does_not_ignore_is_not_source(repo):
    files = ["app/__pycache__/cart.cpython-311.pyc", "app/sourceless.pyc"]
    repo.put(dict.fromkeys(files, ""))
    assert recorded(repo, files)["loaded"] == ["app/sourceless.pyc"]


NAMED = {"pyproject.toml": '[project]\nname = "My.Shop"'}


@pytest.mark.parametrize(
    ("tracked", "module", "owner", "others", "is_copy"),
    [
        pytest.param("src/shop/a.py", "shop/a.py", None, {}, True, id="no packaging at all"),
        pytest.param("shop/a.py", "shop/a.py", "my_shop", NAMED, True, id="a flat layout"),
        pytest.param("lib/shop/a.py", "shop/a.py", "my_shop", NAMED, True, id="under lib"),
        pytest.param("one.py", "one.py", "one", {"setup.py": "setup(name='one')"}, True, id="one module"),
        pytest.param(
            "pkg/api/src/ns/api/a.py",
            "ns/api/a.py",
            "api",
            {"pkg/api/setup.cfg": "name = api"},
            True,
            id="a workspace",
        ),
        pytest.param("utils.py", "utils.py", None, {}, False, id="a dependency's top module"),
        pytest.param("shop/utils.py", "dep/utils.py", "dep", NAMED, False, id="a dependency's inner module"),
        pytest.param("utils/a.py", "utils/a.py", "dep", NAMED, False, id="a dependency's package"),
        pytest.param("tests/__init__.py", "tests/__init__.py", None, {}, False, id="a dependency's tests"),
        pytest.param("shop/_vendor/dep/a.py", "dep/a.py", "dep", {}, False, id="vendored in a package"),
        pytest.param("dep/a.py", "dep/a.py", "dep", NAMED, False, id="vendored at the root"),
        pytest.param("lib/dep/a.py", "dep/a.py", "dep", {}, False, id="vendored under lib"),
        pytest.param(
            "vendor/x/dep/a.py",
            "dep/a.py",
            "dep",
            {"vendor/x/setup.py": "name='dep'"},
            False,
            id="vendored whole",
        ),
        pytest.param("shop/_version.py", "shop/_version.py", "my_shop", NAMED, False, id="a built version"),
    ],
)
def test_an_installed_copy_is_known_by_its_whole_path_and_its_owner(
    repo, tracked, module, owner, others, is_copy
):
    repo.commit({tracked: "RATE = 2\n", **others})
    copy = f"env/site-packages/{module}"
    repo.put({copy: "RATE = 1\n"})
    if owner:
        repo.put({f"env/site-packages/{owner}-1.0.dist-info/RECORD": f"{module},sha256=x,9\n"})
    assert recorded(repo, [copy]) == {"loaded": [], "installed": {tracked: copy} if is_copy else {}}


@pytest.mark.parametrize(
    ("name", "installed", "differs"),
    [
        pytest.param("a.py", b'__version__ = "0"\r\nRATE = 2\r\n', False, id="CRLF"),
        pytest.param("a.py", b'__version__ = "1.4"\nRATE = 2\n', False, id="a version that the build set"),
        pytest.param("version.py", b"# file generated by the build\n", False, id="a generated file"),
        pytest.param("version.py", b'__version__ = "0"\nRATE = 1\n', True, id="a module about versions"),
    ],
)
def test_what_counts_as_other_content(repo, name, installed, differs):
    repo.commit({f"shop/{name}": '__version__ = "0"\nRATE = 2\n'})
    copy = f"env/site-packages/shop/{name}"
    (repo.put({copy: ""}).path / copy).write_bytes(installed)
    assert bool(recorded(repo, [copy])["installed"]) == differs


@pytest.mark.parametrize(
    ("there", "is_copy"),
    [
        pytest.param({"src/shop/a.py": "RATE = 1\n"}, True, id="other content"),
        pytest.param({}, False, id="the same content"),
        pytest.param(
            {"src/shop/a.py": "RATE = 1\n", "pyproject.toml": '[project]\nname = "dep"'},
            False,
            id="another project",
        ),
    ],
)
@pytest.mark.parametrize("command", [("worktree", "add"), ("clone", ".")], ids=["worktree", "clone"])
def test_a_module_of_another_checkout_is_a_copy(repo, tmp_path_factory, command, there, is_copy):
    repo.commit({"src/shop/a.py": "RATE = 2\n", **NAMED})
    other = tmp_path_factory.mktemp("other").resolve()
    repo.git(*command, str(other))
    for name, text in there.items():
        (other / name).write_text(text)
    copy = other / "src/shop/a.py"
    assert recorded(repo, [copy])["installed"] == ({"src/shop/a.py": copy.as_posix()} if is_copy else {})
