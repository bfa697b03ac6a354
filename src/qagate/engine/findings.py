"""Gathers findings. A flood of like ones is cut, but every one counts towards the verdict."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from qagate.model.codes import CODES
from qagate.model.finding import EFFECTS, Effect, Finding
from qagate.model.limits import BRIEF_FINDINGS, LIKE_FINDINGS

_CODES = {code: index for index, code in enumerate(CODES)}
# `no-results` usually follows from another finding, which says more.
_CODES["no-results"] = len(_CODES)


class Findings:
    def __init__(self) -> None:
        self._kept: list[Finding] = []
        self._briefs: list[Finding] = []
        self._totals: Counter[tuple[Effect, str]] = Counter()
        self._left_out: Counter[tuple[Effect, str]] = Counter()

    def add(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            kind = finding.effect, finding.code
            self._totals[kind] += 1
            if self._totals[kind] <= LIKE_FINDINGS:
                self._kept.append(finding)
                continue
            self._left_out[kind] += 1
            if len(self._briefs) < BRIEF_FINDINGS:
                self._briefs.append(replace(finding, timeline=(), test_message=None))

    def count_only(self, code: str, number: int, effect: Effect = "block") -> None:
        """Findings that were too many to make."""
        if number:
            self._left_out[effect, code] += number

    @property
    def verdict(self) -> Literal["PASS", "BLOCK"]:
        return "BLOCK" if any(effect == "block" for effect, _ in (*self._totals, *self._left_out)) else "PASS"

    def kept(self) -> tuple[Finding, ...]:
        return _in_order(self._kept)

    def briefs(self) -> tuple[Finding, ...]:
        return _in_order(self._briefs)

    def left_out(self) -> dict[str, dict[str, int]]:
        by_effect: dict[str, dict[str, int]] = {}
        for (effect, code), number in sorted(self._left_out.items()):
            by_effect.setdefault(effect, {})[code] = number
        return by_effect


def _in_order(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda f: (EFFECTS.index(f.effect), _CODES[f.code])))
