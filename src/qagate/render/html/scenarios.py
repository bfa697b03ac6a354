"""The scenario × level map, and the path behind each of its cells."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from qagate.model.decision import STATES, Decision, Obligation, ScenarioRecord
from qagate.model.values import state_text
from qagate.render.html.steps import shown_steps
from qagate.render.proven import ANY_LEVEL
from qagate.text.lines import clean
from qagate.views.effects import Effects
from qagate.views.paths import Step

# How an obligation is drawn, the worst first: by its effect, or else by whether it passed.
TONES = ("block", "warn", "waived", "idle", "pass")


class Chip(NamedTuple):
    """One obligation. `number` is its place in `ScenarioMap.paths`."""

    number: int
    id: str
    # Case-folded, as in `ScenarioRow.cells`.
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

    @property
    def is_proven(self) -> bool:
        """A flaky pass proves a scenario, and may block all the same."""
        return self.scenario.proven and TONES[self.worst] != "block"


class CellPath(NamedTuple):
    """What the page's script knows of an obligation."""

    id: str
    title: str
    state: str
    levels: tuple[str, ...]
    # Places in `ScenarioMap.steps`.
    steps: list[int]


class ScenarioMap:
    def __init__(self, decision: Decision, effects: Effects) -> None:
        chips: dict[str, list[Chip]] = defaultdict(list)
        for number, obligation in enumerate(decision.obligations):
            chips[obligation.scenario].append(_chip(number, obligation, effects))
        self._rows = {one.id.casefold(): _row(one, chips[one.id]) for one in decision.scenarios}
        self._priorities = {name.casefold(): index for index, name in enumerate(decision.priorities)}
        self.rows = sorted(self._rows.values(), key=self._urgency)
        self.owners = sorted({one.owner for one in decision.scenarios if one.owner})
        levels = {level.casefold(): level for one in decision.obligations for level in _levels(one)}
        self.levels = sorted(levels.values(), key=lambda level: (level == ANY_LEVEL, level.casefold()))
        found = {obligation.state for obligation in decision.obligations}
        self.states = [state_text(state) for state in STATES if state in found]
        # Each label, text and aside once, with its place: thousands of paths share most of theirs.
        self.steps: dict[tuple[str, str, str], int] = {}
        self.paths = [self._path(obligation, effects) for obligation in decision.obligations]

    def named(self, ids: Iterable[str]) -> list[ScenarioRow]:
        """These scenarios, the worst first. One that is retired has no row."""
        keys = dict.fromkeys(map(str.casefold, ids))
        return sorted((self._rows[key] for key in keys if key in self._rows), key=lambda row: row.worst)

    def _path(self, obligation: Obligation, effects: Effects) -> CellPath:
        path, state = effects.path(obligation), state_text(obligation.state)
        steps = [
            Step("state", state, "" if obligation.required else "not required"),
            *shown_steps(path.steps),
        ]
        places = [self.steps.setdefault((one.label, one.text, one.aside), len(self.steps)) for one in steps]
        return CellPath(clean(obligation.id), clean(path.title), state, _levels(obligation), places)

    def _urgency(self, row: ScenarioRow) -> tuple[bool, int, int]:
        """What has a finding, then what is required; otherwise the catalog's order within a priority."""
        scenario = row.scenario
        is_quiet = TONES[row.worst] in ("idle", "pass")
        rank = (not scenario.required_by) if is_quiet else row.worst
        return is_quiet, rank, self._priorities.get(scenario.priority.casefold(), 0)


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


def _levels(obligation: Obligation) -> tuple[str, ...]:
    return tuple(map(clean, obligation.levels)) or (ANY_LEVEL,)
