"""qagate adapters"""

from collections.abc import Iterator

from qagate.cli import console, flags
from qagate.commands.adapters import Listed, listing
from qagate.text.lines import BLANK, Line, line

app = flags.new_app()

_HEADINGS = {"evidence": "Reports and ledgers, for `qagate verify`", "log": "Audit logs, for `qagate audit`"}


@app.command()
def adapters(shown_as: flags.Format = "text") -> None:
    """List the formats that qagate reads, and what each can tell."""
    listed = list(listing())
    if shown_as == "json":
        console.emit_json({"adapters": [adapter._asdict() for adapter in listed]})
    else:
        console.show(list(_lines(listed))[1:])


def _lines(listed: list[Listed]) -> Iterator[Line]:
    for kind, heading in _HEADINGS.items():
        group = sorted((adapter for adapter in listed if adapter.kind == kind), key=lambda one: one.name)
        width = max(len(adapter.name) for adapter in group)
        yield from (BLANK, line((heading, "bold")))
        for adapter in group:
            for index, (label, text) in enumerate(_details(adapter)):
                name = "" if index else adapter.name
                lead = ((f"  {name:<{width}}  ", "bold"), (f"{label:<7}", "dim"))
                yield Line(lead, ((text, "red" if label == "broken" else ""),))


def _details(adapter: Listed) -> Iterator[tuple[str, str]]:
    if adapter.problem:
        yield "broken", adapter.problem
    else:
        yield from (("tells", "; ".join(adapter.tells)), ("needs", adapter.needs))
    if adapter.package != "qagate":
        yield "from", adapter.package
