"""Which catalog and policy entries differ between two versions of those files."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from qagate.config.catalog import parse_catalog
from qagate.config.policy import parse_policy
from qagate.config.rules import RuledCatalog, giving_rules
from qagate.config.text import Fetched
from qagate.engine.world import EntryChanges
from qagate.model.catalog import CatalogFile, Scenario
from qagate.model.policy import Suite
from qagate.model.rules import CatalogRule
from qagate.model.setup import Setup

# None stands for a file that is absent.
_Versions = Iterable[Fetched | None]
# Before, and after.
RulesPair = tuple[list[CatalogRule], list[CatalogRule]]


class _Entries(NamedTuple):
    """By key: each scenario as it is written, the same with what rules give it, and its criteria's texts."""

    written: Mapping[str, Scenario]
    scenarios: Mapping[str, Scenario]
    criteria: Mapping[str, set[str]]


def rules_in(before: _Versions, after: _Versions) -> RulesPair:
    """Those that give anything, in two versions of the policy. Raises InputError if one is not valid."""
    old, new = (
        [rule for file in files if file for rule in giving_rules(parse_policy(file)[0].rules)]
        for files in (before, after)
    )
    return old, new


def changed_scenarios(setup: Setup, rules: RulesPair, before: _Versions, after: _Versions) -> EntryChanges:
    """The files are the catalogs that differ. Raises InputError if one is not valid."""
    has_rules = setup.policy.rules is not None
    versions = [
        {file.path: parse_catalog(file, has_rules=has_rules).content for file in files if file}
        for files in (before, after)
    ]
    if not any(versions) and rules[0] == rules[1]:
        return EntryChanges()
    # A criterion or a rule in one file bears on the scenarios of another, which may not have changed.
    others = [one for path, one in setup.catalog.files.items() if all(path not in own for own in versions)]
    old, new = (_entries([*others, *own.values()], given) for own, given in zip(versions, rules, strict=True))
    everything = old.scenarios.keys() | new.scenarios.keys()
    edited = {key for key in everything if old.scenarios.get(key) != new.scenarios.get(key)}
    respecified = {key for key in old.scenarios if old.criteria.get(key) != new.criteria.get(key)}
    keys = sorted(edited | respecified)
    covers = {key: one.covers for key, one in old.scenarios.items() if not one.retired}
    return EntryChanges(
        scenarios=tuple((key, covers.get(key, ())) for key in keys),
        bookkeeping=tuple(
            key
            for key in sorted(edited - respecified)
            if key not in old.scenarios or _asks(old.scenarios[key]) == _asks(new.scenarios.get(key))
        ),
        elsewhere=tuple(
            (key, "criterion" if key in respecified else "rule")
            for key in keys
            if old.written.get(key) == new.written.get(key)
        ),
    )


def changed_suites(before: _Versions, after: _Versions) -> EntryChanges:
    old, new = _suites_in(before), _suites_in(after)
    names = sorted(name for name in old.keys() | new.keys() if _runs(old.get(name)) != _runs(new.get(name)))
    return EntryChanges(
        suites=tuple(names), paths=tuple((name, old[name].paths) for name in names if name in old)
    )


def _entries(files: Sequence[CatalogFile], rules: Sequence[CatalogRule]) -> _Entries:
    written = {scenario.key: scenario for file in files for scenario in file.scenarios}
    criteria = defaultdict(set)
    for criterion in (one for file in files for need in file.requirements for one in need.criteria):
        # Wrapping a line at another word changes nothing that it says.
        if text := " ".join(criterion.text.split()):
            for name in criterion.scenarios:
                criteria[name.casefold()].add(text)
    return _Entries(written, RuledCatalog(written, rules).entries() if rules else written, criteria)


def _asks(scenario: Scenario | None) -> Scenario | None:
    """Without what says only who cares about it, which tests are its own, and what a person does."""
    return scenario and replace(scenario, priority="", owner="", slices=(), tests=(), steps=())


def _runs(suite: Suite | None) -> Suite | None:
    """Without what bears only on how its runs are judged or scheduled."""
    return suite and replace(suite, tolerate_exit=(), min_tests=1, timeout=None, cost=1, approval=False)


def _suites_in(files: _Versions) -> dict[str, Suite]:
    return {name: suite for file in files if file for name, suite in parse_policy(file)[0].suites.items()}
