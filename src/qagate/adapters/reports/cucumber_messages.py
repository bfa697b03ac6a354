"""Cucumber's stream of messages, one JSON object a line."""

import sys
from collections.abc import Iterator
from dataclasses import field
from itertools import count
from typing import NamedTuple, TypeVar

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.reports.common import Labels, epoch_time, message, seconds, shared
from qagate.adapters.reports.gherkin import StepOutcome, feature_path, scenario_outcome, step_named
from qagate.adapters.reports.namesakes import Namesakes
from qagate.adapters.reports.shapes import (
    Json,
    child,
    children,
    first_key,
    has_keys,
    json_line,
    test_id,
    text,
    texts,
)
from qagate.model.deferred import dataclass
from qagate.model.errors import Unreadable
from qagate.model.records import Item, Notice, Result
from qagate.model.values import plural

manifest = Manifest(
    name="cucumber-messages",
    version="1",
    tells=(
        "scenarios as tests",
        "retries",
        "hook and parse errors",
        "interruptions",
        "scenarios, levels and facts",
    ),
    needs="cucumber with the message formatter",
)

_T = TypeVar("_T")
_HOOK, _STEP = "h", "s"
# The words of steps would take most of the memory. Past this many scenarios, a failed step is only numbered.
_SCENARIOS_WITH_WORDS = 20_000


def recognises(head: str) -> bool:
    key = first_key(head)
    if key == "meta":
        return has_keys(head.lstrip().partition("\n")[0], "protocolVersion", "implementation")
    return key in ("gherkinDocument", "testRunStarted") or (key == "source" and "x.cucumber.gherkin" in head)


def read(document: Document) -> Iterator[Item]:
    run = _CucumberRun()
    for number, line in document.lines():
        envelope = json_line(number, line)
        if "meta" in envelope and run.has_begun:
            yield from run.finish()
            run = _CucumberRun()
        try:
            for kind in envelope:
                if item := run.add(kind, child(envelope, kind), number):
                    yield item
        except Unreadable as error:
            raise Unreadable(error.cause, number, error.fix) from None
    yield from run.finish()


class _Pickle(NamedTuple):
    """Cucumber's word for a scenario, or a row of examples, that is ready to run."""

    test: str
    titles: tuple[str, ...]
    tags: tuple[str, ...]
    steps: tuple[str, ...]


@dataclass(slots=True)
class _CaseAttempt:
    case: int
    line: int
    time: float | None
    results: list[Json] = field(default_factory=list)


class _CucumberRun:
    """Every scenario is announced before the first runs, so each is held small, and by the hash of its id."""

    def __init__(self) -> None:
        self.namesakes = Namesakes()
        self.features: dict[str, str] = {}
        self.rules: dict[str, str] = {}
        self.rows: dict[str, str] = {}
        self.pickles: dict[int, _Pickle] = {}
        # The pickle of each case that may yet run, and the order of its hooks and steps.
        self.cases: dict[int, tuple[_Pickle, str]] = {}
        self.attempts: dict[int, _CaseAttempt] = {}
        # Held to the end, since not every Cucumber says beforehand that it will retry one.
        self.failures: dict[int, Result] = {}
        self.awaiting_retry: set[int] = set()
        self.end: tuple[Json, int] | None = None
        self.has_begun = self.failed_outside = self.has_pending = False

    def add(self, kind: str, body: Json, line: int) -> Result | None:
        self.has_begun = True
        if kind == "testStepFinished":
            attempt = _known(self.attempts, body, "testCaseStartedId")
            attempt.results.append(child(body, "testStepResult"))
        elif kind == "testCaseStarted":
            _known(self.cases, body, "testCaseId")
            attempt = _CaseAttempt(_key(body, "testCaseId"), line, epoch_time(_seconds(body, "timestamp")))
            self.attempts[_key(body, "id")] = attempt
        elif kind == "testCaseFinished":
            return self._finish_attempt(body)
        elif kind == "testCase":
            order = "".join(
                _STEP if step.get("pickleStepId") else _HOOK for step in children(body, "testSteps")
            )
            self.cases[_key(body, "id")] = _known(self.pickles, body, "pickleId"), sys.intern(order)
        elif kind == "pickle":
            self.pickles[_key(body, "id")] = self._pickle(body)
        elif kind == "gherkinDocument":
            self._note_document(body)
        elif kind == "testRunFinished":
            self.end = body, line
        elif failure := _failure_outside(kind, body, line):
            self.failed_outside = True
            return failure
        return None

    def _note_document(self, document: Json) -> None:
        feature = child(document, "feature")
        self.features[text(document, "uri")] = text(feature, "name")
        for part in children(feature, "children"):
            rule = child(part, "rule")
            for entry in children(rule, "children") or [part]:
                scenario = child(entry, "scenario")
                if rule:
                    self.rules[text(scenario, "id")] = text(rule, "name")
                for examples in children(scenario, "examples"):
                    for row in children(examples, "tableBody"):
                        values = ", ".join(text(cell, "value") for cell in children(row, "cells"))
                        self.rows[text(row, "id")] = f"[{values}]"

    def _pickle(self, pickle: Json) -> _Pickle:
        uri, nodes = text(pickle, "uri"), texts(pickle, "astNodeIds") or [""]
        rule = self.rules.get(nodes[0], "")
        name = text(pickle, "name") + self.rows.pop(nodes[-1], "")
        steps = children(pickle, "steps") if len(self.pickles) < _SCENARIOS_WITH_WORDS else []
        return _Pickle(
            test=self.namesakes.distinct(test_id(feature_path(uri), rule, name)),
            titles=shared((self.features.get(uri, ""),)),
            tags=shared(tuple(text(tag, "name") for tag in children(pickle, "tags"))),
            steps=tuple(sys.intern(text(step, "text")) for step in steps),
        )

    def _finish_attempt(self, finished: Json) -> Result | None:
        attempt = _known(self.attempts, finished, "testCaseStartedId")
        del self.attempts[_key(finished, "testCaseStartedId")]
        if attempt.case not in self.cases:
            raise Unreadable("a scenario ends twice")
        result = _result(attempt, *self.cases[attempt.case])
        self.has_pending |= any(one.get("status") == "PENDING" for one in attempt.results)
        self.awaiting_retry.discard(attempt.case)
        if (earlier := self.failures.pop(attempt.case, None)) and result.status != "failed":
            result.status, result.message = (
                "flaky" if result.status == "passed" else "failed",
                earlier.message,
            )
        if finished.get("willBeRetried"):
            self.awaiting_retry.add(attempt.case)
        elif result.status != "failed":
            del self.cases[attempt.case]
            return result
        self.failures[attempt.case] = result
        return None

    def finish(self) -> Iterator[Item]:
        yield from self.failures.values()
        unfinished = [
            pickle.test
            for case, (pickle, _) in self.cases.items()
            if case not in self.failures or case in self.awaiting_retry
        ]
        end, line = self.end or ({}, None)
        error = _error(end)
        if unfinished:
            cause = f"{plural(len(unfinished), 'scenario')} never finished, starting with `{unfinished[0]}`"
            yield Notice("run-incomplete", message(cause, error) or cause, line)
        elif not self.end:
            yield Notice("run-incomplete", "the run never finished: there is no `testRunFinished` message")
        elif end.get("success") is False and (
            child(end, "exception") or not (self.failures or self.failed_outside)
        ):
            pending = self.has_pending and "a step is pending, which fails a strict run"
            cause = f"the run failed outside its scenarios: {error or pending or 'it gives no cause'}"
            yield Notice("run-failed", message(cause) or cause, line)


def _result(attempt: _CaseAttempt, pickle: _Pickle, order: str) -> Result:
    steps = iter(map(step_named, pickle.steps) if pickle.steps else (f"step {n}" for n in count(1)))
    subjects = [next(steps, "a step") if kind == _STEP else "a hook" for kind in order]
    outcomes = []
    # Steps end in the order in which they were planned. One with no end has no status, which is a failure.
    for index in range(max(len(subjects), len(attempt.results))):
        result = attempt.results[index] if index < len(attempt.results) else {}
        subject = subjects[index] if index < len(subjects) else "a step"
        outcomes.append(StepOutcome(subject, result.get("status"), _error(result)))
    status, detail = scenario_outcome(outcomes, has_steps=_STEP in order)
    return Result(
        status=status,
        test=pickle.test,
        titles=pickle.titles,
        message=detail,
        duration=seconds(sum(_seconds(result, "duration") for result in attempt.results)),
        time=attempt.time,
        line=attempt.line,
        **Labels().add_tags(pickle.tags).fields(),
    )


def _failure_outside(kind: str, body: Json, line: int) -> Result | None:
    if kind == "parseError":
        test = test_id(feature_path(text(child(body, "source"), "uri")))
        return Result(status="failed", test=test, message=message(body.get("message")), line=line)
    if kind == "testRunHookFinished":
        result = child(body, "result")
        hook = StepOutcome("a hook around the whole run", result.get("status"), _error(result))
        if hook.status == "failed":
            return Result(status="failed", test="(run hook)", message=hook.told(), line=line)
    return None


def _error(result: Json) -> object:
    return result.get("message") or child(result, "exception").get("message")


def _seconds(body: Json, key: str) -> float:
    span = child(body, key)
    return (seconds(span.get("seconds")) or 0) + (seconds(span.get("nanos"), 10**9) or 0)


def _key(body: Json, key: str) -> int:
    return hash(text(body, key, required=True))


def _known(table: dict[int, _T], body: Json, key: str) -> _T:
    found = table.get(_key(body, key))
    if found is None:
        raise Unreadable(f"a message's `{key}` names nothing that is under way")
    return found
