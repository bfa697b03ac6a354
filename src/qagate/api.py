"""qagate's Python interface. The names in `__all__` are public, as are those of `qagate.testing`.

>>> from qagate import api
>>> decision = api.verify("run.jsonl", gate="release")
>>> decision.passed, [finding.code for finding in decision.findings]
"""

import os
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from qagate.commands import explain as _explain
from qagate.commands import schema as _schema
from qagate.commands import validate as _validate
from qagate.commands import verify as _verify
from qagate.model.decision import Decision, Obligation, Validation
from qagate.model.errors import InputError
from qagate.model.finding import Finding
from qagate.model.location import Location
from qagate.model.options import Options
from qagate.model.values import parse_time
from qagate.project.opening import open_project
from qagate.render.explain import explanation
from qagate.store import decisions
from qagate.text.lines import plain

__all__ = [
    "Decision",
    "Finding",
    "InputError",
    "Location",
    "Obligation",
    "Validation",
    "explain",
    "load_decision",
    "schema",
    "validate",
    "verify",
]

_Path = str | os.PathLike[str]


def verify(
    *inputs: _Path,
    policy: _Path | None = None,
    policy_from: str | None = None,
    gate: str | None = None,
    commit: str | None = None,
    produced_at: str | None = None,
    since: str | None = None,
    base: str | None = None,
    level: str | None = None,
    env: Mapping[str, str] | None = None,
    facts: Mapping[str, str] | None = None,
    slice: str | None = None,
    input_format: str | None = None,
    no_git: bool = False,
    no_past: bool = False,
    now: datetime | None = None,
    cwd: _Path | None = None,
    save: bool = False,
) -> Decision:
    """Judges evidence as `qagate verify` does. Raises InputError where that would exit with 2."""

    options = Options(
        inputs=tuple(os.fspath(path) for path in inputs),
        policy=None if policy is None else os.fspath(policy),
        policy_from=policy_from,
        gate=gate,
        commit=commit,
        produced_at=produced_at,
        since=since,
        base=base,
        level=level,
        env=dict(env or {}),
        facts=dict(facts or {}),
        slice=slice,
        input_format=input_format,
        no_git=no_git,
        no_past=no_past,
    )
    project = open_project(options, cwd)
    decision = _verify.verify(project, parse_time(now.isoformat()) if now else None)
    if save:
        decisions.save(decision, project.workspace.root)
    return decision


def load_decision(path: _Path | None = None, *, cwd: _Path | None = None) -> Decision:
    """Reads a decision from a file, or else the last one that was saved."""
    return _explain.load_decision(path, cwd)


def explain(decision: Decision, subject: str | None = None) -> str:
    """The path to the verdict, or to a scenario, obligation, test or finding code, as plain text."""
    return plain(explanation(decision, subject))


def validate(*files: _Path, policy: _Path | None = None, cwd: _Path | None = None) -> Validation:
    """Checks files as `qagate validate` does. Raises InputError, with every problem, for configuration."""
    named = None if policy is None else os.fspath(policy)
    return _validate.validate(Options(inputs=tuple(os.fspath(path) for path in files), policy=named), cwd)


def schema(name: str) -> dict[str, Any]:
    """The JSON Schema that `qagate schema NAME` prints."""
    return _schema.schema(name)
