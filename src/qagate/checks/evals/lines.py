"""Evaluations for the terminal: in brief under a verdict, in full for `qagate evals`."""

from collections.abc import Iterable, Iterator, Mapping

from qagate.checks.evals.tables import (
    OUTCOME_STYLES,
    difference_cells,
    difference_heads,
    paired_groups,
    rates_table,
    write_up,
)
from qagate.checks.evals.wording import by_task_text, set_text, signed_text
from qagate.model.evals import DifferenceFigures, EvalFigures, PairedFigures
from qagate.model.values import plural, some_of
from qagate.text.lines import Line, labelled, spaced, table
from qagate.text.tables import Row

_GROUPS_SHOWN = 10
ROWS_SHOWN = 40


def figure_lines(evals: Mapping[str, EvalFigures]) -> list[Line]:
    return spaced(
        [*_rates(name, figures), *_comparison(figures), *_asides(figures)] for name, figures in evals.items()
    )


def report_lines(evals: Mapping[str, EvalFigures]) -> list[Line]:
    sections = []
    for name, figures in evals.items():
        rates, *others = write_up(figures)
        sections += [one.lines(ROWS_SHOWN) for one in (rates._replace(title=name), *others)]
    return spaced(sections)


def _table(title: str, heads: Iterable[str], rows: Iterable[Row]) -> list[Line]:
    return table([[(title, "bold"), *((head, "dim") for head in heads)], *rows])


def _rates(name: str, figures: EvalFigures) -> list[Line]:
    rates = rates_table(figures)
    return _table(name, rates.heads[1:], ([f"  {arm}", *cells] for arm, *cells in rates.texts))


def _comparison(figures: EvalFigures) -> list[Line]:
    """With only the groups that do not hold."""
    paired, check = figures.get("paired"), figures.get("check")
    if not paired:
        return []

    def row(label: str, pair: DifferenceFigures) -> Row:
        if check and (outcome := pair.get("outcome")):
            held = f"{outcome} at {check['min_difference']:+g}", OUTCOME_STYLES[outcome]
            return [label, *difference_cells(pair), held]
        return [label, *difference_cells(pair)]

    short = [(name, pair) for name, pair in paired_groups(paired) if pair.get("outcome", "holds") != "holds"]
    rows = [
        row(f"  {paired['arm']}", paired),
        *(row(f"    {name}", pair) for name, pair in short[:_GROUPS_SHOWN]),
    ]
    limit = check["max_token_increase"] if check else None
    return [
        *_table(f"against {paired['baseline']}", difference_heads(figures), rows),
        *_tokens(paired, limit),
    ]


def _tokens(paired: PairedFigures, limit: float | None) -> Iterator[Line]:
    if paired["token_increase"] is not None:
        total = paired["tokens"]["total"] if "tokens" in paired else None
        amount = "" if total is None else f" ({signed_text(total)})"
        allowed = "" if limit is None else f", limit {limit:+.1%}"
        yield labelled("tokens", f"{paired['token_increase']:+.1%}{amount}{allowed}")
    if averages := by_task_text(paired):
        yield labelled("by task", f"tokens: {averages}")


def _asides(figures: EvalFigures) -> Iterator[Line]:
    if not (check := figures.get("check")):
        return
    for one in check.get("any_of", ()):
        yield labelled(
            "any_of", f"{set_text(one)}: ", ("holds", "green") if one["holds"] else "does not hold"
        )
    arm = figures["arms"][check["arm"]]
    classes = [
        f"{one['failure']} {one['trials']:,} ({one['owner'] or 'no owner'})"
        for one in arm.get("failures", ())
        if one["failure"] and one["trials"]
    ]
    if classes:
        yield labelled("failures", some_of(classes))
    if dropped := arm.get("dropped"):
        yield labelled("dropped", plural(dropped, "trial"))
