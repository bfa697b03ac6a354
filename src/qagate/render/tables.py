"""Tables as a Markdown document that can be filed. Nothing is cut to fit."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from qagate.render.markup import as_code, prose
from qagate.text.lines import clean, inert
from qagate.text.tables import TitledTable

# A figure, which is no markup anywhere but at the start of a line.
_FIGURE = re.compile(r"\(?[-+]?\$?[\d,.]*\d(?:e-\d+)?[%s]?\)?[,.:;]?|-|n/a")


def render_tables(
    title: str, lead: Iterable[TitledTable], sections: Mapping[str, Sequence[TitledTable]]
) -> str:
    blocks = [f"# {_text(title)}", *_tables(lead, "##")]
    for name, tables in sections.items():
        blocks += [f"## {_text(name)}", *_tables(tables, "###")]
    return inert("\n\n".join(blocks)) + "\n"


def _tables(tables: Iterable[TitledTable], mark: str) -> Iterator[str]:
    for table in tables:
        yield f"{mark} {_text(table.title)}"
        if rows := table.texts:
            columns = zip(*rows, strict=True)
            rules = [
                "---:" if 2 * sum(map(_is_figure, column)) > len(column) else "---" for column in columns
            ]
            heads, *body = ([*map(_cell, row)] for row in (table.heads, *rows))
            yield "\n".join(f"| {' | '.join(row)} |" for row in (heads, rules, *body))
        if table.notes:
            yield "\n".join(f"- {_note(note)}" for note in table.notes)


def _is_figure(text: str) -> bool:
    return bool(_FIGURE.fullmatch(text))


def _text(text: str) -> str:
    return " ".join(word if _is_figure(word) else prose(word) for word in clean(text).split())


def _note(text: str) -> str:
    first, _, rest = _text(text).partition(" ")
    # These would start a list of their own.
    return f"{as_code(first) if re.fullmatch(r'-|[0-9]+[.)]', first) else first} {rest}".rstrip()


def _cell(text: str) -> str:
    # A backslash before it would undo the escape in some renderers.
    return _text(text.replace("\\|", "\\ |")).replace("|", "\\|")
