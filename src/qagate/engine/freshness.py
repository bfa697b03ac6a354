"""Whether a source differs from the candidate in anything that matters."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import field
from functools import cache, cached_property
from typing import NamedTuple

from qagate.engine.suite_paths import Claims
from qagate.engine.world import EntryChanges, FileChange, Source, World
from qagate.model.deferred import dataclass
from qagate.model.setup import Setup
from qagate.model.values import some_of
from qagate.text.patterns import PatternIndex, matcher

_FILES_NAMED = 20
_PARTS_OF_ENTRY = {
    None: "its entry in the catalog",
    "criterion": "an acceptance criterion of its scenario",
    "rule": "what the policy's rules give its scenario",
}


class Shortfall(NamedTuple):
    """Why evidence does not count, as a clause, and what to do about it if running it again will not do."""

    why: str
    fix: str | None = None
    files: tuple[str, ...] = ()


class Tested(NamedTuple):
    """What a record is evidence of, as far as that decides which changes matter to it."""

    # The scenario's key, or None for a result that is linked to none.
    scenario: str | None
    suite: str | None
    # The files outside the suite's `paths` that its run loaded.
    loaded: tuple[str, ...] = ()
    is_manual: bool = False


@dataclass(frozen=True, eq=False)
class SourceChanges:
    """How one source differs from the candidate, sorted by whom it matters to."""

    problem: str | None = None
    changed: tuple[str, ...] = ()
    uncovered: tuple[str, ...] = ()
    by_scenario: Mapping[str, list[str]] = field(default_factory=dict)
    # None means all of them.
    scenario_entries: frozenset[str] | None = frozenset()
    suite_entries: frozenset[str] | None = frozenset()
    entries: EntryChanges = field(default_factory=EntryChanges)

    @cached_property
    def elsewhere(self) -> dict[str, str]:
        return dict(self.entries.elsewhere)


class Freshness:
    """`exempt` files never matter. Each of `allowed` is a change that a waiver lets through, by its index."""

    def __init__(
        self, setup: Setup, world: World, exempt: frozenset[str], allowed: Mapping[FileChange, int]
    ) -> None:
        self._setup, self._world, self._exempt = setup, world, exempt
        self._config = setup.repo_paths("policy", "catalog")
        self._allowed: dict[tuple[str, str | None], list[tuple[str | None, int]]] = defaultdict(list)
        for change, waiver in allowed.items():
            self._allowed[change.path, change.before].append((change.after, waiver))
        self._changes: dict[Source, SourceChanges] = {}
        self._claims, self._suite_files = cache(self._find_claims), cache(self._find_suite_files)
        self._covered = cache(self._find_covered)
        # The files that each waiver has carried evidence across.
        self.carried: dict[int, set[str]] = defaultdict(set)

    def changes(self, source: Source) -> SourceChanges:
        if source not in self._changes:
            self._changes[source] = self._measure(source)
        return self._changes[source]

    def shortfall(self, changes: SourceChanges, tested: Tested) -> Shortfall | None:
        """Why a record from this source is stale."""
        if changes.problem:
            return Shortfall(changes.problem)
        scenario, suite = tested.scenario, tested.suite
        if changes.changed and (files := self._files(changes, tested)):
            verb = "has" if len(files) == 1 else "have"
            is_complete = files is changes.changed or len(files) < 4
            named = some_of(files) if is_complete else f"{files[0]} and others"
            return Shortfall(f"{named} {verb} changed since", files=files[:_FILES_NAMED])
        if scenario and changes.scenario_entries is None:
            return Shortfall(
                "the catalog has changed since, and the version that was tested cannot be read here"
            )
        if scenario in (changes.scenario_entries or ()) and (
            tested.is_manual or scenario not in changes.entries.bookkeeping
        ):
            return Shortfall(f"{_PARTS_OF_ENTRY[changes.elsewhere.get(scenario or '')]} has changed since")
        if suite in (self._setup.policy.suites if changes.suite_entries is None else changes.suite_entries):
            return Shortfall(f"the policy's entry for the suite `{suite}` has changed since")
        return None

    def deciding_file(self, changes: SourceChanges, suite: str | None) -> str | None:
        """A changed file that alone would make any run of the suite stale for every scenario."""
        waived = {path for path, _ in self._allowed}
        files = (path for path in changes.uncovered if path not in waived and self.matters_to(suite, path))
        return next((path for path in files if not self._coverage.owners(path)), None)

    def matters_to(self, suite: str | None, path: str) -> bool:
        """By the policy as it is now."""
        if path in self._config:
            return path in self._setup.repo_paths("policy")
        owners = self._claimants.owners(path) if suite in self.paths else ()
        return self.matters(path) and (not owners or suite in owners)

    def matters(self, path: str) -> bool:
        # An ignored folder may hold the catalog, and a scenario that changed still needs new evidence.
        if path in self._config:
            return True
        return path not in self._exempt and not matcher(self._setup.policy.freshness.ignore)(path)

    @cached_property
    def unmatched(self) -> frozenset[str]:
        scenarios = self._setup.catalog.scenarios.values()
        patterns = {pattern for s in scenarios for pattern in s.covers if not pattern.startswith("!")}
        return frozenset(self._world.unmatched(tuple(sorted(patterns))) if patterns else ())

    @cached_property
    def unmatched_paths(self) -> frozenset[str]:
        suites = self._setup.policy.suites.values()
        patterns = {pattern for one in suites for pattern in one.paths if not pattern.startswith("!")}
        return frozenset(self._world.unmatched(tuple(sorted(patterns))) if patterns else ())

    @cached_property
    def paths(self) -> dict[str, tuple[str, ...]]:
        """By suite. One with a mistyped pattern is left out, so that every file matters to it."""
        return {
            name: suite.paths
            for name, suite in self._setup.policy.suites.items()
            if not all(one.startswith("!") for one in suite.paths)
            and self.unmatched_paths.isdisjoint(suite.paths)
        }

    @cached_property
    def _claimants(self) -> PatternIndex:
        return PatternIndex(self.paths)

    def _files(self, changes: SourceChanges, tested: Tested) -> tuple[str, ...]:
        """Changed files that matter to it; not always all of them."""
        scenario = tested.scenario or ""
        by_covers = scenario in self._covers
        if tested.suite in self.paths:
            return (
                self._suite_files(changes, tested.suite, by_covers)
                or tuple(self._covered(changes).get(scenario, ()))
                or tuple(changes.by_scenario.get(scenario, ()))
                or tuple(sorted(set(tested.loaded).intersection(changes.changed) if tested.loaded else ()))
            )
        if by_covers:
            return (*changes.by_scenario.get(scenario, ()), *changes.uncovered[: _FILES_NAMED + 1])
        return changes.changed

    def _find_claims(self, changes: SourceChanges) -> Claims:
        return Claims(self.paths, changes.changed, changes.entries)

    def _find_suite_files(self, changes: SourceChanges, suite: str, only_uncovered: bool) -> tuple[str, ...]:
        files = self._claims(changes).files_of(suite)
        return tuple(sorted(set(files).intersection(changes.uncovered))) if only_uncovered else files

    def _find_covered(self, changes: SourceChanges) -> dict[str, list[str]]:
        """What each scenario covers matters to it, whatever the scope and whatever its suite claims."""
        index = PatternIndex({key: one.covers for key, one in self._setup.catalog.scenarios.items()})
        covered = defaultdict(list)
        for path in changes.changed:
            for key in index.owners(path):
                covered[key].append(path)
        return covered

    @cached_property
    def _covers(self) -> dict[str, tuple[str, ...]]:
        if self._setup.policy.freshness.scope != "covers":
            return {}
        covers = {
            key: tuple(pattern for pattern in scenario.covers if pattern not in self.unmatched)
            for key, scenario in self._setup.catalog.scenarios.items()
        }
        return {key: own for key, own in covers.items() if not all(p.startswith("!") for p in own)}

    @cached_property
    def _coverage(self) -> PatternIndex:
        return PatternIndex(self._covers)

    @cached_property
    def _lost_coverage(self) -> PatternIndex:
        """With the patterns that match nothing, since that may be because their files were deleted."""
        covers = {key: self._setup.catalog.scenarios[key].covers for key in self._covers}
        return PatternIndex({key: own for key, own in covers.items() if own != self._covers[key]})

    def _measure(self, source: Source) -> SourceChanges:
        comparison = self._world.compare(source)
        if comparison.problem:
            return SourceChanges(comparison.problem)
        paths = [c.path for c in comparison.changes if self.matters(c.path) and not self._carry(c)]
        entries = EntryChanges() if self._config.isdisjoint(paths) else self._world.entry_changes(source)
        changed = tuple(path for path in paths if path not in self._config)
        uncovered, by_scenario = self._by_owner(changed, entries)
        return SourceChanges(
            None,
            changed,
            uncovered,
            by_scenario,
            None if entries.scenarios is None else frozenset(key for key, _ in entries.scenarios),
            None if entries.suites is None else frozenset(entries.suites),
            entries,
        )

    def _by_owner(
        self, changed: Sequence[str], entries: EntryChanges
    ) -> tuple[tuple[str, ...], dict[str, list[str]]]:
        if not changed or not self._covers or entries.scenarios is None:
            return tuple(changed), {}
        earlier = dict(entries.scenarios)
        earlier_coverage = PatternIndex(earlier)
        uncovered, by_scenario = [], defaultdict(list)
        for path in changed:
            owners = self._coverage.owners(path)
            # Covered only if the catalog said so in both revisions: a new pattern excuses no old result.
            if any(key not in earlier for key in owners) or (owners and earlier_coverage.owners(path)):
                for key in {*owners, *self._lost_coverage.owners(path)}:
                    by_scenario[key].append(path)
            else:
                uncovered.append(path)
        return tuple(uncovered), by_scenario

    def _carry(self, change: FileChange) -> bool:
        """Whether waivers, alone or one after another, allow exactly this change."""
        routes: list[tuple[str | None, tuple[int, ...]]] = [(change.before, ())]
        seen = {change.before}
        for content, waivers in routes:
            for after, waiver in self._allowed.get((change.path, content), ()):
                if after == change.after:
                    for used in (*waivers, waiver):
                        self.carried[used].add(change.path)
                    return True
                if after not in seen:
                    seen.add(after)
                    routes.append((after, (*waivers, waiver)))
        return False
