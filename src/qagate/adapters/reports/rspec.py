"""The JSON report of RSpec."""

import re
from collections.abc import Iterator

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.reports.common import count, message, outcome, seconds, unshown
from qagate.adapters.reports.namesakes import Namesakes
from qagate.adapters.reports.shapes import Json, Report, child, children, has_keys, test_id, text, texts
from qagate.model.records import Item, Result
from qagate.model.values import Status

manifest = Manifest(
    name="rspec",
    version="1",
    tells=("tests", "load and hook errors"),
    needs="rspec --format json --out FILE",
)

_STATUSES: dict[str, Status] = {"passed": "passed", "failed": "failed", "pending": "skipped"}
_ERROR = r"An error occurred|While loading"
# An example with no description is named by its line or by its matcher, which may print an address.
_UNSTABLE = r"example at \S+:\d+|:0x[0-9a-f]{8,16}"


def recognises(head: str) -> bool:
    # Load errors come before the examples, and can fill the head.
    return (
        has_keys(head, "examples", "full_description")
        or has_keys(head, "example_count", "pending_count")
        or (has_keys(head, "version", "messages") and bool(re.search(rf'"\\n(?:{_ERROR})', head)))
    )


def read(document: Document) -> Iterator[Item]:
    report = Report(document, "full_description")
    summary = child(report.root, "summary", required=True)
    examples = [
        (example, report.line(text(example, "full_description")))
        for example in children(report.root, "examples", required=True)
    ]
    namesakes, failures = Namesakes(), 0
    # In the order of their files, so that a random order of running changes no id.
    for example, line in sorted(examples, key=lambda pair: _position(pair[0])):
        result = _example(example, namesakes)
        result.line = line
        failures += result.status == "failed"
        yield result
    yield from unshown(count(summary.get("failure_count")), failures)
    if count(summary.get("errors_outside_of_examples_count")):
        yield from _errors_outside(texts(report.root, "messages"))


def _errors_outside(messages: list[str]) -> Iterator[Result]:
    """Each is named by its first line, which says what was loading or which kind of hook ran."""
    errors = [said for said in messages if re.search(_ERROR, said)]
    for error in errors or ["\n".join(["An error occurred outside of examples", *messages])]:
        heading = error.strip().partition("\n")[0].rstrip(".")
        yield Result(status="failed", test=heading, message=message(error))


def _position(example: Json) -> list[int]:
    """The numbers in an id such as `./spec/pay_spec.rb[1:2]`."""
    return list(map(count, text(example, "id").rpartition("[")[2].rstrip("]").split(":")))


def _example(example: Json, namesakes: Namesakes) -> Result:
    # For a shared example, `file_path` may be where it is defined, and `id` is where it is used.
    file = (text(example, "id").rpartition("[")[0] or text(example, "file_path")).removeprefix("./")
    name = re.sub(_UNSTABLE, "", text(example, "full_description")).strip()
    error = child(example, "exception")
    thrown = error and f"{error.get('class')}: {str(error.get('message')).strip()}"
    status, detail = outcome(example.get("status"), _STATUSES, example.get("pending_message"), thrown)
    if example.get("status") == "":
        detail = "the example never finished, as when it calls `exit`"
    return Result(
        status=status,
        test=namesakes.distinct(test_id(file, name)),
        message=detail,
        duration=seconds(example.get("run_time")),
    )
