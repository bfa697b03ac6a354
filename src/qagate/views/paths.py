"""The path from a finding or an obligation back to lines in files. Every report tells it in these words."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from qagate.model.codes import is_about
from qagate.model.decision import Decision, Evidence, Obligation, ScenarioRecord
from qagate.model.finding import Effect, Finding
from qagate.model.values import plural, some_of, state_text
from qagate.text.words import shortened
from qagate.views.causes import Cause
from qagate.views.phrases import consequences_text, evidence_text, reason_text, waiver_text

# The label of a test's own words. The page's script and templates know them by it too.
MESSAGE = "it said"
_MESSAGE_LINES = 6
_LINE_CHARS = 300


class Step(NamedTuple):
    # Empty where it goes on from the step before.
    label: str
    text: str
    # Usually a file and a line.
    aside: str = ""
    stress: Literal["cause", "advice", "minor"] | None = None


class FindingPath(NamedTuple):
    """`tag` is the finding's code or, for an obligation with no finding, its state."""

    mark: Effect | Literal["passed", "open"]
    subject: str
    # Its scenario's, if it is about an obligation.
    title: str
    tag: str
    steps: list[Step]


class Paths:
    """`most` is how many tests and places each path shows. With `whole`, a message is one step, uncut."""

    def __init__(self, decision: Decision, most: int, *, whole: bool = False) -> None:
        self._decision, self._most, self._whole = decision, most, whole
        self.scenarios = {scenario.id: scenario for scenario in decision.scenarios}
        self.obligations = {obligation.id: obligation for obligation in decision.obligations}

    def obligation_of(self, finding: Finding) -> Obligation | None:
        return self.obligations.get(finding.subject) if is_about(finding, "obligation") else None

    def cause(self, cause: Cause) -> FindingPath:
        """The path of its first finding, with what follows from that and every fix."""
        path = self.finding(cause.lead)
        if len(cause.findings) == 1 and not cause.left_out:
            return path
        fixes = [Step("" if index else "next", fix, stress="advice") for index, fix in enumerate(cause.fixes)]
        also = Step("also", consequences_text(cause), stress="minor")
        return path._replace(steps=[*path.steps[:-1], also, *fixes])

    def finding(self, finding: Finding) -> FindingPath:
        if obligation := self.obligation_of(finding):
            return self.obligation(obligation, finding, only_worst=True)
        steps = [*self._what_and_where(finding), self._ending(finding)]
        return FindingPath(finding.effect, finding.subject, "", finding.code, steps)

    def obligation(self, obligation: Obligation, finding: Finding | None, *, only_worst: bool) -> FindingPath:
        scenario = self.scenarios[obligation.scenario]
        steps = list(self._demand(scenario, only_worst))
        if not only_worst:
            steps += self._rules(obligation)
        steps += self._tests(obligation, finding, only_worst)
        if finding:
            steps.append(self._ending(finding))
            return FindingPath(finding.effect, obligation.id, scenario.title, finding.code, steps)
        state = state_text(obligation.state)
        return FindingPath(
            "passed" if state == "passed" else "open", obligation.id, scenario.title, state, steps
        )

    def _what_and_where(self, finding: Finding) -> Iterator[Step]:
        yield Step("what", finding.message)
        places = [str(source) for source in finding.sources]
        if places not in ([], [finding.subject]):
            yield Step("where", some_of(places, self._most))
        if self._whole and finding.test_message:
            yield Step(MESSAGE, finding.test_message)
        for index, moment in enumerate(finding.timeline):
            text = f"{'>' if moment.at_fault else ' '} {moment.line or '':>5}  {moment.summary}"
            yield Step("" if index else "log", text, moment.time or "", "cause" if moment.at_fault else None)

    def _demand(self, scenario: ScenarioRecord, only_worst: bool) -> Iterator[Step]:
        for index, reason in enumerate(scenario.required_by[: self._most]):
            yield Step(
                "" if index else "required by", reason_text(self._decision, reason), str(reason.source or "")
            )
        if not scenario.required_by:
            yield Step("required by", f"nothing; it is {scenario.priority}")
        yield Step("defined at", str(scenario.source), scenario.owner and f"owner: {scenario.owner}")
        if scenario.assertion and not only_worst:
            yield Step("asserts", scenario.assertion)

    def _rules(self, obligation: Obligation) -> Iterator[Step]:
        for index in obligation.rules:
            rule = self._decision.rules[index]
            yield Step(
                "rule", "; ".join(f"{key}: {text}" for key, text in rule.keys.items()), str(rule.source)
            )

    def _tests(self, obligation: Obligation, finding: Finding | None, only_worst: bool) -> Iterator[Step]:
        tests = [one for one in obligation.evidence if not only_worst or one.state == obligation.state]
        for evidence in tests[: self._most]:
            yield from self._evidence(evidence)
        rest = len(obligation.evidence) - len(tests[: self._most]) + obligation.tests_left_out
        if rest:
            yield Step("", f"and {plural(rest, 'more test')}", stress="minor")
        if not obligation.evidence:
            yield Step("evidence", finding.message if finding else "none", stress="cause")

    def _evidence(self, evidence: Evidence) -> Iterator[Step]:
        yield Step(
            "evidence", evidence_text(self._decision, evidence), str(self._decision.source_of(evidence))
        )
        if evidence.message:
            yield from self._said(evidence.message)
        for artifact in evidence.artifacts[: self._most]:
            yield Step("artifact", artifact.path)
        if evidence.note:
            yield Step("but", evidence.note, stress="cause")

    def _said(self, message: str) -> Iterator[Step]:
        if self._whole:
            yield Step(MESSAGE, message)
            return
        said = [text for text in message.splitlines() if text.strip()]
        if (rest := len(said) - max(2, min(self._most, _MESSAGE_LINES))) > 1:
            # Some runners put the error first, and others last.
            said = [*said[: len(said) - rest - 1], f"[… {rest:,} lines cut …]", said[-1]]
        for index, text in enumerate(said):
            yield Step("" if index else MESSAGE, shortened(text, _LINE_CHARS))

    def _ending(self, finding: Finding) -> Step:
        if finding.waiver is None:
            return Step("next", finding.fix, stress="advice")
        waiver = self._decision.waivers[finding.waiver]
        return Step("waived by", waiver_text(waiver), str(waiver.source))
