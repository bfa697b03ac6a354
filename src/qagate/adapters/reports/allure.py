"""An Allure results folder: a file for each attempt at a test, and containers for their fixtures."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.reports.common import Labels, epoch_time, message, outcome, seconds
from qagate.adapters.reports.shapes import Json, checked, child, children, test_id, text, texts, walk
from qagate.model.errors import Unreadable
from qagate.model.records import Attachment, Item, Notice, Result
from qagate.model.values import Status

_RESULTS = "*-result.json"

manifest = Manifest(
    name="allure",
    version="1",
    tells=("tests", "retries", "fixture errors", "scenarios, levels and facts"),
    needs="the results folder of one run, as from pytest --alluredir=FOLDER --clean-alluredir",
    folder=_RESULTS,
)

_STATUSES: dict[str, Status] = {
    "passed": "passed",
    "failed": "failed",
    "broken": "failed",
    "skipped": "skipped",
}
_TITLES = ("parentSuite", "suite", "subSuite", "epic", "feature", "story")
_IDS = ("as_id", "allure_id")
_T = TypeVar("_T")


class _ResultFile(NamedTuple):
    uuid: str
    history: str
    # Its name and parameters, masked ones too. Some adapters give one history to tests that differ in these.
    identity: str
    start: float
    finished: bool
    result: Result


def recognises(head: str) -> bool:
    """No single file is the report: one alone could be the attempt that passed."""
    return False


def read(document: Document) -> Iterator[Item]:
    rules = document.rules
    attempts = list(_each(document.path, _RESULTS, lambda test: _attempt(test, rules)))
    if not attempts:
        raise Unreadable(f"it is not a folder with `{_RESULTS}` files")
    histories = defaultdict(list)
    for index, attempt in enumerate(attempts):
        if attempt.finished or attempt.result.status == "failed":
            histories[attempt.history or index, attempt.identity].append(attempt)
        if not attempt.finished:
            yield Notice("run-incomplete", f"the run stopped before `{attempt.result.test}` finished")
    yield from map(_folded, histories.values())
    failed = {attempt.uuid for attempt in attempts if attempt.result.status == "failed"}
    expected = {attempt.uuid for attempt in attempts if rules > 1 and _is_expected_failure(attempt.result)}
    for results in _each(document.path, "*-container.json", lambda each: _fixtures(each, failed, expected)):
        yield from results
    for errors in _each(document.path, "*-globals.json", lambda root: children(root, "errors")):
        for error in errors:
            yield Result(status="failed", test="(outside any test)", message=message(error.get("message")))


def _each(folder: Path, pattern: str, parse: Callable[[Json], _T]) -> Iterator[_T]:
    for path in sorted(folder.glob(pattern)):
        try:
            yield parse(checked(Document(path).json(), dict, "its content"))
        except Unreadable as error:
            raise Unreadable(f"{path.name}: {error.cause}", fix=error.fix) from None


def _folded(attempts: list[_ResultFile]) -> Result:
    # Of two that started in the same millisecond, the failure is taken for the later.
    attempts.sort(key=lambda attempt: (attempt.start, attempt.result.status == "failed"))
    last = attempts[-1].result
    failures = [attempt.result for attempt in attempts if attempt.result.status == "failed"]
    if failures and last.status == "passed":
        last.status, last.message = "flaky", failures[-1].message
        last.attachments += failures[-1].attachments
        return last
    return failures[-1] if failures else last


def _is_expected_failure(result: Result) -> bool:
    return result.status == "skipped" and (result.message or "").startswith("XFAIL")


def _attempt(test: Json, rules: int) -> _ResultFile:
    name = test_id(text(test, "fullName") or text(test, "name", required=True))
    pairs = [(text(label, "name"), label.get("value")) for label in children(test, "labels")]
    labels = Labels().add_all(pairs).add_tags(str(value) for key, value in pairs if key.casefold() in _IDS)
    for link in children(test, "links"):
        labels.add_tags([text(link, "name"), text(link, "url").rstrip("/").rpartition("/")[2]])
    parameters = [each for each in children(test, "parameters") if not each.get("excluded")]
    shown = [each for each in parameters if each.get("mode") in (None, "default")]
    values = ", ".join(str(parameter.get("value")) for parameter in shown)
    attachments = tuple(_attachments(test))
    said = child(test, "statusDetails").get("message"), *(f"attachment: {one.path}" for one in attachments)
    status, detail = outcome(test.get("status"), _STATUSES, *said)
    start, stop = seconds(test.get("start"), 1000), seconds(test.get("stop"), 1000)
    result = Result(
        status=status,
        test=f"{name}[{values}]" if values else name,
        titles=tuple(
            filter(None, [*(str(value) for key, value in pairs if key in _TITLES), text(test, "name")])
        ),
        message=detail,
        attachments=attachments,
        duration=seconds(stop - start) if start and stop else None,
        time=epoch_time(start),
        **labels.fields(),
    )
    # A skip may have any stage, as it never started, but one that was interrupted is no skip.
    is_skip = status == "skipped" and (rules == 1 or test.get("stage") != "interrupted")
    finished = test.get("stage") in (None, "finished") or is_skip
    arguments = sorted(f"{each.get('name')}={each.get('value')}" for each in parameters)
    identity = str([name, *arguments]) if rules > 1 else ""
    return _ResultFile(text(test, "uuid"), text(test, "historyId"), identity, start or 0, finished, result)


def _attachments(test: Json) -> Iterator[Attachment]:
    for step, _ in walk([test], lambda step: children(step, "steps"), "name"):
        for attachment in children(step, "attachments"):
            source, name = text(attachment, "source"), attachment.get("name")
            # The file is named after a random id, where only the test's name for it would tell anybody much.
            _, mark, suffix = source.rpartition("-attachment")
            is_named = mark and name and isinstance(name, str)
            yield Attachment(
                f"{str(name).removesuffix(suffix)}{mark}{suffix}" if is_named else source, source
            )


def _fixtures(container: Json, failed: set[str], expected: set[str]) -> list[Result]:
    """Fixtures that failed while their tests neither did nor were meant to. One never run has no status."""
    served = set(texts(container, "children"))
    if served & failed or (served and served <= expected):
        return []
    return [
        Result(
            status="failed",
            test=f"(fixture) {text(fixture, 'name')}",
            message=message(child(fixture, "statusDetails").get("message")),
            time=epoch_time(fixture.get("start"), 1000),
        )
        for fixture in [*children(container, "befores"), *children(container, "afters")]
        if fixture.get("status") in ("failed", "broken")
    ]
