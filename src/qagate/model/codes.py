"""Every finding code, in the order in which a decision lists them. docs/findings/ has an entry for each."""

from qagate.checks.registry import KINDS
from qagate.model.finding import Code, Finding, Subject

_CORE = (
    Code(
        "evidence-missing", "An input names nothing.", about="input", waivable=False, closed_by_running=True
    ),
    Code(
        "evidence-unreadable",
        "An input is empty, damaged, of no known format or past a limit.",
        about="input",
        waivable=False,
    ),
    Code(
        "evidence-invalid",
        "A ledger line is not JSON, breaks a schema or names a run not begun.",
        about="input",
        waivable=False,
    ),
    Code(
        "evidence-stale",
        "Results are about other code, or are too old.",
        about="input",
        waivable=False,
        closed_by_running=True,
    ),
    Code(
        "provenance-missing",
        "Passes do not show that they are about this code.",
        waivable=False,
        closed_by_running=True,
    ),
    Code("no-results", "No test passed.", waivable=False),
    Code("schema-unmet", "A report's records do not meet the project's own schema."),
    Code("report-empty", "A report holds no tests."),
    Code(
        "run-incomplete",
        "A run did not finish, or part of it is lost.",
        about="run",
        waivable=False,
        closed_by_running=True,
    ),
    Code("run-failed", "A run failed in a way that its tests do not show.", about="run", waivable=False),
    Code("input-unjudged", "An input holds an evaluation, or a scan's findings, that no check judges."),
    Code("run-voided", "Somebody voided a run.", about="run"),
    Code("result-cached", "A runner took results from its cache, and did not run those tests."),
    Code("source-untracked", "A run had files that are not in git."),
    Code("source-installed", "A run tested an installed copy of a module, and not the tracked one."),
    Code("paths-incomplete", "A run loaded files outside its suite's `paths`."),
    Code("suite-missing", "A required suite has too few tests.", closed_by_running=True),
    Code("suite-command", "A suite was run only with another command than its own.", closed_by_running=True),
    Code("test-failed", "A test failed.", about="test"),
    Code("test-flaky", "A test passed only when tried again.", about="test"),
    Code("quarantine-exceeded", "More quarantined tests failed than the gate excuses.", waivable=False),
    Code("quarantine-broken", "A quarantined test has stopped passing at all.", about="waiver"),
    Code("quarantine-recovered", "The tests of a quarantine have long been passing.", about="waiver"),
    Code("obligation-failed", "A test of a scenario failed.", about="obligation"),
    Code(
        "obligation-missing",
        "A required scenario has no evidence.",
        about="obligation",
        closed_by_running=True,
    ),
    Code(
        "obligation-stale",
        "A required scenario's evidence is about other code, or is too old.",
        about="obligation",
        closed_by_running=True,
    ),
    Code(
        "obligation-unverified",
        "A required scenario's pass does not meet the gate's conditions.",
        about="obligation",
        closed_by_running=True,
    ),
    Code("obligation-skipped", "A test of a required scenario did not run.", about="obligation"),
    Code(
        "obligation-flaky", "A test of a required scenario passed only when tried again.", about="obligation"
    ),
    Code(
        "obligation-not-applicable", "A required scenario was recorded as not applicable.", about="obligation"
    ),
    Code(
        "dimension-missing", "No pass has one of the values under the gate's `each`.", closed_by_running=True
    ),
    Code("result-corrected", "A manual result was corrected by a later one."),
    Code("scenario-unknown", "Evidence names a scenario that the catalog lacks or has retired."),
    Code("pattern-unmatched", "A `covers` or `paths` pattern matches no file.", about="scenario"),
    Code(
        "tests-unmatched",
        "A required scenario's `tests` glob matches no result.",
        about="scenario",
        closed_by_running=True,
    ),
    Code("fact-unknown", "No fresh result has a fact that was asked for."),
    Code(
        "artifact-invalid",
        "A result's artifact is absent, altered or misplaced, or a tester's is empty or holds a secret.",
        waivable=False,
    ),
    Code("defect-open", "A known defect is not closed.", about="defect"),
    Code("defect-unknown", "A result names a defect that the list lacks.", about="defect"),
    Code("source-changed", "A waiver carried evidence across a change."),
    Code("waiver-expired", "A waiver is past its date.", about="waiver"),
    Code(
        "waiver-refused",
        "A waiver asks for what cannot be waived, or breaks the gate's rules.",
        about="waiver",
    ),
    Code("waiver-unused", "A waiver matches no finding.", about="waiver"),
    Code(
        "requirement-gap",
        "A requirement has no criteria, or a criterion has no scenario.",
        about="requirement",
    ),
    Code("risk-unverified", "A risk's scenarios are not all proven.", about="risk"),
    Code("change-unmapped", "No scenario covers a changed file or a signal.", about="change"),
    Code("scenario-removed", "A scenario was deleted rather than retired."),
    Code("scenario-reused", "A retired scenario id was brought back."),
    Code("scenario-redefined", "A scenario's title or assertion changed."),
    Code("scenario-weakened", "A scenario has a lower priority, or fewer levels or cells."),
)

CODES: dict[str, Code] = {
    code.name: code for codes in (_CORE, *(kind.model().CODES for kind in KINDS)) for code in codes
}


def code_named(name: str) -> Code:
    """A decision that a later version saved may hold a code that this one does not know."""
    return CODES.get(name) or Code(name, name)


def is_about(finding: Finding, subject: Subject) -> bool:
    return code_named(finding.code).about == subject


def obligation_code(state: str) -> str:
    """The code of the finding about an obligation in this state."""
    return f"obligation-{state.replace('_', '-')}"
