"""Which catalog and policy entries differ between two versions of those files."""

from collections.abc import Iterable
from dataclasses import replace

from qagate.config.catalog import parse_catalog
from qagate.config.policy import parse_policy
from qagate.config.text import Fetched
from qagate.engine.world import EntryChanges
from qagate.model.catalog import Scenario
from qagate.model.policy import Suite

# None stands for a file that is absent.
Files = Iterable[Fetched | None]


def changed_scenarios(before: Files, after: Files) -> EntryChanges:
    """Raises InputError if a file is not valid."""
    old, new = scenarios_in(before), scenarios_in(after)
    keys = sorted(key for key in old.keys() | new.keys() if old.get(key) != new.get(key))
    return EntryChanges(
        scenarios=tuple(
            (key, old[key].covers if key in old and not old[key].retired else ()) for key in keys
        ),
        bookkeeping=tuple(key for key in keys if key not in old or _asks(old[key]) == _asks(new.get(key))),
    )


def changed_suites(before: Files, after: Files) -> EntryChanges:
    old, new = _suites_in(before), _suites_in(after)
    names = sorted(name for name in old.keys() | new.keys() if _runs(old.get(name)) != _runs(new.get(name)))
    return EntryChanges(
        suites=tuple(names), paths=tuple((name, old[name].paths) for name in names if name in old)
    )


def _asks(scenario: Scenario | None) -> Scenario | None:
    """Without what says only who cares about it, and which tests are its own."""
    return scenario and replace(scenario, priority="", owner="", slices=(), tests=())


def _runs(suite: Suite | None) -> Suite | None:
    """Without what bears only on how its runs are judged or scheduled."""
    return suite and replace(suite, tolerate_exit=(), min_tests=1, timeout=None, cost=1, approval=False)


def scenarios_in(files: Files) -> dict[str, Scenario]:
    return {s.key: s for file in files if file for s in parse_catalog(file).content.scenarios}


def _suites_in(files: Files) -> dict[str, Suite]:
    return {name: suite for file in files if file for name, suite in parse_policy(file)[0].suites.items()}
