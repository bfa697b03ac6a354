"""What was fixed before an arm ran: its task lists, and the check as the policy stated it then."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from qagate.checks.evals.records import Trial, Usage
from qagate.checks.shared.arms import ArmRecords, RecordSet
from qagate.engine.checks import CheckCase
from qagate.engine.freshness import Shortfall
from qagate.model.evals import EvalCheck
from qagate.model.fields import type_adapter
from qagate.model.records import Record


class EarlierCheck(NamedTuple):
    # None if the policy of that time cannot be read.
    check: EvalCheck | None
    # The gate's checks that could now stand for it, being of the same eval and arm.
    successors: Sequence[EvalCheck]
    trials: Sequence[Trial]


class Advance:
    def __init__(self, check: EvalCheck, case: CheckCase) -> None:
        self._check, self._case = check, case
        self._namesakes = [other for other in case.request.gate.evals if other.name == check.name]
        # The first revision of the rules asked nothing about an earlier policy.
        self._applies = case.request.rules >= 2

    def parts(self, evidence: ArmRecords, kind: type[Trial | Usage]) -> list[RecordSet]:
        """The judged arm's records with their validity. Those made under other task lists are stale."""
        check, parts = self._check, []
        for part in evidence.with_validity(kind, check.name, check.arm, check.scenario):
            why = self._applies and not part.validity.stale and self._list_change(part.records[0])
            parts.append(
                part._replace(validity=part.validity._replace(stale=Shortfall(why))) if why else part
            )
        return parts

    def earlier_checks(self, parts: Sequence[RecordSet]) -> Iterator[EarlierCheck]:
        if not self._applies:
            return
        successors = [other for other in self._namesakes if other.arm == self._check.arm]
        for part in parts:
            olds = self._forerunners(part.records[0])
            if olds == []:
                continue
            # A control may well be graded before the thresholds are settled, as it shows no result.
            if trials := [one for one in part.records if one.origin == "real" and not one.control]:
                versions: Sequence[EvalCheck | None] = olds or (None,)
                yield from (EarlierCheck(old, successors, trials) for old in versions)

    def has_changed(self, name: str, record: Record) -> bool:
        """Whether a task list differs from that of a record's source, even one that freshness ignores."""
        path = self._case.request.setup.named_files[name].file.repo_path
        comparison = self._case.validity_rules.comparison(record)
        changes = comparison.changes if comparison else ()
        return any(change.path == path and change.before != change.after for change in changes)

    def _list_change(self, record: Record) -> str | None:
        for file in self._check.named_files():
            if self.has_changed(file.name, record):
                return f"{file.name} has changed since"
        now = _lists(self._check)
        changed = [
            [key for key in now if now[key] != _lists(old)[key]] for old in self._forerunners(record) or ()
        ]
        return f"the check's `{changed[0][0]}` has changed since" if changed and all(changed) else None

    def _forerunners(self, record: Record) -> list[EvalCheck] | None:
        """What this check was when a record was made. It may since have moved gate, or changed its arm."""
        stated = self._case.checks_before(record)
        if stated is None:
            return None
        name, request = self._check.name, self._case.request
        by_gate = {
            gate: [old for old in _valid(checks) if old.name == name] for gate, checks in stated.items()
        }
        olds = by_gate.get(request.gate_name) or self._moved(by_gate)
        judged = {other.arm for other in self._namesakes}
        return [old for old in olds if old.arm == self._check.arm] or [
            old for old in olds if old.arm not in judged
        ]

    def _moved(self, by_gate: Mapping[str, list[EvalCheck]]) -> list[EvalCheck]:
        """The checks of gates that no longer have one of this name, as when a gate is renamed."""
        gates = self._case.request.setup.policy.gates
        kept = {name for name, gate in gates.items() for one in gate.evals if one.name == self._check.name}
        return [old for gate, olds in by_gate.items() if gate not in kept for old in olds]


def _valid(stated: Sequence[Any]) -> Iterator[EvalCheck]:
    for check in stated:
        with suppress(ValueError):
            yield type_adapter(EvalCheck).validate_python(check)


def _lists(check: EvalCheck) -> dict[str, set[str]]:
    named = {"tasks": (check.tasks,), "prefix": (check.prefix or "",), "disjoint_from": check.disjoint_from}
    return {
        key: {posixpath.normpath(name.replace("\\", "/")) for name in names if name}
        for key, names in named.items()
    }
