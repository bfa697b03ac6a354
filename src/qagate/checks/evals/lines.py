"""Evaluations for the terminal: in brief under a verdict, in full for `qagate evals`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from qagate.model.evals import (
    ArmFigures,
    CostFigures,
    DifferenceFigures,
    EvalFigures,
    PairedFigures,
    RateFigures,
    TokenFigures,
)
from qagate.model.values import plural, some_of
from qagate.text.lines import Line, Span, labelled, line, spaced, table

Row = Sequence[Span | str]

_OUTCOMES = {"holds": "green", "regressed": "red", "inconclusive": "red"}
_SLICES_SHOWN = 10
_TASKS_NAMED = 100
_KS_SHOWN = 8


def figure_lines(evals: Mapping[str, EvalFigures]) -> list[Line]:
    return spaced([*_rates(name, figures), *_verdicts(figures)] for name, figures in evals.items())


def report_lines(evals: Mapping[str, EvalFigures]) -> list[Line]:
    sections = []
    for name, figures in evals.items():
        arms = figures["arms"]
        sections += [_rates(name, figures, slices=True), _curves(arms), _spending(arms)]
        if paired := figures.get("paired"):
            sections.append([*_differences(figures, paired, paired["slices"]), *_changed(paired)])
        sections.append([line((note, "yellow")) for note in eval_notes(figures)])
    return spaced(sections)


def _table(header: str, rows: Iterable[Row], title: str | None = None) -> list[Line]:
    heads = [(head, "dim") for head in header.split("|")]
    return table([[(title, "bold"), *heads] if title else heads, *rows])


def _rates(name: str, figures: EvalFigures, *, slices: bool = False) -> list[Line]:
    most = str(max((len(arm["pass_at"]) for arm in figures["arms"].values()), default=0))
    repeats = most not in ("0", "1")

    def row(label: str, rates: RateFigures) -> Row:
        counts = [f"{count:,}" for count in (rates["tasks"], rates["trials"], rates["errors"])]
        ends = [rate_text(curve.get(most)) for curve in (rates["pass_at"], rates["pass_hat"]) if repeats]
        return [
            label,
            *counts,
            rate_text(rates["pass_at"].get("1")),
            interval_text(rates["interval"], ""),
            *ends,
        ]

    rows = []
    for label, arm in figures["arms"].items():
        rows.append(row(f"  {label}", arm))
        rows += [row(f"    {part}", rates) for part, rates in arm["slices"].items() if slices]
    header = f"tasks|trials|errors|pass@1|{confidence_text(figures)}"
    return _table(header + (f"|pass@{most}|pass^{most}" if repeats else ""), rows, name)


def _curves(arms: Mapping[str, ArmFigures]) -> list[Line]:
    most = max(len(arm["pass_at"]) for arm in arms.values())
    if most < 3:
        return []
    ks = [*map(str, range(1, min(most, _KS_SHOWN))), str(most)]
    rows = [
        [f"  {label}", name, *(rate_text(curve.get(k)) for k in ks)]
        for label, arm in arms.items()
        for name, curve in (("pass@k", arm["pass_at"]), ("pass^k", arm["pass_hat"]))
    ]
    return _table("|".join(["", "k", *ks]), rows)


def _spending(arms: Mapping[str, ArmFigures]) -> list[Line]:
    rows: list[Row] = []
    for label, arm in arms.items():
        time = arm["time"]
        if arm["tokens"]["total"] is not None:
            rows.append([f"  {label}", "tokens", *_amounts(arm["tokens"], arm, "")])
        if arm["cost_usd"]["total"] is not None:
            rows.append([f"  {label}", "cost", *_amounts(arm["cost_usd"], arm, "$")])
        if time["total"] is not None:
            known = arm["tokens"]["known_trials"] + arm["tokens"]["unknown_trials"] - time["unknown_trials"]
            note = f"median {number_text(time['median'] or 0)}s a trial" + _coverage(
                known, time["unknown_trials"], ", "
            )
            rows.append(
                [f"  {label}", "time", f"{number_text(time['total'])}s", "", "", "", "", (note, "dim")]
            )
    return _table("||total|in trials|outside|per task|per success", rows) if rows else []


def _amounts(spent: TokenFigures | CostFigures, arm: ArmFigures, sign: str) -> Row:
    amounts = spent["total"], spent["trials"], spent["usage"], spent["per_task"], spent["per_success"]
    cells = ["-" if amount is None else sign + number_text(amount) for amount in amounts]
    note = _coverage(spent["known_trials"], spent["unknown_trials"], "")
    if spent["unknown_usage"]:
        note = f"{note}; {plural(spent['unknown_usage'], 'usage record')} unknown".removeprefix("; ")
    return [*cells[:-1], cells[-1] if arm["passed"] else "n/a", (note, "yellow")]


def _coverage(known: int, unknown: int, lead: str) -> str:
    return f"{lead}known for {known:,} of {plural(known + unknown, 'trial')}" if unknown else ""


def _verdicts(figures: EvalFigures) -> list[Line]:
    """The comparison, with only the slices that do not hold."""
    paired = figures.get("paired")
    if not paired:
        return []
    short = [item for item in paired["slices"].items() if item[1].get("outcome", "holds") != "holds"]
    return _differences(figures, paired, dict(short[:_SLICES_SHOWN]))


def _differences(
    figures: EvalFigures, paired: PairedFigures, slices: Mapping[str, DifferenceFigures]
) -> list[Line]:
    check = figures.get("check")

    def row(label: str, pair: DifferenceFigures) -> Row:
        counts = [f"{count:,}" for count in (pair["tasks"], pair["gained"], pair["lost"])]
        last: Span | str = "" if check or pair["p"] is None else f"{pair['p']:.2g}"
        if check and (outcome := pair.get("outcome")):
            last = f"{outcome} at {check['min_difference']:+g}", _OUTCOMES[outcome]
        return [label, *counts, f"{pair['difference']:+.3f}", interval_text(pair["interval"], "+"), last]

    rows = [row(f"  {paired['arm']}", paired), *(row(f"    {name}", pair) for name, pair in slices.items())]
    last = "" if check or paired["p"] is None else "p"
    header = f"tasks|gained|lost|difference|{confidence_text(figures)}|{last}"
    lines = _table(header, rows, f"against {paired['baseline']}")
    if paired["token_increase"] is not None:
        limit = check and check["max_token_increase"]
        allowed = f", limit {limit:+.1%}" if isinstance(limit, float) else ""
        lines.append(labelled("tokens", f"{paired['token_increase']:+.1%}{allowed}"))
    return lines


def _changed(paired: PairedFigures) -> list[Line]:
    named = ("gained", paired["gained_tasks"]), ("lost", paired["lost_tasks"])
    return [labelled(label, some_of(tasks, _TASKS_NAMED)) for label, tasks in named if tasks]


def eval_notes(figures: EvalFigures) -> Iterator[str]:
    for label, arm in figures["arms"].items():
        if arm["tokens"]["total"] is None:
            yield f"{label}: tokens are unknown"
        if arm["truncated"]:
            yield f"{label}: {plural(arm['truncated'], 'trial')} truncated"
        if arm["excluded"]:
            yield f"{label}: {plural(arm['excluded'], 'trial')} left out, as controls or not real"
        if arm["repeated"]:
            yield f"{label}: {plural(arm['repeated'], 'trial')} graded again; the least favourable counts"
    if (paired := figures.get("paired")) and paired["unpaired"]:
        yield f"{plural(paired['unpaired'], 'task')} in only one arm, and so not compared"


def number_text(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}" if value >= 0.001 else f"{value:.6f}"


def confidence_text(figures: EvalFigures) -> str:
    return f"{figures['confidence'] * 100:g}% interval"


def rate_text(rate: float | None) -> str:
    return "-" if rate is None else f"{rate:.3f}"


def interval_text(limits: list[float] | None, sign: str) -> str:
    return " to ".join(f"{limit:{sign}.3f}" for limit in limits) if limits else "-"
