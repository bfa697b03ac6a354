"""What is asked of a pass before it counts: its facts, shared with other passes, and the right tester."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from qagate.engine.asks import NOTHING_ASKED, AskedOfPass, AskIndex, fact_or_env
from qagate.engine.freshness import Shortfall
from qagate.engine.outcomes import GroupState
from qagate.engine.request import Request
from qagate.model.catalog import Asker, Scenario
from qagate.model.facts import fact_key
from qagate.model.records import Result
from qagate.model.values import PASSES, some_of


def leaves_out(scenario: Scenario, level: str | None, result: Result) -> bool:
    """Where people must check, a program can still show a failure, but its passes and skips say nothing."""
    return scenario.is_manual_at(level) and not result.by and result.status != "failed"


class Conditions:
    """Every pass that is not stale, age aside, must be given to `share` before any is judged by `apply`."""

    def __init__(self, request: Request) -> None:
        self._signoff, self._rules = request.gate.signoff, request.rules
        self._asks = AskIndex()
        # The values of each fact under `same`, by its asker and the values of that one's `per`.
        self._values: dict[tuple[Asker, tuple[str | None, ...], str], set[str]] = defaultdict(set)
        # Thousands of passes may each have their own value, and each is told the same.
        self._listed = cache(lambda *key: some_of(sorted(self._values[key])))

    def sharing(self, scenario: Scenario, level: str | None) -> list[Asker]:
        return self._asks.of(scenario, level).sharing

    def share(self, askers: Iterable[Asker], result: Result) -> None:
        if self._is_exempt(result):
            return
        for asker in askers:
            per = _per(asker, result)
            for name in asker.asks.same:
                if name in result.facts:
                    self._values[asker, per, name].add(fact_key(result.facts[name]))

    def apply(self, scenario: Scenario, seen: GroupState, level: str | None) -> GroupState:
        result = seen.group.common
        if result.status not in PASSES:
            return seen
        asked = self._asks.of(scenario, level)
        is_asked = asked is not NOTHING_ASKED and not self._is_exempt(result)
        if is_asked and (broken := asked.broken(result)):
            return GroupState(seen.group, "failed", broken)
        shortfall = seen.shortfall or self._tester(scenario, result, level)
        if is_asked and not shortfall:
            shortfall = next(asked.lacking(result), None)
            if shortfall and result.by:
                # With no fix of its own, a person is given the command that has all that is asked.
                shortfall = shortfall._replace(fix=None)
            shortfall = shortfall or self._disagreement(asked, result)
        return seen._replace(state="unverified", shortfall=shortfall) if shortfall else seen

    def _is_exempt(self, result: Result) -> bool:
        """What does not apply was not measured, so it has no fact or artifact to show."""
        return result.status == "not_applicable" and self._rules >= 2

    def _disagreement(self, asked: AskedOfPass, result: Result) -> Shortfall | None:
        for asker in asked.sharing:
            per = _per(asker, result)
            for name in asker.asks.same:
                if len(self._values[asker, per, name]) > 1:
                    passes = f"the passes that {asker} selects" if asker.at else "the scenario's passes"
                    agreed = ", ".join(
                        f"{key}={value}" for key, value in zip(asker.asks.per, per, strict=True)
                    )
                    among = f" where {agreed}" if agreed else ""
                    # `--fact` picks one value for all, which would leave every other group with none.
                    rest = "void the runs on the others" if agreed else f"pick it with --fact {name}=VALUE"
                    return Shortfall(
                        f"{passes} disagree on {name}{among}: {self._listed(asker, per, name)}",
                        f"run them all on one {name}, and {rest}",
                    )
        return None

    def _tester(self, scenario: Scenario, result: Result, level: str | None) -> Shortfall | None:
        if not result.by:
            return None
        if not scenario.is_manual_at(level):
            return Shortfall(
                "a person recorded it, but the scenario is not manual",
                "run its automated tests, or mark it `manual` in the catalog",
            )
        reviewer = (result.reviewer or "").strip().casefold()
        if self._signoff.reviewer and reviewer in ("", result.by.strip().casefold()):
            return Shortfall("it has no reviewer other than its tester")
        if self._is_exempt(result):
            return None
        if self._signoff.artifact and not result.artifacts:
            return Shortfall("it has no artifact")
        for name in self._signoff.facts:
            if name not in result.facts:
                return Shortfall(f"it lacks the fact `{name}`")
        return None


def _per(asker: Asker, result: Result) -> tuple[str | None, ...]:
    return tuple([fact_or_env(result, name) for name in asker.asks.per])
