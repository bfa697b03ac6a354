"""The results of one SARIF run, as alerts. What many results share is worked out once."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import unquote

from qagate.adapters.reports.shapes import Json, checked, child, children, text
from qagate.checks.scans.descriptors import Described, Descriptors, at, message_text
from qagate.checks.scans.records import Alert
from qagate.model.limits import LARGEST
from qagate.model.scans import ScanSeverity

_NO_FAULT = frozenset({"pass", "open", "informational", "notApplicable", "review"})
_BY_LEVEL: dict[str, ScanSeverity] = {"error": "high", "warning": "medium", "note": "low", "none": "low"}
_BY_SCORE: tuple[tuple[int, ScanSeverity], ...] = ((9, "critical"), (7, "high"), (4, "medium"))
_FILE_SCHEME = re.compile(r"\Afile:(?://(?:localhost(?=/))?)?(?:/(?=[A-Za-z]:))?", re.IGNORECASE)
_ABSOLUTE = re.compile(r"/|[A-Za-z][A-Za-z0-9+.-]*:/")
_NOTHING: Json = {}


class _SarifRule(NamedTuple):
    id: str
    described: Described
    # By its `security-severity`, and by the level that its results have unless they state one.
    scored: ScanSeverity | None
    usual: ScanSeverity


class AlertReader:
    def __init__(self, run: Json) -> None:
        self._descriptors = Descriptors(run, "rules")
        self._artifacts, self._bases = children(run, "artifacts"), child(run, "originalUriBaseIds")
        self._rule, self._path = cache(self._find_rule), cache(self._find_path)
        folders = (text(child(one, "workingDirectory"), "uri") for one in children(run, "invocations"))
        # The folders that its paths start from. Reading adds to them.
        self.roots = {_as_folder(_decoded(folder)) for folder in folders if folder}

    def read(self, results: Iterable[Any]) -> tuple[list[Alert], list[Alert]]:
        """The findings, and those that are suppressed."""
        found: list[Alert] = []
        suppressed: list[Alert] = []
        for result in results:
            checked(result, dict, "an entry of `results`")
            if result.get("kind") not in _NO_FAULT and result.get("baselineState") != "absent":
                is_suppressed = result.get("suppressions") and _is_suppressed(result)
                (suppressed if is_suppressed else found).append(self._alert(result))
        return found, suppressed

    def _alert(self, result: Json) -> Alert:
        rule, level = self._rule_of(result), result.get("level")
        severity = (
            ("properties" in result and _by_score(result))
            or rule.scored
            or (_BY_LEVEL.get(level) or _by_level(level) if level else rule.usual)
        )
        message = result.get("message") or _NOTHING
        words = message.get("text")
        if type(words) is not str or not words or "arguments" in message:
            words = message_text(message, rule.described)
        return Alert(rule.id, severity, *self._place(result), words)

    def _rule_of(self, result: Json) -> _SarifRule:
        name, index = result.get("ruleId"), result.get("ruleIndex")
        invocation = (result.get("provenance") or _NOTHING).get("invocationIndex")
        if not (own := result.get("rule")):
            return self._rule(name, index, invocation)
        component = tuple(one for one in child(own, "toolComponent").items() if one[0] != "properties")
        return self._rule(
            own.get("id") or name, own.get("index", index), invocation, own.get("guid"), component
        )

    def _find_rule(
        self, name: object, index: object, invocation: object, guid: object = None, component: Any = ()
    ) -> _SarifRule:
        reference = {"id": name, "index": index, "guid": guid, "toolComponent": dict(component)}
        described = self._descriptors.find(reference)
        return _SarifRule(
            text(reference, "id") or text(described.descriptor, "id") or "(no rule)",
            described,
            _by_score(described.descriptor),
            _by_level(self._descriptors.level(reference, invocation)),
        )

    def _place(self, result: Json) -> tuple[str, int]:
        locations = result.get("locations")
        physical = (locations and locations[0].get("physicalLocation")) or _NOTHING
        file = physical.get("artifactLocation") or result.get("analysisTarget") or _NOTHING
        line = (physical.get("region") or _NOTHING).get("startLine")
        path = self._path(file.get("uri"), file.get("uriBaseId"), file.get("index"))
        return path, line if type(line) is int and 0 < line <= LARGEST else 0

    def _find_path(self, uri: object, base: object, index: object) -> str:
        file = {"uri": uri, "uriBaseId": base} if uri else child(at(self._artifacts, index), "location")
        path = _decoded(text(file, "uri"))
        if not path or _ABSOLUTE.match(path):
            return path
        if root := self._root(text(file, "uriBaseId")):
            self.roots.add(root)
        return root + path

    def _root(self, name: str) -> str:
        """One base may start from another (3.14.14)."""
        root, seen = "", set()
        while name in self._bases and name not in seen and not _ABSOLUTE.match(root):
            seen.add(name)
            base = child(self._bases, name)
            root, name = _as_folder(_decoded(text(base, "uri"))) + root, text(base, "uriBaseId")
        return root


def _is_suppressed(result: Json) -> bool:
    # Drafts of the standard, which some tools still follow, called the status `state`.
    statuses = (one.get("status") or one.get("state") for one in children(result, "suppressions"))
    return all(status in (None, "accepted") for status in statuses)


def _by_level(level: str) -> ScanSeverity:
    """A level that the standard lacks is not known to be harmless."""
    return _BY_LEVEL.get(level.lower(), "high")


def _by_score(owner: Json) -> ScanSeverity | None:
    written = child(owner, "properties").get("security-severity")
    if written and not isinstance(written, bool):
        with suppress(TypeError, ValueError):
            if (score := float(written)) > 0:
                return next((severity for least, severity in _BY_SCORE if score >= least), "low")
    return None


def _decoded(uri: str) -> str:
    return _FILE_SCHEME.sub("", unquote(uri).replace("\\", "/"))


def _as_folder(path: str) -> str:
    return f"{path.removesuffix('/')}/" if path else ""
