"""The sign-off record: every manual obligation, with all that people recorded for it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from qagate.model.checklist import NOBODY
from qagate.model.codes import is_about
from qagate.model.decision import Decision, ManualRecord
from qagate.model.values import TESTED_PASSES, pairs, pairs_text, state_text
from qagate.views.phrases import waiver_text

_TONES = {"passed": "pass", "flaky": "pass", "not_applicable": "idle", "corrected": "idle"}


class SignoffRow(NamedTuple):
    """One result, or an obligation that has none."""

    obligation: str
    title: str
    # What the tester said, and then what the gate made of it if that differs: `passed, but stale`.
    outcome: str
    # Which of a report's tones it takes: `pass`, `block`, `waived` or `idle`.
    tone: str
    tester: str = ""
    reviewer: str = ""
    date: str = ""
    commit: str = ""
    # Each with its label. An artifact's SHA-256 is whole, to hold a filed record against the file.
    details: tuple[tuple[str, str], ...] = ()


def signoff_rows(decision: Decision) -> list[SignoffRow]:
    """In the order of the decision's obligations, and each one's results from the oldest."""
    titles = {scenario.id: scenario.title for scenario in decision.scenarios}
    results = defaultdict(list)
    for result in decision.manual_results:
        for name in result.obligations:
            results[name].append(result)
    waivers = {
        finding.subject: waiver_text(decision.waivers[finding.waiver])
        for finding in decision.findings
        if finding.waiver is not None and is_about(finding, "obligation")
    }
    rows: list[SignoffRow] = []
    for one in decision.obligations:
        title = titles[one.scenario]
        own = [_row(one.id, title, result) for result in results.get(one.id, ()) if not _is_blank(result)]
        if one.manual and one.required and not own:
            is_proven = one.state in TESTED_PASSES
            # Where any level is enough, a program may have proven it.
            outcome = "proven by a program" if is_proven else "not run"
            own = [SignoffRow(one.id, title, outcome, "idle" if is_proven else "block")]
        if own and one.id in waivers:
            own[-1] = own[-1]._replace(
                tone="waived", details=(*own[-1].details, ("Waived by", waivers[one.id]))
            )
        # A sheet that was imported twice says everything twice.
        rows += dict.fromkeys(own)
    return rows + [_stray(one) for one in decision.manual_results if not (one.obligations or _is_blank(one))]


def signoff_caption(decision: Decision) -> str:
    """What the record is of, so that it stands by itself when it is filed."""
    build = f" for commit {decision.candidate.text()}" if decision.candidate.commit else ""
    part = f", slice {decision.slice} only," if decision.slice else ""
    day = decision.evaluated_at[:10]
    return f"The gate {decision.gate}{part} gave {decision.verdict}{build} on {day}. Dates are in UTC."


def _is_blank(result: ManualRecord) -> bool:
    """A row of a sheet that nobody has touched."""
    return (
        result.by == NOBODY
        and result.status == "skipped"
        and not (result.note or result.actual or result.facts)
    )


def _stray(result: ManualRecord) -> SignoffRow:
    level = f"@{result.level}" if result.level else ""
    cell = f"[{pairs_text(pairs(result.env))}]" if result.env else ""
    row = _row(result.scenario + level + cell, "", result)
    return row._replace(outcome=f"{row.outcome}, but for no obligation", tone="idle")


def _row(obligation: str, title: str, result: ManualRecord) -> SignoffRow:
    outcome = state_text(result.status)
    if result.state != result.status:
        outcome += ", but counts as failed" if result.state == "failed" else f", but {result.state}"
    return SignoffRow(
        obligation,
        title,
        outcome,
        _TONES.get(result.state, "block"),
        "" if result.by == NOBODY else result.by,
        result.reviewer or "",
        (result.time or "")[:10],
        (result.commit or "")[:7],
        tuple((label, text) for label, text in _details(result) if text),
    )


def _details(result: ManualRecord) -> Iterator[tuple[str, str | None]]:
    yield "But", result.why
    yield "Expected", result.expected
    yield "Actual", result.actual
    yield "Reason", result.reason
    yield "Note", result.note
    yield "Facts", "; ".join(f"{name}={value}" for name, value in result.facts.items())
    for artifact in result.artifacts:
        yield "Artifact", f"{artifact.path} sha256:{artifact.sha256}"
    yield "Defects", ", ".join(result.defects)
