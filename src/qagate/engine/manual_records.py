"""What a decision keeps of people's results: each of them whole, for the sign-off record."""

from collections.abc import Iterator
from typing import Literal

from qagate.engine.case import Case
from qagate.engine.group import Group
from qagate.engine.outcomes import GroupState, state_of_group
from qagate.model.decision import ManualRecord, State
from qagate.model.values import scalar_text, state_text, time_text
from qagate.text.redaction import excerpt

_Judged = tuple[State | Literal["corrected"], str | None]
# A spreadsheet's cell holds no more.
_TEXT_CHARS = 32_767


def manual_records(case: Case) -> Iterator[ManualRecord]:
    """Oldest first. A result about other code is left out once a newer one has replaced it."""
    groups = [group for group in case.results.everything if group.common.by]
    judged = {
        seen.group: seen
        for key in {key for group in groups for key in group.scenarios}
        for obligation in case.obligations[key]
        for outcomes in obligation.outcomes
        for seen in outcomes.seen
    }
    for group in sorted(groups, key=lambda group: (group.common.time or 0, group.at().order)):
        if group in judged or not case.results.is_stale(group):
            yield _record(case, group, _judged(case, group, judged.get(group)))


def _judged(case: Case, group: Group, seen: GroupState | None) -> _Judged:
    if later := case.results.corrected.get(group):
        return "corrected", f"{later.common.by} corrected it to {state_text(later.common.status)}"
    seen = seen or state_of_group(group, case.results.overall(group))
    if not seen.aged:
        return seen.state, seen.shortfall.why if seen.shortfall else None
    return "stale", seen.aged.why


def _record(case: Case, group: Group, judged_as: _Judged) -> ManualRecord:
    result = group.common

    def said(text: str | None) -> str | None:
        return excerpt(text, case.canaries, _TEXT_CHARS) if text else None

    return ManualRecord(
        scenario=(*case.ids(group), *result.scenarios, group.name(0))[0],
        obligations=tuple(one.spec.id for one in case.obligations_of(group, stale_too=True)),
        level=result.level,
        env=dict(group.place[1]),
        status=result.status,
        state=judged_as[0],
        why=judged_as[1],
        by=result.by or "",
        reviewer=result.reviewer,
        time=None if result.time is None else time_text(result.time),
        commit=result.commit,
        expected=said(result.expected),
        actual=said(result.actual),
        note=said("\n".join(filter(None, (result.note, result.message)))),
        reason=said(result.reason),
        facts={name: scalar_text(value) for name, value in result.facts.items()},
        artifacts=result.artifacts,
        defects=result.defects,
        source=group.at(),
    )
