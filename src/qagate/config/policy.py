"""The policy file, and the names in it that must lead somewhere."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from qagate.checks.registry import KINDS
from qagate.config.catalog import PATTERN_FIX, pattern_fault, unknown_scenario
from qagate.config.text import Fetched
from qagate.config.validation import validated
from qagate.config.yaml_tree import Keys, Tree, parse_yaml
from qagate.model.catalog import Catalog
from qagate.model.check import Check, FixedChecks
from qagate.model.codes import CODES
from qagate.model.errors import Problem, nearest
from qagate.model.limits import MATRIX_CELLS
from qagate.model.policy import Gate, Policy


def parse_policy(file: Fetched) -> tuple[Policy, Tree]:
    tree = parse_yaml(file.text(), file.path)
    return validated(Policy, tree, "policy"), tree


def policy_problems(policy: Policy, tree: Tree) -> Iterator[Problem]:
    if not policy.priorities:
        yield Problem("there are no priorities", "list them, the highest first", tree.at("priorities"))
    if fault := pattern_fault(policy.freshness.ignore):
        yield Problem(fault, "write it as in .gitignore", tree.at("freshness", "ignore"))
    for name, gate in policy.gates.items():
        yield from _gate_problems(policy, gate, tree, name)
    for check, keys in checks_in(policy):
        for key, patterns in check.source_patterns().items():
            if fault := pattern_fault(patterns):
                yield Problem(fault, PATTERN_FIX, tree.at(*keys, key))
    for name, suite in policy.suites.items():
        if fault := pattern_fault(suite.paths):
            yield Problem(fault, PATTERN_FIX, tree.at("suites", name, "paths"))
        yield from _unknown_suites(policy, suite.needs, tree, "suites", name, "needs")
    try:
        TopologicalSorter({name: suite.needs for name, suite in policy.suites.items()}).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        at = tree.at("suites", cycle[0], "needs")
        yield Problem(f"`needs` goes in a circle: {' needs '.join(cycle)}", "remove one of those needs", at)


def problems_since_2(policy: Policy, tree: Tree) -> Iterator[Problem]:
    for check, keys in checks_in(policy):
        for mistake in check.mistakes_since_2():
            yield Problem(
                mistake.cause, "correct it; see `qagate schema policy`", tree.at(*keys, *mistake.keys)
            )


def check_problems(policy: Policy, tree: Tree, catalog: Catalog) -> Iterator[Problem]:
    for name, gate in policy.gates.items():
        for scenario in catalog.scenarios.values():
            if not scenario.matrix.fits_over(gate.matrix):
                yield Problem(
                    f"with the matrix of the gate `{name}`, `{scenario.id}` has more cells "
                    f"than the limit of {MATRIX_CELLS:,}",
                    "list the scenario's cells one by one, which takes the gate's matrix out of it",
                    catalog.place("scenario", scenario.id),
                )
    for check, keys in checks_in(policy):
        if check.scenario:
            yield from unknown_scenario(catalog, check.scenario, tree.at(*keys, "scenario"))


def checks_in(policy: Policy) -> Iterator[tuple[Check, Keys]]:
    """Each check of each gate, with the keys that lead to it."""
    for name, gate in policy.gates.items():
        for kind, checks in gate.checks_by_kind:
            yield from ((check, ("gates", name, kind.key, index)) for index, check in enumerate(checks))


def fixed_checks(policy: Policy, tree: Tree) -> FixedChecks:
    found: FixedChecks = {}
    for key in (kind.key for kind in KINDS if kind.is_fixed_in_advance):
        for name, gate in policy.gates.items():
            if getattr(gate, key):
                found.setdefault(key, {})[name] = tree.data["gates"][name][key]
    return found


def _gate_problems(policy: Policy, gate: Gate, tree: Tree, name: str) -> Iterator[Problem]:
    known = {priority.casefold() for priority in policy.priorities}
    for key, priorities in (("require", gate.require), ("waivable", gate.waivable)):
        for index, priority in enumerate(priorities or ()):
            if priority.casefold() not in known:
                at = tree.at("gates", name, key, index)
                yield Problem(f"`{priority}` is not a priority", nearest(priority, policy.priorities), at)
    yield from _unknown_suites(policy, gate.suites, tree, "gates", name, "suites")
    for index, code in enumerate(gate.block):
        if code not in CODES:
            yield Problem(
                f"`{code}` is not a finding code",
                nearest(code, CODES),
                tree.at("gates", name, "block", index),
            )
    for key, values in gate.each.items():
        at = tree.at("gates", name, "each", key)
        if not values:
            yield Problem(f"each: `{key}` has no values", "list those that must be tested", at)
        elif joined := next((value for value in values if "," in value), None):
            yield Problem(f"each: `{joined}` is read as one value", f"write a list: [{joined}]", at)
    # Without a catalog these would ask for nothing, and whoever wrote them believes otherwise.
    for key in ("require", "requirements", "risks", "regression", "each"):
        if getattr(gate, key) and not policy.catalog:
            fix = "name one under `catalog`, or remove this key"
            yield Problem(
                f"`{key}` needs a catalog, and the policy has none", fix, tree.at("gates", name, key)
            )


def _unknown_suites(policy: Policy, names: tuple[str, ...], tree: Tree, *keys: str) -> Iterator[Problem]:
    for index, name in enumerate(names):
        if name not in policy.suites:
            yield Problem(f"there is no suite `{name}`", nearest(name, policy.suites), tree.at(*keys, index))
