import pytest
from harness import Sandbox
from sharing.clones import SUITES, Clone


@pytest.fixture
def origin(repo, tmp_path):
    """A bare repository, whose `main` has a gate that needs the suite `unit`."""
    repo.policy(gate={"suites": ["unit"]}, suites=SUITES, files={".gitignore": "*.jsonl\n"})
    remote = Sandbox(tmp_path / "origin.git")
    remote.git("clone", "--quiet", "--bare", "--template=", repo.path, ".")
    return remote


@pytest.fixture
def job(origin):
    return Clone.of(origin)
