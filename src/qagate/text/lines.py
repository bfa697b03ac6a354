"""Lines for a terminal, as spans of text with a style. Whatever evidence says stays text."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple
from unicodedata import east_asian_width

from qagate.text.words import shortened

# A style is one of rich's, such as "bold red"; the empty one is plain.
Span = tuple[str, str]

# Control characters, and those that reorder text.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# GitHub Actions, Azure Pipelines and TeamCity obey lines like these.
_CI_COMMAND = re.compile(r"#(?=#\w*\[)|^\s*:(?=:)")
_HEADING_CHARS = 300
_EXCEPTION = re.compile(r"[\w.<>]+(: |$)")


class Line(NamedTuple):
    """A narrow terminal wraps `body`, and keeps it clear of `lead`."""

    lead: tuple[Span, ...] = ()
    body: tuple[Span, ...] = ()


BLANK = Line()


def line(*spans: Span | str) -> Line:
    return Line((), _spans(spans))


def labelled(label: str, *spans: Span | str) -> Line:
    return Line(((f"  {label:<12} ", "dim"),), _spans(spans))


def aside(text: object) -> Span:
    """A place or a code, after the text that it belongs to."""
    return (f"  {text}" if text else "", "dim")


def table(rows: Sequence[Sequence[Span | str]], indent: str = "") -> list[Line]:
    cells = [_spans(row) for row in rows]
    widths = [max(width(row[i][0]) for row in cells if i < len(row)) for i in range(max(map(len, cells)))]
    padded = [[(t + " " * (widths[i] - width(t) + 2), s) for i, (t, s) in enumerate(row)] for row in cells]
    return [Line(((indent, ""),), tuple(row)) for row in padded]


def width(text: str) -> int:
    shown = clean(text)
    return len(shown) if shown.isascii() else sum(1 + (east_asian_width(char) in "WF") for char in shown)


def clean(text: str) -> str:
    """On one line, with nothing that a terminal would act on."""
    if text.isprintable():
        return text
    return _UNSAFE.sub(lambda found: " " if found[0] in "\n\r\t" else ascii(found[0])[1:-1], text)


def message_heading(message: str) -> str:
    """What a finding quotes of a result's message."""
    return shortened(error_line(message), _HEADING_CHARS)


def error_line(message: str) -> str:
    """The line that says what went wrong: the first or, in a Python traceback, the last exception's."""
    lines = message.splitlines()
    if lines[0].endswith("Traceback (most recent call last):"):
        # An exception stands at the margin, straight after its indented frames.
        raised = [one for above, one in pairwise(lines) if above.startswith("  ") and _EXCEPTION.match(one)]
        return raised[-1] if raised else lines[0]
    return lines[0]


def inert(text: str) -> str:
    """A whole line, with nothing that a CI server would act on."""
    return _CI_COMMAND.sub(r"\g<0> ", text)


def plain(lines: Iterable[Line]) -> str:
    texts = ("".join(clean(text) for text, _ in (*one.lead, *one.body)) for one in lines)
    return "".join(inert(text).rstrip() + "\n" for text in texts)


def _spans(parts: Iterable[Span | str]) -> tuple[Span, ...]:
    return tuple((part, "") if isinstance(part, str) else part for part in parts)


_ROWS_SHOWN = 40


def section(title: str, rows: Sequence[Sequence[Span | str]]) -> list[Line]:
    """Nothing at all if there are no rows. A long table is cut, and says so."""
    if not rows:
        return []
    rest = len(rows) - _ROWS_SHOWN
    more = [line((f"  and {rest:,} more; --format json lists them all", "dim"))] if rest > 0 else []
    return [BLANK, line((title, "bold")), *table(rows[:_ROWS_SHOWN], "  "), *more]


def spaced(sections: Iterable[list[Line]]) -> list[Line]:
    """With a blank line between each two that are not empty."""
    return [one for section in sections if section for one in (BLANK, *section)][1:]
