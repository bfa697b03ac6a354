"""k6's end-of-test summary, from `--summary-export` or from `handleSummary`, in either of its shapes."""

import re
from collections.abc import Iterator

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.reports.common import count, iso_time, unshown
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
from qagate.model.records import Item, Record, Result
from qagate.model.values import Status

manifest = Manifest(
    name="k6",
    version="1",
    tells=("thresholds", "checks", "latency summaries"),
    needs="k6 run --summary-export=FILE, or the data of handleSummary as JSON",
)

_STATS = {"avg": "mean", "med": "median", "min": "min", "max": "max"}
# Scripts set such a threshold only to make k6 list a tag in its summary.
_NO_LIMIT = r"\s*rate\s*(?:>=\s*0(?:\.0*)?|<=\s*1(?:\.0*)?)\s*"
_TIMED = (
    "http_req_",
    "iteration_duration",
    "group_duration",
    "grpc_req_duration",
    "ws_connecting",
    "ws_session_duration",
)


def recognises(head: str) -> bool:
    if first_key(head) in ("config", "metadata", "results", "version"):
        # The machine-readable summary may start with the whole script.
        return has_keys(head, "k6_?[vV]ersion", "results") or has_keys(
            head, "duration", "execution", "script"
        )
    # The keys come in any order, and `metrics` alone can fill the head.
    return first_key(head) in ("root_group", "metrics", "options", "state", "setup_data") and any(
        has_keys(head, key)
        for key in ("root_group", "iteration_duration", r"http_req_\w+(?:\{[^\"]*)?", "summaryTrendStats")
    )


def read(document: Document) -> Iterator[Item]:
    report = Report(document, "name")
    if document.rules == 1 or "results" not in report.root:
        yield from _summary(report, report.root, document.rules)
        return
    metadata = child(report.root, "metadata")
    time = iso_time(metadata.get("generated_at") or metadata.get("generatedAt"))
    for item in _summary(report, _as_export(child(report.root, "results", required=True)), document.rules):
        if isinstance(item, Record):
            item.time = time
        yield item


def _as_export(results: Json) -> Json:
    """The machine-readable summary has lists where an export has maps, and no groups or thresholds."""
    checks = child(results, "checks")
    listed = [*children(results, "metrics", required=True), *children(checks, "metrics")]
    metrics = {text(metric, "name", required=True): metric for metric in listed}
    metrics.setdefault("checks", {"fails": _values(child(metrics, "checks_failed")).get("matches")})
    return {"metrics": metrics, "root_group": {"checks": children(checks, "results")}}


def _summary(report: Report, root: Json, rules: int) -> Iterator[Item]:
    metrics = child(root, "metrics", required=True)
    for name in sorted(metrics):
        metric = child(metrics, name)
        yield from _thresholds(name, metric)
        yield from _measures(name, metric, metrics)
    failures = 0
    for group, titles in walk([child(root, "root_group")], lambda group: _members(group, "groups"), "name"):
        for check in _members(group, "checks"):
            result = _check(check, titles)
            if rules > 1 and check["fails"] and check["passes"] and _is_tolerated(check, metrics):
                result.status = "passed"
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


def _is_tolerated(check: Json, metrics: Json) -> bool:
    """Whether the script's own thresholds limit this check's failures, and they all held."""
    failures = _values(child(metrics, "checks")).get("fails")
    verdicts = []
    for name in filter(lambda name: name.partition("{")[0] == "checks", metrics):
        metric = child(metrics, name)
        # The summary does not give a check's tags, but a tag that has every failure has this check's.
        has_all = failures and _values(metric).get("fails") == failures
        if has_all or name in ("checks", f"checks{{check:{text(check, 'name')}}}"):
            limits = child(metric, "thresholds").items()
            verdicts += [verdict for limit, verdict in limits if not re.fullmatch(_NO_LIMIT, limit)]
    return bool(verdicts) and all(map(_held, verdicts))


def _held(verdict: object) -> bool:
    # In an export, `true` means that the threshold was crossed.
    return verdict.get("ok") is True if isinstance(verdict, dict) else verdict is False


def _thresholds(name: str, metric: Json) -> Iterator[Result]:
    for condition, verdict in child(metric, "thresholds").items():
        test = test_id(name, condition)
        if not _held(verdict):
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
    percentile = re.fullmatch(r"p\(?(\d+(?:\.\d+)?)\)?", key)
    return f"p{percentile[1]}" if percentile else _STATS.get(key)
