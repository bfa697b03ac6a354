"""A decision as JUnit XML, for a CI server's test tab. It holds a failure exactly when the gate blocks."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from qagate.model.codes import code_named, obligation_code
from qagate.model.decision import MARKER, Decision, Obligation
from qagate.model.values import TESTED_PASSES, plural, state_text
from qagate.render.text import path_lines
from qagate.text.lines import clean, plain
from qagate.views.effects import Effects
from qagate.views.paths import FindingPath
from qagate.views.phrases import summary

_TESTS_SHOWN = 5
# XML 1.0 has no way to write these two, which `clean` lets through.
_NOT_XML = str.maketrans({"\ufffe": r"\ufffe", "\uffff": r"\uffff"})


def render(decision: Decision) -> str:
    effects = Effects(decision, _TESTS_SHOWN)
    cases = [_obligation(decision, effects, one) for one in decision.obligations if one.required]
    cases += _other_blockers(decision, effects)
    # Many servers take a report with no case for a broken one.
    cases = cases or [_case(decision, "verdict", decision.verdict)]
    totals = {
        "tests": str(len(cases)),
        "failures": str(sum(case.find("failure") is not None for case in cases)),
        "errors": "0",
    }
    root = Element("testsuites", {"name": "qagate"} | totals)
    suite = SubElement(root, "testsuite", {"name": clean(f"qagate {decision.gate}")} | totals)
    suite.set("skipped", str(sum(case.find("skipped") is not None for case in cases)))
    suite.set("timestamp", decision.evaluated_at[:19])
    suite.extend([_properties(decision), *cases])
    indent(root)
    body = tostring(root, encoding="unicode").translate(_NOT_XML)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!-- {MARKER} -->\n{body}\n'


def _properties(decision: Decision) -> Element:
    properties = Element("properties")
    values = {
        "verdict": decision.verdict,
        "summary": " · ".join(summary(decision)),
        "commit": decision.candidate.commit,
    }
    for name, value in values.items():
        if value:
            SubElement(properties, "property", name=name, value=clean(value))
    return properties


def _obligation(decision: Decision, effects: Effects, obligation: Obligation) -> Element:
    # The title stays out of the name, so that rewording it does not break the server's history.
    case = _case(decision, "obligations", obligation.id)
    finding, effect = effects.finding(obligation), effects.effect(obligation)
    message = finding.message if finding else state_text(obligation.state)
    path = effects.path(obligation)
    if effect == "block":
        _add(
            case,
            "failure",
            path,
            message=message,
            type=finding.code if finding else obligation_code(obligation.state),
        )
    elif obligation.state in TESTED_PASSES:
        _add(case, "system-out", path)
    else:
        _add(case, "skipped", path, message=f"waived: {message}" if effect == "waived" else message)
    return case


def _other_blockers(decision: Decision, effects: Effects) -> Iterator[Element]:
    for finding in decision.having("block"):
        obligation = effects.paths.obligation_of(finding)
        if not (obligation and obligation.required):
            case = _case(decision, finding.code, finding.subject)
            _add(case, "failure", effects.paths.finding(finding), message=finding.message, type=finding.code)
            yield case
    for code, number in decision.left_out.get("block", {}).items():
        if code_named(code).about != "obligation":
            case = _case(decision, code, "the rest")
            _add(case, "failure", None, message=f"{plural(number, 'more blocker')} of this kind", type=code)
            yield case


def _case(decision: Decision, group: str, name: str) -> Element:
    return Element("testcase", classname=clean(f"qagate.{decision.gate}.{group}"), name=clean(name), time="0")


def _add(case: Element, tag: str, path: FindingPath | None, **attributes: str) -> None:
    # Jenkins and GitLab attach any file that a case's output names in this way.
    text = plain(path_lines(path) if path else ()).replace("[[ATTACHMENT|", "[[ ATTACHMENT|")
    SubElement(case, tag, {name: clean(value) for name, value in attributes.items()}).text = text
