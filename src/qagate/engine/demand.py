"""Which scenarios the gate requires, and why."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from qagate.model.catalog import Risk, Scenario
from qagate.model.decision import ChangeRecord, Reason
from qagate.model.setup import Setup

_REASONS_KEPT = 10


def required(
    setup: Setup,
    gate_name: str,
    slice_name: str | None,
    changes: Iterable[ChangeRecord] = (),
    accepted: Callable[[Risk], bool] = lambda _risk: False,
) -> dict[str, list[Reason]]:
    """By scenario key. A risk that is `accepted` requires nothing."""
    reasons: dict[str, list[Reason]] = defaultdict(list)
    for name, reason in _reasons(setup, gate_name, changes, accepted):
        scenario = setup.catalog.scenarios.get(name.casefold())
        if scenario and in_slice(scenario, slice_name) and len(reasons[scenario.key]) < _REASONS_KEPT:
            reasons[scenario.key].append(reason)
    return dict(reasons)


def in_slice(scenario: Scenario, slice_name: str | None) -> bool:
    return slice_name is None or slice_name.casefold() in map(str.casefold, scenario.slices)


def _reasons(
    setup: Setup, gate_name: str, changes: Iterable[ChangeRecord], accepted: Callable[[Risk], bool]
) -> Iterator[tuple[str, Reason]]:
    gate, catalog = setup.policy.all_gates[gate_name], setup.catalog
    priorities = setup.policy.required_priorities(gate)
    at = setup.place("gates", gate_name, "require")
    for scenario in catalog.scenarios.values():
        if scenario.priority.casefold() in priorities:
            yield scenario.id, Reason("priority", scenario.priority, at)
    if gate.requirements:
        for criterion in (one for requirement in catalog.requirements for one in requirement.criteria):
            reason = Reason("criterion", criterion.id, catalog.place("criterion", criterion.id))
            yield from ((name, reason) for name in criterion.scenarios)
    for risk in catalog.risks:
        if risk.level in gate.risks and not accepted(risk):
            reason = Reason("risk", risk.id, catalog.place("risk", risk.id))
            yield from ((name, reason) for name in risk.scenarios)
    for change in changes:
        if change.kind == "signal" or gate.regression:
            reason = Reason("signal" if change.kind == "signal" else "change", change.name, change.source)
            yield from ((name, reason) for name in change.scenarios)
