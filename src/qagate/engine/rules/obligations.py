"""Obligations that are not simply passed."""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from qagate.engine.case import Case
from qagate.engine.obligations import JudgedObligation
from qagate.engine.outcomes import Outcome
from qagate.engine.signoff import record_command
from qagate.engine.specs import ObligationSpec
from qagate.engine.wording import failure_fix, from_the_past, place_text, run_command, said, sources
from qagate.model.codes import obligation_code
from qagate.model.decision import State
from qagate.model.finding import Effect, Finding
from qagate.model.location import Location
from qagate.model.values import PASSES, pairs_text, plural

_VERBS = {
    "failed": "failed",
    "stale": "is stale",
    "unverified": "cannot count",
    "skipped": "was skipped",
    "flaky": "passed only when tried again",
    "not_applicable": "is not applicable",
}
_FIXES = {
    "flaky": "find why it does not always pass",
    "not_applicable": "check that it really does not apply; if it never will, change the catalog",
}


def open_obligations(case: Case) -> Iterator[Finding]:
    for obligations in case.obligations.values():
        none_applies = all(map(_does_not_apply, obligations))
        missing = [
            obligation
            for obligation in obligations
            if obligation.state == "missing" and obligation.spec.required
        ]
        elsewhere = _elsewhere(missing[0]) if missing else ""
        yield from (_missing(case, obligation, elsewhere) for obligation in missing)
        for obligation in obligations:
            yield from _quarantined(case, obligation)
            for state, outcomes in _states(obligation, none_applies):
                yield _finding(
                    case, obligation, state, outcomes, _effect(case, obligation, state, none_applies)
                )


def _quarantined(case: Case, obligation: JudgedObligation) -> Iterator[Finding]:
    alike = defaultdict(list)
    for outcome in obligation.quarantined:
        if obligation.spec.required or outcome.state == "failed":
            alike[outcome.state, case.quarantine.excusing(outcome)].append(outcome)
    for (state, waiver), outcomes in alike.items():
        yield replace(_finding(case, obligation, state, outcomes, "waived"), waiver=waiver)


def _does_not_apply(obligation: JudgedObligation) -> bool:
    """Age aside."""
    if not obligation.notable or obligation.state in ("failed", "passed"):
        return False
    own = all(
        {one.state, *one.states_but_for_age} & PASSES == {"not_applicable"} for one in obligation.notable
    )
    return own and not any(outcomes.any_passed() for outcomes in obligation.outcomes)


def _states(obligation: JudgedObligation, none_applies: bool) -> Iterator[tuple[State, list[Outcome]]]:
    """Its state if that is worth a finding, and any that only age has put out of sight."""
    if obligation.state in _VERBS and (obligation.spec.required or obligation.state == "failed"):
        yield (
            obligation.state,
            [outcome for outcome in obligation.notable if outcome.state == obligation.state],
        )
    # A waiver for the state that age has brought must not lift a block that was there before.
    if (
        obligation.spec.required
        and obligation.state != "failed"
        and any(one.states_but_for_age for one in obligation.notable)
    ):
        hidden: list[State] = ["unverified", "skipped", "flaky"]
        if none_applies:
            hidden.append("not_applicable")
        for state in hidden:
            outcomes = [
                one for one in obligation.notable if state == one.state or state in one.states_but_for_age
            ]
            if outcomes and state != obligation.state:
                yield state, outcomes


def _effect(case: Case, obligation: JudgedObligation, state: State, none_applies: bool) -> Effect:
    if state == "flaky":
        return case.gate.flaky
    if state == "not_applicable":
        return "block" if none_applies else "warn"
    return "block" if obligation.spec.required else "warn"


def _finding(
    case: Case, obligation: JudgedObligation, state: State, outcomes: list[Outcome], effect: Effect
) -> Finding:
    first, more = outcomes[0], len(outcomes) - 1
    shortfall = first.shortfall if first.state == state else None
    message = f"{first.test} {_VERBS[state]}" + (f": {shortfall.why}" if shortfall else said(case, first))
    fix = (
        failure_fix(case, first) if state == "failed" else _FIXES.get(state) or (shortfall and shortfall.fix)
    )
    if effect != "waived" and state == "failed" and case.quarantine.excusing(first) is not None:
        fix = f"a quarantine is not a pass, so this scenario needs another test that passes; or {fix}"
    message += from_the_past(case, first)
    return Finding(
        code=obligation_code(state),
        effect=effect,
        subject=obligation.spec.id,
        message=message + (f" (and {plural(more, 'other test')})" if more else ""),
        fix=fix or _how_to_prove(case, obligation, state),
        sources=sources([ref for outcome in outcomes[:10] for ref in outcome.refs]),
        scenarios=(obligation.spec.scenario.id,),
        suites=obligation.suites,
        files=shortfall.files if shortfall else (),
    )


def _elsewhere(obligation: JudgedObligation) -> str:
    places = sorted({place_text(*place).strip() or "with no level or env" for place in obligation.others})
    return f"; it has results only {', '.join(places[:3])}" if places else ""


def _missing(case: Case, obligation: JudgedObligation, elsewhere: str) -> Finding:
    spec = obligation.spec
    wanted = (f" at {' or '.join(spec.levels)}" if spec.levels else "") + place_text(None, spec.cell)
    givers = _givers(case, spec)
    if givers:
        wanted += f", as the rule at {givers[0]} asks"
    return Finding(
        code="obligation-missing",
        subject=spec.id,
        message=f"no {'manual ' if spec.manual else ''}result for {spec.scenario.id}{wanted}{elsewhere}",
        fix=_how_to_prove(case, obligation, "missing"),
        sources=(case.catalog.place("scenario", spec.scenario.id), *givers),
        scenarios=(spec.scenario.id,),
        suites=obligation.suites,
    )


def _givers(case: Case, spec: ObligationSpec) -> list[Location]:
    """The lines of the rules that gave an obligation its cell, or made it manual."""
    rules, keys = case.setup.policy.rules or (), {"matrix", "manual"} if spec.manual else {"matrix"}
    return [asker.at for asker in spec.rules if asker.at and keys.intersection(rules[asker.index].gives)]


def _how_to_prove(case: Case, obligation: JudgedObligation, state: State) -> str:
    spec = obligation.spec
    if spec.manual:
        return record_command(spec, case.gate.signoff)
    command = run_command(case, obligation.suites, spec.cell)
    if state == "skipped":
        return "let the test run instead of being skipped" + (f", then {command}" if command else "")
    if (
        command
        and state == "missing"
        and not obligation.others
        and case.fresh_suites.issuperset(obligation.suites)
    ):
        # The suite has run, and running it again would change nothing.
        name = spec.scenario.id
        return (
            f"no test is linked to it: put {name} in a test's name, or a glob under `tests`, then {command}"
        )
    if command:
        return command
    if state != "missing":
        return "run its tests again on this code"
    needs = [*(f"the level {level}" for level in spec.levels[:1]), *filter(None, [pairs_text(spec.cell)])]
    return f"run a test that is named or tagged {spec.scenario.id}" + (
        f", and give it {' and '.join(needs)}" if needs else ""
    )


def missing_dimensions(case: Case) -> Iterator[Finding]:
    """Each value under the gate's `each` must be in the env of some pass."""
    if not case.gate.each:
        return
    seen = {
        pair
        for key in case.required
        for obligation in case.obligations[key]
        for outcomes in obligation.outcomes
        if outcomes.any_passed()
        for pair in outcomes.env
    }
    for key, values in case.gate.each.items():
        for value in dict.fromkeys(values):
            if (key, value) not in seen:
                yield _missing_dimension(case, key, value)


def _missing_dimension(case: Case, key: str, value: str) -> Finding:
    suites = tuple(name for name, suite in case.setup.policy.suites.items() if suite.env.get(key) == value)
    return Finding(
        code="dimension-missing",
        subject=f"{key}={value}",
        message=f"no required scenario has a pass with {key}={value}",
        fix=run_command(case, suites)
        or f"test one that way, and label the run with --env {shlex.quote(f'{key}={value}')}",
        sources=case.setup.places("gates", case.request.gate_name, "each", key),
        suites=suites,
    )


def corrected_results(case: Case) -> Iterator[Finding]:
    """A correction undoes a manual result, and stays visible."""
    for old, new in case.results.corrected.items():
        before, after = old.common, new.common
        yield Finding(
            code="result-corrected",
            effect="warn",
            subject=before.test or before.scenarios[0],
            message=f"{before.by} recorded {before.status}, and {after.by} corrected it to {after.status}: "
            f"{case.message(new, 0) or after.reason}",
            fix="check that the correction is right",
            sources=(old.at(), new.at()),
            scenarios=case.ids(old),
        )
