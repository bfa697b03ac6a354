"""A required suite must have run, in each of its cells, with enough tests."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from qagate.engine.case import Case
from qagate.engine.group import Group, Place
from qagate.engine.results import digests_of
from qagate.engine.wording import place_text, run_command
from qagate.model.finding import Finding
from qagate.model.matrix import CellIndex
from qagate.model.values import Pairs, pairs_text, plural


def missing_suites(case: Case) -> Iterator[Finding]:
    for name in case.gate.suites:
        suite, counts = case.setup.policy.suites[name], _tests_by_cell(case, name)
        for cell in suite.matrix.cells:
            if (found := counts[cell]) < suite.min_tests:
                where = place_text(None, cell)
                yield Finding(
                    code="suite-missing",
                    subject=name + (f"[{pairs_text(cell)}]" if cell else ""),
                    message=f"the suite `{name}`{where} has {plural(found, 'fresh test')}, "
                    f"and needs {suite.min_tests:,}",
                    fix=run_command(case, (name,), cell) or f"run `{name}`{where}, and pass on its report",
                    sources=case.setup.places("suites", name),
                    suites=(name,),
                )


def _tests_by_cell(case: Case, suite: str) -> Counter[Pairs]:
    results = case.results
    groups: dict[Place, list[Group]] = defaultdict(list)
    for group in results.groups:
        failed = group.common.status == "failed" and not results.is_stale(group)
        if group.suite == suite and (failed or results.proves(group)):
            groups[group.place].append(group)
    cells = CellIndex(case.setup.policy.suites[suite].matrix.cells)
    counts: Counter[Pairs] = Counter()
    for (_, env), own in groups.items():
        counts.update(dict.fromkeys(cells.within(env), len(digests_of(own))))
    return counts
