"""Which adapter a file goes to."""

import subprocess
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from adapters.framework_samples import failsafe
from adapters.samples import OTHER_FORMATS, REPORTS, case, junit, write

from qagate.adapters import plugins, registry
from qagate.project.evidence import gather
from qagate.testing import Manifest
from qagate.world.workspace import Workspace

TEXTS = {name: pair[0] for name, pair in (REPORTS | OTHER_FORMATS).items() if isinstance(pair[0], str)}


@pytest.mark.parametrize("name", TEXTS)
def test_routing_finds_what_asking_every_adapter_would(name):
    first = next(adapter for adapter in registry.built_in() if adapter.recognises(TEXTS[name]))
    assert registry.recognise(TEXTS[name]) is first is registry.named(name.split()[0])


@pytest.mark.parametrize(
    ("name", "asked"), [("junit", "junit"), ("robot", "robot"), ("libtest", "ledger ctrf libtest")]
)
def test_only_likely_adapters_are_imported(name, asked):
    program = """
import sys
from qagate.adapters import registry, reports
registry.recognise(sys.argv[1])
loaded = (sys.modules.get(f"qagate.adapters.{route.module}") for route in reports.ROUTES)
print(*(module.manifest.name for module in loaded if module))
"""
    assert subprocess.check_output([sys.executable, "-c", program, TEXTS[name]], text=True).strip() == asked


@pytest.mark.parametrize(("name", "gives_way"), [("robot", True), ("junit", False)])
def test_a_package_keeps_a_format_that_it_could_read_first(monkeypatch, name, gives_way):
    adapter = SimpleNamespace(manifest=Manifest(name, "1", (), ""), recognises=lambda head: True)
    plugin = plugins.Plugin(adapter, "theirs")
    monkeypatch.setattr(plugins, "installed", lambda: (plugin,))
    assert (registry.recognise(TEXTS[name]) is plugin, registry.named(name) is plugin) == (gives_way,) * 2


def test_a_broken_package_takes_no_built_in_format(monkeypatch):
    monkeypatch.setattr(plugins, "installed", lambda: (plugins.Broken("theirs", "theirs", "does not load"),))
    assert registry.recognise(TEXTS["robot"]).manifest.name == "robot"


FAILED = junit(case("<failure/>"))


@pytest.mark.parametrize(
    ("summary", "beside", "is_read"),
    [
        pytest.param(failsafe(), junit(case()), False, id="green"),
        pytest.param(failsafe(1, 'result="255"'), FAILED, False, id="its failure is shown"),
        pytest.param(failsafe(2, 'result="255"'), FAILED, True, id="a report is missing"),
        pytest.param(failsafe(1, text="the fork exited"), FAILED, True, id="it knows more"),
        pytest.param(failsafe()[:-9], junit(case()), True, id="cut short"),
    ],
)
def test_failsafes_summary_is_passed_over_if_it_adds_nothing(tmp_path, summary, beside, is_read):
    write(tmp_path, {"failsafe-summary.xml": summary, "TEST-a.xml": beside}, "it")
    write(tmp_path, {"TEST-b.xml": FAILED}, "unit")
    with ExitStack() as cleanup:
        gathered = gather(["it", "unit"], tmp_path, Workspace(tmp_path), cleanup)
    assert ("it/failsafe-summary.xml" in [file.shown for file in gathered.files]) == is_read
    assert gathered.passed_over == ([] if is_read else ["it/failsafe-summary.xml"])
