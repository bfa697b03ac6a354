"""What each audit log held, and what it could not show."""

from collections.abc import Iterator, Mapping

from qagate.model.logs import LogAsset, LogFigures
from qagate.model.values import plural
from qagate.text.lines import Line, aside, labelled, line

_LOGS_SHOWN = _ASSETS_SHOWN = 10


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
    yield from (labelled("asset", text) for text in asset_facts(figures))
    if figures["not_checked"]:
        yield labelled("not checked", ", ".join(figures["not_checked"]))


def asset_facts(figures: LogFigures) -> Iterator[str]:
    assets = figures.get("assets", [])
    yield from (" · ".join(_asset_parts(asset)) for asset in assets[:_ASSETS_SHOWN])
    if rest := len(assets[_ASSETS_SHOWN:]) + figures.get("assets_left_out", 0):
        yield f"and {rest:,} more"


def _asset_parts(asset: LogAsset) -> Iterator[str]:
    yield asset["name"] or "with no name"
    if asset["scope"]:
        yield f"scope {asset['scope']}"
    if asset["version"]:
        yield f"version {asset['version']}"
    if asset["sha256"]:
        yield f"sha256 {asset['sha256'][:12]}"
    yield f"loaded on line {asset['line']}"
    if asset["request_line"] is None:
        yield "no delivery shown"
    else:
        elsewhere = f" of {asset['request_log']}" if "request_log" in asset else ""
        yield f"delivered on line {asset['request_line']}{elsewhere}"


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
