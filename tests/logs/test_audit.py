"""qagate audit"""

import json
import runpy

import pytest
from harness import ROOT, codes
from logs.auditing import GITHUB_TOKEN
from logs.writers import CALL, CLEAN, END, RESULT, START, codex_exec, jsonl, native

from qagate.checks.logs.lines import log_lines
from qagate.commands.audit import audit
from qagate.model.errors import InputError
from qagate.model.options import Options
from qagate.project.opening import open_project
from qagate.text.lines import plain


def audited(folder, *inputs, check=None, **options):
    return audit(open_project(Options(inputs=inputs, **options), folder.path), check)


def test_the_terminal_shows_the_fault_its_neighbours_and_what_was_not_checked(folder):
    folder.put({"a.jsonl": codex_exec([START, CALL, END])})
    shown = folder.cli("audit", "a.jsonl", expect=1).stdout
    assert "the call `c1` to `shell` has no result" in shown
    assert "3  tool_call c1 shell" in shown
    assert "1 tool call (1 with no result)" in shown
    assert "not checked  log-sequence, log-approval" in shown
    assert not (folder.path / ".qagate").exists()


def test_standard_input_in_a_named_format(folder):
    arguments = "audit", "-", "--input-format", "text", "--format", "json"
    shown = folder.cli(*arguments, stdin=f"ok\ntoken {GITHUB_TOKEN}\n", expect=1).stdout
    (finding,) = json.loads(shown)["findings"]
    assert (finding["code"], finding["sources"]) == ("log-secret", [{"path": "-", "line": 2}])
    assert GITHUB_TOKEN not in shown


def test_a_folder_gives_its_logs_and_names_the_rest(folder):
    folder.put({"d/a.jsonl": native(CLEAN), "d/b.log.1": "fine", "d/meta.json": {}, "d/torn.json": "{"})
    decision = audited(folder, "d", "d/a.jsonl", "gone")
    assert [(finding.code, finding.subject) for finding in decision.findings] == [
        ("evidence-missing", "gone"),
        ("evidence-unreadable", "d/torn.json"),
    ]
    assert (list(decision.logs), decision.passed_over) == (
        ["d/a.jsonl", "d/b.log.1", "d/torn.json"],
        ("d/meta.json",),
    )
    assert (decision.counts.passed, decision.counts.failed) == (2, 1)


def test_a_checks_settings_apply_only_when_it_is_named(folder):
    check = {"name": "smoke", "files": "a.jsonl", "needs_approval": "shell", "canaries": "fixture-9"}
    folder.put({"qagate.yaml": {"version": 1, "gates": {"pr": {}, "release": {"logs": [check]}}}})
    folder.put({"a.jsonl": native([CALL, RESULT]), "b.jsonl": native([{**CALL, "call": "fixture-9"}])})
    assert audited(folder, "a.jsonl").passed
    assert (
        codes(audited(folder, "a.jsonl", check="smoke"))
        == codes(audited(folder, check="smoke"))
        == {"log-approval"}
    )
    assert b"fixture-9" not in audited(folder, "b.jsonl").to_json()
    with pytest.raises(InputError, match="did you mean `smoke`"):
        audited(folder, "a.jsonl", check="smok")


@pytest.mark.parametrize(
    ("inputs", "options", "cause"),
    [((), {}, "no log to audit"), (("a",), {"input_format": "otel"}, "did you mean `otlp`")],
)
def test_bad_usage(folder, inputs, options, cause):
    with pytest.raises(InputError, match=cause):
        audited(folder, *inputs, **options)


def test_the_projects_own_schema_applies_to_events(folder):
    folder.put(
        {"qagate.yaml": {"version": 1, "schemas": {"event": "e.json"}}, "e.json": {"required": ["call"]}}
    )
    (finding,) = audited(
        folder.put({"a.jsonl": native([CALL, {"kind": "other"}, RESULT])}), "a.jsonl"
    ).findings
    assert (finding.code, finding.sources[0].line) == ("evidence-invalid", 2)


def test_many_logs_are_summed_up_with_what_they_left_unchecked(folder):
    folder.put({f"{number:02}.jsonl": jsonl(native(CLEAN)) for number in range(11)} | {"z.log": "line"})
    *_, more, unchecked = plain(log_lines(audited(folder, ".").logs)).splitlines()
    assert more.startswith("and 2 more logs")
    assert "in some of them: log-sequence" in unchecked


def test_the_benchmarks_log_is_clean(folder):
    runpy.run_path(ROOT / "benchmarks" / "event_inputs.py")["write_events"](folder.path / "a.jsonl", 1001)
    decision = audited(folder, "a.jsonl")
    assert (decision.findings, decision.logs["a.jsonl"]["events"]) == ((), 1001)
