"""Each obligation gets a state from its tests."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from qagate.engine.conditions import Conditions, leaves_out
from qagate.engine.freshness import Shortfall
from qagate.engine.group import Group, Place
from qagate.engine.outcomes import GroupState, Outcome, Outcomes, Reruns, state_of_group
from qagate.engine.quarantine import Quarantine
from qagate.engine.request import Request
from qagate.engine.results import Results
from qagate.engine.specs import ObligationSpec, SpecIndex, specs
from qagate.model.catalog import Scenario
from qagate.model.decision import STATES, State
from qagate.model.policy import Suite
from qagate.model.values import PASSES, Pairs
from qagate.text.test_ids import is_inside

_Linked = list[tuple[Group, str | None]]
_EXCUSED = Shortfall("it is excused, since it passed in another env")


class JudgedObligation(NamedTuple):
    """An obligation with its evidence."""

    spec: ObligationSpec
    state: State
    # Its tests that are more than plain passes, the worst first, and those whose skip is excused.
    notable: list[Outcome]
    excused: list[Outcome]
    outcomes: list[Outcomes]
    suites: tuple[str, ...]
    # Where its scenario has results, with levels as they were written, to say why it is missing.
    others: list[Place]
    # The failures and flakes that a quarantine excuses. They are no part of `state` or `notable`.
    quarantined: list[Outcome]

    @property
    def shown_state(self) -> State:
        """A waiver never changes a state."""
        return min([self.state, *(one.state for one in self.quarantined)], key=STATES.index)


class _Tests:
    """One scenario's tests, by level and env."""

    def __init__(self, results: Iterator[tuple[str | None, GroupState]], reruns: Reruns) -> None:
        seen: dict[Place, list[GroupState]] = defaultdict(list)
        for level, one in results:
            seen[level, one.group.place[1]].append(one)
        self._outcomes = {place: Outcomes(own, reruns) for place, own in seen.items()}
        self.places = [(own[0].group.common.level or level, env) for (level, env), own in seen.items()]
        self._passed_in: dict[int, set[Pairs]] = {}
        self._passes = [one.group for own in seen.values() for one in own if one.proves]

    def of_each(self, own: list[ObligationSpec]) -> list[list[Outcomes]]:
        index = SpecIndex(own)
        found: list[list[Outcomes]] = [[] for _ in own]
        for place, outcomes in self._outcomes.items():
            for number in index.taking(*place):
                found[number].append(outcomes)
        return found

    def ran_elsewhere(self, skipped: Outcome) -> bool:
        # A skip that hides an aged pass is not excused, or that pass's flakiness would lapse with it.
        if skipped.states_but_for_age - {"passed"}:
            return False
        if not skipped.group.counted and any(
            is_inside(test, skipped.test) for group in self._passes for test in group.names or ()
        ):
            return True
        if (digest := skipped.digest) not in self._passed_in:
            self._passed_in[digest] = {env for (_, env), one in self._outcomes.items() if one.passed(digest)}
        return any(env != skipped.group.place[1] for env in self._passed_in[digest])


def judge_obligations(
    request: Request, results: Results, required: Collection[str], reruns: Reruns, quarantine: Quarantine
) -> dict[str, list[JudgedObligation]]:
    """The obligations of each scenario, by its key."""
    linked: dict[str, _Linked] = defaultdict(list)
    for group in results.groups:
        for key, level in group.links:
            linked[key].append((group, level))
    scenarios, conditions = request.setup.catalog.scenarios, Conditions(request)
    all_specs = {key: specs(one, request.gate, key in required) for key, one in scenarios.items()}
    for key, scenario in scenarios.items():
        if scenario.same or scenario.rules:
            _share(conditions, results, all_specs[key], linked[key])
    obligations = {}
    for key, own in all_specs.items():
        tests = _Tests(_seen(conditions, results, scenarios[key], linked[key]), reruns)
        held = {(group.suite, level) for group, level in linked[key]}
        obligations[key] = [
            _judged(spec, outcomes, tests, _suites(spec, held, request.setup.policy.suites), quarantine)
            for spec, outcomes in zip(own, tests.of_each(own), strict=True)
        ]
    return obligations


def is_proven(obligations: list[JudgedObligation]) -> bool:
    """Whether a scenario has a pass in every obligation, and applies in at least one."""
    states = {obligation.state for obligation in obligations}
    return states <= PASSES and states != {"not_applicable"}


def _share(conditions: Conditions, results: Results, own: list[ObligationSpec], linked: _Linked) -> None:
    """Notes the facts that one scenario's passes must share, with each other or with another's."""
    scenario, index = own[0].scenario, None
    for group, level in linked:
        result, askers = group.common, conditions.sharing(scenario, level)
        if not askers or result.status not in PASSES or leaves_out(scenario, level, result):
            continue
        if not results.validity(group, scenario.key).stale:
            index = index or SpecIndex(own)
            # A rule selects obligations, so a pass that belongs to none of them is not its concern.
            is_selected = next(index.taking(level, group.place[1]), None) is not None
            conditions.share((asker for asker in askers if is_selected or not asker.at), result)


def _seen(
    conditions: Conditions, results: Results, scenario: Scenario, linked: _Linked
) -> Iterator[tuple[str | None, GroupState]]:
    key = scenario.key
    linked = [(group, level) for group, level in linked if not leaves_out(scenario, level, group.common)]
    for group, level in linked:
        validity = results.validity(group, key)
        if not validity.stale:
            yield level, conditions.apply(scenario, state_of_group(group, validity), level)
        elif remaining := results.remaining(group, key):
            yield level, GroupState(group, "stale", validity.stale, indexes=remaining)


def _judged(
    spec: ObligationSpec, own: list[Outcomes], tests: _Tests, suites: tuple[str, ...], quarantine: Quarantine
) -> JudgedObligation:
    notable, excused, quarantined = [], [], []
    has_pass = any(outcomes.any_passed() for outcomes in own)
    for outcomes in own:
        for outcome in outcomes.notable.values():
            if outcome.state == "skipped" and has_pass and tests.ran_elsewhere(outcome):
                excused.append(outcome._replace(shortfall=_EXCUSED))
            elif has_pass and quarantine.excusing(outcome) is not None:
                quarantined.append(outcome)
            else:
                notable.append(outcome)
    for found in (notable, quarantined):
        found.sort(key=lambda outcome: (STATES.index(outcome.state), outcome.test))
    states: list[State] = [outcome.state for outcome in notable[:1]]
    if quarantined or any(any(outcomes.plain()) for outcomes in own):
        states.append("passed")
    state = min(states, key=STATES.index) if states else STATES[-1]
    return JudgedObligation(spec, state, notable, excused, own, suites, tests.places, quarantined)


def _suites(
    spec: ObligationSpec, held: set[tuple[str | None, str | None]], suites: dict[str, Suite]
) -> tuple[str, ...]:
    """`held` is each suite that has held a test of the scenario, with that test's level."""
    if not suites or (spec.manual and len(spec.levels) < 2):
        return ()
    fitting = {name for name, suite in suites.items() if all(suite.env.get(k, v) == v for k, v in spec.cell)}
    seen = {suite for suite, level in held if spec.is_at(level)} & fitting
    levels = set(map(str.casefold, spec.levels))
    at_level = {name for name in fitting if not levels or (suites[name].level or "").casefold() in levels}
    return tuple(name for name in suites if name in (seen or at_level))
