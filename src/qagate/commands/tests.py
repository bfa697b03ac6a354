"""Lists the tests, and proposes quarantines for the flaky ones."""

import time
from collections.abc import Collection, Sequence
from dataclasses import replace

from qagate.checks.kind import judge_of
from qagate.commands.confirm import basis, write_draft
from qagate.commands.verify import prepare
from qagate.engine.case import Case
from qagate.model.draft import Draft, ProposedWaiver
from qagate.model.listing import ListedTest
from qagate.model.values import DAY, plural, time_text
from qagate.model.waivers import QUARANTINE
from qagate.project.opening import Project
from qagate.text.globs import id_matcher
from qagate.views.listing import listed_tests, worst_first

_QUARANTINE_DAYS = 30


def list_tests(project: Project, glob: str | None = None, filters: Collection[str] = ()) -> list[ListedTest]:
    """A test must pass every one of `filters`: failed, skipped, flaky and unlinked."""
    with prepare(project) as prepared:
        for source in prepared.request.inputs:
            source.keeps_names = True
        case = Case(replace(prepared.request, base=None), prepared.world, judge_of)
        tests = [test for test in listed_tests(case, glob or "*") if _traits(test).issuperset(filters)]
    return worst_first(tests) if "flaky" in filters else tests


def write_quarantines(project: Project, tests: Sequence[ListedTest], path: str) -> Draft:
    """For those of the tests that no quarantine in force covers yet."""
    now, repo = time.time(), project.workspace.repo
    globs = [
        one.subject for one, _ in project.setup.waivers if one.code == QUARANTINE and not one.expired(now)
    ]
    author = (repo and repo.ask("config", "user.name")) or "maintainers"
    waivers = {
        test.id: ProposedWaiver(
            code=QUARANTINE,
            subject=test.id,
            owner=_owner(project, test) or author,
            expires=time_text(now + _QUARANTINE_DAYS * DAY)[:10],
            reason=f"flaked on {test.history.flaked} of its last {plural(test.history.sources, 'source')}",
            confidence=round(test.history.flaked / test.history.sources, 2),
        )
        for test in tests
        if test.history.flaked and not any(id_matcher(glob)(test.id) for glob in globs)
    }
    draft = Draft(basis=basis(project, path), waivers=tuple(waivers.values()))
    write_draft(project, path, draft)
    return draft


def _traits(test: ListedTest) -> set[str]:
    traits = {
        test.outcome: True,
        "flaky": test.outcome == "flaky" or test.history.flaked,
        "unlinked": not test.scenarios,
    }
    return {name for name, has in traits.items() if has}


def _owner(project: Project, test: ListedTest) -> str | None:
    scenarios = (project.setup.catalog.scenarios[one.id.casefold()] for one in test.scenarios)
    return next((scenario.owner for scenario in scenarios if scenario.owner), None)
