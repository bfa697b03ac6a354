"""The scenario × level map, and the path behind each of its cells."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from qagate.model.decision import STATES, Decision, Obligation, ScenarioRecord
from qagate.render.proven import ANY_LEVEL
from qagate.text.lines import clean
from qagate.views.effects import Effects, state_text
from qagate.views.paths import Step

# How an obligation is drawn, the worst first: by its effect, or else by whether it passed.
TONES = ("block", "warn", "waived", "idle", "pass")


class Chip(NamedTuple):
    """One obligation. `number` is its place in `ScenarioMap.paths`."""

    number: int
    id: str
    # Case-folded, as in `Row.cells`.
    column: str
    level: str
    cell: str
    state: str
    tone: str


class ScenarioRow(NamedTuple):
    scenario: ScenarioRecord
    chips: list[Chip]
    cells: dict[str, list[Chip]]
    # The place in TONES of its worst obligation.
    worst: int


class CellPath(NamedTuple):
    id: str
    title: str
    # Each step's label, text and aside, as the page's script reads them.
    steps: list[list[str]]


class ScenarioMap:
    def __init__(self, decision: Decision, effects: Effects) -> None:
        chips: dict[str, list[Chip]] = defaultdict(list)
        for number, obligation in enumerate(decision.obligations):
            chips[obligation.scenario].append(_chip(number, obligation, effects))
        self._rows = {one.id.casefold(): _row(one, chips[one.id]) for one in decision.scenarios}
        self.priorities = {name.casefold(): index for index, name in enumerate(decision.priorities)}
        self.rows = sorted(self._rows.values(), key=self._urgency)
        owners = sorted({one.owner for one in decision.scenarios if one.owner})
        self.owners = {owner: index for index, owner in enumerate(owners)}
        found = {obligation.state for obligation in decision.obligations}
        self.states = [state for state in STATES if state in found]
        self.paths = [_path(obligation, effects) for obligation in decision.obligations]

    def named(self, ids: Iterable[str]) -> list[ScenarioRow]:
        """These scenarios, the worst first. One that is retired has no row."""
        keys = dict.fromkeys(map(str.casefold, ids))
        return sorted((self._rows[key] for key in keys if key in self._rows), key=lambda row: row.worst)

    def _urgency(self, row: ScenarioRow) -> tuple[bool, int, int]:
        """What has a finding, then what is required; otherwise the catalog's order within a priority."""
        scenario = row.scenario
        is_quiet = TONES[row.worst] in ("idle", "pass")
        rank = (not scenario.required_by) if is_quiet else row.worst
        return is_quiet, rank, self.priorities.get(scenario.priority.casefold(), 0)


def _chip(number: int, obligation: Obligation, effects: Effects) -> Chip:
    level = "|".join(obligation.levels)
    tone = effects.effect(obligation) or ("pass" if obligation.state == "passed" else "idle")
    cell = " ".join(obligation.cell.values())
    return Chip(number, obligation.id, (level or ANY_LEVEL).casefold(), level, cell, obligation.state, tone)


def _row(scenario: ScenarioRecord, chips: list[Chip]) -> ScenarioRow:
    cells: dict[str, list[Chip]] = {}
    for chip in chips:
        cells.setdefault(chip.column, []).append(chip)
    return ScenarioRow(scenario, chips, cells, min((TONES.index(chip.tone) for chip in chips), default=0))


def _path(obligation: Obligation, effects: Effects) -> CellPath:
    path = effects.path(obligation)
    state = Step("state", state_text(obligation), "" if obligation.required else "not required")
    steps = [[step.label, clean(step.text), clean(step.aside)] for step in (state, *path.steps)]
    return CellPath(clean(obligation.id), clean(path.title), steps)
