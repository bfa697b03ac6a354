"""The tutorial and the example, done as a reader would do them."""

import shutil

from harness import ROOT
from walkthrough import follow


def test_the_tutorial_ends_with_the_tested_commit_tagged(folder):
    folder.git("init", "--quiet", "--initial-branch=main")
    folder.git("config", "user.name", "tester")
    follow(ROOT / "docs/tutorial.md", folder)
    assert folder.git("--git-dir=../origin.git", "rev-parse", "v1.0^{commit}") == folder.git(
        "rev-parse", ":/Never owe the customer"
    )


def test_a_real_wheel_ships_and_an_altered_or_rebuilt_one_does_not(folder):
    shutil.copytree(ROOT / "examples/wheel", folder.path, dirs_exist_ok=True)
    folder.git("init", "--quiet")
    follow(folder.path / "README.md", folder)
    refused = folder.cli("replay", "release.zip", "--file", *folder.path.glob("dist/*.whl"), expect=2)
    assert "is not a file that was judged" in refused.stderr


def test_an_untested_line_blocks_until_a_test_runs_it(folder):
    shutil.copytree(ROOT / "examples/coverage", folder.path, dirs_exist_ok=True)
    folder.git("init", "--quiet", "--initial-branch=main")
    follow(folder.path / "README.md", folder)
    assert folder.verify(base="main").coverage["prices"]["changed"] == {"hit": 3, "total": 3, "missed": {}}


def test_real_ruff_blocks_on_a_copied_fault_and_not_on_a_moved_one(folder):
    shutil.copytree(ROOT / "examples/lint-debt", folder.path, dirs_exist_ok=True)
    folder.git("init", "--quiet")
    follow(folder.path / "README.md", folder)
    assert folder.verify().scans["lint"]["findings"]["high"] == 2


def test_a_sign_off_on_two_hosts_lives_and_dies(folder):
    shutil.copytree(ROOT / "examples/two-hosts", folder.path, dirs_exist_ok=True)
    folder.git("init", "--quiet")
    folder.git("config", "user.name", "tester")
    follow(folder.path / "README.md", folder)
    stale = {one.id for one in folder.verify().obligations if one.state == "stale"}
    assert stale == {"STOP-01@ui[host=wasm]", "STOP-01@ui[host=sidecar]"}


def test_a_deleted_test_is_blocked_in_a_shallow_clone_from_shared_runs(folder):
    shutil.copytree(ROOT / "examples/deleted-test", folder.path, dirs_exist_ok=True)
    folder.git("init", "--quiet", "--initial-branch=main")
    follow(folder.path / "README.md", folder)
    assert (folder.path.parent / "job/.git/shallow").exists()


def test_a_release_is_signed_off_under_rules_with_an_approved_waiver(folder):
    shutil.copytree(ROOT / "examples/sign-off", folder.path, dirs_exist_ok=True)
    follow(folder.path / "README.md", folder)
    assert [(one.state, one.approver) for one in folder.verify().waivers] == [("used", "release-manager")]
