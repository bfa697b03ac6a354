"""Which tracked file a report's path means, and which lines of it are new."""

import pytest

from qagate.text.report_paths import PathResolver, ReportPlace
from qagate.world.candidate import CandidateFiles
from qagate.world.live import LiveWorld
from qagate.world.workspace import Workspace

FILES = {
    *("main.py", "util.py", "src/util.py", "src/pay.py", "lib/src/pay.py", "a/x/dup.py", "b/x/dup.py"),
    *(
        "jvm/com/shop/Cart.java",
        "root.go",
        "svc/api.go",
        "web/src/index.js",
        "src/index.js",
        "web/src/only.js",
    ),
}
MODULES = {"example.com/shop": "", "example.com/svc/v2": "svc"}


def inside(path):
    return path.removeprefix("/repo/") if path.startswith("/repo/") else None


CASES = {
    "absolute, in this checkout": ("/repo/main.py", {}, ["main.py"]),
    "an ignored file of this checkout is itself": ("/repo/build/src/pay.py", {}, []),
    "an installed copy": ("/repo/.tox/site-packages/src/pay.py", {}, ["src/pay.py"]),
    "another machine: the longest end": ("/ci/lib/src/pay.py", {}, ["lib/src/pay.py"]),
    "Windows": ("D:\\a\\shop\\src\\pay.py", {}, ["src/pay.py"]),
    "a file URL": ("file:///repo/main.py", {}, ["main.py"]),
    "a library with the same name": ("/usr/lib/x/pay.py", {}, []),
    "an end stops at a slash": ("/usr/mysrc/pay.py", {}, []),
    "a file at the root never matches by its end": ("/usr/lib/main.py", {}, []),
    "a dependency": ("/ci/node_modules/x/src/index.js", {}, []),
    "a package": ("com/shop/Cart.java", {}, ["jvm/com/shop/Cart.java"]),
    "a tie": ("x/dup.py", {}, ["a/x/dup.py", "b/x/dup.py"]),
    "a root comes before the run's folder": ("util.py", {"roots": ("/repo/src",)}, ["src/util.py"]),
    "a relative root": ("x/dup.py", {"roots": ("b",)}, ["b/x/dup.py"]),
    "a root on another machine": ("util.py", {"roots": ("/ci/job/src",)}, ["src/util.py"]),
    "two roots": ("x/dup.py", {"roots": ("/repo/a", "/repo/b")}, ["a/x/dup.py", "b/x/dup.py"]),
    "a bare name under a library's root": ("dup.py", {"roots": ("/usr/lib",)}, []),
    "the run's folder": ("src/index.js", {"folder": "web"}, ["web/src/index.js"]),
    "out of the run's folder": ("../main.py", {"folder": "web"}, ["main.py"]),
    "the report's package": ("x/dup.py", {"report": "a/coverage/lcov.info"}, ["a/x/dup.py"]),
    "both of those": ("src/index.js", {"report": "web/lcov.info"}, ["src/index.js", "web/src/index.js"]),
    "a Go module at the root": ("example.com/shop/root.go", {}, ["root.go"]),
    "a Go module in a folder": ("example.com/svc/v2/api.go", {}, ["svc/api.go"]),
    "another Go module": ("example.com/other/root.go", {}, []),
}


@pytest.mark.parametrize(("path", "place", "files"), CASES.values(), ids=CASES)
def test_a_path_is_resolved_and_never_guessed(path, place, files):
    assert list(PathResolver(FILES, inside, lambda: MODULES).matches(path, ReportPlace(**place))) == files


def lines(count, name="line"):
    return "".join(f"{name} {n}\n" for n in range(1, count + 1))


def world_of(repo, revision=None):
    workspace = Workspace(repo.path)
    return LiveWorld(workspace, CandidateFiles(workspace, revision), None)


ODD = 'a "b" é*.py'


@pytest.mark.parametrize("is_committed", [True, False], ids=["committed", "on disk"])
def test_added_lines_follow_renames_whatever_git_is_set_to_hide(repo, is_committed):
    base = repo.commit(
        {"old.py": lines(20), ODD: lines(3, "odd"), "gap.py": "a\n", ".gitattributes": "* -diff\n"}
    )
    repo.git("config", "diff.interHunkContext", "50")
    repo.git("mv", "old.py", "new.py")
    edited = lines(20).replace("line 3\n", "@@ -1 +1,9 @@\n").replace("line 9\n", "") + "++ b\nc"
    repo.put({"new.py": edited, ODD: "x\n" + lines(3, "odd"), "gap.py": "a\n\n \n", "fresh.py": "1\n2\n"})
    repo.git("add", "fresh.py")
    if is_committed:
        repo.git("commit", "-qam", "Edit")
    world = world_of(repo, "HEAD" if is_committed else None)
    assert world.renames(base) == (("old.py", "new.py"),)
    assert world.added_lines(base, (ODD, "app/cart.py", "fresh.py", "gap.py", "new.py")) == (
        (ODD, ((1, 1),), False),
        ("fresh.py", ((1, 2),), False),
        ("gap.py", ((2, 3),), True),
        ("new.py", ((3, 3), (20, 21)), False),
    )


def test_an_edit_that_git_overlooks_makes_the_whole_file_new(repo):
    base = repo.commit({"a.py": lines(3)})
    repo.git("update-index", "--assume-unchanged", "a.py")
    repo.put({"a.py": lines(4)})
    assert world_of(repo).added_lines(base, ("a.py",)) == (("a.py", ((1, 4),), False),)


def test_lines_since_an_unknown_commit_are_unknown(repo):
    assert world_of(repo).added_lines("1" * 40, ("app/cart.py",)) is None


def test_go_modules_are_read_from_the_commit(repo):
    repo.commit({"go.mod": "module example.com/shop\n", "main.go": ""})
    found = world_of(repo, "HEAD").resolve(("example.com/shop/main.go",), ReportPlace())
    assert found == (("main.go",),)
