"""The figures of evaluations and measurements: as some files have them, or as a gate counts them."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from typing_extensions import TypedDict

from qagate.adapters.document import Opener, open_plainly
from qagate.checks.evals.records import Trial, Usage
from qagate.checks.evals.report import report
from qagate.checks.measures.summaries import summaries
from qagate.commands.verify import verify
from qagate.engine.rules.inputs import missing_input, notice_finding
from qagate.model.codes import is_about
from qagate.model.decision import Candidate, FileRecord
from qagate.model.errors import InputError, nearest
from qagate.model.evals import EvalFigures
from qagate.model.finding import Finding
from qagate.model.limits import LIKE_FINDINGS
from qagate.model.measures import Measure, MeasureFigures, MeasureSummary
from qagate.model.records import Notice
from qagate.project.canaries import known_or_nearest
from qagate.project.evidence import gather
from qagate.project.inputs import read_items
from qagate.project.opening import Project
from qagate.text.redaction import scrubbed
from qagate.world.workspace import Workspace

_NAME_INPUTS = "name a ledger with `trial` records, or a log of Inspect AI, promptfoo, SWE-bench or Harbor"


class GateSummary(TypedDict):
    name: str
    verdict: str
    candidate: Candidate
    evaluated_at: str
    measures: Sequence[MeasureFigures]
    # The policy, the files that it names, and the evidence.
    files: Sequence[FileRecord]


class EvalReport(NamedTuple):
    evals: dict[str, EvalFigures]
    # What is wrong with the inputs themselves, or with a gate, all that it found.
    findings: list[Finding]
    measures: Sequence[MeasureSummary] = ()
    gate: GateSummary | None = None

    @property
    def all_read(self) -> bool:
        return not any(is_about(one, "input") and one.effect == "block" for one in self.findings)


def gate_report(project: Project, name: str | None = None) -> EvalReport:
    """The figures of a decision, which is not saved."""
    if not (project.gate.evals or project.gate.measures):
        cause = f"the gate `{project.gate_name}` has no `evals` or `measures` check"
        raise InputError(cause, fix=f"choose another with --gate, or {_NAME_INPUTS}")
    decision = verify(project)
    if name is not None and name not in decision.evals:
        raise InputError(f"the gate has no check of the eval `{name}`", fix=nearest(name, decision.evals))
    gate = GateSummary(
        name=decision.gate,
        verdict=decision.verdict,
        candidate=decision.candidate,
        evaluated_at=decision.evaluated_at,
        measures=() if name else decision.measures,
        files=[
            *decision.basis.files,
            *(FileRecord(one.path, one.sha256 or "", "evidence") for one in decision.inputs),
        ],
    )
    evals = {name: decision.evals[name]} if name else dict(decision.evals)
    return EvalReport(evals, list(decision.findings), gate=gate)


def eval_report(
    inputs: Iterable[str],
    *,
    name: str | None = None,
    arm: str | None = None,
    baseline: str | None = None,
    input_format: str | None = None,
    opener: Opener = open_plainly,
) -> EvalReport:
    """Without judging, so nothing is dropped as stale."""
    canaries = known_or_nearest()
    records, findings = _read(inputs, input_format, opener, canaries)
    trials = [one for one in records if not isinstance(one, Measure)]
    samples = [one for one in records if isinstance(one, Measure) and name in (None, one.name)]
    if arm:
        samples = [one for one in samples if one.arm in (None, arm, baseline)]
    try:
        if not records:
            raise InputError("the inputs hold no trials", fix=_NAME_INPUTS)
        is_measure_alone = samples and not any(name in (None, one.eval) for one in trials)
        evals = {} if is_measure_alone else report(trials, name, arm, baseline)
        return EvalReport(scrubbed(evals, canaries), findings, scrubbed(summaries(samples), canaries))
    except InputError:
        # What was asked for may be in what could not be read, and that is the better thing to say.
        if (empty := EvalReport({}, findings)).all_read:
            raise
        return empty


def _read(
    inputs: Iterable[str], input_format: str | None, opener: Opener, canaries: Sequence[str]
) -> tuple[list[Trial | Usage | Measure], list[Finding]]:
    workspace = Workspace(no_git=True)
    records: list[Trial | Usage | Measure] = []
    with ExitStack() as cleanup:
        gathered = gather(inputs, workspace.cwd, workspace, cleanup, input_format)
        findings = list(map(missing_input, gathered.missing))
        for file in gathered.files:
            notices: list[Notice] = []
            for item in read_items(file, opener, canaries=canaries):
                if isinstance(item, Trial | Usage | Measure):
                    records.append(item)
                elif isinstance(item, Notice) and len(notices) < LIKE_FINDINGS:
                    notices.append(item)
            findings += [notice_finding(file.shown, notice, canaries) for notice in notices]
    return records, findings
