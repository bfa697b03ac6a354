"""The figures of evaluations, without judging."""

from collections.abc import Iterable
from contextlib import ExitStack
from typing import NamedTuple

from qagate.adapters.document import Opener, open_plainly
from qagate.checks.evals.records import Trial, Usage
from qagate.checks.evals.report import report
from qagate.engine.rules.inputs import missing_input, notice_finding
from qagate.model.codes import is_about
from qagate.model.errors import InputError
from qagate.model.evals import EvalFigures
from qagate.model.finding import Finding
from qagate.model.limits import LIKE_FINDINGS
from qagate.model.records import Notice
from qagate.project.canaries import known_or_nearest
from qagate.project.evidence import gather
from qagate.project.inputs import read_items
from qagate.text.redaction import scrubbed
from qagate.world.workspace import Workspace


class EvalReport(NamedTuple):
    evals: dict[str, EvalFigures]
    # What is wrong with the inputs themselves.
    findings: list[Finding]

    @property
    def all_read(self) -> bool:
        return not any(is_about(finding, "input") for finding in self.findings)


def eval_report(
    inputs: Iterable[str],
    *,
    name: str | None = None,
    arm: str | None = None,
    baseline: str | None = None,
    input_format: str | None = None,
    opener: Opener = open_plainly,
) -> EvalReport:
    workspace = Workspace(no_git=True)
    canaries = known_or_nearest()
    records: list[Trial | Usage] = []
    with ExitStack() as cleanup:
        gathered = gather(inputs, workspace.cwd, workspace, cleanup, input_format)
        findings = list(map(missing_input, gathered.missing))
        for file in gathered.files:
            notices: list[Notice] = []
            for item in read_items(file, opener, canaries=canaries):
                if isinstance(item, Trial | Usage):
                    records.append(item)
                elif isinstance(item, Notice) and len(notices) < LIKE_FINDINGS:
                    notices.append(item)
            findings += [notice_finding(file.shown, notice, canaries) for notice in notices]
    try:
        if not records:
            fix = "name a ledger with `trial` records, or a log of Inspect AI, promptfoo or SWE-bench"
            raise InputError("the inputs hold no trials", fix=fix)
        return EvalReport(scrubbed(report(records, name, arm, baseline), canaries), findings)
    except InputError:
        # What was asked for may be in what could not be read, and that is the better thing to say.
        if (empty := EvalReport({}, findings)).all_read:
            raise
        return empty
