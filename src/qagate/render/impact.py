"""A change's impact, and a confirmed draft, for the terminal."""

from collections.abc import Iterator

from qagate.model.draft import Confirmation
from qagate.model.impact import Impact, OpenObligation, TouchedConcern, Unmapped
from qagate.model.values import plural, some_of, state_text
from qagate.text.lines import BLANK, Line, Span, line, section, table
from qagate.text.tables import Row

_KINDS = {"entry": "catalog entry", "defect": "closed defect", "signal": "signal"}


def impact_lines(impact: Impact) -> Iterator[Line]:
    yield _headline(impact)
    linked = [
        (
            f"{_KINDS[one.kind]} {one.id}" if one.id else one.path,
            f"→ {some_of(one.scenarios, 6) or 'nothing'}",
        )
        for one in impact.changes
        if one.scenarios or one.id
    ]
    yield from section("Changes", linked)
    scenarios = [
        ((one.id, "bold"), one.priority, _state(one.proven, "proven"), one.title) for one in impact.scenarios
    ]
    yield from section("Scenarios", scenarios)
    yield from section("Requirements", list(map(_concern, impact.requirements)))
    yield from section("Risks", list(map(_concern, impact.risks)))
    yield from section("Open obligations", list(map(_obligation, impact.obligations)))
    review = [row for one in impact.needs_review for row in _unmapped(one)]
    yield from section("Needs review: no scenario covers these, and a guess is not coverage", review)
    untracked = [(one.path, f"→ {some_of(one.scenarios, 6)}") for one in impact.untracked]
    yield from section("Untracked: a scenario covers these, and they count only after `git add`", untracked)
    steps = [f"qagate run {suite}" for suite in impact.suites]
    steps += ["qagate checklist"] if any(one.manual for one in impact.obligations) else []
    yield from section("Next", [((step, "cyan"),) for step in steps])


def confirmation_lines(done: Confirmation) -> Iterator[Line]:
    if not done.files:
        yield line("The draft adds nothing, so no file has changed.")
        return
    rows: list[Row] = [("scenario", one.id, one.title) for one in done.scenarios]
    rows += [("covers", one.scenario, ", ".join(one.covers)) for one in done.links]
    rows += [("risk", one.id, one.title) for one in done.risks]
    rows += [
        ("waiver", one.subject, f"{one.code}, until {one.expires}: {one.reason}") for one in done.waivers
    ]
    yield from (line(("Added", "bold green"), f" to {', '.join(done.files)}"), BLANK, *table(rows, "  "))


def _headline(impact: Impact) -> Line:
    parts = [f"{plural(len(impact.scenarios), 'scenario')} touched"]
    if impact.scenarios or impact.obligations:
        parts.append(plural(len(impact.obligations), "open obligation"))
    if impact.needs_review:
        parts.append(f"{plural(len(impact.needs_review), 'file')} to review")
    changes = f"{plural(len(impact.changes), 'change')} since {impact.since}"
    return line((changes, "bold"), *(f" · {part}" for part in parts if impact.changes))


def _state(is_so: bool, word: str) -> Span:
    return (word, "green") if is_so else (f"not {word}", "red")


def _concern(concern: TouchedConcern) -> Row:
    through = (f"through {some_of(concern.scenarios)}", "dim")
    return (concern.id, "bold"), _state(concern.verified, "verified"), concern.title, through


def _obligation(obligation: OpenObligation) -> Row:
    closer = "a person" if obligation.manual else some_of(obligation.suites)
    demand = ("required", "red") if obligation.required else ("not required", "dim")
    state = state_text(obligation.state)
    return (obligation.id, "bold"), state, demand, (closer and f"closed by {closer}", "dim")


def _unmapped(file: Unmapped) -> Iterator[Row]:
    name = file.path + (" (deleted)" if file.deleted else "")
    if not file.guesses:
        yield name, ("no guess", "dim")
    for index, guess in enumerate(file.guesses):
        yield "" if index else name, f"{guess.scenario}?", (guess.reason, "dim")
