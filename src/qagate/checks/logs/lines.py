"""What each audit log held, and what it could not show."""

from collections.abc import Iterator, Mapping

from qagate.model.logs import LogFigures
from qagate.model.values import plural
from qagate.text.lines import Line, aside, labelled, line

_LOGS_SHOWN = 10


def log_lines(logs: Mapping[str, LogFigures]) -> list[Line]:
    read = [(path, figures) for path, figures in logs.items() if figures["events"]]
    lines = [one for path, figures in read[:_LOGS_SHOWN] for one in _lines(path, figures)]
    if rest := read[_LOGS_SHOWN:]:
        lines.append(line((f"and {plural(len(rest), 'more log')}; --format json lists them", "dim")))
        unchecked = dict.fromkeys(code for _, figures in rest for code in figures["not_checked"])
        lines += [labelled("not checked", f"in some of them: {', '.join(unchecked)}")] if unchecked else []
    return lines


def _lines(path: str, figures: LogFigures) -> Iterator[Line]:
    yield line((path, "bold"), aside(figures["format"]))
    yield labelled("read", " · ".join(log_facts(figures)))
    if figures["not_checked"]:
        yield labelled("not checked", ", ".join(figures["not_checked"]))


def log_facts(figures: LogFigures) -> Iterator[str]:
    yield plural(figures["events"], "event")
    if figures["unknown_lines"]:
        yield f"{plural(figures['unknown_lines'], 'line')} of an unknown type"
    if started := figures["turns_started"]:
        ended = figures["turns_ended"]
        yield plural(started, "turn") + (f" ({ended:,} ended)" if ended != started else "")
    if calls := figures["tool_calls"]:
        unpaired = figures["unpaired_calls"]
        yield plural(calls, "tool call") + (f" ({unpaired:,} with no result)" if unpaired else "")
    if tokens := figures["tokens"]:
        yield f"{tokens['input']:,} tokens in, {tokens['output']:,} out"
    elif figures["requests"]:
        yield plural(figures["requests"], "request")
    if figures["denied"]:
        yield f"{figures['denied']:,} refused"
