"""What a decision keeps of the evidence: each obligation's worst tests, and where they came from."""

from itertools import chain, islice

from qagate.engine.case import Case
from qagate.engine.group import Group
from qagate.engine.obligations import JudgedObligation
from qagate.engine.outcomes import Outcome, ResultRef
from qagate.model.decision import STATES, Evidence, Execution, Obligation, State
from qagate.model.limits import TESTS_PER_OBLIGATION
from qagate.model.values import time_text


class Retained:
    def __init__(self, case: Case) -> None:
        self._case = case
        self._indexes: dict[tuple[object, ...], int] = {}
        self._by_group: dict[Group, int] = {}
        self.executions: list[Execution] = []
        self.obligations = [
            self._obligation(obligation)
            for obligations in case.obligations.values()
            for obligation in obligations
        ]

    def _obligation(self, obligation: JudgedObligation) -> Obligation:
        worse = [outcome for outcome in obligation.notable if outcome.state != "not_applicable"]
        last = obligation.notable[len(worse) :] + obligation.excused
        worse = sorted([*worse, *obligation.quarantined], key=lambda outcome: STATES.index(outcome.state))
        plain = (
            self._evidence(ref, "passed") for outcomes in obligation.outcomes for ref in outcomes.plain()
        )
        everything = chain(map(self._notable, worse), plain, map(self._notable, last))
        evidence = tuple(islice(everything, TESTS_PER_OBLIGATION))
        total = len(evidence)
        if total == TESTS_PER_OBLIGATION:
            total = len(worse) + len(last) + sum(outcomes.plain_count() for outcomes in obligation.outcomes)
        spec = obligation.spec
        return Obligation(
            id=spec.id,
            scenario=spec.scenario.id,
            required=spec.required,
            state=obligation.shown_state,
            levels=spec.levels,
            cell=dict(spec.cell),
            manual=spec.manual,
            tests=tuple(dict.fromkeys([one.test for one in evidence])),
            evidence=evidence,
            tests_left_out=total - len(evidence),
            suites=obligation.suites,
            rules=tuple([rule.index for rule in spec.rules]) if spec.scenario.rules else (),
        )

    def _notable(self, outcome: Outcome) -> Evidence:
        evidence = self._evidence(outcome.refs[0], outcome.state)
        evidence.test, evidence.note = outcome.test, outcome.shortfall.why if outcome.shortfall else None
        return evidence

    def _evidence(self, ref: ResultRef, state: State) -> Evidence:
        group, index = ref.seen.group, ref.position
        if group not in self._by_group:
            self._by_group[group] = self._execution(group)
        time = time_text(group.times[index]) if group.times else None
        line = group.lines[index] or None
        evidence = Evidence(group.name(index), state, group.common.status, self._by_group[group], line, time)
        if detail := group.details.get(index):
            evidence.message = self._case.message(group, index)
            evidence.artifacts, evidence.defects = detail.artifacts, detail.defects
        return evidence

    def _execution(self, group: Group) -> int:
        common, env = group.common, group.place[1]
        start = (
            group.input.path,
            common.run.id if common.run else None,
            group.suite,
            common.commit,
            common.level,
        )
        key = (*start, env, common.by, common.reviewer)
        if key not in self._indexes:
            self._indexes[key] = len(self.executions)
            self.executions.append(Execution(*start, dict(env), common.by, common.reviewer))
        return self._indexes[key]
