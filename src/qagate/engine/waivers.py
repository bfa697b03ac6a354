"""Which waivers hold, and which findings they cover. A waiver never changes a state."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Literal, NamedTuple

from qagate.engine.request import Request
from qagate.engine.world import FileChange, World
from qagate.model.catalog import Risk
from qagate.model.codes import code_named, is_about
from qagate.model.decision import WaiverRecord
from qagate.model.finding import Finding
from qagate.model.policy import WaiverRules
from qagate.model.values import DAY, plural, time_text
from qagate.model.waivers import Waiver


class WaiverRefusal(NamedTuple):
    why: str
    fix: str = "remove the waiver, and deal with the finding itself"


class Waivers:
    def __init__(self, request: Request, world: World, former_ids: Mapping[str, str]) -> None:
        self._request, self._world, self._former_ids = request, world, former_ids
        self._all = [waiver for waiver, _ in request.setup.waivers]
        self._waivable = request.setup.policy.waivable_priorities(request.gate)
        self.refused = {
            index: WaiverRefusal(why)
            for index, waiver in enumerate(self._all)
            if (why := self._refusal(waiver))
        }
        for index, waiver in enumerate(self._all):
            if refusal := _against_rules(waiver, request.gate.waiver_rules, request.now):
                self.refused.setdefault(index, refusal)
        self.expired = {index for index, waiver in enumerate(self._all) if waiver.expired(request.now)}
        self._used: set[int] = set()
        self._active: dict[tuple[str, str], list[int]] = defaultdict(list)
        for index, waiver in enumerate(self._all):
            if index not in self.refused and index not in self.expired:
                self._active[_key(waiver.code, waiver.subject)].append(index)

    def allowed_changes(self, *, expired_too: bool) -> dict[FileChange, int]:
        """The changes that `source-changed` waivers let evidence cross, each with its waiver."""
        allowed: dict[FileChange, int] = {}
        for index, waiver in enumerate(self._all):
            holds = index not in self.refused and (expired_too or index not in self.expired)
            if waiver.code == "source-changed" and holds:
                allowed |= dict.fromkeys(self._world.between(*waiver.change()).changes, index)
        return allowed

    def accepts(self, risk: Risk) -> bool:
        return _key("risk-unverified", risk.id) in self._active

    def subjects_of(self, code: str) -> dict[int, str]:
        """Of the waivers in force that have this code, by index."""
        active = self._active.items()
        return dict(sorted((i, subject) for (own, subject), found in active if own == code for i in found))

    def note_used(self, index: int) -> None:
        self._used.add(index)

    def apply(self, finding: Finding) -> Finding:
        if finding.waiver is not None:
            self._used.add(finding.waiver)
            return finding
        subjects = [finding.subject, *(finding.scenarios if is_about(finding, "obligation") else ())]
        if is_about(finding, "test") and finding.subject in self._former_ids:
            subjects.append(self._former_ids[finding.subject])
        matching = [i for subject in subjects for i in self._active.get(_key(finding.code, subject), ())]
        if not matching:
            return finding
        if not self._is_followed_up(finding, matching) and (why := self._protected(finding.scenarios)):
            self.refused |= dict.fromkeys(matching, WaiverRefusal(why))
            return finding
        self._used.update(matching)
        return replace(finding, effect="waived", waiver=matching[0])

    def _is_followed_up(self, finding: Finding, matching: list[int]) -> bool:
        """Such a defect may wait whatever its scenarios, since waiving it lifts none of their obligations."""
        is_defect = finding.code == "defect-open" and self._request.rules >= 2
        return is_defect and all(self._all[index].follow_up for index in matching)

    def records(self) -> tuple[WaiverRecord, ...]:
        return tuple(
            WaiverRecord(
                w.code,
                w.subject,
                w.reason,
                w.owner,
                w.expires,
                w.follow_up,
                self._state(index),
                at,
                w.approver,
            )
            for index, (w, at) in enumerate(self._request.setup.waivers)
        )

    def _state(self, index: int) -> Literal["used", "unused", "expired", "refused"]:
        if index in self._used:
            return "used"
        if index in self.refused:
            return "refused"
        return "expired" if index in self.expired else "unused"

    def _refusal(self, waiver: Waiver) -> str | None:
        if not code_named(waiver.code).waivable:
            return f"{waiver.code} can never be waived"
        if waiver.code == "source-changed":
            return self._world.between(*waiver.change()).problem
        if waiver.code == "defect-open":
            return self._defect_refusal(waiver)
        if waiver.code == "risk-unverified":
            return self._risk_refusal(waiver)
        if code_named(waiver.code).about == "obligation":
            return self._protected(re.split(r"[@\[]", waiver.subject)[:1])
        return None

    def _defect_refusal(self, waiver: Waiver) -> str | None:
        for defect, _ in self._request.setup.defects:
            if defect.id.casefold() == waiver.subject.casefold() and not defect.closed:
                if defect.severity in ("blocker", "critical"):
                    return f"a {defect.severity} defect can never be waived"
                if defect.severity == "major" and not waiver.follow_up:
                    return "a major defect can be waived only with a `follow_up`"
        return None

    def _risk_refusal(self, waiver: Waiver) -> str | None:
        """Accepting a risk lifts its scenarios, so each must be waivable unless it stays required anyway."""
        setup = self._request.setup
        staying = setup.policy.required_priorities(self._request.gate)
        risks = [risk for risk in setup.catalog.risks if risk.id.casefold() == waiver.subject.casefold()]
        scenarios = [setup.catalog.scenarios[name.casefold()] for risk in risks for name in risk.scenarios]
        return self._protected(s.id for s in scenarios if s.priority.casefold() not in staying)

    def _protected(self, names: Iterable[str]) -> str | None:
        for name in names:
            scenario = self._request.setup.catalog.scenarios.get(name.casefold())
            if scenario and scenario.priority.casefold() not in self._waivable:
                return f"{scenario.id} is {scenario.priority}, which this gate does not let anyone waive"
        return None


def _against_rules(waiver: Waiver, rules: WaiverRules | None, now: float) -> WaiverRefusal | None:
    if rules is None:
        return None
    approve = "have someone other than its owner approve it, and name them under `approver`"
    if rules.approver and waiver.approver is None:
        return WaiverRefusal("it has no approver, and this gate asks for one", approve)
    if rules.approver and (waiver.approver or "").casefold().split() == waiver.owner.casefold().split():
        return WaiverRefusal("its own owner approved it", approve)
    if rules.max_days is not None and (days := waiver.days_left(now)) > rules.max_days:
        return WaiverRefusal(
            f"it expires in {plural(days, 'day')}, and this gate allows {rules.max_days:,}",
            f"let it expire by {time_text(now + rules.max_days * DAY)[:10]}",
        )
    return None


def _key(code: str, subject: str) -> tuple[str, str]:
    """Ids and levels ignore letter case; test ids and a cell's values do not."""
    if code_named(code).about not in ("obligation", "defect", "risk", "requirement"):
        return code, subject
    name, bracket, cell = subject.partition("[")
    return code, name.casefold() + bracket + cell
