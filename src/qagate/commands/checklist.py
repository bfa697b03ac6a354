"""The sheet that testers fill in."""

from collections.abc import Iterable, Iterator

from qagate.capture.manual_obligations import one_level
from qagate.engine.specs import ObligationSpec
from qagate.model.catalog import Catalog
from qagate.model.checklist import ChecklistItem
from qagate.model.decision import Decision
from qagate.model.values import pairs


def sheet_rows(
    catalog: Catalog, decision: Decision, items: Iterable[ChecklistItem]
) -> Iterator[dict[str, str]]:
    """The manual items as rows to fill in, with the names of the facts that a pass must carry."""
    for item in items:
        if item.manual:
            scenario = catalog.scenarios[item.scenario.casefold()]
            yield {
                "obligation": one_level(
                    ObligationSpec(scenario, item.levels, pairs(item.env), item.required)
                ).id,
                "title": item.title,
                "commit": decision.candidate.commit or "",
                "facts": "; ".join(f"{name}=" for name in dict.fromkeys((*scenario.expect, *scenario.same))),
            }
