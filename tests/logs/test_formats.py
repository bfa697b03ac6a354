"""What is peculiar to each format."""

import json

import pytest
from logs import writers
from logs.auditing import audit, codes, figures, places, write
from logs.writers import CALL, CLEAN, END, MAPPING, PROMPT, REQUEST, RESPONSE, RESULT, START, export, span

from qagate.checks.logs.formats.registry import manifests


def run(tmp_path, rows, **settings):
    return audit(write(tmp_path / "a.jsonl", rows), **settings)


def spending(input, output):
    return {**RESPONSE, "tokens": {"input": input, "output": output}}


def test_each_format_has_a_manifest():
    assert {manifest.name for manifest in manifests()} == writers.WRITERS.keys() - {"mapped"}


def test_codex_exec_resumed_repeats_item_ids_and_gives_running_totals(tmp_path):
    rows = writers.codex_exec(CLEAN) + writers.codex_exec([START, spending(80, 15), CALL, RESULT, END])
    audited = run(tmp_path, rows)
    assert audited.findings == []
    assert (figures(audited)["tool_calls"], figures(audited)["tokens"]) == (2, {"input": 80, "output": 15})


def test_codex_exec_logs_a_file_change_only_once_it_is_done(tmp_path):
    item = {"type": "item.completed", "item": {"id": "i", "type": "file_change", "status": "declined"}}
    audited = run(tmp_path, [item, {"type": "error"}, {"type": "from.the.future"}])
    assert places(audited) == [("log-denied", 1)]
    assert (figures(audited)["tool_calls"], figures(audited)["unknown_lines"]) == (1, 1)


@pytest.mark.parametrize(
    ("output", "status"),
    [
        ("exec command rejected by user", "denied"),
        ("Wall time: 1.2 seconds\naborted by user", "cancelled"),
        ("Chunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code 2\nOutput:", "error"),
        ([{"type": "input_text", "text": "Script failed"}], "error"),
        ("Exit code: 0\nOutput:\nexec command rejected by user", "ok"),
    ],
)
def test_a_rollouts_output_tells_its_status(tmp_path, output, status):
    rows = writers.codex_rollout([CALL, RESULT])
    rows[-1]["payload"]["output"] = output
    wanted = {"at_least": "1", "match": {"kind": "tool_result", "status": status}}
    assert codes(run(tmp_path, rows, patterns=[wanted]), "block") == set()


def test_joined_rollouts_are_separate_streams(tmp_path):
    second = writers.codex_rollout([START, spending(20, 5), CALL, RESULT, END])
    second[0]["payload"]["id"] = "other"
    audited = run(tmp_path, writers.codex_rollout(CLEAN) + second)
    assert (audited.findings, figures(audited)["tokens"]) == ([], {"input": 70, "output": 15})


def made_at(second):
    """A version 7 UUID."""
    digits = f"{(writers.EPOCH + second) * 1000:012x}"
    return f"{digits[:8]}-{digits[8:]}-7000-8000-000000000000"


def rollout(story, second, turn_second, **meta):
    rows = writers.codex_rollout(story)
    rows[0]["payload"] = {"id": made_at(second), **meta}
    for row in rows:
        if "turn_id" in row["payload"]:
            row["payload"]["turn_id"] = made_at(turn_second)
    return rows


@pytest.mark.parametrize("numbered", [True, False])
@pytest.mark.parametrize(("end", "found"), [([END], set()), ([], {"log-terminal"})])
def test_a_subagents_rollout_is_not_blamed_for_its_parents_open_turn(tmp_path, numbered, end, found):
    parent = rollout([START, spending(50, 10), CALL], 0, 1)
    meta, *own = rollout([START, spending(70, 15), CALL, RESULT, *end], 2, 3, forked_from_id=made_at(0))
    rows = [{**row, "ordinal": n if numbered else None} for n, row in enumerate([meta, *parent, *own])]
    meta["payload"]["subagent_history_start_ordinal"] = 1 + len(parent) if numbered else None
    audited = run(tmp_path, rows)
    assert (codes(audited), figures(audited)["tokens"]) == (found, {"input": 20, "output": 5})


def test_a_rollouts_total_starts_again_when_the_context_overflows(tmp_path):
    rows = writers.codex_rollout([START, spending(50, 10), spending(0, 0), spending(20, 5), END])
    audited = run(tmp_path, rows, max_tokens=100)
    assert (audited.findings, figures(audited)["tokens"]) == ([], {"input": 70, "output": 15})


def test_a_transcript_of_titles_alone_is_a_log(tmp_path):
    assert run(tmp_path, [{"type": "summary", "summary": "Refunds", "leafUuid": "u1"}]).findings == []


@pytest.mark.parametrize("block", ["server_tool_use", "mcp_tool_use"])
def test_a_ban_reaches_the_tools_that_the_provider_runs(tmp_path, block):
    rows = writers.claude_transcript([PROMPT, CALL])
    rows[-1]["message"]["content"][0]["type"] = block
    assert codes(run(tmp_path, rows, patterns=[{"never": {"tool": "shell"}}])) == {"log-pattern"}


def test_a_transcript_that_copies_its_history_did_not_run_it_again(tmp_path):
    rows = writers.claude_transcript(CLEAN)
    assert run(tmp_path, rows + rows).findings == []
    assert codes(run(tmp_path, [*rows, rows[3]])) == {"log-effect-repeated"}


def test_a_transcript_that_stops_in_mid_call_is_unfinished(tmp_path):
    assert places(run(tmp_path, writers.claude_transcript([PROMPT, CALL]))) == [
        ("log-terminal", 1),
        ("log-call-unpaired", 2),
    ]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        pytest.param("Permission denied (publickey)", set(), id="a failed command"),
        pytest.param("PreToolUse:Bash hook error: [guard]: no", {"log-denied"}, id="a hook"),
    ],
)
def test_only_its_words_tell_a_refusal(tmp_path, text, found):
    rows = writers.claude_transcript([PROMPT, CALL, RESULT])
    rows[-1]["message"]["content"][0].update(is_error=True, content=text)
    assert codes(run(tmp_path, rows)) == found


def test_stream_json_takes_its_tokens_from_the_result_and_its_budget_from_every_model(tmp_path):
    rows = writers.claude_stream(CLEAN)
    rows[-1].update(usage={"input_tokens": 50, "output_tokens": 40}, modelUsage={"m": {"inputTokens": 500}})
    assert figures(run(tmp_path, rows))["tokens"] == {"input": 50, "output": 40}
    assert codes(run(tmp_path, rows, max_tokens=400)) == {"log-budget"}
    assert codes(run(tmp_path, rows, max_tokens=600)) == set()


@pytest.mark.parametrize(("call", "found"), [("c1", {"log-approval"}), ("c2", set())])
def test_stream_json_lists_a_denial_of_a_call_that_succeeded(tmp_path, call, found):
    rows = writers.claude_stream(CLEAN)
    rows[-1]["permission_denials"] = [{"tool_use_id": call}]
    assert codes(run(tmp_path, rows)) == {"log-denied", *found}


def test_a_subagent_may_outlive_its_turn(tmp_path):
    late = [{**row, "parent_tool_use_id": "c0"} for row in writers.claude_stream([CALL, RESULT])]
    assert run(tmp_path, writers.claude_stream([START, END]) + late).findings == []


def harness(*lines):
    rows = [{"type": name, "data": {"turn": 1, **data}, **rest} for name, data, rest in lines]
    return [{"type": "session", "id": "s", "createdAt": 0}, *rows]


def test_packed_rows_take_up_many_numbers_and_the_first_is_zero(tmp_path):
    packed = "text-chunks", {"texts": ["a", "b", "c"]}, {"seq0": 0}
    assert places(run(tmp_path, harness(packed, ("step/end", {}, {"seq": 3})))) == []
    assert places(run(tmp_path, harness(packed, ("step/end", {}, {"seq": 4})))) == [("log-sequence", 3)]
    assert places(run(tmp_path, harness(("step/end", {}, {"seq": 1})))) == [("log-sequence", 2)]
    assert "log-sequence" in figures(run(tmp_path, harness(("step/end", {}, {}))))["not_checked"]


def test_the_harnesss_hooks_rewrites_and_inner_calls(tmp_path):
    call, result = ("tool/call", {"callId": "c", "name": "code"}, {}), ("tool/result", {"callId": "c"}, {})
    hook = "hook/result", {"point": "PreToolUse", "decision": "block"}, {}
    rewrite = "tool/result", {"callId": "c"}, {"surfaceOp": {"op": "replace"}}
    inner = "tool/code-dispatch", {"subCallId": "c:1", "name": "bash"}, {}
    assert codes(run(tmp_path, harness(call, hook, result))) == {"log-approval", "log-denied"}
    assert codes(run(tmp_path, harness(call, result, rewrite))) == set()
    audited = run(tmp_path, harness(call, inner, result), patterns=[{"never": {"tool": "bash"}}])
    assert (codes(audited), figures(audited)["tool_calls"], figures(audited)["unpaired_calls"]) == (
        {"log-pattern"},
        1,
        0,
    )


@pytest.mark.parametrize("indent", [None, 2])
def test_otlp_counts_only_the_innermost_usage(tmp_path, indent):
    usage = {"usage__input_tokens": 5, "usage__output_tokens": 1}
    spans = span(3, "s2", **usage), span(2, "s1"), span(1, "absent", **usage), span(4, "s4", prompt="loop")
    audited = audit(write(tmp_path / "a.json", json.dumps(export(*spans, spans[0]), indent=indent)))
    assert (audited.findings, figures(audited)["tokens"]) == ([], {"input": 5, "output": 1})


def test_otlp_model_call_without_usage_is_unknown(tmp_path):
    rows = [export(span(1, usage__input_tokens=5), span(2, operation__name="chat"))]
    assert codes(run(tmp_path, rows, max_tokens=100)) == {"log-budget"}


@pytest.mark.parametrize(("budget", "found"), [(99, {"log-budget"}), (100, set())])
def test_otlp_agent_that_gives_only_its_total_must_end_within_the_budget(tmp_path, budget, found):
    agent = span(1, operation__name="invoke_agent", usage__input_tokens=100)
    assert codes(run(tmp_path, [export(agent)], max_tokens=budget)) == found


def test_otlp_call_with_an_error_type_may_be_retried(tmp_path):
    first, second = (span(n, operation__name="execute_tool", tool__call__id="c") for n in (1, 2))
    first["attributes"].append({"key": "error.type", "value": {"stringValue": "timeout"}})
    assert run(tmp_path, [export(first, second)]).findings == []


@pytest.mark.parametrize(
    ("stages", "ban", "line"),
    [
        pytest.param(2, {"requestObject.spec.hostPID": "true"}, 2, id="a body, logged in the last stage"),
        pytest.param(1, {"verb": "get"}, 1, id="a request that was never answered"),
    ],
)
def test_k8s_ban_sees_all_that_is_logged_of_a_request(tmp_path, stages, ban, line):
    (done,) = writers.k8s_audit([{}])
    rows = [done | {"stage": "RequestReceived"}, done | {"requestObject": {"spec": {"hostPID": True}}}]
    audited = run(tmp_path, rows[:stages], patterns=[{"never": {"kind": "request", **ban}}])
    assert places(audited) == [("log-pattern", line)]


def test_k8s_stages_are_one_request_and_patterns_reach_the_whole_line(tmp_path):
    (done,) = writers.k8s_audit([{"status": "denied"}])
    stages = [
        {**done, "stage": stage} for stage in ("RequestReceived", "ResponseStarted", "ResponseComplete")
    ]
    listed = {"kind": "EventList", "apiVersion": "audit.k8s.io/v1", "items": stages}
    audited = run(tmp_path, [listed], patterns=[{"never": {"kind": "request", "user.username": "bob"}}])
    assert [finding.code for finding in audited.findings] == ["log-pattern", "log-denied"]
    assert (figures(audited)["requests"], figures(audited)["denied"]) == (1, 1)


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("codex-exec", {"never": {"kind": "effect"}}),
        ("codex-exec", {"after": {"status": "error"}, "expect": {"kind": "tool_result"}, "within": "1s"}),
        ("k8s-audit", {"never": {"tool": "shell"}}),
        ("claude-code-transcript", {"never": {"decision": "deny"}}),
        ("otlp", {"never": {"status": "denied"}}),
    ],
)
def test_a_pattern_about_what_a_format_never_logs_is_unsupported(tmp_path, name, form):
    audited = run(tmp_path, writers.WRITERS[name](CLEAN), patterns=[form])
    assert codes(audited, "block") == {"log-unsupported"}


@pytest.mark.parametrize("setting", [{"cancel_within": "5s"}, {"assets": "a"}, {"replay": True}], ids=str)
def test_a_setting_that_a_format_cannot_show_gives_only_that_finding(tmp_path, setting):
    (finding,) = run(tmp_path, writers.claude_stream(CLEAN), **setting).findings
    assert (finding.code, finding.effect) == ("log-unsupported", "block")


def test_events_may_come_late_in_a_ledger(tmp_path):
    results = [{"test": f"test_{n:0300}", "status": "passed"} for n in range(2000)]
    assert places(run(tmp_path, results + writers.native([START]))) == [("log-terminal", 2001)]


@pytest.mark.parametrize(
    ("change", "fix"),
    [
        ({"fields": {**MAPPING["fields"], "call": "data.cal"}}, "did you mean `data.call`?"),
        ({"fields": {**MAPPING["fields"], "kind": "evt"}}, "did you mean `ev`?"),
        ({"values": {}}, "translate the log's own words under `values: {kind: …}`"),
    ],
)
def test_a_mapping_that_matches_nothing_is_reported(tmp_path, change, fix):
    audited = run(tmp_path, writers.mapped([START, CALL, RESULT, END]), mapping={**MAPPING, **change})
    assert [(finding.code, finding.fix) for finding in audited.findings] == [("evidence-invalid", fix)]


def test_a_mapping_supports_only_what_it_maps(tmp_path):
    mapping = {"files": "*", "fields": {"kind": "ev"}, "values": {"kind": {"REQUEST": "request"}}}
    audited = run(tmp_path, writers.mapped([REQUEST, RESPONSE]), mapping=mapping, max_tokens=9)
    assert (codes(audited), figures(audited)["unknown_lines"]) == ({"log-unsupported"}, 1)
