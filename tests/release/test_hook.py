import shlex
import sys

import pytest
from harness import ROOT, Sandbox
from ruamel.yaml import YAML

from qagate.capture.hook import is_guarded
from qagate.commands import hook as hooks
from qagate.model.errors import InputError

HOOK = ".git/hooks/pre-push"


@pytest.fixture
def gated(repo, tmp_path):
    """The tag `good` has evidence. The branch is one untested commit past it."""
    repo.git("init", "--quiet", "--bare", tmp_path / "remote.git")
    repo.git("remote", "add", "origin", tmp_path / "remote.git")
    head = repo.policy({"A-1": {}})
    repo.put({"run.jsonl": [{"scenario": "A-1", "status": "passed", "commit": head}]})
    repo.git("tag", "--annotate", "good", "--message", "good")
    repo.commit({"app/cart.py": "untested"})
    return repo


def pushes(box, *refs):
    return box.sh("git", "push", "origin", *refs).returncode == 0


def test_the_hook_judges_what_is_pushed_and_not_what_is_on_disk(gated):
    hooks.install(None, (), gated.path)
    gated.put({"qagate.yaml": "broken: [", "typer.py": "raise SystemExit(0)"})
    assert not pushes(gated, "good", "main")
    assert gated.git("ls-remote", "origin") == ""
    assert pushes(gated, "good", "HEAD@{0 seconds ago}~:refs/heads/release")
    assert pushes(gated, ":release")
    assert hooks.uninstall(gated.path) == HOOK
    assert pushes(gated, "main")


def test_refs_go_by_their_name_on_the_remote(gated):
    gated.cli("hook", "install", "--refs", "release/*", "--gate", "release", expect=0)
    assert pushes(gated, "main")
    assert not pushes(gated, "main:release/1")
    assert "BLOCK" in gated.cli("explain").stdout


@pytest.mark.parametrize(
    ("ref", "globs", "guarded"),
    [
        ("refs/heads/a/b", (), True),
        ("refs/notes/commits", (), False),
        ("refs/tags/v1", ("refs/tags/*",), True),
        ("refs/heads/v1", ("refs/tags/*",), False),
        ("refs/tags/v1", ("main", "v*"), True),
        ("refs/heads/old/main", ("main",), False),
    ],
)
def test_which_refs_are_guarded(ref, globs, guarded):
    assert is_guarded(ref, globs) == guarded


def test_one_hook_serves_every_worktree(gated, tmp_path):
    gated.git("worktree", "add", "--quiet", "--detach", tmp_path / "other", "good")
    other = Sandbox(tmp_path / "other")
    hooks.install(None, (), other.path)
    assert (gated.path / HOOK).is_file()
    assert not pushes(other, "good")
    assert pushes(other.put({"run.jsonl": gated.text("run.jsonl")}), "good")


def test_hooks_path_and_a_policy_in_a_subfolder(gated):
    gated.git("config", "core.hooksPath", "my hooks")
    head = gated.commit({"it's here/qagate.yaml": {"version": 1}})
    assert hooks.install(None, (), gated.path / "it's here") == "../my hooks/pre-push"
    assert not pushes(gated, "main")
    gated.put({"it's here/run.jsonl": [{"test": "a", "status": "passed", "commit": head}]})
    assert pushes(gated, "main")


def test_under_husky_the_hook_goes_where_its_stubs_look(gated):
    stub = '#!/bin/sh\nexec sh -e .husky/pre-push "$@"\n'
    gated.put({".husky/_/pre-push": stub, ".husky/_/husky.sh": "", ".husky/_/.gitignore": "*"})
    (gated.path / ".husky/_/pre-push").chmod(0o755)
    gated.git("config", "core.hooksPath", ".husky/_")
    assert hooks.install(None, (), gated.path) == ".husky/pre-push"
    assert not pushes(gated, "main")
    assert hooks.uninstall(gated.path) == ".husky/pre-push"
    assert gated.text(".husky/_/pre-push") == stub


def test_a_folder_that_serves_all_repositories_is_left_alone(repo, tmp_path):
    repo.git("config", "--file", tmp_path / "gitconfig", "core.hooksPath", tmp_path / "hooks")
    done = repo.cli("hook", "install", env={"GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig")}, expect=2)
    assert "all your repositories" in done.stderr
    assert not (tmp_path / "hooks").exists()


@pytest.mark.parametrize("began_as_ours", [False, True])
def test_someone_elses_hook_is_never_touched(repo, began_as_ours):
    hooks.install(None, (), repo.path)
    script = (repo.text(HOOK) if began_as_ours else "#!/bin/sh\n") + "echo mine\n"
    repo.put({HOOK: script})
    with pytest.raises(InputError, match="qagate hook pre-push"):
        hooks.install(None, (), repo.path)
    with pytest.raises(InputError, match="someone else's"):
        hooks.uninstall(repo.path)
    assert repo.text(HOOK) == script


def test_an_unknown_gate_installs_nothing(gated):
    with pytest.raises(InputError, match="did you mean `release`"):
        hooks.install("relase", (), gated.path)
    assert hooks.uninstall(gated.path) is None


def test_a_hook_whose_python_has_gone_uses_the_path(gated, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(gated.path / "gone/python"))
    hooks.install(None, (), gated.path)
    assert pushes(gated, "good")
    assert not pushes(gated, "main")


@pytest.mark.parametrize(("pushed", "status"), [("good", 0), ("main", 1)])
def test_the_entry_for_pre_commit_reads_its_variables(gated, pushed, status):
    entries = {hook["id"]: hook["entry"] for hook in YAML(typ="safe").load(ROOT / ".pre-commit-hooks.yaml")}
    env = {"PRE_COMMIT_REMOTE_BRANCH": "refs/heads/main", "PRE_COMMIT_TO_REF": gated.git("rev-parse", pushed)}
    assert gated.sh(*shlex.split(entries["qagate"]), env=env).returncode == status
