"""The SWE-bench harness's run report. Each instance in scope is a task with one trial."""

import re
from collections.abc import Iterator
from typing import Required

from typing_extensions import TypedDict

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.checks.evals.formats.common import label, shaped
from qagate.checks.evals.records import Trial, TrialStatus
from qagate.model.errors import Unreadable
from qagate.model.records import Item, Notice
from qagate.model.values import plural

manifest = Manifest(
    name="swe-bench",
    version="1",
    tells=("one trial for each instance", "errors", "repositories as slices"),
    needs="the MODEL.RUN_ID.json that swebench.harness.run_evaluation writes",
)


class _SweBenchReport(TypedDict, total=False):
    total_instances: Required[int]
    resolved_ids: Required[list[str]]
    unresolved_ids: Required[list[str]]
    error_ids: Required[list[str]]
    empty_patch_ids: list[str]
    incomplete_ids: list[str]
    infra_failure_ids: list[str]


def recognises(head: str) -> bool:
    return bool(re.match(r'\s*\{[^{]*"(un)?resolved_instances"\s*:', head))


def read(document: Document) -> Iterator[Item]:
    report = shaped(_SweBenchReport, document.json(), "a SWE-bench report")
    statuses = _statuses(report)
    # Only the file's name tells the model. A model's name may hold dots.
    model = label(document.path.name.partition(".json")[0].rsplit(".", 1)[0]) or "swe-bench"
    for task, status in sorted(statuses.items()):
        yield Trial(eval="swe-bench", arm=model, task=task, status=status, slice=_repository(task))
    if len(statuses) != report["total_instances"]:
        total = plural(report["total_instances"], "instance")
        yield Notice("run-incomplete", f"the report counts {total}, but lists {len(statuses):,}")


def _statuses(report: _SweBenchReport) -> dict[str, TrialStatus]:
    # An instance in two lists takes the later. One with no prediction stays in the denominator.
    lists: dict[TrialStatus, list[str]] = {
        "passed": report["resolved_ids"],
        "failed": report["unresolved_ids"] + report.get("empty_patch_ids", []),
        "error": report["error_ids"] + report.get("incomplete_ids", []) + report.get("infra_failure_ids", []),
    }
    statuses = {task.strip(): status for status, tasks in lists.items() for task in tasks}
    if "" in statuses:
        raise Unreadable("an instance has no id")
    return statuses


def _repository(task: str) -> str | None:
    """`sphinx-doc__sphinx-8721` is of `sphinx-doc/sphinx`."""
    repository, _, number = task.rpartition("-")
    return repository.replace("__", "/", 1).strip() if "__" in repository and number.isdigit() else None
