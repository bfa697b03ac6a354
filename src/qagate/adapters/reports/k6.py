"""k6's end-of-test summary, from `--summary-export` or from `handleSummary`."""

import re
from collections.abc import Iterator

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.reports.common import count, unshown
from qagate.adapters.reports.shapes import (
    Json,
    Report,
    checked,
    child,
    children,
    first_key,
    has_keys,
    test_id,
    text,
    walk,
)
from qagate.model.errors import Unreadable
from qagate.model.measures import Measure
from qagate.model.records import Item, Result
from qagate.model.values import Status

manifest = Manifest(
    name="k6",
    version="1",
    tells=("thresholds", "checks", "latency summaries"),
    needs="k6 run --summary-export=FILE, or the data of handleSummary as JSON",
)

_STATS = {"avg": "mean", "med": "median", "min": "min", "max": "max"}
_TIMED = (
    "http_req_",
    "iteration_duration",
    "group_duration",
    "grpc_req_duration",
    "ws_connecting",
    "ws_session_duration",
)


def recognises(head: str) -> bool:
    # The keys come in any order, and `metrics` alone can fill the head.
    return first_key(head) in ("root_group", "metrics", "options", "state", "setup_data") and any(
        has_keys(head, key)
        for key in ("root_group", "iteration_duration", r"http_req_\w+(?:\{[^\"]*)?", "summaryTrendStats")
    )


def read(document: Document) -> Iterator[Item]:
    report = Report(document, "name")
    metrics = child(report.root, "metrics", required=True)
    for name in sorted(metrics):
        metric = child(metrics, name)
        yield from _thresholds(name, metric)
        yield from _measures(name, metric, metrics)
    failures = 0
    for group, titles in walk(
        [child(report.root, "root_group")], lambda group: _members(group, "groups"), "name"
    ):
        for check in _members(group, "checks"):
            result = _check(check, titles)
            result.line = report.line(text(check, "name"))
            failures += count(check["fails"])
            yield result
    yield from unshown(count(_values(child(metrics, "checks")).get("fails")), failures)


def _members(group: Json, key: str) -> list[Json]:
    """A map by name in an export, and a list in `handleSummary`."""
    if isinstance(group.get(key), dict):
        return [checked(member, dict, f"an entry of `{key}`") for member in group[key].values()]
    return children(group, key)


def _values(metric: Json) -> Json:
    return child(metric, "values") or metric


def _check(check: Json, titles: tuple[str, ...]) -> Result:
    name, passes, fails = text(check, "name"), check.get("passes"), check.get("fails")
    if not isinstance(passes, int) or not isinstance(fails, int):
        raise Unreadable(f"the check `{name}` does not count its passes and fails")
    status: Status = "failed" if fails else "passed" if passes else "skipped"
    detail = f"failed {fails:,} of {passes + fails:,} times" if fails else None
    return Result(status=status, test=test_id(*titles, name), titles=titles, message=detail)


def _thresholds(name: str, metric: Json) -> Iterator[Result]:
    for condition, verdict in child(metric, "thresholds").items():
        # In an export, `true` means that the threshold was crossed.
        held = verdict.get("ok") is True if isinstance(verdict, dict) else verdict is False
        test = test_id(name, condition)
        if not held:
            yield Result(status="failed", test=test, message="the threshold was crossed")
        elif _unsampled(name, _values(metric)):
            yield Result(
                status="skipped",
                test=test,
                message="the metric has no samples, so its threshold proves nothing",
            )
        else:
            yield Result(status="passed", test=test)


def _unsampled(name: str, values: Json) -> bool:
    """Only for k6's own metrics: a script's error rate may have no samples because all went well."""
    base = name.partition("{")[0]
    if base in ("http_req_failed", "checks"):
        return values.get("passes") == 0 and values.get("fails") == 0
    return base in ("http_req_duration", "iteration_duration") and values.get("max") == 0


def _measures(name: str, metric: Json, metrics: Json) -> Iterator[Measure]:
    values = _values(metric)
    stats = {key: stat for key in values if (stat := _stat(key)) and isinstance(values[key], int | float)}
    # A gauge also has `min` and `max`; a trend with no samples has zero for everything.
    if "value" in values or not any(values[key] for key in stats):
        return
    unit = "ms" if metric.get("contains") == "time" or name.startswith(_TIMED) else None
    counter = (
        "iterations"
        if name == "iteration_duration"
        else "http_reqs"
        if re.fullmatch(r"http_req_\w+", name)
        else ""
    )
    samples = count(values.get("count")) or count(_values(child(metrics, counter)).get("count")) or None
    for key, stat in stats.items():
        yield Measure(name=name, value=float(values[key]), unit=unit, stat=stat, count=samples)


def _stat(key: str) -> str | None:
    percentile = re.fullmatch(r"p\((\d+(?:\.\d+)?)\)", key)
    return f"p{percentile[1]}" if percentile else _STATS.get(key)
