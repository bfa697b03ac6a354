"""A kind of check is one folder, its model and three lines. This adds one to a copy of the source."""

import json
import shutil
from pathlib import Path

import pytest
from harness import ROOT

LINES = {
    "checks/registry.py": (
        "KINDS = (\n",
        '    Registration("sizes", records={"size": "bytes"}, adapters=("listing",)),\n',
    ),
    "model/policy.py": (
        "    logs: Rare[tuple[LogCheck, ...]] = ()\n",
        "    sizes: Rare[tuple[SizeCheck, ...]] = ()\n",
    ),
    "model/decision.py": (
        "    waivers: tuple[WaiverRecord, ...] = ()\n",
        "    sizes: Mapping[str, int] = field(default_factory=dict)\n",
    ),
}


@pytest.fixture(scope="module")
def with_sizes(tmp_path_factory):
    """The environment in which qagate has the kind."""
    package = tmp_path_factory.mktemp("source") / "qagate"
    shutil.copytree(ROOT / "src/qagate", package)
    shutil.copytree(Path(__file__).with_name("sizes"), package / "checks/sizes")
    (package / "checks/sizes/model.py").rename(package / "model/sizes.py")
    for name, (after, added) in LINES.items():
        text = (package / name).read_text(encoding="utf-8").replace(after, after + added)
        text = text.replace(
            "\nfrom qagate.model.matrix",
            "\nfrom qagate.model.sizes import SizeCheck\nfrom qagate.model.matrix",
        )
        (package / name).write_text(text, encoding="utf-8")
    return {"PYTHONPATH": str(package.parent)}


def test_a_new_kind_is_imported_judged_kept_sealed_replayed_and_shown(repo, with_sizes):
    def qagate(*args, expect=0):
        return repo.cli(*args, env=with_sizes, expect=expect).stdout

    def measure(release, size):
        repo.commit({"app/cart.py": release})
        repo.put({"sizes.txt": f"sizes of {release}\n{size} app.whl\n"})
        qagate("import", "sizes.txt", "--commit", "HEAD")

    repo.policy(gate={"sizes": [{"name": "app.whl", "since": "v1"}]})
    measure("v1", 900)
    measure("v2", 1200)
    assert "size-grew" in qagate("verify", expect=1)
    assert "larger than in the release before" in qagate("explain", "size-grew")
    edge = {"from": "test:app.whl", "type": "CONTRIBUTES_TO", "to": "finding:size-grew:app.whl"}
    assert edge in json.loads(qagate("graph", "export"))["edges"]

    measure("v3", 800)
    qagate("prune")
    assert [
        row["release"] for row in map(json.loads, repo.text("run.jsonl").splitlines()) if "bytes" in row
    ] == ["v1", "v3"]

    shown = qagate("verify", *(f"--out={name}=out.{name}" for name in ("json", "markdown", "html")))
    for report in (shown, repo.text("out.markdown"), repo.text("out.html")):
        assert "app.whl weighs 800 bytes" in report
    assert json.loads(repo.text("out.json"))["sizes"] == {"app.whl": 800}

    qagate("seal", "bundle.zip")
    (repo.path / "run.jsonl").unlink()
    assert "app.whl weighs 800 bytes" in qagate("replay", "bundle.zip")
