from types import SimpleNamespace

import pytest
from adapters.samples import HIDES_CUTS, OTHER_FORMATS, REPORTS, dump, write
from checks.coverage_samples import COVERAGE

from qagate.adapters import registry, reports
from qagate.testing import Manifest, Result, Unreadable, check_adapter

SAMPLES = REPORTS | OTHER_FORMATS


@pytest.mark.parametrize("name", SAMPLES)
def test_a_built_in_adapter_keeps_the_contract(tmp_path, name):
    passing, failing = (write(tmp_path, text, f"{n}") for n, text in enumerate(SAMPLES[name]))
    adapter = registry.named(name.split()[0])
    check_adapter(adapter, passing=passing, failing=failing, shows_cuts=name not in HIDES_CUTS)


def test_every_built_in_adapter_has_samples():
    # Failsafe's summary has no test that could pass, and nor has a scan.
    sampled = {"failsafe", "sarif", *COVERAGE, *(name.split()[0] for name in SAMPLES)}
    assert {adapter.manifest.name for adapter in registry.built_in()} == sampled


NOT_TEST_REPORTS = {
    **{name: pair[0] for name, pair in OTHER_FORMATS.items() if name != "harbor"},
    "cobertura": '<!DOCTYPE coverage SYSTEM "c.dtd">\n<!-- <testsuite> -->\n<coverage/>',
    "istanbul": dump({"/app/a.js": {"path": "/app/a.js", "s": {"0": 1}}}),
    "coverage.py": dump({"meta": {"version": "7"}, "files": {}, "totals": {}}),
    "package.json": dump({"name": "app", "config": {"port": 1}, "jest": {"rootDir": "src"}}),
    "a Postman collection": dump({"collection": {"info": {"name": "shop"}, "item": []}}),
    "a URDF robot": '<robot name="arm"><link name="base"/></robot>',
    "a Maven assembly": "<assembly><id>dist</id></assembly>",
    "a .NET manifest": '<assemblies><assembly name="Shop"/></assemblies>',
    "a data set": dump({"version": "1.0", "examples": [{"input": "a"}], "messages": []}),
    "a form": dump([{"name": "login", "elements": [{"type": "text"}]}]),
    "other metrics": dump({"metrics": {"loss": 0.1}}),
    "a table": "id,label,success\n1,cat,true\n",
    "a page that quotes TAP": "# Output\n```\nok 1 - a\n1..1\n```\n",
    "go's plain output": "ok  \tapp\t0.1s\n",
}


@pytest.mark.parametrize("text", NOT_TEST_REPORTS.values(), ids=NOT_TEST_REPORTS)
def test_no_test_report_adapter_claims_another_kind_of_file(text):
    ours = [adapter for adapter in registry.built_in() if adapter.__name__.startswith(reports.__name__)]
    assert [adapter.manifest.name for adapter in ours if adapter.recognises(text)] == []


def careful(document):
    text = document.whole().decode()
    if not text.endswith("."):
        raise Unreadable("it is cut short")
    yield Result(test="a", status="failed" if "bad" in text else "passed")


def trusting(document):
    yield Result(test="a", status="failed" if b"bad" in document.whole() else "passed")


def by_path(document):
    whole = document.path.read_bytes() == b"REPORT good."
    yield Result(test="a", status="passed" if whole else "failed")


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        pytest.param({"manifest": None}, "no `manifest`", id="no manifest"),
        pytest.param({"recognises": lambda head: True}, "no report", id="claims everything"),
        pytest.param({"recognises": lambda head: False}, "does not recognise", id="claims nothing"),
        pytest.param({"read": lambda _: []}, "run that passed", id="reads nothing"),
        pytest.param(
            {"read": lambda _: [Result(test="a", status="passed")]}, "no failure", id="always passes"
        ),
        pytest.param(
            {"read": lambda _: [Result(test="a", status="fine")]}, "`status`", id="invents a status"
        ),
        pytest.param({"read": trusting}, "when cut", id="misses a cut"),
        pytest.param({"read": by_path}, "compressed", id="opens the file itself"),
    ],
)
def test_the_contract_test_can_fail(tmp_path, change, complaint):
    samples = {
        "passing": write(tmp_path, "REPORT good.", "p"),
        "failing": write(tmp_path, "REPORT bad.", "f"),
    }
    parts = {
        "manifest": Manifest("x", "1", (), ""),
        "recognises": lambda head: "REPORT" in head,
        "read": careful,
    }
    check_adapter(SimpleNamespace(**parts), **samples)
    with pytest.raises(AssertionError, match=complaint):
        check_adapter(SimpleNamespace(**parts | change), **samples)
