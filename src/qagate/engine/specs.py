"""The obligations that a scenario creates, before any evidence is held against them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from qagate.engine.asks import NOTHING_ASKED, AskedOfPass
from qagate.model.catalog import Asker, Scenario
from qagate.model.matrix import NO_MATRIX, CellIndex
from qagate.model.policy import Gate
from qagate.model.values import TESTED_PASSES, Pairs, Status, pairs_text


class ObligationSpec(NamedTuple):
    """Scenario × level × matrix cell. Several levels mean that any one is enough."""

    scenario: Scenario
    levels: tuple[str, ...]
    cell: Pairs
    required: bool

    @property
    def id(self) -> str:
        levels = "@" + "|".join(self.levels) if self.levels else ""
        return self.scenario.id + levels + (f"[{pairs_text(self.cell)}]" if self.cell else "")

    @property
    def manual(self) -> bool:
        return any(map(self.scenario.is_manual_at, self.levels or (None,)))

    @property
    def rules(self) -> tuple[Asker, ...]:
        """The policy's rules that select it."""
        own = {level.casefold() for level in self.levels}
        return tuple([rule for rule in self.scenario.rules if not rule.levels or rule.levels & own])

    def asked_of(self, status: Status = "passed") -> AskedOfPass:
        """The facts and artifacts that its scenario and its rules ask of a result with this status.

        Nothing is asked of one that is not applicable. The gate's `signoff` is no part of this.
        """
        if status not in TESTED_PASSES:
            return NOTHING_ASKED
        return AskedOfPass([Asker(self.scenario), *self.rules])

    def facts_for(self, status: Status = "passed") -> tuple[str, ...]:
        """The names of the facts that such a result must have. Its cell may supply those under `per`."""
        asked, cell = self.asked_of(status), dict(self.cell)
        return tuple(dict.fromkeys([*asked.facts, *(name for name in asked.per if name not in cell)]))

    def at_one_level(self, level: str | None = None) -> "ObligationSpec":
        """Where any of several levels is enough: the one that was named, or else the first that is manual."""
        named = [own for own in self.levels if level and own.casefold() == level.casefold()]
        manual = [own for own in self.levels if self.scenario.is_manual_at(own)]
        return self._replace(levels=tuple(named or manual or self.levels)[:1])

    def is_at(self, level: str | None) -> bool:
        """Whether it takes tests at this level, in lower case."""
        return not self.levels or any(level == own.casefold() for own in self.levels)


class SpecIndex:
    """Which of a scenario's obligations take a test, without trying each."""

    def __init__(self, specs: Sequence[ObligationSpec]) -> None:
        self._by_cell: dict[Pairs, list[tuple[int, ObligationSpec]]] = defaultdict(list)
        for index, spec in enumerate(specs):
            self._by_cell[spec.cell].append((index, spec))
        self._cells = CellIndex(self._by_cell)

    def taking(self, level: str | None, env: Pairs) -> Iterator[int]:
        for cell in self._cells.within(env):
            yield from (index for index, spec in self._by_cell[cell] if spec.is_at(level))


def specs(scenario: Scenario, gate: Gate, required: bool) -> list[ObligationSpec]:
    levels = scenario.levels
    needs = [levels] if scenario.any_level or not levels else [(level,) for level in levels]
    cells = scenario.matrix.over(gate.matrix if required else NO_MATRIX)
    return [ObligationSpec(scenario, need, cell, required) for need in needs for cell in cells]
