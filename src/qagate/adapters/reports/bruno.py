"""The JSON report of Bruno's command line. Each request is a result."""

from collections.abc import Iterator

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.reports.common import Labels, count, message, outcome, seconds, unshown
from qagate.adapters.reports.shapes import (
    Json,
    Report,
    checked,
    child,
    children,
    error_text,
    first_key,
    has_keys,
    test_id,
    text,
    texts,
)
from qagate.model.records import Item, Result
from qagate.model.values import Status

manifest = Manifest(
    name="bruno",
    version="1",
    tells=("requests", "script and connection errors"),
    needs="bru run --reporter-json FILE",
)

_STATUSES: dict[str, Status] = {"pass": "passed", "fail": "failed", "error": "failed", "skipped": "skipped"}
_CHECKS = ("preRequestTestResults", "assertionResults", "postResponseTestResults", "testResults")
_FIRST_HTTP_ERROR = 400


def recognises(head: str) -> bool:
    key = first_key(head)
    return key == "iterationIndex" or (
        key in ("summary", "results")
        and (
            has_keys(head, "totalRequests", "passedAssertions")
            or has_keys(head, "filename", "assertionResults")
        )
    )


def read(document: Document) -> Iterator[Item]:
    report = Report(document, "filename")
    # Older versions write one iteration, with no list around it.
    entries = report.value if isinstance(report.value, list) else [report.value]
    for entry in entries:
        iteration, failures = checked(entry, dict, "an iteration"), 0
        for request in children(iteration, "results", required=True):
            file = text(child(request, "test"), "filename")
            status, detail = _outcome(request)
            failures += status == "failed"
            yield Result(
                status=status,
                test=test_id(file.replace("\\", "/"), text(request, "name")),
                message=detail,
                duration=seconds(request.get("runDuration")),
                line=report.line(file),
                **Labels().add_tags(texts(request, "tags")).fields(),
            )
        summary = child(iteration, "summary")
        yield from unshown(
            count(summary.get("failedRequests")) + count(summary.get("errorRequests")), failures
        )


def _outcome(request: Json) -> tuple[Status, str | None]:
    """A request's own status says only whether it was sent; its checks say the rest."""
    checks = [check for kind in _CHECKS for check in children(request, kind)]
    if failed := [check for check in checks if check.get("status") != "pass"]:
        return "failed", message(*map(_described, failed))
    error = error_text(request.get("error"))
    # Older versions give a request no status, and a skipped one a flag.
    word = request.get("status", "skipped" if request.get("skipped") else "error" if error else "pass")
    status, detail = outcome(word, _STATUSES, error)
    if status == "passed" and error:
        return "failed", message(error)
    code = count(child(request, "response").get("status"))
    if status == "passed" and not checks and code >= _FIRST_HTTP_ERROR:
        return "skipped", f"the response was HTTP {code}, and nothing was asserted"
    return status, detail


def _described(check: Json) -> str:
    name = text(check, "description") or f"{text(check, 'lhsExpr')} {text(check, 'rhsExpr')}"
    return f"{name}: {error_text(check.get('error')) or check.get('status')}"
