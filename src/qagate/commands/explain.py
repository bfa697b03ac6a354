"""Finds the decision to explain."""

import os

from qagate.commands.tests import list_tests
from qagate.model.decision import Decision
from qagate.model.errors import InputError
from qagate.model.listing import ListedTest
from qagate.project.evidence import STDIN
from qagate.project.opening import Folder, open_project
from qagate.store import decisions
from qagate.world.workspace import Workspace


def load_decision(path: str | os.PathLike[str] | None = None, cwd: Folder = None) -> Decision:
    """The one in a file, or else the last that was saved."""
    workspace = Workspace(cwd)
    return decisions.load(decisions.latest(workspace.root) if path is None else workspace.cwd / path)


def listed_as(decision: Decision, subject: str, cwd: Folder = None) -> list[ListedTest]:
    """From the evidence that the decision was made from, as it is now."""
    options, here = decision.basis.options, Workspace(cwd)
    if STDIN in options.inputs:
        return []
    try:
        project = open_project(options, (here.top or here.cwd) / decision.basis.folder)
        return list_tests(project, subject) or list_tests(project, f"*::{subject}")
    except InputError:
        return []
