"""What each arm spent, as a table: a row for each figure, a column for each arm, and their difference."""

from collections.abc import Iterator
from typing import NamedTuple

from qagate.checks.evals.wording import arms_in, by_task_text, number_text, signed_text
from qagate.model.evals import ArmFigures, CostFigures, EvalFigures, RequestFigures, TokenFigures
from qagate.model.values import plural
from qagate.text.tables import TitledTable

# A reader must be told that these were not reported, or do not apply. Any other empty row is left out.
_ALWAYS_TOLD = ("of which cached", "of which reasoning", "tokens per success")


class _Amount(NamedTuple):
    value: float | None
    # With anything unknown it is a lower bound, and no difference can be taken from it.
    is_whole: bool = True
    # What to write if there is no value.
    absent: str = "-"

    def text(self, unit: str) -> str:
        if self.value is None:
            return self.absent
        return ("" if self.is_whole else "at least ") + unit + number_text(self.value)


def spending_table(figures: EvalFigures) -> Iterator[TitledTable]:
    paired, arms = figures.get("paired"), arms_in(figures)
    phases = sorted({phase for arm in arms.values() for phase in arm["tokens"]["phases"]})
    columns = [dict(_amounts(arm, phases)) for arm in arms.values()]
    # The same work, or a difference would only say that one arm did more of it.
    is_compared = bool(paired and not paired["unpaired"]) and len(set(map(_work, arms.values()))) == 1
    has_tokens = any(arm["tokens"]["total"] for arm in arms.values())
    rows = []
    for figure in columns[0]:
        amounts, unit = [column[figure] for column in columns], "$" if figure.startswith("cost") else ""
        if (has_tokens and figure in _ALWAYS_TOLD) or any(amount.value is not None for amount in amounts):
            change = _change(*amounts, unit=unit) if is_compared else []
            rows.append([figure, *(amount.text(unit) for amount in amounts), *change])
    notes = [note for name, arm in arms.items() for note in _coverage(name, arm)]
    if paired and (averages := by_task_text(paired)):
        notes.insert(0, f"Difference in the tokens of one task: {averages}.")
    if rows:
        heads = ["figure", *arms, *(["difference", "relative"] if is_compared else [])]
        yield TitledTable("Spending", heads, rows, notes)


def _work(arm: ArmFigures) -> tuple[int, int]:
    return arm["trials"], arm.get("prefix_trials", 0)


def _change(new: _Amount, old: _Amount, *, unit: str) -> list[str]:
    if new.value is None or old.value is None or not (new.is_whole and old.is_whole):
        return ["-", "-"]
    return [
        signed_text(new.value - old.value, unit),
        f"{new.value / old.value - 1:+.1%}" if old.value else "-",
    ]


def _is_whole(spent: TokenFigures | CostFigures | RequestFigures) -> bool:
    return not (spent["unknown_trials"] or spent["unknown_usage"])


def _amounts(arm: ArmFigures, phases: list[str]) -> Iterator[tuple[str, _Amount]]:
    yield from _tokens(arm, phases)
    cost, time = arm["cost_usd"], arm["time"]
    yield "cost in all", _Amount(cost["total"], _is_whole(cost), "unknown")
    yield "cost per task", _Amount(cost["per_task"], _is_whole(cost))
    yield "cost per success", _Amount(cost["per_success"], _is_whole(cost), "-" if arm["passed"] else "n/a")
    yield "seconds in trials", _Amount(time["total"], not time["unknown_trials"], "unknown")
    yield "seconds a trial, median", _Amount(time["median"])
    yield "seconds outside trials", _Amount(time.get("usage"))
    if requests := arm.get("requests"):
        yield "requests in trials", _Amount(requests["trials"], not requests["unknown_trials"], "unknown")
        yield "requests outside trials", _Amount(requests["usage"], not requests["unknown_usage"])


def _tokens(arm: ArmFigures, phases: list[str]) -> Iterator[tuple[str, _Amount]]:
    tokens, prefix = arm["tokens"], arm["tokens"].get("prefix")
    whole, in_trials, outside = _is_whole(tokens), not tokens["unknown_trials"], not tokens["unknown_usage"]
    later = tokens["trials"] and tokens["trials"] - (prefix or 0)
    yield "tokens in the prefix", _Amount(prefix, in_trials)
    yield "tokens in the tasks", _Amount(later, in_trials, "unknown")
    for phase in phases:
        yield f"tokens in the phase {phase}", _Amount(tokens["phases"].get(phase), outside)
    yield "tokens in all", _Amount(tokens["total"], whole, "unknown")
    for kind, count in (("cached", tokens["cached"]), ("reasoning", tokens["reasoning"])):
        yield f"of which {kind}", _Amount(count, whole, "not reported")
    yield "tokens per task", _Amount(tokens["per_task"], whole)
    yield "of which outside trials", _Amount(tokens.get("usage_per_task"), outside)
    yield "tokens per success", _Amount(tokens["per_success"], whole, "-" if arm["passed"] else "n/a")


def _coverage(name: str, arm: ArmFigures) -> Iterator[str]:
    for what, spent in (("tokens", arm["tokens"]), ("cost", arm["cost_usd"])):
        if spent["total"] is None:
            continue
        if unknown := spent["unknown_trials"]:
            known = spent["known_trials"]
            yield f"{name}: {what} known for {known:,} of {plural(known + unknown, 'trial')}"
        if spent["unknown_usage"]:
            yield f"{name}: {what} of {plural(spent['unknown_usage'], 'usage record')} unknown"
