"""The project's saved decisions, over time."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from qagate.model.decision import Decision
from qagate.model.errors import InputError
from qagate.project.opening import Folder
from qagate.store import decisions
from qagate.views import history
from qagate.world.workspace import Workspace

# Is told of a saved file that cannot be read. One such file should not hide all the others.
Warn = Callable[[str], None]


def over_time(limit: int, gate: str | None, warn: Warn, cwd: Folder = None) -> history.Trends:
    """The last `limit` decisions, oldest first."""
    found = history.trends(islice(_newest_first(gate, warn, cwd), min(limit, sys.maxsize)))
    return replace(found, decisions=found.decisions[::-1])


def last_change(gate: str | None, warn: Warn, cwd: Folder = None) -> history.Diff:
    last = list(islice(_newest_first(gate, warn, cwd), 2))
    if len(last) < 2:
        cause = f"--diff needs two saved decisions{f' of the gate `{gate}`' if gate else ''}"
        raise InputError(f"{cause}, and there is {'one' if last else 'none'}", fix="run `qagate verify`")
    return history.diff(last[1], last[0])


def _newest_first(gate: str | None, warn: Warn, cwd: Folder) -> Iterator[tuple[str, Decision]]:
    workspace = Workspace(cwd)
    for path in reversed(decisions.saved(workspace.root)):
        try:
            decision = decisions.load(path)
        except InputError as error:
            warn(f"{workspace.shown(path)} is passed over: {error.problems[0].cause}")
            continue
        if gate in (None, decision.gate):
            yield workspace.shown(path), decision
