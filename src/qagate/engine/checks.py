"""How the engine meets a kind of check. Each check ends as one ordinary result, plus findings of its own."""

import posixpath
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

import orjson

from qagate.checks.registry import KIND_OF_RECORD, KINDS, Registration
from qagate.engine.group import Group
from qagate.engine.links import settled
from qagate.engine.past import Past
from qagate.engine.request import Input, Request
from qagate.engine.run_tally import RunTally
from qagate.engine.tally import HeldRecord
from qagate.engine.validity import Validity, ValidityRules
from qagate.engine.ways_out import without_gone_scratch
from qagate.engine.world import World, source_of
from qagate.model.finding import Finding
from qagate.model.location import Location
from qagate.model.records import Record, Result, Run, ledger_type
from qagate.model.values import Pairs
from qagate.text.report_paths import ReportPlace


class CheckResult(NamedTuple):
    """It fails if any finding blocks. `at` is its evidence, or its place in the policy if it has none."""

    name: str
    scenario: str | None
    level: str | None
    findings: tuple[Finding, ...]
    at: Location
    validity: Validity = Validity()
    # What all its evidence shares, so that it can prove one cell of a matrix.
    env: Mapping[str, str] = {}
    commit: str | None = None
    # If not, it can still prove its scenario, but it is not counted and does not answer `no-results`.
    is_test: bool = True


class CheckCase(NamedTuple):
    """What a kind's judge may look at."""

    key: str
    request: Request
    # The records of every kind, and the runs that hold them.
    records: Sequence[HeldRecord]
    runs: Collection[RunTally]
    validity_rules: ValidityRules
    world: World
    past: Past

    def in_policy(self, index: int, *keys: str) -> tuple[Location, ...]:
        """Where the policy states the check at this index."""
        return self.request.setup.places("gates", self.request.gate_name, self.key, index, *keys)

    def in_source(self, path: str, line: int | None = None) -> Location:
        """`path` is from the repository's root, and a decision's places are from the current folder."""
        folder = self.request.basis.folder
        if folder != "." and not path.startswith(("/", "../")) and ":/" not in path:
            path = posixpath.relpath(f"/{path}", f"/{folder}")
        return Location(path, line)

    def checks_before(self, record: Record) -> Mapping[str, Sequence[Any]] | None:
        """By gate, this kind's checks as the policy stated them when a record was made.

        It is empty if the policy was as it is now, and None if that version cannot be read.
        """
        if record.run and self.key in record.run.fixed_checks:
            return record.run.fixed_checks[self.key]
        comparison, paths = self.validity_rules.comparison(record), self.request.setup.repo_paths("policy")
        if not (record.commit and comparison and any(one.path in paths for one in comparison.changes)):
            return {}
        stated = self.world.fixed_checks(source_of(record.commit, record.run))
        return None if stated is None else orjson.loads(stated).get(self.key, {})

    def place_of(self, source: Input, record: Record) -> ReportPlace:
        """For `World.resolve`, once the report's roots are added."""
        if record.run:
            return ReportPlace(folder=record.run.folder or ".")
        return ReportPlace(folder=self.request.basis.folder, report=source.repo_path)


class Checked(NamedTuple):
    results: Sequence[CheckResult]
    # What the decision keeps under the kind's key.
    figures: Any
    # What it found that belongs to no check.
    findings: Sequence[Finding] = ()
    # A clause for the findings about some tests' failures, by suite and test id.
    notes: Mapping[tuple[str, str], str] = {}
    # Whether what it judged is evidence enough for a gate that has no tests.
    answers_no_results: bool = False
    # The suites, each in an env, whose records meet `min_tests` where the suite has no tests.
    answers_min_tests: Collection[tuple[str, Pairs]] = ()
    # The runs that exited with 1 because of something that it judged.
    explains_exit_of: Collection[Run] = ()


Judge = Callable[[Sequence[Any], CheckCase], Checked]
# Loads a kind. The engine is given this, so that it imports none.
JudgeOf = Callable[[Registration], Judge]


def run_checks(case: CheckCase, judge_of: JudgeOf) -> dict[str, Checked]:
    """By the key of each kind that the gate names, or that follows the base or its records."""
    asked = case.request.gate.checks_by_kind
    named = {kind.key for kind, _ in asked}
    checked = {}
    for kind, checks in (*asked, *((kind, ()) for kind in _following(case) if kind.key not in named)):
        runs = without_gone_scratch(case.runs, case.validity_rules) if kind.follows_base else case.runs
        checked[kind.key] = judge_of(kind)(checks, case._replace(key=kind.key, runs=runs))
        # A check that gave no result would pass in silence.
        assert not checks or len(checked[kind.key].results) == len(checks), kind.key
    return checked


def _following(case: CheckCase) -> list[Registration]:
    types = {type(held.record) for held in case.records} if case.request.rules >= 2 else set()
    present = {KIND_OF_RECORD[ledger_type(one)].key for one in types}
    return [
        kind
        for kind in KINDS
        if (kind.follows_base and case.request.base) or (kind.follows_records and kind.key in present)
    ]


def as_group(check: CheckResult) -> Group:
    blocker = next((finding for finding in check.findings if finding.effect == "block"), None)
    common = Result(
        status="failed" if blocker else "passed",
        message=blocker.message if blocker else None,
        level=check.level,
        env=check.env,
        commit=check.commit,
    )
    links = frozenset([(check.scenario.casefold(), None)] if check.scenario else [])
    group = Group(Input(check.at.path), common, settled(links, check.level), check.is_test)
    group.add(common, [check.name], [check.at.line or 0], ())
    # A test that happens to have the check's name is another test, and must not stand in for it.
    group.digests[0] = hash(("check", check.name, id(group)))
    return group
