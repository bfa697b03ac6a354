"""Reads SARIF 2.1: one scan for each tool in the file, and a notice if any did not do all its work."""

import re
from collections import defaultdict
from collections.abc import Iterator

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.reports.common import iso_time
from qagate.adapters.reports.shapes import Json, checked, child, children, first_key, text
from qagate.checks.scans.alerts import AlertReader
from qagate.checks.scans.descriptors import Descriptors, at, message_text
from qagate.checks.scans.records import Alert, Scan
from qagate.model.decision import MARKER
from qagate.model.errors import Unreadable
from qagate.model.records import Item, Notice
from qagate.model.values import some_of

manifest = Manifest(
    name="sarif",
    version="1",
    tells=("a scanner's findings", "severities", "suppressions", "whether the scan ran"),
    needs="SARIF 2.1, from any linter or security scanner",
)

_FIRST_KEYS = ("$schema", "version", "runs", "properties", "inlineExternalProperties")
_SCHEMA = r'"\$schema"\s*:\s*"[^"]*(?i:sarif)'
# Tools that sort their keys put the version, and even the tool, after megabytes of results.
_SIGNS = (
    r'"version"\s*:\s*"2\.1\.0"',
    r'"tool"\s*:\s*\{\s*"(?:driver|extensions)"',
    r'"(?:executionSuccessful|physicalLocation|ruleId|originalUriBaseIds|columnKind)"\s*:',
    r'"artifacts"\s*:\s*\[\s*\{[^{}]*"location"\s*:\s*\{\s*"(?:uri|index)',
)
_FIX = "fix what kept the scanner from doing all its work, and scan again"
# Tools that know no time write the year 1, or 1970.
_YEAR_2000 = 946_684_800


def recognises(head: str) -> bool:
    if not head.lstrip().startswith("{") or first_key(head) not in _FIRST_KEYS:
        return False
    has_runs = re.search(r'"runs"\s*:', head) and any(re.search(sign, head) for sign in _SIGNS)
    return bool(has_runs or re.search(_SCHEMA, head))


def read(document: Document) -> Iterator[Item]:
    log = checked(document.json(), dict, "the SARIF log")
    if not (version := text(log, "version", required=True)).startswith("2.1"):
        raise Unreadable(f"it is SARIF {version}, and not 2.1", fix="have the scanner write SARIF 2.1.0")
    if MARKER in (child(log, "properties").get("tags") or ()):
        raise Unreadable("qagate wrote this file, and a decision is not evidence", fix="leave it out")
    by_tool = defaultdict(list)
    for run in children(log, "runs"):
        by_tool[text(child(child(run, "tool"), "driver"), "name").strip() or "(no name)"].append(run)
    if not by_tool:
        yield Notice("run-incomplete", "it holds no runs, so nothing was scanned", fix=_FIX)
    for tool, runs in by_tool.items():
        causes = list(dict.fromkeys(cause for run in runs for cause in _failures(run)))
        yield _scan(tool, runs, failed=bool(causes), in_folder=document.is_optional)
        if causes:
            yield Notice("run-incomplete", f"{tool} did not finish its scan: {some_of(causes)}", fix=_FIX)


def _scan(tool: str, runs: list[Json], *, failed: bool, in_folder: bool) -> Scan:
    findings: list[Alert] = []
    suppressed: list[Alert] = []
    roots: set[str] = set()
    for run in runs:
        reader, results = AlertReader(run), run.get("results")
        found, hidden = reader.read([] if results is None else checked(results, list, "`results`"))
        findings += found
        suppressed += hidden
        roots |= reader.roots
    return Scan(
        tool=tool,
        findings=findings,
        suppressed=suppressed,
        roots=tuple(sorted(roots)),
        failed=failed,
        in_folder=in_folder,
        time=_time(runs),
    )


def _time(runs: list[Json]) -> float | None:
    invocations = (one for run in runs for one in children(run, "invocations"))
    times = (iso_time(one.get("endTimeUtc") or one.get("startTimeUtc")) for one in invocations)
    return min((time for time in times if time and time > _YEAR_2000), default=None)


def _failures(run: Json) -> Iterator[str]:
    """The signs of an incomplete set of results that the standard lists, the most telling first."""
    invocations, descriptors = children(run, "invocations"), Descriptors(run, "notifications")
    for index, invocation in enumerate(invocations):
        for key in ("toolExecutionNotifications", "toolConfigurationNotifications"):
            for note in children(invocation, key):
                reference = child(note, "descriptor")
                if (text(note, "level") or descriptors.level(reference, index)).lower() == "error":
                    said = message_text(child(note, "message"), descriptors.find(reference))
                    yield _file_of(note) + (said.strip() or "it reported an error")
    if any(one.get("executionSuccessful") not in (True, None) for one in invocations):
        yield "it says that it was not successful"
    if not child(run, "externalPropertyFileReferences").keys().isdisjoint(("results", "invocations")):
        yield "part of its report is in other files, which qagate does not read"
    elif run.get("results") is None:
        yield "it has no list of results, not even an empty one"


def _file_of(note: Json) -> str:
    place = child(at(children(note, "locations"), 0), "physicalLocation")
    uri = text(child(place, "artifactLocation"), "uri")
    return uri and f"{uri}: "
