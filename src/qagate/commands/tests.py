"""Lists the tests that the evidence and the past know of."""

from collections.abc import Collection
from dataclasses import replace

from qagate.checks.kind import judge_of
from qagate.commands.verify import prepare
from qagate.engine.case import Case
from qagate.model.listing import ListedTest
from qagate.project.opening import Project
from qagate.views.listing import listed_tests, worst_first


def list_tests(project: Project, glob: str | None = None, filters: Collection[str] = ()) -> list[ListedTest]:
    """A test must pass every one of `filters`: failed, skipped, flaky and unlinked."""
    with prepare(replace(project, has_base=False)) as prepared:
        for source in prepared.request.inputs:
            source.keeps_names = True
        case = Case(prepared.request, prepared.world, judge_of)
        tests = [test for test in listed_tests(case, glob or "*") if _traits(test).issuperset(filters)]
    return worst_first(tests) if "flaky" in filters else tests


def _traits(test: ListedTest) -> set[str]:
    traits = {
        test.outcome: True,
        "flaky": test.outcome == "flaky" or test.history.flaked,
        "unlinked": not test.scenarios,
    }
    return {name for name, has in traits.items() if has}
