"""Judges a project's evidence."""

from contextlib import AbstractContextManager

from qagate.checks.kind import file_kinds, judge_of
from qagate.engine.case import Case
from qagate.engine.decide import decide
from qagate.model.decision import Decision
from qagate.project.opening import Project
from qagate.project.request import Prepared, build_request


def verify(project: Project, now: float | None = None) -> Decision:
    with prepare(project, now) as prepared:
        return decide(prepared.request, prepared.world, judge_of)


def examine(project: Project) -> Case:
    """All that the engine works out on its way to a decision, for a command that needs more than that."""
    with prepare(project) as prepared:
        return Case(prepared.request, prepared.world, judge_of)


def prepare(project: Project, now: float | None = None) -> AbstractContextManager[Prepared]:
    check_files = {key: kind.gather(checks, project) for key, kind, checks in file_kinds(project.gate)}
    return build_request(project, check_files, now)
