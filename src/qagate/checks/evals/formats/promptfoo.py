"""promptfoo's JSON and JSONL output. Each provider and prompt is an arm, and each test case a task."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, Required

import orjson
from typing_extensions import TypedDict

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.memory import parse_json
from qagate.adapters.reports.common import iso_time
from qagate.checks.evals.formats.common import amount, label, labels_in, shaped, tokens, whole
from qagate.checks.evals.records import Tokens, Trial, TrialStatus
from qagate.model.errors import Unreadable
from qagate.model.records import Item, Notice
from qagate.model.values import plural

manifest = Manifest(
    name="promptfoo",
    version="1",
    tells=("trials by provider, prompt and test case", "errors", "tokens, cost and time"),
    needs="promptfoo eval --output results.json (or .jsonl)",
)

_SUMMARY = r'\s*\{[^{]*"results"\s*:\s*\{\s*"version"\s*:\s*\d+\s*,\s*"timestamp"'
# The `failureReason` of an error. A failed assertion has an `error` text too, but the reason 1.
_ERROR = 2


class _TokenUsage(TypedDict, total=False):
    prompt: Any
    completion: Any
    total: Any
    cached: Any
    completionDetails: dict[str, Any] | None


class _Response(TypedDict, total=False):
    tokenUsage: _TokenUsage | None
    finishReason: Any


class _PromptfooRow(TypedDict, total=False):
    success: Required[bool]
    testIdx: Required[int]
    promptIdx: Required[int]
    provider: Required[dict[str, Any]]
    testCase: dict[str, Any]
    vars: dict[str, Any] | None
    metadata: dict[str, Any] | None
    response: _Response | None
    failureReason: int | None
    error: Any
    gradingResult: Any
    cost: Any
    latencyMs: Any


class _PromptfooSummary(TypedDict, total=False):
    results: Required[list[_PromptfooRow]]
    timestamp: Any
    stats: dict[str, Any]


class _OutputFile(TypedDict, total=False):
    results: Required[_PromptfooSummary]
    config: dict[str, Any]


def recognises(head: str) -> bool:
    if re.match(_SUMMARY, head):
        return True
    first = head.lstrip().partition("\n")[0]
    # A row's outputs may push its indexes past the head, but not its grading as well.
    keys = ('"promptIdx"', '"testIdx"', '"gradingResult"', '"namedScores"', '"componentResults"')
    return first.startswith("{") and sum(f"{key}:" in first for key in keys) >= 2


def read(document: Document) -> Iterator[Item]:
    if not re.match(_SUMMARY, document.head):
        yield from _trials([(line, _row(text, line)) for line, text in document.lines()], "promptfoo", None)
        return
    output = shaped(_OutputFile, document.json(), "promptfoo's output")
    summary, name = output["results"], label(output.get("config", {}).get("description")) or "promptfoo"
    yield from _trials([(None, row) for row in summary["results"]], name, iso_time(summary.get("timestamp")))
    claimed = sum(whole(summary.get("stats", {}).get(key)) for key in ("successes", "failures", "errors"))
    if claimed > len(summary["results"]):
        cause = f"the output holds {len(summary['results']):,} of its {plural(claimed, 'result')}"
        yield Notice("run-incomplete", cause)


def _row(text: bytes, line: int) -> _PromptfooRow:
    try:
        return shaped(_PromptfooRow, parse_json(text), "a row of promptfoo's output", line)
    except orjson.JSONDecodeError as error:
        raise Unreadable(f"the line is not JSON: {error.msg}", line) from None


def _trials(rows: list[tuple[int | None, _PromptfooRow]], name: str, time: float | None) -> Iterator[Trial]:
    slots = _slots({row["testIdx"]: row for _, row in rows})
    for line, row in rows:
        provider, response = row["provider"], row.get("response") or {}
        model = label(provider.get("id")) or "provider"
        task, number = slots[row["testIdx"]]
        latency = amount(row.get("latencyMs"))
        yield Trial(
            line=line,
            time=time,
            eval=name,
            arm=f"{label(provider.get('label')) or model} / prompt {row['promptIdx']}",
            task=task,
            trial=number,
            status=_status(row),
            slice=label((row.get("metadata") or {}).get("slice")),
            labels=labels_in(row.get("metadata")),
            config={"model": model},
            tokens=_tokens(response.get("tokenUsage") or {}),
            cost_usd=amount(row.get("cost")),
            duration=None if latency is None else latency / 1000,
            truncated=response.get("finishReason") == "length",
        )


def _slots(rows: dict[int, _PromptfooRow]) -> dict[int, tuple[str, int]]:
    """The task and trial number of each `testIdx`.

    `--repeat` gives each repeat an index of its own. As tasks, they would narrow every interval.
    """
    repeats: dict[bytes, list[int]] = {}
    for index in sorted(rows):
        repeats.setdefault(_case(rows[index]), []).append(index)
    cases = list(repeats.values())
    titles = [label(rows[indexes[0]].get("testCase", {}).get("description")) for indexes in cases]
    uses = Counter(titles)
    slots: dict[int, tuple[str, int]] = {}
    for position, (title, indexes) in enumerate(zip(titles, cases, strict=True)):
        # The index that the case would have in a run with no repeats.
        place = indexes[0] if len(cases) == len(rows) else position
        task = str(place) if not title else title if uses[title] == 1 else f"{title} #{place}"
        slots |= {index: (task, number) for number, index in enumerate(indexes, 1)}
    return slots


def _case(row: _PromptfooRow) -> bytes:
    case = {key: value for key, value in row.get("testCase", {}).items() if key != "metadata"}
    try:
        return orjson.dumps(case or row.get("vars") or row["testIdx"], option=orjson.OPT_SORT_KEYS)
    except orjson.JSONEncodeError:
        raise Unreadable("a test case is nested too deeply") from None


def _status(row: _PromptfooRow) -> TrialStatus:
    reason = row.get("failureReason")
    # Before there were reasons, an error showed only in not having been graded.
    if reason == _ERROR or (not reason and row.get("error") and not row.get("gradingResult")):
        return "error"
    return "passed" if row["success"] and not reason else "failed"


def _tokens(usage: _TokenUsage) -> Tokens | None:
    """An answer from promptfoo's own cache has no `prompt` or `completion`, so its usage is unknown."""
    sent, received = whole(usage.get("prompt")), whole(usage.get("completion"))
    if sent:
        # Some providers count reasoning only in the total.
        received = max(received, whole(usage.get("total")) - sent)
    reasoning = whole((usage.get("completionDetails") or {}).get("reasoning"))
    return tokens(sent, received, whole(usage.get("cached")), reasoning)
