"""Gatling's `assertions.json`."""

import re
from collections.abc import Iterator

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.reports.common import count, epoch_time, seconds
from qagate.adapters.reports.shapes import Json, Report, children, first_key, has_keys, test_id, text
from qagate.model.measures import Measure
from qagate.model.records import Item, Result

manifest = Manifest(
    name="gatling",
    version="1",
    tells=("assertions", "the response times that they assert"),
    needs="js/assertions.json from the folder of Gatling's report",
)

_RESPONSE_TIME = r"(?:(min|max|mean)|(\d+(?:\.\d+)?)(?:st|nd|rd|th) percentile) of response time"


def recognises(head: str) -> bool:
    if first_key(head) in ("simulation", "simulationId") and has_keys(head, "simulationId"):
        return True
    return first_key(head) in ("path", "assertions", "actualValue") and has_keys(
        head, "target", "condition", "expectedValues"
    )


def read(document: Document) -> Iterator[Item]:
    report = Report(document, "target")
    root = {"assertions": report.value} if isinstance(report.value, list) else report.root
    simulation, time = text(root, "simulation"), epoch_time(root.get("start"), 1000)
    assertions = children(root, "assertions", required=True)
    for assertion in assertions:
        path, target = text(assertion, "path"), text(assertion, "target", required=True)
        held = assertion.get("result") is True
        yield Result(
            status="passed" if held else "failed",
            test=test_id(
                simulation,
                path,
                f"{target} {text(assertion, 'condition')} {_listed(assertion, 'expectedValues')}",
            ),
            message=None if held else f"the actual value is {_listed(assertion, 'actualValue') or 'unknown'}",
            time=time,
            line=report.line(target),
        )
    yield from _measures(assertions, time)


def _listed(assertion: Json, key: str) -> str:
    values = assertion.get(key)
    return ", ".join(map(str, values)) if isinstance(values, list) else ""


def _measures(assertions: list[Json], time: float | None) -> Iterator[Measure]:
    # Gatling writes -1 where it has no figure, which is no number of milliseconds.
    figures = {
        (text(each, "path"), text(each, "target")): seconds(_listed(each, "actualValue"))
        for each in assertions
    }
    for (path, target), value in figures.items():
        if path and value is not None and (stat := re.fullmatch(_RESPONSE_TIME, target)):
            samples = figures.get((path, "count of all events")) or figures.get(
                (path, "count of all requests")
            )
            yield Measure(
                name=path,
                value=value,
                unit="ms",
                stat=stat[1] or f"p{stat[2]}",
                count=count(samples) or None,
                time=time,
            )
