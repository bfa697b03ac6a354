"""qagate init"""

from typing import Annotated

from typer import Option

from qagate.cli import console, flags
from qagate.commands.init import Started, start
from qagate.text.lines import BLANK, line

app = flags.new_app()

_LINK = "Say what must be proven in scenarios.yaml, and link each scenario to its tests."
# What to edit, and then how to collect evidence.
_STEPS = {
    "manual-qa": ("Say what people must check in scenarios.yaml.", "qagate checklist"),
    "agent-eval": (
        "Put your command in the suite `eval`, and its tasks in evals/tasks.txt.",
        "qagate run eval",
    ),
}


@app.command()
def init(
    preset: Annotated[str, Option(metavar="NAME", help="basic, release, manual-qa or agent-eval.")] = "basic",
    shown_as: flags.Format = "text",
) -> None:
    """Read the project, and write a gate for its tests."""

    started = start(preset)
    if shown_as == "json":
        console.emit_json(started)
        return
    kept = [f"Kept your {name}; `qagate validate` says whether it fits." for name in started.kept]
    console.show(
        [
            line("Wrote ", (", ".join(started.written), "bold"), f" from the preset {preset}."),
            *map(line, (*kept, *started.notes)),
            BLANK,
            line(("Next", "bold")),
            *(line(f"  {number}. {step}") for number, step in enumerate(_steps(started), 1)),
        ]
    )


def _steps(started: Started) -> tuple[str, ...]:
    # `auto` runs each suite in turn, after those that it needs.
    run = "qagate auto" if len(started.suites) > 1 else f"qagate run {(*started.suites, 'unit')[0]}"
    if started.preset == "basic":
        files = (*started.written, *started.extended)
        return f'git add {" ".join(files)} && git commit -m "Add a release gate"', run, "qagate verify"
    edit, collect = _STEPS.get(started.preset, (_LINK, run))
    commit = "Add run.jsonl to .gitignore, unless results are to be shared through git, and commit."
    return edit, commit, collect, "qagate verify"
