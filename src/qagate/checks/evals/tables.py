"""The tables of a write-up. `qagate evals`, its Markdown and the page all show these."""

from collections.abc import Iterator, Mapping

from qagate.checks.evals.spending_table import spending_table
from qagate.checks.evals.wording import (
    arms_in,
    confidence_text,
    eval_notes,
    interval_text,
    limit_text,
    limits_in,
    rate_text,
    set_text,
)
from qagate.model.evals import DifferenceFigures, EvalFigures, PairedFigures, RateFigures
from qagate.model.values import plural
from qagate.text.tables import Row, TitledTable

OUTCOME_STYLES = {"holds": "green", "regressed": "red", "inconclusive": "red"}
_KS_SHOWN = 8


def write_up(figures: EvalFigures) -> list[TitledTable]:
    return [rates_table(figures), *_curves(figures), *_difference(figures), *details(figures)]


def details(figures: EvalFigures) -> list[TitledTable]:
    """All but the rates and their difference, which the page draws."""
    tables = [*_thresholds(figures), *_settings(figures), *spending_table(figures)]
    tables += [*_groups(figures), *_failures(figures)]
    if paired := figures.get("paired"):
        tables += [*_changed(paired), *_tokens_by_task(paired)]
    return tables


def rates_table(figures: EvalFigures) -> TitledTable:
    most = str(max((len(arm["pass_at"]) for arm in figures["arms"].values()), default=0))
    ends = [] if most in ("0", "1") else [f"pass@{most}", f"pass^{most}"]
    rows = [
        [
            name,
            *(f"{count:,}" for count in (arm["tasks"], arm["trials"], arm["errors"])),
            *_rate(arm),
            *(rate_text(curve.get(most)) for curve in (arm["pass_at"], arm["pass_hat"]) if ends),
        ]
        for name, arm in figures["arms"].items()
    ]
    heads = ["arm", "tasks", "trials", "errors", "pass@1", confidence_text(figures), *ends]
    return TitledTable("Pass rates", heads, rows, [*eval_notes(figures)])


def _rate(rates: RateFigures) -> list[str]:
    return [rate_text(rates["pass_at"].get("1")), interval_text(rates["interval"], "")]


def _curves(figures: EvalFigures) -> Iterator[TitledTable]:
    arms = figures["arms"]
    if (most := max(len(arm["pass_at"]) for arm in arms.values())) < 3:
        return
    ks = [*map(str, range(1, min(most, _KS_SHOWN))), str(most)]
    rows = [
        [label, name, *(rate_text(curve.get(k)) for k in ks)]
        for label, arm in arms.items()
        for name, curve in (("pass@k", arm["pass_at"]), ("pass^k", arm["pass_hat"]))
    ]
    yield TitledTable("Rates by k", ["arm", "k", *ks], rows)


def difference_heads(figures: EvalFigures) -> list[str]:
    return ["tasks", "gained", "lost", "difference", confidence_text(figures)]


def difference_cells(pair: DifferenceFigures) -> list[str]:
    counts = [f"{count:,}" for count in (pair["tasks"], pair["gained"], pair["lost"])]
    return [*counts, f"{pair['difference']:+.3f}", interval_text(pair["interval"], "+")]


def _outcome(pair: DifferenceFigures) -> Row:
    return [(outcome, OUTCOME_STYLES[outcome])] if (outcome := pair.get("outcome")) else []


def _difference(figures: EvalFigures) -> Iterator[TitledTable]:
    if not (paired := figures.get("paired")):
        return
    test = {} if paired["p"] is None else {"p": f"{paired['p']:.2g}"}
    heads = [*difference_heads(figures), *test, *(["outcome"] if "outcome" in paired else [])]
    row = [*difference_cells(paired), *test.values(), *_outcome(paired)]
    yield TitledTable(f"{paired['arm']} against {paired['baseline']}", heads, [row])


def _thresholds(figures: EvalFigures) -> Iterator[TitledTable]:
    if not (check := figures.get("check")):
        return
    rows: list[Row] = [[name, limit_text(name, limit)] for name, limit in limits_in(check).items()]
    for number, one in enumerate(check.get("any_of", ()), 1):
        rows.append(
            [f"any_of set {number}", f"{set_text(one)}: {'holds' if one['holds'] else 'does not hold'}"]
        )
    notes = []
    if check["min_difference"] is not None or any(
        one["min_difference"] is not None for one in check.get("any_of", ())
    ):
        what = f"the whole {confidence_text(figures)}" if check["uses_interval"] else "the bare difference"
        notes.append(f"min_difference is held against {what}.")
    yield TitledTable("Thresholds", ["threshold", "limit"], rows, notes)


def _settings(figures: EvalFigures) -> Iterator[TitledTable]:
    configs = figures["check"].get("config", {}) if "check" in figures else {}
    keys = dict.fromkeys(key for config in configs.values() for key in config)
    if keys:
        rows = [[key, *(", ".join(config[key]) or "-" for config in configs.values())] for key in keys]
        yield TitledTable("Settings", ["config", *configs], rows)


def paired_groups(paired: PairedFigures) -> Iterator[tuple[str, DifferenceFigures]]:
    """The slices, and then the values of each label."""
    yield from paired["slices"].items()
    for label, groups in paired.get("labels", {}).items():
        yield from ((f"{label}={value}", pair) for value, pair in groups.items())


def _groups(figures: EvalFigures) -> Iterator[TitledTable]:
    arms, paired = arms_in(figures), figures.get("paired")
    slices = {name: arm["slices"] for name, arm in arms.items()}
    yield from _group_table(figures, "slice", slices, paired["slices"] if paired else None)
    for label in dict.fromkeys(label for arm in arms.values() for label in arm.get("labels", ())):
        groups = {name: arm["labels"][label] for name, arm in arms.items()}
        yield from _group_table(figures, label, groups, paired["labels"][label] if paired else None)


def _group_table(
    figures: EvalFigures,
    label: str,
    by_arm: Mapping[str, Mapping[str, RateFigures]],
    pairs: Mapping[str, DifferenceFigures] | None,
) -> Iterator[TitledTable]:
    groups = [(name, arm, rates) for arm, own in by_arm.items() for name, rates in own.items()]
    if not groups:
        return
    title = f"By {label}"
    # A stored decision may not say.
    if (is_gated := groups[0][2].get("gated")) is not None:
        title += " (gated)" if is_gated else " (not gated)"
    if not pairs:
        ordered = sorted(groups, key=lambda group: group[:2])
        rows: list[Row] = [[name, arm, f"{rates['tasks']:,}", *_rate(rates)] for name, arm, rates in ordered]
        yield TitledTable(title, [label, "arm", "tasks", "pass@1", confidence_text(figures)], rows)
        return
    rows = [
        [name, *(_rate(own[name])[0] for own in by_arm.values()), *difference_cells(pair), *_outcome(pair)]
        for name, pair in pairs.items()
    ]
    outcome = ["outcome"] if "outcome" in next(iter(pairs.values())) else []
    yield TitledTable(title, [label, *by_arm, *difference_heads(figures), *outcome], rows)


def _failures(figures: EvalFigures) -> Iterator[TitledTable]:
    found = [(name, one) for name, arm in figures["arms"].items() for one in arm.get("failures", ())]
    if not any(one["failure"] or one["owner"] for _, one in found):
        return
    has_prefix = any(one["prefix"] for _, one in found)
    rows = [
        [name, one["failure"] or "(no class)", one["owner"] or "(no owner)", f"{one['trials']:,}"]
        + ([f"{one['prefix']:,}"] if has_prefix else [])
        for name, one in found
    ]
    heads = ["arm", "class", "owner", "trials", *(["in the prefix"] if has_prefix else [])]
    yield TitledTable("Failures by class and owner", heads, rows)


def _changed(paired: PairedFigures) -> Iterator[TitledTable]:
    if not (changed := paired.get("changed")):
        return
    optional = {
        "slice": [one["slice"] or "" for one in changed],
        "class": [", ".join(one["failures"]) for one in changed],
        "owner": [", ".join(one["owners"]) for one in changed],
    }
    columns = {head: cells for head, cells in optional.items() if any(cells)}
    rows = [
        [
            one["task"],
            one["change"],
            *("{} of {}".format(*score) for score in (one["arm"], one["baseline"])),
            *(cells[index] for cells in columns.values()),
        ]
        for index, one in enumerate(changed)
    ]
    heads = ["task", "change", f"{paired['arm']} passed", f"{paired['baseline']} passed", *columns]
    yield TitledTable(
        "Lost and gained tasks", heads, rows, _not_kept(paired["gained"] + paired["lost"] - len(rows))
    )


def _tokens_by_task(paired: PairedFigures) -> Iterator[TitledTable]:
    if not (tokens := paired.get("tokens")) or not tokens["tasks"]:
        return
    rows = [
        [one["task"], f"{one['arm']:,}", f"{one['baseline']:,}", f"{one['difference']:+,}"]
        for one in tokens["by_task"]
    ]
    notes = _not_kept(tokens["tasks"] - len(rows))
    if unknown := paired["tasks"] - tokens["tasks"]:
        notes.append(f"Left out: {plural(unknown, 'task')} with unknown tokens, or unequal trials.")
    yield TitledTable(
        "Tokens by task", ["task", paired["arm"], paired["baseline"], "difference"], rows, notes
    )


def _not_kept(count: int) -> list[str]:
    return [f"A decision does not list the other {plural(count, 'task')}."] if count else []
