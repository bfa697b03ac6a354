"""Runs rules over one log, in one pass."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from qagate.checks.logs.events import TRAITS, Block, Log
from qagate.checks.logs.rule import UNSUPPORTED, Context, Fault, Rule, Totals
from qagate.checks.logs.rules.asset import Asset
from qagate.checks.logs.rules.denied import Denied
from qagate.checks.logs.tracker import Handler, Handlers
from qagate.model.limits import LIKE_FINDINGS
from qagate.model.logs import EVENT_KINDS, LogAsset, LogCheck, LogFigures
from qagate.model.records import Notice
from qagate.model.values import plural


@dataclass(frozen=True, slots=True)
class LogPass:
    log: Log
    figures: LogFigures
    faults: list[Fault]
    # By the path of each log that loads assets: the first of them, and how many it has.
    assets: dict[str, tuple[list[LogAsset], int]]


def scan(
    log: Log,
    check: LogCheck,
    totals: Totals,
    kinds: Sequence[type[Rule]],
    see: Callable[[Block], None] | None = None,
) -> LogPass:
    """`see` is shown each block as it was read, before the tracker fills in its turns."""
    context = Context(check, log, totals)
    tracker = context.tracker
    rules = [rule(context) for rule in kinds]
    tables = [context.usage.handlers(), *(rule.handlers() for rule in rules)]
    usual = _by_kind(*tables, tracker.handlers())
    late = _by_kind(*tables, *(rule.late_handlers() for rule in rules), tracker.handlers())
    notices: list[Notice] = []
    damaged = unknown_lines = 0
    for block in log.read():
        if see:
            see(block)
        tracker.follow(block.events, usual, late)
        for rule in rules:
            rule.see(block)
        notices += block.notices[: LIKE_FINDINGS - 1 - len(notices)]
        damaged += len(block.notices)
        unknown_lines += block.unknown_lines
    for rule in rules:
        rule.finish()
    faults = [*_damage(notices, damaged), *(fault for rule in rules for fault in _faults(rule, log))]
    if not tracker.events and not notices:
        faults = [Fault("evidence-missing", "the log holds no event", "see why nothing was written to it")]
    return LogPass(log, _figures(log, context, rules, unknown_lines), faults, dict(_assets(log, rules)))


def _assets(log: Log, rules: list[Rule]) -> Iterator[tuple[str, tuple[list[LogAsset], int]]]:
    for rule in rules:
        if isinstance(rule, Asset):
            for path, listed in rule.listed.items():
                yield path, ([delivery.row(log) for delivery in listed], rule.counts[path])


def _by_kind(*tables: dict[str, Handler]) -> Handlers:
    return {kind: [table[kind] for table in tables if kind in table] for kind in EVENT_KINDS}


def _damage(notices: list[Notice], count: int) -> Iterator[Fault]:
    for notice in notices:
        fix = notice.fix or "let the writer finish, and copy the log again whole"
        yield Fault(notice.code, notice.message, fix, line=notice.line)
    if count > len(notices):
        message = f"{plural(count - len(notices), 'more line')} cannot be read"
        yield Fault("evidence-invalid", message, "repair the lines that are listed first")


def _faults(rule: Rule, log: Log) -> Iterator[Fault]:
    for setting, needs in rule.demands():
        lacking = [TRAITS.get(need, f"`{need}` events") for need in needs if need not in log.shows]
        # A file of no known format is reported as that.
        if lacking and log.shows:
            message = (
                f"`{setting}` cannot be checked: a {log.format} log does not record {' or '.join(lacking)}"
            )
            yield Fault(
                UNSUPPORTED, message, "log in a format that does, or give this log a check without it"
            )
    yield from rule.faults
    if rule.left_out:
        yield Fault(rule.code, f"and {rule.left_out:,} more like these", rule.fix, rule.effect)


def _figures(log: Log, context: Context, rules: list[Rule], unknown_lines: int) -> LogFigures:
    tracker = context.tracker
    return {
        "format": log.format,
        "events": tracker.events,
        "tool_calls": tracker.tool_calls,
        "unpaired_calls": tracker.unpaired_calls,
        "turns_started": tracker.turns_started,
        "turns_ended": tracker.turns_ended,
        "requests": context.usage.requests,
        "denied": sum(len(rule.faults) + rule.left_out for rule in rules if isinstance(rule, Denied)),
        "tokens": context.usage.tokens,
        "unknown_lines": unknown_lines,
        "not_checked": [rule.code for rule in rules if not rule.checked],
    }
