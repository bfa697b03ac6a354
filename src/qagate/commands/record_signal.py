"""Records a signal: something outside the code, after which some scenarios need new evidence."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from qagate.capture import ledger as ledgers
from qagate.capture.destination import chosen_ledger
from qagate.config.catalog import unknown_scenario
from qagate.model.errors import InputError, nearest, raise_if_any
from qagate.model.records import SIGNAL_KINDS
from qagate.model.values import time_text
from qagate.project.opening import Project


@dataclass(frozen=True, slots=True)
class RecordedSignal:
    id: str
    kind: str
    scenarios: tuple[str, ...]
    ledger: str


def record_signal(
    project: Project, name: str, kind: str, scenarios: Sequence[str], ledger: str | None = None
) -> RecordedSignal:
    """Appends one signal, or else raises InputError and appends nothing."""
    name, kind, catalog = name.strip(), kind.strip().casefold(), project.setup.catalog
    if not name:
        raise InputError(
            "a signal needs an id", fix="give the ticket's or the alert's, as in --signal INC-42"
        )
    if kind not in SIGNAL_KINDS:
        raise InputError(f"--kind: `{kind}` is not a kind of signal", fix=nearest(kind, SIGNAL_KINDS))
    raise_if_any(problem for one in scenarios for problem in unknown_scenario(catalog, one, None))
    ids = tuple(dict.fromkeys(catalog.scenarios[one.casefold()].id for one in scenarios))
    path = chosen_ledger(project, ledger)
    row = {"type": "signal", "id": name, "kind": kind, "scenario": list(ids), "time": time_text(time.time())}
    ledgers.append(path, [row], project.setup.policy.canaries)
    return RecordedSignal(name, kind, ids, project.workspace.shown(path))
