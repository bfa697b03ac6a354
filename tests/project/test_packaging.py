"""What users install."""

import os
import shutil
import sys
import tomllib

import pytest
from harness import ROOT, Sandbox, junit_xml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from release.test_walkthroughs import follow


def test_the_lock_file_satisfies_every_requirement():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    extras = [text for texts in project["project"]["optional-dependencies"].values() for text in texts]
    wanted = map(
        Requirement, [*project["project"]["dependencies"], *extras, *project["dependency-groups"]["dev"]]
    )
    lines = (ROOT / "requirements.lock").read_text(encoding="utf-8").splitlines()
    pins = {
        canonicalize_name(pin.name): next(iter(pin.specifier)).version
        for pin in (Requirement(line) for line in lines if not line.startswith("#"))
    }
    for requirement in wanted:
        if requirement.name != "qagate":
            assert pins[canonicalize_name(requirement.name)] in requirement.specifier, requirement


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A repository of the files that a build reads."""
    copy = Sandbox(tmp_path_factory.mktemp("checkout"))
    for name in ("src", "policies"):
        shutil.copytree(ROOT / name, copy.path / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, copy.path)
    copy.git("init", "--quiet")
    copy.git("add", ".")
    copy.commit()
    return copy


def as_wheel(checkout):
    built = checkout.sh(sys.executable, "-m", "build", "--no-isolation")
    assert built.returncode == 0, built.stderr
    return next(checkout.path.glob("dist/*.whl"))


def as_git_url(checkout):
    return f"git+{checkout.path.as_uri()}"


@pytest.mark.parametrize("source", [as_wheel, as_git_url])
def test_it_works_when_installed_outside_the_checkout(checkout, source, repo, tmp_path, monkeypatch):
    site = tmp_path / "site"
    flags = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--target", site]
    installed = repo.sh(sys.executable, "-m", "pip", "install", *flags, source(checkout))
    assert installed.returncode == 0, installed.stderr
    assert (site / "qagate/py.typed").exists()
    env = {"PYTHONPATH": str(site)}
    assert repo.sh(sys.executable, "-c", "import qagate; print(qagate.__file__)", env=env).stdout.startswith(
        str(site)
    )
    repo.put({"green.xml": junit_xml(a=""), "red.xml": junit_xml(a="", b="<failure/>")})
    repo.cli("verify", "green.xml", "--out", "html=report.html", env=env, expect=0)
    repo.cli("verify", "red.xml", env=env, expect=1)
    repo.cli("init", "--preset", "release", env=env, expect=0)
    monkeypatch.setenv("PYTHONPATH", str(site))
    monkeypatch.setenv("PATH", str(site / "bin"), prepend=os.pathsep)
    shop = Sandbox(tmp_path / "shop")
    shop.git("init", "--quiet", "--initial-branch=main")
    shop.git("config", "user.name", "tester")
    follow(ROOT / "docs/tutorial.md", shop)
