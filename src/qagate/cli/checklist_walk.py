"""`qagate checklist --interactive`: asks for each manual result, and records it at once."""

import sys
from collections.abc import Sequence
from contextlib import suppress

from qagate.cli import console
from qagate.cli.record import announce
from qagate.commands.checklist import needs, spec_of
from qagate.commands.record import ManualResult, record, tester
from qagate.model.checklist import ChecklistItem
from qagate.model.errors import InputError
from qagate.model.values import PASSES, Status, parse_status, plural
from qagate.project.opening import Project
from qagate.render.checklist import instructions
from qagate.text.lines import BLANK, aside, clean, labelled, line

_KEYS = {"p": "passed", "f": "failed", "n": "not_applicable"}


class Walk:
    def __init__(self, project: Project, commit: str | None, by: str | None, ledger: str | None) -> None:
        self._project, self._commit, self._ledger = project, commit, ledger
        self._by = tester(project, by)

    def through(self, items: Sequence[ChecklistItem]) -> None:
        recorded = 0
        with suppress(EOFError, KeyboardInterrupt):
            for number, item in enumerate(items, 1):
                self._introduce(item, f"{number}/{len(items)}")
                recorded += self._settle(item)
        total = plural(len(items), "manual obligation")
        console.show(
            [BLANK, line(f"Recorded {recorded:,} of {total}.")]
            if items
            else [line("No manual obligation is open.")]
        )

    def _introduce(self, item: ChecklistItem, position: str) -> None:
        notes = {
            "check that": item.assertion,
            "expect": ", ".join(needs(self._project, item).expectations),
            "so far": "" if item.state == "missing" else item.why,
        }
        title = line((item.obligation, "bold"), f"  {item.title}".rstrip(), aside(position))
        details = (labelled(label, text) for label, text in notes.items() if text)
        console.show([BLANK, title, *instructions(item), *details], sys.stderr)

    def _settle(self, item: ChecklistItem) -> bool:
        """Whether a result was recorded. An answer that is refused is asked for again."""
        while answer := _ask("[p]assed, [f]ailed, [n]ot applicable, Enter to leave it, [q]uit").lower():
            if answer in ("q", "quit"):
                raise EOFError
            try:
                announce(record(self._project, self._entry(item, parse_status(_KEYS.get(answer, answer)))))
            except (InputError, ValueError) as error:
                console.say(f"  not recorded: {error}")
            else:
                return True
        return False

    def _entry(self, item: ChecklistItem, status: Status) -> ManualResult:
        """Asks only for what this status, this scenario and this gate need."""
        asked, fails = needs(self._project, item, status), status == "failed"
        return ManualResult(
            scenario=spec_of(self._project, item).scenario.id,
            status=status,
            commit=self._commit,
            level=item.levels[0] if len(item.levels) == 1 else None,
            env=item.env,
            by=self._by,
            reason=_reason(item, status),
            actual=_ask("what happened") if fails else None,
            facts={name: _insist(name) for name in asked.facts},
            reviewer=_insist("reviewer") if asked.reviewer else None,
            defects=tuple(_ask("defect ids, if any").replace(",", " ").split()) if fails else (),
            artifacts=_artifacts(asked.artifacts, is_offered=fails),
            ledger=self._ledger,
        )


def _reason(item: ChecklistItem, status: Status) -> str | None:
    if status == "not_applicable":
        return _insist("why it does not apply")
    if status in PASSES and item.state == "failed":
        return _insist("why the failure on this build was wrong")
    return None


def _artifacts(globs: Sequence[str], *, is_offered: bool) -> tuple[str, ...]:
    names = [_insist("artifact file" + ("" if glob == "*" else f" named like {glob}")) for glob in globs]
    if is_offered:
        names.append(_ask("artifact file, if any"))
    # A file that is dragged onto a terminal arrives in quotes.
    return tuple(name.strip("'\"") for name in names if name)


def _insist(question: str) -> str:
    while not (answer := _ask(question)):
        pass
    return answer


def _ask(question: str) -> str:
    sys.stderr.write(f"  {clean(question)}: ")
    sys.stderr.flush()
    answer = sys.stdin.readline()
    if not (answer and sys.stdin.isatty()):
        sys.stderr.write("\n")
    if not answer:
        raise EOFError
    return answer.strip()
