"""A table with a title, which a terminal, Markdown and the page each set in their own way."""

from collections.abc import Sequence
from typing import NamedTuple

from qagate.text.lines import Line, Span, line, table

Row = Sequence[Span | str]


class TitledTable(NamedTuple):
    """With no rows, it is only its title and notes."""

    title: str
    heads: Sequence[str] = ()
    rows: Sequence[Row] = ()
    notes: Sequence[str] = ()

    @property
    def texts(self) -> list[list[str]]:
        """Its rows without their styles."""
        return [[cell if isinstance(cell, str) else cell[0] for cell in row] for row in self.rows]

    def lines(self, most_rows: int) -> list[Line]:
        lines = [line((self.title, "bold"))]
        if self.rows:
            lines += table([[(head, "dim") for head in self.heads], *self.rows[:most_rows]], "  ")
        if (rest := len(self.rows) - most_rows) > 0:
            lines.append(line((f"  and {rest:,} more; --format markdown or json lists them all", "dim")))
        return lines + [line(f"  {note}") for note in self.notes]
