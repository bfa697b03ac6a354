"""The samples elsewhere are ours; these reports are what the runners write today."""

import shutil
import subprocess
import sys
from collections import Counter

import pytest
from adapters.samples import results, told, write

PYTEST_SUITE = """
import pytest
tries = []
def test_passes(record_property): record_property("scenario", "A-1")
def test_fails(): assert 1 == 2
@pytest.mark.xfail
def test_expected(): assert False
@pytest.mark.flaky(reruns=1)
def test_flaky():
    tries.append(1)
    assert len(tries) > 1
"""
NODE_SUITE = """
const { describe, it } = require("node:test");
describe("cart", () => {
  it("passes # SKIP", () => {});
  it("fails", () => { throw new Error("no"); });
  it.skip("skips", () => {});
});
"""


def run_pytest(folder, suite, *flags):
    write(folder, suite, "test_it.py")
    command = [sys.executable, "-m", "pytest", "--report-log=log", "--junitxml=xml", *flags]
    subprocess.run(command, cwd=folder, capture_output=True)


@pytest.mark.parametrize("flags", [(), ("-n", "2")], ids=["serial", "xdist"])
def test_pytest(tmp_path, flags):
    run_pytest(tmp_path, PYTEST_SUITE, *flags)
    assert {
        r.test.removeprefix("test_it.py::test_"): (r.status, r.scenarios) for r in results(tmp_path / "log")
    } == {
        "passes": ("passed", ("A-1",)),
        "fails": ("failed", ()),
        "expected": ("skipped", ()),
        "flaky": ("flaky", ()),
    }
    marked = {r.test: r.status for r in results(tmp_path / "xml") if r.scenarios or r.status == "failed"}
    assert marked == {"test_it::test_passes": "passed", "test_it::test_fails": "failed"}


def test_an_interrupted_pytest(tmp_path):
    run_pytest(tmp_path, "def test_a(): pass\ndef test_b(): raise KeyboardInterrupt\n")
    assert (told(tmp_path / "log"), told(tmp_path / "xml")) == (
        "passed run-incomplete",
        "run-incomplete passed",
    )


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
@pytest.mark.parametrize("reporter", ["tap", "junit"])
def test_node(tmp_path, reporter):
    write(tmp_path, NODE_SUITE, "it.test.cjs")
    command = ["node", "--test", f"--test-reporter={reporter}", "--test-reporter-destination=report"]
    subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert Counter(told(tmp_path / "report").split()) == {"passed": 1, "failed": 1, "skipped": 1}


RSPEC_SUITE = """
RSpec.describe("cart") do
  after(:context) { raise "locked" }
  it("passes") {}
  it("fails") { expect(1).to eq 2 }
  it("is expected to fail") { pending "known"; raise "no" }
end
"""
RUST_SUITE = """
#[test] fn a_passes() { print!("no line end") }
#[test] fn b_fails() { panic!("no") }
#[test] #[ignore] fn c_skips() {}
#[test] fn d_aborts() { std::process::exit(0) }
"""


@pytest.mark.skipif(not shutil.which("rspec"), reason="needs RSpec")
def test_rspec(tmp_path):
    write(tmp_path, RSPEC_SUITE, "it_spec.rb")
    subprocess.run(
        ["rspec", "it_spec.rb", "--format=json", "--out=report"], cwd=tmp_path, capture_output=True
    )
    assert told(tmp_path / "report") == "passed failed skipped failed"


@pytest.mark.skipif(not shutil.which("rustc"), reason="needs Rust")
def test_rust(tmp_path):
    write(tmp_path, RUST_SUITE, "it.rs")
    subprocess.run(["rustc", "--test", "it.rs"], cwd=tmp_path, check=True)
    command = [tmp_path / "it", "-Zunstable-options", "--format=json", "--test-threads=1", "--nocapture"]
    output = subprocess.run(command, env={"RUSTC_BOOTSTRAP": "1"}, capture_output=True).stdout
    assert told(write(tmp_path, output)) == "passed failed skipped run-incomplete"
