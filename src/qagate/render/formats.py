"""Every output format. Each is the module of its name here, with a function `render(decision) -> str`."""

from importlib import import_module
from typing import Any

from qagate.model.decision import Decision

FORMATS = ("text", "json", "markdown", "junit", "sarif", "html", "attestation")


def render(decision: Decision, name: str) -> str:
    text: str = renderer(name).render(decision)
    return text


def renderer(name: str) -> Any:
    """A format's module, or `github`. Each is imported only if it is asked for."""
    return import_module(f"{__package__}.{name}")
