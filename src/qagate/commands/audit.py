"""Audits logs by themselves, with freshness and provenance left aside."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from qagate.checks.logs.discovery import LogFinder
from qagate.checks.logs.events import Log
from qagate.checks.logs.findings import audit_logs, missing
from qagate.engine.findings import Findings
from qagate.engine.request import CheckFiles
from qagate.model.decision import Counts, Decision, InputRecord
from qagate.model.errors import InputError, nearest
from qagate.model.location import Location
from qagate.model.logs import LogCheck
from qagate.model.values import time_text
from qagate.project.evidence import STDIN, spooled
from qagate.project.opening import Project
from qagate.project.request import basis_of
from qagate.text.redaction import redacted


def audit(project: Project, check_name: str | None = None) -> Decision:
    """With a check and no inputs, the logs are the check's own."""
    options = project.options
    if not options.inputs and check_name is None:
        raise InputError("there is no log to audit", fix="name a LOG, or a check of the policy with --check")
    check = (
        LogCheck(name="audit", files=options.inputs) if check_name is None else _check(project, check_name)
    )
    canaries = project.setup.policy.canaries
    finder = LogFinder(project, options.input_format)
    with ExitStack() as cleanup:
        if options.inputs:
            found = _named(options.inputs, project.workspace.cwd, finder, cleanup)
        else:
            found = finder.find(check.files, project.folder)
        audited = audit_logs([log for _, log in found.files], check, canaries, by_path=True)
    findings = Findings()
    findings.add(missing(name, name, Location(name)) for name in found.missing)
    findings.add(audited.findings)
    blocked = {at.path for finding in audited.findings if finding.effect == "block" for at in finding.sources}
    basis = basis_of(project)
    decision = Decision(
        verdict=findings.verdict,
        gate=check.name,
        evaluated_at=time_text(int(time.time())),
        policy=basis.files[0] if basis.files else None,
        inputs=tuple(InputRecord(source.path, source.format, source.sha256) for source, _ in found.files),
        passed_over=tuple(sorted(finder.passed_over - audited.figures.keys())),
        counts=Counts(passed=len(found.files) - len(blocked), failed=len(blocked)),
        findings=findings.kept(),
        left_out=findings.left_out(),
        logs=audited.figures,
        basis=basis,
    )
    return redacted(decision, canaries)


def _checks(project: Project) -> Iterator[LogCheck]:
    """Those of the gate that was asked for come first."""
    for gate in (project.gate, *project.setup.policy.all_gates.values()):
        yield from gate.logs


def _check(project: Project, name: str) -> LogCheck:
    for check in _checks(project):
        if check.name == name:
            return check
    fix = nearest(name, [check.name for check in _checks(project)])
    raise InputError(f"there is no log check `{name}`", fix=fix, at=project.setup.place("gates"))


def _named(names: tuple[str, ...], cwd: Path, finder: LogFinder, cleanup: ExitStack) -> CheckFiles[Log]:
    pipes = sorted({name for name in names if name == STDIN or (cwd / name).is_fifo()})
    found = finder.find(set(names).difference(pipes), cwd)
    piped = [finder.open(spooled(None if name == STDIN else cwd / name, cleanup), name) for name in pipes]
    return found._replace(files=(*piped, *found.files))
