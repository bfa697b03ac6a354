"""The sheet that testers fill in."""

from collections.abc import Iterable, Iterator

from qagate.capture.manual_obligations import one_level
from qagate.engine.specs import ObligationSpec
from qagate.model.checklist import ChecklistItem
from qagate.model.decision import Decision
from qagate.model.setup import Setup
from qagate.model.values import pairs
from qagate.text.redaction import redacted_data
from qagate.text.secrets import redact


def sheet_rows(setup: Setup, decision: Decision, items: Iterable[ChecklistItem]) -> Iterator[dict[str, str]]:
    """The manual items as rows to fill in, with the names of the facts that a pass must carry."""
    canaries = setup.policy.canaries
    # The decision knows a scenario only by its redacted id.
    scenarios = {redact(one.id, canaries): one for one in setup.catalog.scenarios.values()}
    for item in items:
        if item.manual:
            scenario = scenarios[item.scenario]
            row = {
                "obligation": one_level(
                    ObligationSpec(scenario, item.levels, pairs(item.env), item.required)
                ).id,
                "title": item.title,
                "commit": decision.candidate.commit or "",
                "facts": "; ".join(f"{name}=" for name in dict.fromkeys((*scenario.expect, *scenario.same))),
            }
            yield redacted_data(row, canaries)
