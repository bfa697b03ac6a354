"""Ties alerts to the files that were scanned, so that each can be known again after its code has moved."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Protocol

from qagate.checks.scans.records import Alert, Scan
from qagate.text.report_paths import ReportPlace, line_digest
from qagate.text.secrets import redact

_MESSAGE_CHARS = 300
# So many alerts of the longest kind still fit on a ledger's line.
_ALERTS_PER_ROW = 2000


class ScannedFiles(Protocol):
    """The `World` when a report is judged as it is, and `SourceFiles` when it is captured."""

    def resolve(self, paths: tuple[str, ...], place: ReportPlace) -> tuple[tuple[str, ...], ...] | None: ...

    def line_digests(self, lines: tuple[tuple[str, tuple[int, ...]], ...]) -> tuple[tuple[str, ...], ...]: ...


def located(scan: Scan, files: ScannedFiles, place: ReportPlace) -> Scan:
    """With each path from the repository's root, where that is certain, and with each digest."""
    alerts = [*scan.findings, *scan.suppressed]
    if all(alert.digest for alert in alerts):
        return scan
    tracked = _tracked({alert.path for alert in alerts}, scan.roots, files, place)
    digests = _digests(alerts, tracked, files)
    alerts = [
        Alert(
            rule,
            severity,
            tracked.get(path, path),
            line,
            message,
            digest or (path in digests and digests[path].get(line)) or line_digest(message.encode()),
        )
        for rule, severity, path, line, message, digest in alerts
    ]
    return replace(scan, findings=alerts[: len(scan.findings)], suppressed=alerts[len(scan.findings) :])


def in_rows(scan: Scan, canaries: Sequence[str]) -> Iterator[Scan]:
    """A located scan, as a ledger is to hold it."""
    for start in range(0, max(len(scan.findings), len(scan.suppressed), 1), _ALERTS_PER_ROW):
        part = slice(start, start + _ALERTS_PER_ROW)
        findings, suppressed = (_shortened(own[part], canaries) for own in (scan.findings, scan.suppressed))
        yield replace(scan, findings=findings, suppressed=suppressed, roots=(), continues=bool(start))


def headline(message: str, canaries: Sequence[str]) -> str:
    """It is cut between words, since half a secret would no longer be recognised."""
    # A canary may be several words.
    if canaries and any(map(message.__contains__, canaries)):
        message = redact(message, canaries)
    if len(message) <= _MESSAGE_CHARS:
        return message
    return " ".join([*message[: _MESSAGE_CHARS - 1].split()[:-1], "…"])


def _shortened(alerts: Iterable[Alert], canaries: Sequence[str]) -> list[Alert]:
    return [
        one if len(one.message) <= _MESSAGE_CHARS else one._replace(message=headline(one.message, canaries))
        for one in alerts
    ]


def _tracked(
    paths: set[str], roots: Sequence[str], files: ScannedFiles, place: ReportPlace
) -> dict[str, str]:
    by_root = defaultdict(list)
    for path in sorted(paths - {""}):
        by_root[max(filter(path.startswith, roots), key=len, default="")].append(path)
    tracked: dict[str, str] = {}
    for root, own in by_root.items():
        relative = tuple(path.removeprefix(root) for path in own)
        matches = files.resolve(relative, place._replace(roots=(root,) if root else ())) or [()] * len(own)
        tracked |= {path: found[0] for path, found in zip(own, matches, strict=True) if len(found) == 1}
    return tracked


def _digests(alerts: list[Alert], tracked: dict[str, str], files: ScannedFiles) -> dict[str, dict[int, str]]:
    """By the path as the report has it, and then by line."""
    lines = defaultdict(set)
    for alert in alerts:
        if alert.line and alert.path in tracked:
            lines[alert.path].add(alert.line)
    wanted = {path: tuple(sorted(own)) for path, own in lines.items()}
    found = files.line_digests(tuple((tracked[path], own) for path, own in wanted.items())) if wanted else ()
    return {
        path: dict(zip(own, digests, strict=True))
        for (path, own), digests in zip(wanted.items(), found, strict=True)
    }
