"""The JSON report of Cucumber, in any language, and of behave."""

import hashlib
import re
from collections.abc import Iterator

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.reports.common import Labels, count, iso_time, seconds
from qagate.adapters.reports.gherkin import StepOutcome, feature_path, scenario_outcome, step_named
from qagate.adapters.reports.namesakes import Namesakes
from qagate.adapters.reports.shapes import Json, Report, checked, child, children, has_keys, test_id, text
from qagate.model.records import Item, Result

manifest = Manifest(
    name="cucumber-json",
    version="1",
    tells=("scenarios as tests", "hook errors", "retries in Ruby and behave", "scenarios, levels and facts"),
    needs="cucumber with the json formatter, or behave --format json --outfile FILE",
)

_HOOKS = ("before", "after", "around")
# behave's number for a row of examples, which changes when the row moves.
_ROW_NUMBER = r" -- @\d+\.\d+\b"


def recognises(head: str) -> bool:
    if not head.lstrip().startswith("["):
        return False
    # A screenshot in the first hook can push all else past the head.
    return has_keys(head, "elements") and (has_keys(head, "keyword") or has_keys(head, "embeddings"))


def read(document: Document) -> Iterator[Item]:
    report = Report(document, "name")
    for feature in checked(report.value, list, "the report"):
        yield from _feature(report, checked(feature, dict, "a feature"))


def _feature(report: Report, feature: Json) -> Iterator[Result]:
    title, location = text(feature, "name"), text(feature, "location")
    path = feature_path(text(feature, "uri") or location.rpartition(":")[0]) or title
    labels, namesakes = Labels().add_tags(_tags(feature)), Namesakes()
    results: list[Result] = []
    ids: dict[tuple[int, str], str] = {}
    for scenario, background in _scenarios(feature):
        result = _scenario(scenario, background, labels)
        result.titles, result.line = (title,), report.line(text(scenario, "name"))
        name, line = test_id(path, _name(scenario)), _line(scenario)
        # One line of the file, run again, is one test.
        if not line or (line, name) not in ids:
            ids[line, name] = namesakes.distinct(name)
        result.test = ids[line, name]
        last = results[-1] if results else None
        if last and (last.test, last.status) == (result.test, "failed") and _shows_retries(scenario):
            last.status = "flaky" if result.status == "passed" else "failed"
        else:
            results.append(result)
    yield from results
    # Only behave gives a feature a status, which is where its hooks' errors show.
    own = StepOutcome("the feature", feature.get("status") or "passed")
    is_shown = any(result.status == "failed" for result in results) and own.word != "hook_error"
    if own.status == "failed" and not is_shown:
        yield Result(
            status="failed",
            test=test_id(path),
            message=own.told(),
            line=report.line(title),
            **labels.fields(),
        )


def _shows_retries(scenario: Json) -> bool:
    """behave and Ruby write each attempt. Elsewhere a repeat is another run, as in a second browser."""
    glue = (text(child(step, "match"), "location") for step in children(scenario, "steps"))
    return "location" in scenario or any(".rb:" in location for location in glue)


def _scenarios(feature: Json) -> list[tuple[Json, Json]]:
    """Each scenario, with the background that ran before it."""
    found: list[tuple[Json, Json]] = []
    background: Json = {}
    for element in children(feature, "elements"):
        if element.get("type") != "background":
            found.append((element, background))
            background = {}
            continue
        background = element
        if found and element.get("status"):
            # behave writes the status of the scenario before a rule onto that rule's background.
            found[-1][0]["status"] = element["status"]
    if any(one.status == "failed" for one in _outcomes(background, is_whole=False)):
        found.append((background, {}))
    return found


def _scenario(scenario: Json, background: Json, labels: Labels) -> Result:
    stated = scenario.get("status")
    outcomes = [*_outcomes(background, is_whole=False), *_outcomes(scenario, is_whole=not stated)]
    if stated:
        outcomes.append(StepOutcome("the scenario", stated))
    steps = children(scenario, "steps")
    status, detail = scenario_outcome(outcomes, has_steps=any(not step.get("hidden") for step in steps))
    per_second = 1 if "location" in scenario else 10**9
    durations = [seconds(child(step, "result").get("duration"), per_second) for step in steps]
    return Result(
        status=status,
        message=detail,
        duration=seconds(sum(filter(None, durations))),
        time=iso_time(scenario.get("start_timestamp")),
        **Labels(labels).add_tags(_tags(scenario)).fields(),
    )


def _outcomes(element: Json, *, is_whole: bool) -> Iterator[StepOutcome]:
    """Unless `is_whole`, a step may lack a result, as behave gives none to one that it did not run."""
    yield from _hooks(element)
    for step in children(element, "steps"):
        if is_whole or "result" in step:
            yield _outcome("a hook" if step.get("hidden") else step_named(text(step, "name")), step)
        yield from _hooks(step)


def _hooks(owner: Json) -> Iterator[StepOutcome]:
    return (_outcome("a hook", hook) for key in _HOOKS if key in owner for hook in children(owner, key))


def _outcome(subject: str, step: Json) -> StepOutcome:
    result = child(step, "result")
    error = result.get("error_message")
    return StepOutcome(
        subject, result.get("status"), "\n".join(map(str, error)) if isinstance(error, list) else error
    )


def _name(scenario: Json) -> str:
    """The rows of an outline share a name and their values are not given, so their steps tell them apart."""
    name = text(scenario, "name")
    steps = [step for step in children(scenario, "steps") if not step.get("hidden")]
    # A row of examples stands below its outline's steps, in whatever language the keywords are.
    if not steps or not 0 < _line(steps[-1]) <= _line(scenario):
        return name
    wording = "\n".join(text(step, "name") for step in steps)
    return f"{re.sub(_ROW_NUMBER, '', name).strip()}[{hashlib.sha256(wording.encode()).hexdigest()[:8]}]"


def _line(element: Json) -> int:
    return count(element.get("line") or text(element, "location").rpartition(":")[2])


def _tags(element: Json) -> Iterator[str]:
    for tag in checked(element.get("tags") or [], list, "`tags`"):
        yield tag if isinstance(tag, str) else text(checked(tag, dict, "a tag"), "name")
