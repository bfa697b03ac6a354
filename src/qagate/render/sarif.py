"""A decision as SARIF 2.1.0, for code scanning: one result for each finding."""

from hashlib import sha256
from typing import Any
from urllib.parse import quote

from qagate.model.codes import code_named
from qagate.model.decision import MARKER, Decision
from qagate.model.finding import Finding
from qagate.model.location import Location
from qagate.render.json import pretty
from qagate.render.places import from_root, places
from qagate.text.folders import is_absolute
from qagate.text.lines import clean
from qagate.views.paths import Paths
from qagate.views.phrases import waiver_text

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"block": "error", "warn": "warning", "waived": "note"}


def render(decision: Decision) -> str:
    paths = Paths(decision, most=1)
    codes = list(dict.fromkeys(finding.code for finding in decision.findings))
    rules = [{"id": code, "shortDescription": {"text": code_named(code).meaning}} for code in codes]
    run = {
        "tool": {"driver": {"name": "qagate", "version": decision.basis.qagate, "rules": rules}},
        "results": [
            {"ruleId": one.code, "ruleIndex": codes.index(one.code)} | _result(decision, paths, one)
            for one in decision.findings
        ],
        "properties": {
            "verdict": decision.verdict,
            "gate": decision.gate,
            "slice": decision.slice,
            "commit": decision.candidate.commit,
            "left_out": decision.left_out,
        },
    }
    return pretty({"$schema": _SCHEMA, "version": "2.1.0", "properties": {"tags": [MARKER]}, "runs": [run]})


def _result(decision: Decision, paths: Paths, finding: Finding) -> dict[str, Any]:
    first, *rest = places(decision, paths, finding) or [_somewhere(decision)]
    # With no line in it, an alert stays the same alert when the evidence is written again.
    identity = sha256("\0".join((decision.gate, finding.code, finding.subject)).encode()).hexdigest()
    result: dict[str, Any] = {
        "level": _LEVELS[finding.effect],
        "message": {"text": _literal(f"{finding.subject}: {finding.message}. Next: {finding.fix}")},
        "locations": [_location(first)],
        "partialFingerprints": {"qagate/v1": identity},
        "properties": {"subject": finding.subject, "effect": finding.effect},
    }
    if rest:
        result["relatedLocations"] = [{"id": index} | _location(one) for index, one in enumerate(rest, 1)]
    if finding.waiver is not None:
        waiver = decision.waivers[finding.waiver]
        why = clean(waiver_text(waiver))
        result["suppressions"] = [{"kind": "external", "status": "accepted", "justification": why}]
    return result


def _somewhere(decision: Decision) -> Location:
    """GitHub refuses a whole upload if one result has no location."""
    files = [file.path for file in (decision.policy, *decision.inputs) if file]
    return Location(from_root(decision, files[0] if files else "qagate.yaml"))


def _location(place: Location) -> dict[str, Any]:
    artifact = {"uri": quote(place.path), "uriBaseId": "%SRCROOT%"}
    if is_absolute(place.path):
        artifact = {"uri": "file:///" + quote(place.path.removeprefix("/"), safe="/:")}
    return {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": place.line or 1}}}


def _literal(text: str) -> str:
    """In a SARIF message, `{0}` is a placeholder and `[a](b)` a link."""
    return clean(text).replace("{", "{{").replace("}", "}}").replace("](", "] (")
