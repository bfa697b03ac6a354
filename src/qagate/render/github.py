"""Annotations for GitHub Actions, as workflow commands."""

from collections.abc import Iterator

from qagate.checks.kind import figures_in, load_kind
from qagate.model.decision import Decision
from qagate.model.finding import Effect, Finding
from qagate.model.values import plural
from qagate.render.places import places
from qagate.text.folders import is_absolute
from qagate.text.lines import clean, inert
from qagate.views.causes import cause_count, causes
from qagate.views.paths import Paths
from qagate.views.phrases import consequences_text

# GitHub keeps this many of each kind from a step, and drops the rest in silence.
_SHOWN = 10
_KINDS: dict[Effect, tuple[str, str]] = {"block": ("error", "blocker"), "warn": ("warning", "warning")}
_DATA = str.maketrans({"%": "%25", "\n": "%0A"})
_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def annotations(decision: Decision) -> str:
    return "".join(f"{command}\n" for command in (*_commands(decision), *_remarks(decision)))


def _commands(decision: Decision) -> Iterator[str]:
    paths = Paths(decision, most=1)
    for effect, (kind, noun) in _KINDS.items():
        total = cause_count(decision, effect)
        shown = causes(decision, effect)[: _SHOWN if total <= _SHOWN else _SHOWN - 1]
        for cause in shown:
            finding, also = cause.lead, consequences_text(cause)
            said = [finding.message, f"Also: {also}"] if also else [finding.message]
            properties = _place(decision, paths, finding) | {"title": f"{finding.code}: {finding.subject}"}
            yield _command(kind, properties, *said, *(f"Next: {fix}" for fix in cause.fixes))
        if rest := total - len(shown):
            more = f"and {plural(rest, f'more {noun}')}; see the job's summary, or run `qagate explain`"
            yield _command(kind, {"title": "qagate"}, more)


def _remarks(decision: Decision) -> Iterator[str]:
    remarks = [one for kind, figures in figures_in(decision) for one in load_kind(kind).annotations(figures)]
    shown = remarks[: _SHOWN if len(remarks) <= _SHOWN else _SHOWN - 1]
    for one in shown:
        place = {"file": one.path, "line": str(one.first), "endLine": str(one.last)}
        yield _command("notice", place | {"title": one.title}, one.message)
    if rest := len(remarks) - len(shown):
        yield _command(
            "notice", {"title": "qagate"}, f"and {plural(rest, 'more place')}; see the job's summary"
        )


def _place(decision: Decision, paths: Paths, finding: Finding) -> dict[str, str]:
    for place in places(decision, paths, finding):
        if not is_absolute(place.path):
            return {"file": place.path} | ({"line": str(place.line)} if place.line else {})
    return {}


def _command(kind: str, properties: dict[str, str], *lines: str) -> str:
    listed = ",".join(f"{key}={_text(value).translate(_PROPERTY)}" for key, value in properties.items())
    return f"::{kind} {listed}::" + "\n".join(map(_text, lines)).translate(_DATA)


def _text(text: str) -> str:
    # The log shows a message as lines of its own, so each must be harmless at the start of one.
    return inert(clean(text))
