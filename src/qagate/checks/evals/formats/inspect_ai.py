"""Inspect AI logs, `.json` and `.eval`. Its task is the eval, its model the arm, and an epoch a trial."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Required

from typing_extensions import TypedDict

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.reports.common import iso_time
from qagate.checks.evals.formats.common import amount, label, labels_in, shaped, tokens, whole
from qagate.checks.evals.formats.inspect_files import in_archive, in_json
from qagate.checks.evals.records import Tokens, Trial, TrialStatus
from qagate.model.errors import Unreadable
from qagate.model.limits import LARGEST
from qagate.model.records import Item, Notice
from qagate.model.values import plural, scalar_text

manifest = Manifest(
    name="inspect",
    version="1",
    tells=("trials by sample and epoch", "errors and limits", "tokens, cost and time"),
    needs="a `.eval` or `.json` log that includes its samples",
)

_ZIP = "PK\x03\x04"
# Correct; and incorrect, partly correct or no answer.
_FULL_MARKS = r"c|yes|true|1(\.0+)?"
_FEWER_MARKS = r"[ipn]|no|false|0(\.\d+)?|[\d.]+e-\d+"
_LIMITS = ("message_limit", "token_limit", "time_limit", "working_limit", "cost_limit")


class _Spec(TypedDict, total=False):
    task: Required[str]
    model: Required[str]
    created: Any
    task_version: Any
    task_args: dict[str, Any] | None
    model_generate_config: dict[str, Any] | None
    config: dict[str, Any] | None


class _Header(TypedDict, total=False):
    status: str
    eval: Required[_Spec]
    results: dict[str, Any] | None


class _Output(TypedDict, total=False):
    choices: list[dict[str, Any]]


class _Sample(TypedDict, total=False):
    id: Required[str | int]
    epoch: Required[int]
    scores: dict[str, dict[str, Any]] | None
    output: _Output
    metadata: dict[str, Any] | None
    model_usage: dict[str, dict[str, Any]]
    total_time: Any
    limit: Any
    error: Any
    error_retries: list[Any] | None
    invalidation: Any


def recognises(head: str) -> bool:
    if head.startswith(_ZIP):
        return bool(re.search(r"_journal/start\.json|header\.json|samples/.{1,500}_epoch_\d+\.json", head))
    return bool(re.match(r'\s*\{[^{]*"eval"\s*:\s*\{', head)) and '"task"' in head and '"model"' in head


def read(document: Document) -> Iterator[Item]:

    parts = (in_archive if document.head.startswith(_ZIP) else in_json)(document)
    header = shaped(_Header, next(parts), "an Inspect log")
    spec = header["eval"]
    common = Trial(
        eval=label(spec["task"]) or "inspect",
        arm=label(spec["model"]) or "none",
        task="",
        status="error",
        config=_config(spec),
        time=iso_time(spec.get("created")),
    )
    logged = 0
    for part in parts:
        logged += 1
        yield from _attempts(shaped(_Sample, part, "an Inspect log with whole samples"), common)
    yield from _unfinished(header, logged, _stopped_early(header) if document.rules > 1 else 0)


def _config(spec: _Spec) -> dict[str, object]:
    """What `same_config` can name. Not `model_args`, which may hold a key."""
    limits = {name: (spec.get("config") or {}).get(name) for name in _LIMITS}
    settings = (spec.get("task_args") or {}) | (spec.get("model_generate_config") or {}) | limits
    settings |= {"model": spec["model"], "task_version": spec.get("task_version")}
    return {
        label(name) or "": label(value) if isinstance(value, str) else value
        for name, value in settings.items()
        if isinstance(value, str) or (isinstance(value, int | float) and abs(value) <= LARGEST)
    }


def _attempts(sample: _Sample, common: Trial) -> Iterator[Trial]:
    task = label(sample["id"])
    if task is None or not 1 <= sample["epoch"] <= LARGEST:
        raise Unreadable("a sample has no id or no epoch")
    part = label((sample.get("metadata") or {}).get("slice"))
    attempt = replace(
        common, task=task, trial=sample["epoch"], slice=part, labels=labels_in(sample.get("metadata"))
    )
    for _ in sample.get("error_retries") or ():
        yield replace(attempt)
    usages = list(sample.get("model_usage", {}).values())
    costs = [cost for usage in usages if (cost := amount(usage.get("total_cost"))) is not None]
    stops = [choice.get("stop_reason") for choice in sample.get("output", {}).get("choices", ())]
    yield replace(
        attempt,
        status=_status(sample),
        tokens=_tokens(usages),
        cost_usd=amount(sum(costs)) if costs and len(costs) == len(usages) else None,
        duration=amount(sample.get("total_time")),
        truncated=bool(sample.get("limit")) or "max_tokens" in stops or "model_length" in stops,
    )


def _status(sample: _Sample) -> TrialStatus:
    """A pass takes full marks from every scorer. A sample that was not scored is an error."""
    if sample.get("error") or sample.get("invalidation"):
        return "error"
    marks = []
    for scorer, score in (sample.get("scores") or {}).items():
        value = score.get("value")
        values = value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
        marks += [_full_marks(scorer, each) for each in values]
    if not marks or None in marks:
        return "error"
    return "passed" if all(marks) else "failed"


def _full_marks(scorer: str, value: object) -> bool | None:
    word = scalar_text(value).casefold()
    if value is None or word == "nan":
        return None
    if re.fullmatch(_FULL_MARKS, word):
        return True
    if re.fullmatch(_FEWER_MARKS, word):
        return False
    # On a scale of 1 to 10, reading 1 as full marks would pass the very worst.
    raise Unreadable(
        f"the scorer `{label(scorer)}` gave `{label(word[:40])}`, which says neither pass nor fail",
        fix="score with C and I or from 0 to 1, or write the trials to a ledger",
    )


def _tokens(usages: list[dict[str, Any]]) -> Tokens | None:
    sent = received = cached = reasoning = 0
    for usage in usages:
        plain, output = whole(usage.get("input_tokens")), whole(usage.get("output_tokens"))
        from_cache = whole(usage.get("input_tokens_cache_read"))
        cache = from_cache + whole(usage.get("input_tokens_cache_write"))
        total = max(whole(usage.get("total_tokens")) or plain + cache + output, plain + output)
        # `input_tokens` leaves the cache out, but not in older logs. The total tells which.
        inputs = plain + cache if plain + cache + output <= total else plain
        sent, received = sent + inputs, received + total - inputs
        cached, reasoning = cached + from_cache, reasoning + whole(usage.get("reasoning_tokens"))
    return tokens(sent, received, cached, reasoning)


def _stopped_early(header: _Header) -> int:
    """How many samples the task chose not to run, which its total still counts."""
    stopping = (header.get("results") or {}).get("early_stopping") or {}
    return len(stopping.get("early_stops") or ())


def _unfinished(header: _Header, logged: int, stopped_early: int) -> Iterator[Notice]:
    status = label(header.get("status")) or "started"
    planned = whole((header.get("results") or {}).get("total_samples")) - stopped_early
    if status != "success":
        cause = f"the evaluation did not finish: its status is `{status}`"
        yield Notice("run-incomplete", cause, fix="run it to the end, for example with `inspect eval-retry`")
    elif logged < planned or not logged:
        cause = f"the log holds {logged:,} of its {plural(planned, 'sample')}"
        yield Notice("run-incomplete", cause, fix="run it again, without `--no-log-samples`")
