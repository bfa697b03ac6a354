"""One finding for each group of tests that went, and the commit that says so if it was meant."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from os.path import commonprefix

from qagate.checks.comparison.differences import SuiteTest
from qagate.checks.comparison.pairs import Pair
from qagate.checks.shared.jobs import Job, how_to_get_base_run
from qagate.engine.checks import CheckCase
from qagate.engine.links import Linker
from qagate.engine.request import Base
from qagate.model.finding import Finding
from qagate.model.location import Location
from qagate.model.values import pairs_text, plural, some_of
from qagate.text.globs import id_matcher
from qagate.text.secrets import as_glob

TRAILER = "Drops-Tests"
_MOST_LINES = 3
_WHAT = {
    "tests-removed": ("has no result now", "have no result now"),
    "tests-skipped": ("is skipped now", "are skipped now"),
}
_UNDO = {"tests-removed": "put them back", "tests-skipped": "let them run"}


class Losses:
    def __init__(self, case: CheckCase, base: Base, pairs: Sequence[Pair]) -> None:
        self._case, self._base, self._pairs = case, base, pairs
        self._setup, gate = case.request.setup, case.request.gate
        # Nobody approves a line in a commit's message, and it never expires.
        is_trusting = case.request.basis.options.policy_from is None and gate.waiver_rules is None
        self._may_say_so = gate.drops_tests == "allow" or (gate.drops_tests is None and is_trusting)

    def findings(self, code: str, tests: Iterable[SuiteTest]) -> Iterator[Finding]:
        by_group = defaultdict(list)
        for test in sorted(tests):
            by_group[test.group].append(test)
        for group, own in by_group.items():
            yield self._finding(code, group, own)

    def _finding(self, code: str, group: str, tests: list[SuiteTest]) -> Finding:
        suites = dict.fromkeys(test.suite for test in tests)
        pairs = [pair for pair in self._pairs if pair.job.suite in suites]
        names = list(dict.fromkeys(test.name for test in tests))
        finding = Finding(
            code=code,
            effect="warn",
            subject=group,
            message=f"{plural(len(names), 'test')} that ran at {self._base.name} "
            f"{_WHAT[code][len(names) > 1]}: " + some_of(names),
            fix=f"{_UNDO[code]}; or, if it is meant, waive it",
            sources=tuple(Location(*pair.runs[0].key) for pair in pairs[:3]),
            suites=tuple(suite for suite in suites if suite in self._setup.policy.suites),
        )
        if not self._may_say_so:
            return finding
        if scenario := self._protecting(tests):
            return replace(finding, fix=f"{finding.fix}; a commit cannot drop the tests of {scenario}")
        commits = [self._commit_dropping(test, pairs) for test in tests]
        if all(commits):
            said = some_of([commit[:7] for commit in dict.fromkeys(commits) if commit])
            message = f"{finding.message}; the `{TRAILER}` line of {said} says so"
            return replace(finding, effect="waived", message=message, fix="check that this was meant")
        globs = (as_glob(glob, self._setup.policy.canaries) for glob in _globs_for(tests))
        lines = " ".join(f"-m {shlex.quote(f'{TRAILER}: {glob}')}" for glob in globs)
        say_so = f"say so in a commit's message: `git commit --allow-empty {lines}`"
        return replace(finding, fix=f"{_UNDO[code]}; or, if it is meant, {say_so}")

    def _commit_dropping(self, test: SuiteTest, pairs: Sequence[Pair]) -> str | None:
        for pair in pairs:
            for said in self._case.world.commit_lines(TRAILER, pair.base.commit):
                if id_matcher(said.text)(test.id):
                    return said.commit
        return None

    def _protecting(self, tests: Sequence[SuiteTest]) -> str | None:
        """A scenario that one of them is linked to, and that this gate lets nobody waive."""
        scenarios = self._setup.catalog.scenarios
        by_id = self._linker.by_test_ids([test.id for test in tests])
        keys = {key for found in by_id for key, _ in found.links}
        keys.update(key for test in tests for key in self._tagged.get(test, ()))
        waivable = self._setup.policy.waivable_priorities(self._case.request.gate)
        protected = (
            scenarios[key].id for key in sorted(keys) if scenarios[key].priority.casefold() not in waivable
        )
        return next(protected, None)

    @cached_property
    def _linker(self) -> Linker:
        return Linker(self._setup.catalog)

    @cached_property
    def _tagged(self) -> dict[SuiteTest, set[str]]:
        found: dict[SuiteTest, set[str]] = defaultdict(set)
        for pair in self._pairs:
            for alike in pair.before:
                known = self._setup.catalog.scenarios.keys() & alike.scenarios
                if known:
                    for test in alike.tests:
                        found[SuiteTest(pair.job.suite, test)] |= known
        return found


def missing_base(case: CheckCase, base: Base, job: Job, lacking: Sequence[Job]) -> Finding:
    """`lacking` are all the jobs with no base run. They are shown as one warning, so they have one fix."""
    where = f" with {pairs_text(job.env)}" if job.env else ""
    return Finding(
        code="base-missing",
        effect="warn",
        subject=job.suite,
        message=f"no whole run of `{job.suite}`{where} tested {base.name} or a commit behind it, "
        "so a test that was removed would go unseen",
        fix=how_to_get_base_run(case, base, lacking),
        sources=case.request.setup.places("suites", job.suite),
    )


def hidden_base(case: CheckCase, base: Base) -> Finding:
    return Finding(
        code="base-missing",
        effect="warn",
        subject=base.name,
        message=f"this shallow clone hides where this code and {base.name} part, so nothing was compared",
        fix=how_to_get_base_run(case, base, ()),
    )


def _globs_for(tests: Sequence[SuiteTest]) -> list[str]:
    """One for each function while they are few: `test_*` would excuse later losses until the next release."""
    by_function = defaultdict(list)
    for test in tests:
        by_function[test.name.partition("[")[0]].append(test)
    return list(map(_glob_for, by_function.values() if len(by_function) <= _MOST_LINES else [tests]))


def _glob_for(tests: Sequence[SuiteTest]) -> str:
    """One that matches these tests, and few others."""
    start = commonprefix([test.id for test in tests])  # noqa: RUF071 - these are no paths.
    return start if len({test.id for test in tests}) == 1 else f"{start}*"
