"""The sheet that testers fill in."""

from collections.abc import Iterable, Iterator, Sequence

from qagate.capture.manual_obligations import one_level
from qagate.engine.specs import ObligationSpec
from qagate.model.catalog import Catalog, Scenario
from qagate.model.checklist import ChecklistItem
from qagate.model.decision import Decision
from qagate.model.values import pairs
from qagate.text.redaction import redacted_data
from qagate.text.secrets import redact


def scenario_of(item: ChecklistItem, catalog: Catalog, canaries: Sequence[str]) -> Scenario:
    """The decision that the item came from knows a scenario only by its redacted id."""
    return catalog.scenarios.get(item.scenario.casefold()) or next(
        one for one in catalog.scenarios.values() if redact(one.id, canaries) == item.scenario
    )


def sheet_rows(
    catalog: Catalog, decision: Decision, items: Iterable[ChecklistItem], canaries: Sequence[str] = ()
) -> Iterator[dict[str, str]]:
    """The manual items as rows to fill in, with the names of the facts that a pass must carry."""
    for item in items:
        if item.manual:
            scenario = scenario_of(item, catalog, canaries)
            row = {
                "obligation": one_level(
                    ObligationSpec(scenario, item.levels, pairs(item.env), item.required)
                ).id,
                "title": item.title,
                "commit": decision.candidate.commit or "",
                "facts": "; ".join(f"{name}=" for name in dict.fromkeys((*scenario.expect, *scenario.same))),
            }
            yield redacted_data(row, canaries)
