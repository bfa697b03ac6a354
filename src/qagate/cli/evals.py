"""qagate evals"""

import sys
from typing import Annotated, Literal

import typer

from qagate.checks.evals.lines import ROWS_SHOWN, report_lines
from qagate.checks.evals.tables import write_up
from qagate.checks.measures.sections import limits_table
from qagate.checks.measures.summaries import summary_table
from qagate.cli import console, flags, progress
from qagate.commands.evals import EvalReport, eval_report, gate_report
from qagate.model.errors import InputError
from qagate.model.options import Options
from qagate.project.opening import open_project
from qagate.render.tables import render_tables
from qagate.render.text import one_line
from qagate.text.lines import Line, spaced
from qagate.text.tables import TitledTable

app = flags.new_app()


@app.command()
def evals(
    inputs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="INPUT...",
            help="Ledgers, or logs of Inspect AI, promptfoo, SWE-bench or Harbor. "
            "With none, or with --gate, the figures are those of the policy's checks.",
        ),
    ] = None,
    name: Annotated[str | None, typer.Option("--eval", metavar="NAME", help="Only this eval.")] = None,
    arm: Annotated[str | None, typer.Option(metavar="NAME", help="Only this arm.")] = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="NAME", help="Compare the arm with this one, task by task.")
    ] = None,
    policy: flags.Policy = None,
    gate: flags.Gate = None,
    input_format: flags.InputFormat = None,
    shown_as: Annotated[
        Literal["text", "json", "markdown"], typer.Option("--format", help="How to print the result.")
    ] = "text",
) -> None:
    """Report pass rates, intervals and spending of evaluations, and measurements."""
    opener = progress.open_with_bar
    if inputs and not (gate or policy):
        found = eval_report(
            inputs, name=name, arm=arm, baseline=baseline, input_format=input_format, opener=opener
        )
    elif arm or baseline:
        cause = "a gate's checks name their own arm and baseline"
        raise InputError(cause, fix="leave out --arm and --baseline, or give inputs and no gate")
    else:
        options = Options(inputs=tuple(inputs or ()), policy=policy, gate=gate, input_format=input_format)
        found = gate_report(open_project(options, opener=opener), name)
    if shown_as == "json":
        console.emit_json(found._asdict())
    elif shown_as == "markdown":
        console.emit(as_markdown(found, baseline))
    else:
        console.show(_lines(found, baseline))
        if not found.gate:
            console.show(map(one_line, found.findings), sys.stderr)
    raise typer.Exit(0 if found.all_read else 1)


def _lines(found: EvalReport, baseline: str | None) -> list[Line]:
    verdict, measures = _verdict(found) if found.gate else [], _measures(found, baseline)
    return spaced([report_lines(found.evals), *(one.lines(ROWS_SHOWN) for one in (*measures, *verdict))])


def as_markdown(found: EvalReport, baseline: str | None = None) -> str:
    sections = {name: write_up(figures) for name, figures in found.evals.items()}
    lead = [*_verdict(found), *_measures(found, baseline)]
    if found.gate:
        rows = [[file.path, file.role or "", file.sha256 or "-"] for file in found.gate["files"]]
        lead.append(TitledTable("Files", ["file", "role", "sha256"], rows))
    return render_tables("Evaluation report", lead, sections)


def _measures(found: EvalReport, baseline: str | None) -> list[TitledTable]:
    if found.gate and found.gate["measures"]:
        return [limits_table(found.gate["measures"])]
    return [summary_table(found.measures, baseline)] if found.measures else []


def _verdict(found: EvalReport) -> list[TitledTable]:
    notes = [f"{one.code} ({one.effect}) on {one.subject}: {one.message}" for one in found.findings]
    if found.gate is None:
        return [TitledTable("Faults in the inputs", notes=notes)] if notes else []
    gate, candidate = found.gate, found.gate["candidate"]
    commit = (candidate.commit or "none")[:12] + (" with uncommitted edits" if candidate.dirty else "")
    row = [gate["verdict"], gate["name"], commit, gate["evaluated_at"]]
    return [TitledTable("Verdict", ["verdict", "gate", "commit", "judged at"], [row], notes)]
