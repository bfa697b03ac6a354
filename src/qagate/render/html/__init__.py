"""A decision as one page that needs no network and no other file."""

from base64 import b64encode
from functools import cache, partial
from hashlib import sha256
from importlib.resources import files
from typing import NamedTuple

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined, TemplateNotFound
from markupsafe import Markup

from qagate.checks.kind import figures_in, load_kind
from qagate.checks.registry import Registration
from qagate.model.codes import code_named
from qagate.model.decision import MARKER, Decision
from qagate.model.values import plural, some_of
from qagate.render.html.cards import cards
from qagate.render.html.scenarios import ScenarioMap
from qagate.render.proven import proven_table
from qagate.text.lines import clean, plain
from qagate.views import phrases
from qagate.views.causes import cause_count
from qagate.views.effects import Effects
from qagate.views.signoff import signoff_caption, signoff_rows

_TESTS_SHOWN = 10


class _CheckSection(NamedTuple):
    id: str
    title: str
    body: Markup
    reads_files: bool


def render(decision: Decision) -> str:
    effects = Effects(decision, _TESTS_SHOWN, whole=True)
    style, script = _asset("report.css"), _asset("report.js")
    page = _environment().get_template("page.html")
    return page.render(
        decision=decision,
        marker=MARKER,
        style=Markup(style),
        script=Markup(script),
        allowed=f"style-src '{_digest(style)}'; script-src '{_digest(script)}'",
        summary=phrases.summary(decision),
        counts=phrases.counts_text(decision) if "tests" in dict(phrases.judged(decision)) else None,
        cards=partial(cards, decision, effects.paths),
        cause_count=partial(cause_count, decision),
        proven_table=proven_table(decision),
        signoff=signoff_rows(decision),
        signoff_caption=signoff_caption(decision),
        grid=ScenarioMap(decision, effects),
        checks=[_section(decision, *shown) for shown in figures_in(decision)],
    )


def _section(decision: Decision, registration: Registration, figures: object) -> _CheckSection:
    kind = load_kind(registration)
    try:
        template = _environment().get_template(f"{registration.key}/section.html")
    except TemplateNotFound:
        body = Markup('<pre class="card scroll">{}</pre>').format(plain(kind.lines(figures)))
    else:
        body = Markup(template.render(decision=decision, **kind.page_helpers))
    return _CheckSection(registration.key, kind.title, body, registration.reads_files)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(__name__), PackageLoader("qagate.checks", "")]),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals |= {"code_named": code_named}
    environment.filters |= {
        "plural": plural,
        "some_of": some_of,
        "number": "{:,}".format,
        "figure": "{:,.14g}".format,
        "casefold": str.casefold,
    }
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment


def _visible(value: object) -> object:
    """Escaping leaves alone the characters that hide or reorder text."""
    return value if isinstance(value, Markup) else clean(str(value))


def _asset(name: str) -> str:
    return (files(__name__) / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return "sha256-" + b64encode(sha256(text.encode()).digest()).decode()
