"""Evidence that is absent, damaged or empty, or that says itself that something went wrong."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from qagate.engine.case import Case
from qagate.engine.wording import run_gate, runnable
from qagate.model.codes import CODES
from qagate.model.finding import Finding
from qagate.model.location import Location
from qagate.model.records import Notice
from qagate.text.redaction import excerpt

_WARNINGS = ("result-cached", "schema-unmet")
_FIXES = {
    "evidence-unreadable": "produce the file again, or leave it out if it is not evidence",
    "evidence-invalid": "correct the line, or move torn lines away with `qagate prune --damaged`",
    "run-incomplete": "run the tests again, and let them finish",
    "result-cached": "run the tests with -count=1, as `qagate run -- go test` does",
    "schema-unmet": "supply what it asks for, as with --level and --env, or correct the schema",
    "run-failed": "find the error in the runner's own output, fix it, and run the tests again",
}


def missing_input(name: str) -> Finding:
    return Finding(
        code="evidence-missing",
        subject=name,
        message=f"nothing was found at {name}",
        fix="check the path, or produce the evidence, as with `qagate run -- COMMAND`",
        sources=(Location(name),),
    )


def notice_finding(
    path: str, notice: Notice, canaries: Sequence[str] = (), kinds: Container[str] = ()
) -> Finding:
    """`kinds` are the keys of the kinds of which there is a check."""
    return Finding(
        code=notice.code,
        effect="warn" if notice.code in _WARNINGS or not notice.matters_to(kinds) else "block",
        subject=path,
        message=excerpt(notice.message, canaries),
        fix=notice.fix or _FIXES[notice.code],
        sources=(Location(path, notice.line),),
    )


def damaged_inputs(case: Case) -> Iterator[Finding]:
    for name in case.request.missing:
        # The ledger is absent in every fresh clone, and the first run writes it.
        is_ledger = (
            name.endswith(".jsonl") and not case.request.basis.options.inputs and not case.request.inputs
        )
        command = run_gate(case) if is_ledger else None
        yield replace(missing_input(name), fix=command) if command else missing_input(name)
    results = case.results
    stale = {group.input for group in results.everything if results.is_stale(group)}
    stale -= {group.input for group in results.everything if not results.is_stale(group)}
    stale -= {found.input for found in case.tally.check_records} if stale else set()
    left_out, kinds = case.request.suites_left_out, {kind.key for kind, _ in case.gate.checks_by_kind}
    for source, notice in case.tally.notices:
        # Like a stale run, a report about other code says nothing about this code's run.
        is_about_run = CODES[notice.code].about != "input"
        is_unknown_then = notice.code == "result-cached" and case.request.rules < 2
        if not (is_unknown_then or (is_about_run and (source in stale or source.suite in left_out))):
            finding = notice_finding(source.path, notice, case.canaries, kinds)
            yield replace(finding, suites=runnable(case, [source.suite]))
    for source in case.tally.empty:
        yield Finding(
            code="report-empty",
            effect="warn",
            subject=source.path,
            message="the report holds no tests",
            fix="check the runner's filters and where it looks for tests",
            sources=(Location(source.path),),
        )


def no_results(case: Case) -> Iterator[Finding]:
    """Absence of failure is not evidence."""
    if any(checked.answers_no_results for checked in case.checked.values()) or _a_check_says_why(case):
        return
    if not any(outcomes.any_passed() for outcomes in case.tests.values()):
        has_tests = any(group.counted for group in case.results.groups)
        command = run_gate(case)
        if command and case.fresh_suites:
            command = f"get a test to run and pass, then {command}"
        yield Finding(
            code="no-results",
            subject="results",
            message="no test has a pass that counts" if has_tests else "there are no results",
            fix=command or "run the tests on this code, and give their report or ledger to `qagate verify`",
            sources=tuple(Location(source.path) for source in case.request.inputs[:3]),
        )


def _a_check_says_why(case: Case) -> bool:
    """Whether a check blocks already. Once its findings are waived, the want of a pass is told after all."""
    checks = (check for check in case.check_results if check.is_test)
    findings = (case.waivers.apply(one) for check in checks for one in check.findings)
    return case.request.rules >= 2 and any(one.effect == "block" for one in findings)


def invalid_artifacts(case: Case) -> Iterator[Finding]:
    """What a result points to must be there, unaltered."""
    for group in case.results.groups:
        if not group.details or case.results.is_stale(group):
            continue
        for index, result in group.details.items():
            for artifact in result.artifacts:
                state = case.world.artifact(group.input.path, artifact.path)
                if state.sha256 != artifact.sha256:
                    yield Finding(
                        code="artifact-invalid",
                        subject=artifact.path,
                        message=f"the artifact {state.problem or 'has changed since it was recorded'}",
                        fix="put the recorded file back, in the ledger's folder or below it",
                        sources=(group.at(index),),
                        scenarios=case.ids(group),
                    )
