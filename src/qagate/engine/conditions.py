"""What a scenario asks of a pass before it counts: its facts, and the right kind of tester."""

from collections import defaultdict
from collections.abc import Iterable

from qagate.engine.freshness import Shortfall
from qagate.engine.group import Group
from qagate.engine.outcomes import GroupState
from qagate.model.catalog import Scenario
from qagate.model.facts import fact_key
from qagate.model.policy import Signoff
from qagate.model.records import Result
from qagate.model.values import PASSES, scalar_text, some_of


def leaves_out(scenario: Scenario, level: str | None, result: Result) -> bool:
    """Where people must check, a program can still show a failure, but its passes and skips say nothing."""
    return scenario.is_manual_at(level) and not result.by and result.status != "failed"


class Conditions:
    """`passes` are all the scenario's passes that are not stale, age aside."""

    def __init__(self, scenario: Scenario, signoff: Signoff, passes: Iterable[Group]) -> None:
        self._scenario, self._signoff = scenario, signoff
        self._values: dict[str, set[str]] = defaultdict(set)
        if scenario.same:
            for group in passes:
                for name in scenario.same:
                    if name in group.common.facts:
                        self._values[name].add(fact_key(group.common.facts[name]))

    def apply(self, seen: GroupState, level: str | None) -> GroupState:
        result = seen.group.common
        if result.status not in PASSES:
            return seen
        if broken := self._broken(result):
            return GroupState(seen.group, "failed", broken)
        shortfall = seen.shortfall or self._tester(result, level) or self._facts(result)
        return seen._replace(state="unverified", shortfall=shortfall) if shortfall else seen

    def _broken(self, result: Result) -> Shortfall | None:
        for name, expected in self._scenario.expect.items():
            if name in result.facts and not expected.holds(result.facts[name]):
                return Shortfall(
                    f"{name} is {scalar_text(result.facts[name])}, and the catalog expects {expected}"
                )
        return None

    def _facts(self, result: Result) -> Shortfall | None:
        for name in (*self._scenario.expect, *self._scenario.same):
            if name not in result.facts:
                return Shortfall(f"it lacks the fact `{name}`", f"record the fact `{name}` with the result")
        for name in self._scenario.same:
            if len(values := self._values[name]) > 1:
                return Shortfall(
                    f"the scenario's passes disagree on {name}: {some_of(sorted(values))}",
                    f"run them all on one {name}, and pick it with --fact {name}=VALUE",
                )
        return None

    def _tester(self, result: Result, level: str | None) -> Shortfall | None:
        if not result.by:
            return None
        if not self._scenario.is_manual_at(level):
            return Shortfall(
                "a person recorded it, but the scenario is not manual",
                "run its automated tests, or mark it `manual` in the catalog",
            )
        reviewer = (result.reviewer or "").strip().casefold()
        if self._signoff.reviewer and reviewer in ("", result.by.strip().casefold()):
            return Shortfall(
                "it has no reviewer other than its tester", "record it again with --reviewer NAME"
            )
        if self._signoff.artifact and not result.artifacts:
            return Shortfall("it has no artifact", "record it again with --artifact FILE")
        return None
