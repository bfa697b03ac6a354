"""What can be wrong with a policy's `levels` and `rules`. A slip there would ask for too little."""

from collections.abc import Iterable, Iterator

from qagate.config.catalog import PATTERN_FIX, ask_faults, joined_names, pattern_fault, unknown_scenario
from qagate.config.policy import checks_in
from qagate.config.rules import Conflict, RuledCatalog, manual_levels
from qagate.config.yaml_tree import Tree
from qagate.model.catalog import Catalog
from qagate.model.errors import Problem, nearest
from qagate.model.location import Location
from qagate.model.matrix import NO_MATRIX
from qagate.model.policy import Policy
from qagate.model.rules import CatalogRule


def rule_problems(policy: Policy, tree: Tree) -> Iterator[Problem]:
    """Those that need no catalog to be seen."""
    if policy.rules and not policy.catalog:
        fix = "name one under `catalog`, or remove this key"
        yield Problem("`rules` needs a catalog, and the policy has none", fix, tree.at("rules"))
    for index, rule in enumerate(policy.rules or ()):
        for key, cause, fix in _faults(rule):
            yield Problem(cause, fix, tree.at("rules", index, key))
        for name in rule.where.priority or ():
            if name.casefold() not in map(str.casefold, policy.priorities):
                at = tree.at("rules", index, "where", "priority")
                yield Problem(f"`{name}` is not a priority", nearest(name, policy.priorities), at)
    yield from _unknown_levels(policy, _levels_in_policy(policy, tree))


def selection_problems(
    policy: Policy, tree: Tree, catalog: Catalog, ruled: RuledCatalog
) -> Iterator[Problem]:
    rules, scenarios = policy.rules or (), catalog.scenarios
    slices = {name.casefold(): name for one in scenarios.values() for name in one.slices}
    slices |= {name.casefold(): name for rule in rules for name in rule.slices}
    for index, (rule, keys) in enumerate(zip(rules, ruled.selected, strict=True)):
        at = tree.at("rules", index, "where")
        problems = [
            Problem(f"no scenario is in the slice `{name}`", nearest(name, sorted(slices.values())), at)
            for name in rule.where.slice or ()
            if name.casefold() not in slices
        ]
        for name in rule.where.id or ():
            if not ruled.has_id(name):
                problems += _unmatched_id(name, catalog, at)
        yield from problems
        if not keys and not problems:
            yield Problem("this rule selects nothing", _why_nothing(rule, catalog), at)
        elif keys and rule.manual and not any(manual_levels(rule, scenarios[key]) for key in keys):
            cause = "manual: no scenario that this rule selects has such a level"
            yield Problem(cause, "write true, or some of their levels", tree.at("rules", index, "manual"))
    # One slip may bear on thousands of scenarios, and is told once.
    for conflict in {one.rule: one for one in reversed(ruled.conflicts)}.values():
        yield _conflict_problem(conflict, tree, catalog)


def catalog_level_problems(policy: Policy, catalog: Catalog) -> Iterator[Problem]:
    named = (
        (level, catalog.place("scenario", key))
        for key, scenario in catalog.scenarios.items()
        for level in dict.fromkeys((*scenario.levels, *(level for _, level in scenario.tests)))
    )
    return _unknown_levels(policy, named)


def _faults(rule: CatalogRule) -> Iterator[tuple[str, str, str]]:
    """The key, cause and fix of each."""
    yield from ask_faults(rule)
    if rule.manual is False:
        yield "manual", "a rule can only add to a scenario, so `manual: false` does nothing", "remove it"
    elif not (rule.asks_anything or rule.gives):
        yield "where", "this rule asks for nothing", "add a key such as `expect`, `facts` or `matrix`"
    for key in rule.gives:
        if key != "manual" and rule.where.level:
            cause = (
                f"`{key}` belongs to a whole scenario, and `where.level` selects only some of its obligations"
            )
            yield key, cause, "move it to a rule that selects by `id`, `priority` or `slice`"
    if fault := pattern_fault(rule.covers):
        yield "covers", fault, PATTERN_FIX
    yield from joined_names("slices", rule.slices)


def _levels_in_policy(policy: Policy, tree: Tree) -> Iterator[tuple[str | None, Location]]:
    for name, suite in policy.suites.items():
        yield suite.level, tree.at("suites", name, "level")
    for check, keys in checks_in(policy):
        yield check.level, tree.at(*keys, "level")
    for index, rule in enumerate(policy.rules or ()):
        yield from ((level, tree.at("rules", index, "where", "level")) for level in rule.where.level or ())
        yield from ((level, tree.at("rules", index, "tests")) for _, level in rule.tests)
        if not isinstance(rule.manual, bool):
            yield from ((level, tree.at("rules", index, "manual")) for level in rule.manual)


def _unknown_levels(policy: Policy, named: Iterable[tuple[str | None, Location]]) -> Iterator[Problem]:
    if not policy.levels:
        return
    known = set(map(str.casefold, policy.levels))
    for level, at in named:
        if level and level.casefold() not in known:
            yield Problem(f"`{level}` is not one of the policy's `levels`", nearest(level, policy.levels), at)


def _unmatched_id(name: str, catalog: Catalog, at: Location) -> Iterator[Problem]:
    if "*" not in name and "?" not in name:
        yield from unknown_scenario(catalog, name, at)
    else:
        ids = (one.id for one in catalog.scenarios.values())
        yield Problem(f"no id matches `{name}`, so it selects nothing", nearest(name, ids), at)


def _why_nothing(rule: CatalogRule, catalog: Catalog) -> str:
    scenarios = catalog.scenarios.values()
    levels = {level.casefold(): level for one in scenarios for level in one.levels}
    if rule.where.level and rule.where.levels.isdisjoint(levels):
        level = rule.where.level[0]
        return f"no scenario has the level `{level}`; {nearest(level, levels.values())}"
    return "a scenario must meet every key of `where`; correct them, or remove the rule"


def _conflict_problem(conflict: Conflict, tree: Tree, catalog: Catalog) -> Problem:
    scenario = conflict.scenario
    places = [tree.at("rules", index, "matrix") for index in conflict.earlier]
    if scenario.matrix != NO_MATRIX:
        places.insert(0, catalog.place("scenario", scenario.id))
    return Problem(
        f"this matrix conflicts with the one that `{scenario.id}` has from {' and '.join(map(str, places))}: "
        f"{conflict.cause}",
        "make them agree, or narrow this rule's `where`",
        tree.at("rules", conflict.rule, "matrix"),
    )
