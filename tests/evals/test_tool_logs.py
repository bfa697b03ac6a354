"""Inspect AI, promptfoo and SWE-bench logs as trials."""

import gzip
import json
import random
import zipfile
from pathlib import Path

import orjson
import pytest

from qagate.adapters.document import Document
from qagate.adapters.registry import named, recognise
from qagate.checks.evals.records import Tokens, Trial
from qagate.checks.evals.report import report
from qagate.model.errors import Unreadable
from qagate.testing import check_adapter

LOGS = Path(__file__).parent / "logs"
FORMATS = {
    "inspect.json": "inspect",
    "inspect.eval": "inspect",
    "promptfoo.json": "promptfoo",
    "promptfoo.jsonl": "promptfoo",
    "agent-1.5.run7.json": "swe-bench",
}


def read(path):
    document = Document(path)
    return list(recognise(document.head).read(document))


def outcomes(items):
    return sorted(f"{item.task}/{item.trial} {item.status}" for item in items)


@pytest.fixture
def edited(tmp_path):
    def edit(name, change):
        log = json.loads((LOGS / name).read_text(encoding="utf-8"))
        change(log)
        (tmp_path / name).write_text(json.dumps(log, indent=1), encoding="utf-8")
        return read(tmp_path / name)

    return edit


@pytest.fixture
def inspect_sample(edited):
    def sample(**fields):
        def change(log):
            log["samples"] = [{"id": 1, "epoch": 1, "scores": {"s": {"value": "C"}}, **fields}]
            log["results"]["total_samples"] = 1

        (trial,) = edited("inspect.json", change)
        return trial

    return sample


@pytest.mark.parametrize("name", FORMATS)
def test_each_log_is_recognised_and_reads_the_same_compressed(name, tmp_path):
    assert recognise(Document(LOGS / name).head).manifest.name == FORMATS[name]
    (tmp_path / f"{name}.gz").write_bytes(gzip.compress((LOGS / name).read_bytes()))
    assert outcomes(read(tmp_path / f"{name}.gz")) == outcomes(read(LOGS / name))


@pytest.mark.parametrize("name", ["inspect.json", "inspect.eval"])
def test_inspect_epochs_are_trials_and_retried_errors_are_kept(name):
    trials = read(LOGS / name)
    assert outcomes(trials) == [
        *["crash/1 passed", "crash/2 error", "crash/2 error"],
        *["right/1 passed", "right/2 passed", "wrong/1 failed", "wrong/2 failed"],
    ]
    wrong = next(trial for trial in trials if trial.task == "wrong")
    assert (wrong.eval, wrong.arm, wrong.slice, wrong.truncated) == ("sums", "mockllm/model", "easy", True)
    assert wrong.tokens == Tokens(input=16, output=4, cached=6)
    assert wrong.config == {"model": "mockllm/model", "temperature": 0.5, "task_version": 0}


@pytest.mark.parametrize(
    ("values", "status"),
    [
        pytest.param([1.0], "passed", id="full marks"),
        pytest.param([True, "yes", 1], "passed", id="every scorer agrees"),
        pytest.param(["P"], "failed", id="partly correct"),
        pytest.param([0.99], "failed", id="nearly"),
        pytest.param([1e-7], "failed", id="written with an exponent"),
        pytest.param(["C", "I"], "failed", id="scorers disagree"),
        pytest.param([{"a": "C", "b": 0}], "failed", id="one of several marks"),
        pytest.param(["C", float("nan")], "error", id="a scorer gave up"),
        pytest.param([], "error", id="not scored"),
    ],
)
def test_inspect_scores(inspect_sample, values, status):
    scores = {f"s{index}": {"value": value} for index, value in enumerate(values)}
    assert inspect_sample(scores=scores).status == status


@pytest.mark.parametrize("value", [7, 10, -1, "good"])
def test_an_inspect_score_on_another_scale_is_refused(inspect_sample, value):
    with pytest.raises(Unreadable, match="neither pass nor fail"):
        inspect_sample(scores={"judge": {"value": value}})


@pytest.mark.parametrize(
    ("usage", "tokens"),
    [
        pytest.param((10, 4, 20, 6), Tokens(16, 4, 6), id="the cache is beside the input"),
        pytest.param((10, 4, 14, 6), Tokens(10, 4, 6), id="the cache is inside the input"),
        pytest.param((10, 4, 30, 0), Tokens(10, 20), id="reasoning is only in the total"),
        pytest.param((0, 0, 0, 0), None, id="zeros are unknown"),
    ],
)
def test_inspect_tokens_add_up_to_its_total(inspect_sample, usage, tokens):
    names = "input_tokens", "output_tokens", "total_tokens", "input_tokens_cache_read"
    assert inspect_sample(model_usage={"m": dict(zip(names, usage, strict=True))}).tokens == tokens


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        pytest.param("inspect.json", lambda log: log.update(status="cancelled"), "cancelled", id="cancelled"),
        pytest.param("inspect.json", lambda log: log.pop("samples"), "0 of its 6", id="samples not logged"),
        pytest.param(
            "promptfoo.json", lambda log: log["results"]["results"].pop(), "5 of its 6", id="row lost"
        ),
        pytest.param(
            "agent-1.5.run7.json", lambda log: log["error_ids"].pop(), "lists 5", id="instance lost"
        ),
    ],
)
def test_a_log_that_is_not_whole_says_so(edited, name, change, words):
    notice = edited(name, change)[-1]
    assert notice.code == "run-incomplete"
    assert words in notice.message


def test_a_deflated_archive_with_no_header_is_an_evaluation_that_was_killed(tmp_path):
    log = json.loads((LOGS / "inspect.json").read_text(encoding="utf-8"))
    with zipfile.ZipFile(tmp_path / "killed.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_journal/start.json", json.dumps({"version": 2, "eval": log["eval"]}))
        archive.writestr("samples/crash_epoch_1.json", json.dumps(log["samples"][0]))
    trial, notice = read(tmp_path / "killed.eval")
    assert (trial.status, notice.code) == ("passed", "run-incomplete")


@pytest.mark.parametrize("name", ["promptfoo.json", "promptfoo.jsonl"])
def test_promptfoo_repeats_are_trials_of_one_task(name):
    trials = read(LOGS / name)
    assert {trial.arm for trial in trials} == {"echo / prompt 0"}
    assert outcomes(trials) == [
        *["provider breaks/1 error", "provider breaks/2 error"],
        *["says bye/1 failed", "says bye/2 failed", "says hello/1 passed", "says hello/2 passed"],
    ]


@pytest.mark.parametrize(
    ("description", "tasks"), [(None, {"0", "1", "2"}), ("same", {"same #0", "same #1", "same #2"})]
)
def test_promptfoo_cases_with_no_name_of_their_own_are_numbered(edited, description, tasks):
    def change(log):
        for row in log["results"]["results"]:
            row["testCase"]["description"] = description

    assert {trial.task for trial in edited("promptfoo.json", change)} == tasks


def test_every_swe_bench_instance_in_scope_is_a_trial():
    trials = read(LOGS / "agent-1.5.run7.json")
    assert [trial.status for trial in trials] == ["passed", "failed", "failed", "error", "error", "error"]
    assert {(trial.arm, trial.slice) for trial in trials} == {("agent-1.5", "acme/shop")}


@pytest.mark.parametrize("name", ["inspect.json", "promptfoo.json", "agent-1.5.run7.json"])
def test_each_adapter_keeps_the_contract(name, tmp_path):
    log = json.loads((LOGS / name).read_text(encoding="utf-8"))
    if name == "inspect.json":
        log |= {"samples": log["samples"][:1], "results": None}
    elif name == "promptfoo.json":
        log["results"] |= {"results": log["results"]["results"][:1], "stats": {}}
    else:
        log |= {key: [] for key in log if key.endswith("_ids") and key != "resolved_ids"} | {
            "total_instances": 1
        }
    (tmp_path / name).write_text(json.dumps(log), encoding="utf-8")
    check_adapter(named(FORMATS[name]), passing=tmp_path / name, failing=LOGS / name)


def survives(path, form):
    """The trials of a damaged file, which must give figures; None if it is refused."""
    try:
        items = list(named(form).read(Document(path)))
    except Unreadable:
        return None
    figures = report([item for item in items if isinstance(item, Trial)], None, None, None)
    assert orjson.loads(orjson.dumps(figures)) == figures
    return items


@pytest.mark.parametrize("name", FORMATS)
def test_damaged_bytes_are_refused_or_read(name, tmp_path):
    whole, chance, path = (LOGS / name).read_bytes().rstrip(), random.Random(name), tmp_path / name
    for _ in range(100):
        start, end = sorted(chance.sample(range(1, len(whole)), 2))
        path.write_bytes(whole[:start])
        assert survives(path, FORMATS[name]) is None or b"\n" in whole[start - 1 : start + 1]
        for damaged in (
            whole[:end] + whole[start:],
            whole[:start] + chance.randbytes(1) + whole[start + 1 :],
        ):
            path.write_bytes(damaged)
            survives(path, FORMATS[name])


@pytest.mark.parametrize("name", ["inspect.json", "promptfoo.json", "agent-1.5.run7.json"])
def test_values_of_the_wrong_kind_are_refused_or_read(name, tmp_path):
    def places(node):
        for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
            yield node, key
            yield from places(node[key])

    chance, refused = random.Random(name), 0
    for _ in range(200):
        log = json.loads((LOGS / name).read_text(encoding="utf-8"))
        for node, key in chance.sample(list(places(log)), 6):
            node[key] = chance.choice(
                [None, "", "\ud800", -1, 10**30, 1e308, float("nan"), True, [], {}, [[]]]
            )
        (tmp_path / name).write_text(json.dumps(log), encoding="utf-8")
        refused += survives(tmp_path / name, FORMATS[name]) is None
    assert refused


def test_an_imported_log_is_gated_under_its_new_names(repo):
    check = {
        "name": "e",
        "arm": "new",
        "tasks": "tasks.txt",
        "trials": 2,
        "max_errors": 1,
        "min": {"pass@1": 0.5},
    }
    repo.policy(gate={"evals": [check]}, files={"tasks.txt": "says hello\nsays bye\nprovider breaks\n"})
    repo.cli("import", LOGS / "promptfoo.jsonl", "--eval", "e", "--arm", "new", "--commit", "HEAD", expect=0)
    decision = repo.verify()
    assert {"eval-invalid", "eval-below-minimum"} <= {finding.code for finding in decision.findings}
    figures = report(read(LOGS / "promptfoo.jsonl"), None, None, None)["promptfoo"]["arms"]["echo / prompt 0"]
    assert decision.evals["e"]["arms"] == {"new": figures}


@pytest.mark.parametrize(("stops", "notices"), [(2, []), (1, ["run-incomplete"])])
def test_samples_that_inspect_stopped_early_are_not_missing(edited, stops, notices):
    def change(log):
        log["results"]["total_samples"] += 2
        log["results"]["early_stopping"] = {"early_stops": [{"id": n, "epoch": 1} for n in range(stops)]}

    assert [item.code for item in edited("inspect.json", change) if hasattr(item, "code")] == notices
