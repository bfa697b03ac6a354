"""Which lines of a ledger belong to which run. It reads rows loosely, so that invalid ones count too."""

from array import array
from dataclasses import dataclass, field
from pathlib import Path

from qagate.capture.ledger import Row, parsed
from qagate.checks.registry import KIND_OF_RECORD
from qagate.model.values import SPELLINGS

_HARMLESS = frozenset(
    word for status in ("passed", "skipped", "not_applicable") for word in SPELLINGS[status]
)
_TORN_BYTES_KEPT = 4000
# Running a suite again writes none of these: no report holds a signal, or a record that is read apart.
_NOT_FROM_A_RERUN = ("signal", *(name for name, kind in KIND_OF_RECORD.items() if kind.reads_files))


@dataclass(slots=True, eq=False)
class RunLines:
    """A run's lines; or, with no `start`, lines that name a run which never began."""

    id: str
    start: Row | None
    lines: "array[int]" = field(default_factory=lambda: array("Q"))
    # It holds what nobody could run again: a manual result, a signal or an event.
    is_unique: bool = False
    has_failure: bool = False
    retries: "RunLines | None" = None

    def add(self, row: Row, number: int) -> None:
        self.lines.append(number)
        # A void has a `by` too, and goes wherever its run does.
        if (row.get("by") and row.get("type") != "void") or row.get("type") in _NOT_FROM_A_RERUN:
            self.is_unique = True
        # A flaky test failed once, and a status that nobody knows may mean anything.
        elif "status" in row and str(row["status"]).strip().casefold() not in _HARMLESS:
            self.has_failure = True


@dataclass(slots=True)
class Layout:
    spans: list[RunLines] = field(default_factory=list)
    # The start of each line that is not a whole JSON object, by its number.
    torn: dict[int, str] = field(default_factory=dict)


def read_layout(path: Path) -> Layout:
    layout = Layout()
    current: dict[str, RunLines] = {}
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            row = parsed(line)
            if row is None:
                if text := line[:_TORN_BYTES_KEPT].decode("utf-8-sig", "replace").strip():
                    layout.torn[number] = text
                continue
            begins = row.get("type") == "run"
            name = str(row.get("id" if begins else "run") or "").strip()
            # A void may be about a run in another file, and must stay for as long as that does.
            if row.get("type") == "void" and name not in current:
                continue
            if name and (begins or name not in current):
                current[name] = RunLines(name, row if begins else None)
                layout.spans.append(current[name])
            if name:
                current[name].add(row, number)
    for span in layout.spans:
        span.retries = current.get(str(span.start.get("retries"))) if span.start else None
    return layout
