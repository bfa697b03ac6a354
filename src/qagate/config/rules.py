"""Applies a policy's rules to a catalog: which scenarios each selects, and what it gives them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, NamedTuple

from qagate.model.catalog import Asker, RuledScenario, Scenario
from qagate.model.location import Location
from qagate.model.matrix import Matrix
from qagate.model.rules import CatalogRule, Where
from qagate.text.globs import GlobIndex

_ENTRY_KEYS = tuple(field.name for field in fields(Scenario))


class Conflict(NamedTuple):
    """A rule whose matrix cannot be added to a scenario's. Rules are known by their indexes."""

    rule: int
    scenario: Scenario
    cause: str
    # The earlier rules that gave the scenario a matrix.
    earlier: tuple[int, ...]


class RuledCatalog:
    """`scenarios` are by key, and none is retired."""

    def __init__(self, scenarios: Mapping[str, Scenario], rules: Sequence[CatalogRule]) -> None:
        self._rules = rules
        self._having = _having(scenarios, rules)
        # For each rule, the keys of the scenarios that it selects.
        self.selected = [_meeting(rule.where, self._having, scenarios) for rule in rules]
        self._rules_of: dict[str, list[int]] = defaultdict(list)
        for index, keys in enumerate(self.selected):
            for key in keys:
                self._rules_of[key].append(index)
        self.conflicts: list[Conflict] = []
        self._scenarios = scenarios
        self._giving = {index for index, rule in enumerate(rules) if rule.gives}
        self._given = {key: self._given_to(scenario) for key, scenario in scenarios.items()}

    def has_id(self, glob: str) -> bool:
        """Whether one of the rules' ids or globs matches a scenario."""
        return bool(self._having["id", glob.casefold()])

    def entries(self) -> dict[str, Scenario]:
        """Each scenario with what the rules give it, and without what they ask."""
        return {
            key: replace(one, **self._given[key]) if self._given[key] else one
            for key, one in self._scenarios.items()
        }

    def scenarios(self, places: Sequence[Location]) -> dict[str, Scenario]:
        """Each scenario with all that the rules give and ask. `places` are the rules' lines."""
        askers = [
            Asker(rule, places[index], index, rule.where.levels) for index, rule in enumerate(self._rules)
        ]
        found = dict(self._scenarios)
        for key, indexes in self._rules_of.items():
            entry = {name: getattr(found[key], name) for name in _ENTRY_KEYS} | self._given[key]
            found[key] = RuledScenario(**entry, rules=tuple(map(askers.__getitem__, indexes)))
        return found

    def _given_to(self, scenario: Scenario) -> dict[str, Any]:
        given: dict[str, Any] = {}
        with_matrix: list[int] = []
        for index in sorted(self._giving.intersection(self._rules_of.get(scenario.key, ()))):
            rule = self._rules[index]
            for key in rule.gives:
                held = given.get(key, getattr(scenario, key))
                if key == "manual":
                    given[key] = _manual(held, manual_levels(rule, scenario))
                elif key == "matrix":
                    given[key] = self._matrix(held, index, scenario, with_matrix)
                else:
                    given[key] = (*held, *(one for one in getattr(rule, key) if one not in held))
        return given

    def _matrix(self, held: Matrix, index: int, scenario: Scenario, earlier: list[int]) -> Matrix:
        try:
            joined = held.joined(self._rules[index].matrix)
        except ValueError as error:
            self.conflicts.append(Conflict(index, scenario, str(error), tuple(earlier)))
            return held
        earlier.append(index)
        return joined


def giving_rules(rules: Iterable[CatalogRule] | None) -> list[CatalogRule]:
    """Without what they ask, which is no part of any entry."""
    return [
        CatalogRule(where=rule.where, **{key: getattr(rule, key) for key in rule.gives})
        for rule in rules or ()
        if rule.gives
    ]


def manual_levels(rule: CatalogRule, scenario: Scenario) -> bool | tuple[str, ...]:
    """Those of a scenario's levels that a rule makes manual, or True for all of it."""
    if rule.manual is True and not rule.where.level:
        return True
    wanted = rule.where.levels
    if not isinstance(rule.manual, bool):
        named = frozenset(map(str.casefold, rule.manual))
        wanted = wanted & named if wanted else named
    return tuple(level for level in scenario.levels if level.casefold() in wanted)


def _manual(held: bool | tuple[str, ...], given: bool | tuple[str, ...]) -> bool | tuple[str, ...]:
    if held is True or given is True:
        return True
    return tuple(dict.fromkeys((*(held or ()), *(given or ())))) or False


def _having(
    scenarios: Mapping[str, Scenario], rules: Sequence[CatalogRule]
) -> dict[tuple[str, str], set[str]]:
    """The keys of the scenarios that meet each key and value of a `where`."""
    having: dict[tuple[str, str], set[str]] = defaultdict(set)
    globs = GlobIndex((glob, glob) for glob in {one.casefold() for r in rules for one in r.where.id or ()})
    for key, scenario in scenarios.items():
        having["priority", scenario.priority.casefold()].add(key)
        for name, values in (("id", globs.find(key)), ("level", scenario.levels), ("slice", scenario.slices)):
            for value in values:
                having[name, value.casefold()].add(key)
    # A slice that one rule gives is there for another to select by, in whichever order they are written.
    is_growing = True
    while is_growing:
        is_growing = False
        for rule in rules:
            for name in rule.slices:
                members, keys = having["slice", name.casefold()], _meeting(rule.where, having, scenarios)
                is_growing |= not keys <= members
                members |= keys
    return having


def _meeting(where: Where, having: Mapping[tuple[str, str], set[str]], keys: Iterable[str]) -> set[str]:
    each = [
        set[str]().union(*(having[name, value.casefold()] for value in values))
        for name, values in vars(where).items()
        if values is not None
    ]
    return set.intersection(*each) if each else set(keys)
