"""What saved decisions show over time, and what changed from one to the next."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from qagate.model.decision import Candidate, Decision, WaiverRecord
from qagate.model.finding import Finding
from qagate.views.causes import cause_count

_LISTED = 10


@dataclass(frozen=True, slots=True)
class DecisionSummary:
    """One saved decision. `required` and `proven` count scenarios."""

    path: str
    evaluated_at: str
    gate: str
    slice: str | None
    verdict: str
    candidate: Candidate
    required: int
    proven: int
    blockers: int
    warnings: int
    waived: int
    # The blockers and the warnings as `verify` prints them: one for each cause.
    blocker_causes: int
    warning_causes: int


@dataclass(frozen=True, slots=True)
class Flaky:
    scenario: str
    times: int
    tests: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Renewed:
    code: str
    subject: str
    owner: str
    # Each date that it has had, the earliest first.
    expires: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Trends:
    decisions: tuple[DecisionSummary, ...]
    flaky: tuple[Flaky, ...]
    renewed_waivers: tuple[Renewed, ...]


@dataclass(frozen=True, slots=True)
class Shift:
    """An obligation's state in two decisions; None where it did not exist."""

    id: str
    before: str | None
    after: str | None


@dataclass(frozen=True, slots=True)
class Diff:
    before: DecisionSummary
    after: DecisionSummary
    obligations: tuple[Shift, ...]
    new_findings: tuple[Finding, ...]
    gone_findings: tuple[Finding, ...]
    # Configuration and evidence whose content differs.
    files: tuple[str, ...]


def trends(saved: Iterable[tuple[str, Decision]]) -> Trends:
    """Takes each decision with its file's path. Only one is held at a time."""
    entries = []
    # Judging the same evidence again is not another flake, so results are told apart and not counted.
    flakes: dict[str, set[tuple[str, object]]] = defaultdict(set)
    waivers: dict[tuple[str, str], dict[str, WaiverRecord]] = defaultdict(dict)
    for path, decision in saved:
        entries.append(entry(path, decision))
        for obligation in decision.obligations:
            for one in obligation.evidence:
                if one.state == "flaky":
                    run = decision.executions[one.execution]
                    digest = next((file.sha256 for file in decision.inputs if file.path == run.path), None)
                    moment = (run.run, one.time) if run.run or one.time else (run.commit or digest, one.line)
                    flakes[obligation.scenario].add((one.test, (moment, run.level, *run.env.items())))
        for waiver in decision.waivers:
            waivers[waiver.code, waiver.subject][waiver.expires] = waiver
    flaky = [Flaky(name, len(own), tuple(sorted({test for test, _ in own}))) for name, own in flakes.items()]
    renewed = [Renewed(*key, own[max(own)].owner, tuple(sorted(own))) for key, own in waivers.items()]
    flaky.sort(key=lambda one: (-one.times, one.scenario))
    renewed.sort(key=lambda one: (-len(one.expires), one.subject))
    return Trends(
        tuple(entries),
        tuple(flaky[:_LISTED]),
        tuple(one for one in renewed[:_LISTED] if len(one.expires) > 1),
    )


def entry(path: str, decision: Decision) -> DecisionSummary:
    required = [one for one in decision.scenarios if one.required_by]
    return DecisionSummary(
        path=path,
        evaluated_at=decision.evaluated_at,
        gate=decision.gate,
        slice=decision.slice,
        verdict=decision.verdict,
        candidate=decision.candidate,
        required=len(required),
        proven=sum(one.proven for one in required),
        blockers=decision.count("block"),
        warnings=decision.count("warn"),
        waived=decision.count("waived"),
        blocker_causes=cause_count(decision, "block"),
        warning_causes=cause_count(decision, "warn"),
    )


def diff(before: tuple[str, Decision], after: tuple[str, Decision]) -> Diff:
    (_, old), (_, new) = before, after
    was, now = ({one.id: one.state for one in decision.obligations} for decision in (old, new))
    old_files, new_files = (_digests(decision) for decision in (old, new))
    return Diff(
        before=entry(*before),
        after=entry(*after),
        obligations=tuple(Shift(n, was.get(n), now.get(n)) for n in now | was if was.get(n) != now.get(n)),
        new_findings=_lacking(new, old),
        gone_findings=_lacking(old, new),
        files=tuple(sorted({path for path, _ in old_files.items() ^ new_files.items()})),
    )


def _digests(decision: Decision) -> Mapping[str, str | None]:
    return {f.path: f.sha256 for f in decision.basis.files} | {f.path: f.sha256 for f in decision.inputs}


def _lacking(decision: Decision, other: Decision) -> tuple[Finding, ...]:
    """The findings of one decision that the other does not have."""
    known = {(one.code, one.subject, one.effect) for one in other.findings}
    return tuple(one for one in decision.findings if (one.code, one.subject, one.effect) not in known)
