"""Finds the decision to explain."""

import os

from qagate.model.decision import Decision
from qagate.project.opening import Folder
from qagate.store import decisions
from qagate.world.workspace import Workspace


def load_decision(path: str | os.PathLike[str] | None = None, cwd: Folder = None) -> Decision:
    """The one in a file, or else the last that was saved."""
    workspace = Workspace(cwd)
    return decisions.load(decisions.latest(workspace.root) if path is None else workspace.cwd / path)
