"""How a decision is put into words, the same in every format."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from qagate.checks.kind import figures_in, load_kind
from qagate.checks.registry import COMPARISON
from qagate.model.decision import Counts, Decision, Evidence, Reason, WaiverRecord
from qagate.model.values import DAY, pairs, pairs_text, parse_time, plural, some_of
from qagate.text.globs import id_matcher
from qagate.text.test_ids import module_globs, module_of
from qagate.text.words import IdFinder
from qagate.views.causes import Cause, blocking_obligations, cause_count

_DID = {
    "passed": "passed",
    "failed": "failed",
    "flaky": "passed on a retry",
    "skipped": "was skipped",
    "not_applicable": "did not apply",
}


def summary(decision: Decision) -> list[str]:
    """What stands beside the verdict."""
    candidate = decision.candidate
    parts = ["no policy" if decision.gate == "default" and not decision.policy else decision.gate]
    if decision.slice:
        parts.append(f"slice {decision.slice} only")
    if candidate.commit:
        parts.append(candidate.text(7))
    if required := [scenario for scenario in decision.scenarios if scenario.required_by]:
        blocking = blocking_obligations(decision)
        blocked = {one.scenario for one in decision.obligations if one.id in blocking}
        proven = sum(scenario.proven and scenario.id not in blocked for scenario in required)
        parts.append(f"{proven:,} of {plural(len(required), 'required scenario')} proven")
    found = [
        plural(cause_count(decision, "block"), "blocker"),
        plural(cause_count(decision, "warn"), "warning"),
        f"{decision.count('waived'):,} waived",
    ]
    if shown := [text for text in found if not text.startswith("0 ")]:
        parts.append(", ".join(shown))
    return parts


def judged(decision: Decision) -> list[tuple[str, str]]:
    """A line for the tests, and then for each kind of check, each with its label, such as `coverage`."""
    shown = figures_in(decision)
    checks = [(kind.key, text) for kind, figures in shown for text in load_kind(kind).summary(figures)]
    # A gate of checks alone has no tests to speak of.
    if checks and decision.test_counts == decision.commands == Counts():
        return checks
    compared = [(key, text) for key, text in checks if key == COMPARISON.key]
    tests = "; ".join([counts_text(decision), *(text for _, text in compared)])
    return [("tests", tests), *(one for one in checks if one not in compared)]


def consequences_text(cause: Cause) -> str:
    """The findings that follow from a cause's first: `suite-missing (unit, e2e), no-results`."""
    subjects = defaultdict(list)
    for finding in cause.findings[1:]:
        subjects[finding.code].append(finding.subject)
    parts = [code if code == "no-results" else f"{code} ({some_of(own)})" for code, own in subjects.items()]
    return ", ".join(parts) + (f", and {cause.left_out:,} more" if cause.left_out else "")


def counts_text(decision: Decision) -> str:
    """A command's exit status is never shown as a test."""
    counts, commands = decision.counts, decision.commands
    counts = decision.test_counts or replace(
        counts, passed=counts.passed - commands.passed, failed=counts.failed - commands.failed
    )
    tests = {
        "passed": counts.passed,
        # As when a waiver or a quarantine excuses them.
        "failed without blocking" if decision.passed else "failed": counts.failed,
        "flaky": counts.flaky,
        "skipped": counts.skipped,
    }
    shown = ", ".join(f"{number:,} {name}" for name, number in tests.items() if number or name == "passed")
    inputs = f"from {plural(len(decision.inputs), 'input')}"
    ran = [
        (number, name)
        for number, name in ((commands.passed, "passed"), (commands.failed, "failed"))
        if number
    ]
    if not ran:
        return f"{shown}, {inputs}"
    exits = " and ".join(f"{plural(number, 'command')} {name}" for number, name in ran)
    if any(tests.values()):
        return f"{shown}, {inputs}; {exits}, in which no tests were seen"
    return f"{f'the command {ran[0][1]}' if ran == [(1, ran[0][1])] else exits}; no tests were seen"


def left_out_notes(decision: Decision) -> Iterator[tuple[str, str]]:
    """What was in the inputs and was not judged: why, and which."""
    if decision.suites_left_out:
        yield "Left out, as other gates' suites", some_of(decision.suites_left_out, 10)
    if decision.passed_over:
        yield "Passed over, as no kind of evidence", some_of(decision.passed_over)


def reason_text(decision: Decision, reason: Reason) -> str:
    if reason.kind == "priority":
        return f"gate {decision.gate}, {reason.name}"
    return f"the change to {reason.name}" if reason.kind == "change" else f"{reason.kind} {reason.name}"


def evidence_text(decision: Decision, evidence: Evidence) -> str:
    """`test_refund passed at 9be39af, 3 days ago`."""
    execution = decision.executions[evidence.execution]
    text = f"{evidence.test} {_DID[evidence.status]}"
    text += f" at {execution.commit[:7]}" if execution.commit else ""
    text += f" with {pairs_text(pairs(execution.env))}" if execution.env else ""
    text += f", by {execution.by}" if execution.by else ""
    text += f", reviewed by {execution.reviewer}" if execution.reviewer else ""
    return text + (f", {age_text(evidence.time, decision.evaluated_at)}" if evidence.time else "")


def waiver_text(waiver: WaiverRecord) -> str:
    """`payments, approved by qa-lead, until 2026-12-31: the sandbox is down`."""
    approved = f", approved by {waiver.approver}" if waiver.approver else ""
    return f"{waiver.owner}{approved}, until {waiver.expires}: {waiver.reason}"


def age_text(time: str, now: str) -> str:
    seconds = parse_time(now) - parse_time(time)
    if seconds < -DAY:
        return f"dated {time[:10]}"
    for unit, length in (("day", DAY), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return f"{plural(int(seconds // length), unit)} ago"
    return "just now"


def link_text(test: str, scenario: str, globs: Sequence[str]) -> str:
    """What links a test to a scenario that it is linked to."""
    if glob := next((glob for glob in globs if id_matcher(glob)(test)), None):
        return f"the glob {glob}"
    if IdFinder([scenario]).find(test):
        return "its name"
    if glob := next((glob for glob in globs if _may_match_in(glob, test)), None):
        return f"the glob {glob}, whose tests it may hold"
    return "a tag, title or field of its result"


def _may_match_in(glob: str, module: str) -> bool:
    """For a module that was skipped, or did not load."""
    names = () if "::" in module else (module, module_of(module))
    return any(id_matcher(one)(name) for one in module_globs(glob) for name in names)
