"""How many obligations are proven, by priority and level."""

from collections import Counter
from typing import NamedTuple

from qagate.model.decision import Decision
from qagate.model.values import PASSES, TESTED_PASSES
from qagate.text.lines import Line, Span, table
from qagate.views.causes import blocking_obligations

ANY_LEVEL = "any level"


class Share(NamedTuple):
    proven: int
    total: int
    # Whether any that is required is not proven.
    is_short: bool
    # Of the total, those that were recorded as not applicable: neither proven nor lacking.
    not_applicable: int = 0

    @property
    def aside(self) -> str:
        return f", {self.not_applicable:,} n/a" if self.not_applicable else ""


class ProvenTable(NamedTuple):
    levels: list[str]
    # By priority, in the policy's order, and then by level.
    rows: dict[str, dict[str, Share]]


def proven_table(decision: Decision) -> ProvenTable:
    spelled = {priority.casefold(): priority for priority in decision.priorities}
    priorities = {s.id: spelled.get(s.priority.casefold(), s.priority) for s in decision.scenarios}
    levels: dict[str, str] = {}
    totals: Counter[tuple[str, str]] = Counter()
    proven: Counter[tuple[str, str]] = Counter()
    not_applicable: Counter[tuple[str, str]] = Counter()
    short, blocking = set(), blocking_obligations(decision)
    for obligation in decision.obligations:
        level = "|".join(obligation.levels) or ANY_LEVEL
        cell = priorities[obligation.scenario], levels.setdefault(level.casefold(), level)
        totals[cell] += 1
        blocks = obligation.id in blocking
        proven[cell] += obligation.state in TESTED_PASSES and not blocks
        not_applicable[cell] += obligation.state == "not_applicable"
        if blocks or (obligation.required and obligation.state not in PASSES):
            short.add(cell)
    rows: dict[str, dict[str, Share]] = {priority: {} for priority in decision.priorities}
    for cell, total in totals.items():
        rows.setdefault(cell[0], {})[cell[1]] = Share(
            proven[cell], total, cell in short, not_applicable[cell]
        )
    ordered = sorted(levels.values(), key=lambda level: (level == ANY_LEVEL, level.casefold()))
    return ProvenTable(ordered, {priority: row for priority, row in rows.items() if row})


def proven_lines(decision: Decision) -> list[Line]:
    levels, rows = proven_table(decision)
    if not rows:
        return []
    header: list[Span] = [("proven", "dim"), *((level, "dim") for level in levels)]
    body = [[(name, "bold"), *(_cell(row.get(level)) for level in levels)] for name, row in rows.items()]
    return table([header, *body])


def _cell(share: Share | None) -> Span:
    if share is None:
        return "-", "dim"
    text = f"{share.proven}/{share.total}{share.aside}"
    return (f"{text} ✗", "red") if share.is_short else (text, "green" if share.proven == share.total else "")
