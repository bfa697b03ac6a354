import pytest
from capture.driving import posix_only, project_of
from harness import Sandbox

from qagate.capture.source import snapshot


def taken(repo, *evidence):
    return snapshot(project_of(repo), [repo.path / name for name in evidence])


def test_a_clean_tree_is_its_commit(repo):
    assert taken(repo) == {
        "commit": repo.git("rev-parse", "HEAD"),
        "tree": repo.git("rev-parse", "HEAD^{tree}"),
    }


def test_there_is_no_source_without_a_commit(folder):
    assert taken(folder) == {}
    folder.git("init", "--quiet")
    assert taken(folder.put({"a.py": "1"})) == {}


def test_edits_and_untracked_files_are_noted_and_git_is_only_read(repo):
    repo.commit({".gitignore": "*.pyc", "qa/run.jsonl": "old"})
    repo.git("update-index", "--assume-unchanged", "app/cart.py")
    repo.put(
        {
            "app/cart.py": "v2",
            "staged.py": "s",
            "新.py": "n",
            "a.pyc": "",
            "qa/run.jsonl": "new",
            "out/r.xml": "",
        }
    )
    repo.git("add", "staged.py")
    (repo.path / "app/login.py").unlink()
    before = {path: path.read_bytes() for path in (repo.path / ".git").rglob("*") if path.is_file()}
    source = taken(repo, "qa/run.jsonl", "out")
    assert before == {path: path.read_bytes() for path in (repo.path / ".git").rglob("*") if path.is_file()}
    blobs = {name: repo.git("hash-object", name) for name in ("app/cart.py", "staged.py", "新.py")}
    assert source["untracked"] == {"新.py": blobs.pop("新.py")}
    assert source["edits"] == blobs | {"app/login.py": None}


@pytest.mark.parametrize("evidence", [".", "app"])
def test_a_folder_of_evidence_hides_no_edit(repo, evidence):
    assert list(taken(repo.put({"app/cart.py": "v2"}), evidence)["edits"]) == ["app/cart.py"]


@posix_only
def test_a_change_of_mode_is_an_edit(repo):
    (repo.path / "app/cart.py").chmod(0o755)
    assert list(taken(repo)["edits"]) == ["app/cart.py"]
    assert taken(repo)["modes"] == {"app/cart.py": "100755"}


def test_a_submodule_that_moved_is_an_edit_and_one_that_is_edited_is_dirty(repo):
    inner = Sandbox(repo.path / "lib")
    inner.git("init", "--quiet")
    inner.commit({"lib.py": "v1"})
    repo.git("add", "lib")
    repo.commit()
    moved = inner.commit({"lib.py": "v2"})
    assert taken(repo)["edits"] == {"lib": moved}
    inner.put({"lib.py": "v3"})
    assert taken(repo)["dirty"] is True
    assert "edits" not in taken(repo)
