"""What each obligation did to the verdict."""

from collections import defaultdict

from qagate.model.codes import obligation_code
from qagate.model.decision import Decision, Obligation
from qagate.model.finding import EFFECTS, Effect, Finding
from qagate.views.paths import FindingPath, Paths


class Effects:
    def __init__(self, decision: Decision, most: int, *, whole: bool = False) -> None:
        self._left_out = decision.left_out
        self.paths = Paths(decision, most, whole=whole)
        self._findings: dict[str, list[Finding]] = defaultdict(list)
        findings = (*decision.findings, *decision.left_out_briefs)
        for finding in sorted(findings, key=lambda one: EFFECTS.index(one.effect)):
            if obligation := self.paths.obligation_of(finding):
                self._findings[obligation.id].append(finding)

    def finding(self, obligation: Obligation) -> Finding | None:
        """The worst that the decision kept about it."""
        return next(iter(self._findings.get(obligation.id, ())), None)

    def effect(self, obligation: Obligation) -> Effect | None:
        if finding := self.finding(obligation):
            return finding.effect
        # In a flood its finding is only counted, and it must not look like a pass for that.
        code = obligation_code(obligation.state)
        counted = (effect for effect in EFFECTS if code in self._left_out.get(effect, ()))
        return next(counted, None) if obligation.required else None

    def path(self, obligation: Obligation) -> FindingPath:
        return self.paths.obligation(obligation, self.finding(obligation), only_worst=False)
