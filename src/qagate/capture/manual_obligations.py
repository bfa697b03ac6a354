"""Which obligation a tester means. A result that would count for none is refused before it is written."""

import re
from collections.abc import Mapping

from qagate.config.catalog import unknown_scenario
from qagate.engine.demand import required
from qagate.engine.specs import ObligationSpec, specs
from qagate.model.catalog import Catalog, Scenario
from qagate.model.errors import InputError, nearest
from qagate.model.matrix import includes
from qagate.model.policy import Gate
from qagate.model.setup import Setup
from qagate.model.values import pairs, some_of


def find_obligation(setup: Setup, name: str, level: str | None, env: Mapping[str, str]) -> ObligationSpec:
    """The one obligation that these pick, with at most one level. Its cell gains any value for `each`."""
    scenario = _scenario(setup.catalog, name.strip())
    possible = _specs(setup, scenario)
    _check_level(scenario, level)
    dimensions = _dimensions(setup, possible, env)
    env = {key: value for key, value in env.items() if key not in dimensions}
    _check_env(scenario, possible, env)
    cell = pairs(env)
    at_level = [spec for spec in possible if not level or spec.is_at(level.casefold())]
    fitting = [spec for spec in at_level if spec.cell == cell] or [
        spec for spec in at_level if includes(spec.cell, cell)
    ]
    if len(fitting) == 1:
        return fitting[0].at_one_level(level)._replace(cell=pairs(dict(fitting[0].cell) | dimensions))
    choices = some_of([spec.id for spec in fitting or at_level], 8)
    if not fitting:
        raise InputError(f"{scenario.id} has no cell with that env", fix=f"pick one of {choices}")
    flags = ["--level L"] if len({spec.levels for spec in fitting}) > 1 else []
    keys = {key for spec in fitting for key, _ in set(spec.cell) ^ set(fitting[0].cell)}
    flags += [f"--env {key}=VALUE" for key in sorted(keys)]
    raise InputError(
        f"this could be any of {choices}", fix=f"say which was tested with {' and '.join(flags)}"
    )


def _scenario(catalog: Catalog, name: str) -> Scenario:
    if scenario := catalog.scenarios.get(name.casefold()):
        return scenario
    if not catalog.scenarios:
        fix = "list the scenario in a catalog that qagate.yaml names; `qagate init` starts one"
        raise InputError(f"there is no catalog, so no scenario `{name}`", fix=fix)
    if "@" in name or "[" in name:
        fix = "give the scenario's id, with --level and --env for the rest"
        raise InputError(f"`{name}` names an obligation, not a scenario", fix=fix)
    first = (key for key in catalog.scenarios if re.match(rf"{re.escape(key)}\W+\w", name.casefold()))
    if name.casefold() not in catalog.retired and any(first):
        fix = "record each scenario by itself, so that none is hidden in a group"
        raise InputError(f"`{name}` is a range or list of ids", fix=fix)
    raise InputError.of(unknown_scenario(catalog, name, None))


def _specs(setup: Setup, scenario: Scenario) -> list[ObligationSpec]:
    """A result serves every gate, so the cells of each gate that requires the scenario will do."""
    gates = setup.policy.all_gates
    certain = [gate for name, gate in gates.items() if scenario.key in required(setup, name, None)]
    # A change or a signal can make any gate require it.
    chosen = certain or [Gate(), *gates.values()]
    return list({spec.id: spec for gate in chosen for spec in specs(scenario, gate, True)}.values())


def _dimensions(setup: Setup, possible: list[ObligationSpec], env: Mapping[str, str]) -> dict[str, str]:
    """The part of an env that is for some gate's `each`, and not for the scenario's matrix."""
    in_matrix = {key for spec in possible for key, _ in spec.cell}
    found = {}
    for key, value in env.items():
        values = [one for gate in setup.policy.gates.values() for one in gate.each.get(key, ())]
        if values and key not in in_matrix:
            if value not in values:
                raise InputError(f"no gate's `each` has {key}={value}", fix=nearest(value, values))
            found[key] = value
    return found


def _check_level(scenario: Scenario, level: str | None) -> None:
    if level is not None and level.casefold() not in map(str.casefold, scenario.levels):
        fix = f"use one of {', '.join(scenario.levels)}" if scenario.levels else "leave out --level"
        raise InputError(f"{scenario.id} has no level `{level}`", fix=fix)


def _check_env(scenario: Scenario, possible: list[ObligationSpec], env: Mapping[str, str]) -> None:
    known = dict.fromkeys(pair for spec in possible for pair in spec.cell)
    for key, value in env.items():
        values = [own for name, own in known if name == key]
        if not values:
            keys = [name for name, _ in known]
            fix = nearest(key, keys) if keys else f"to note it all the same, use --fact {key}={value}"
            raise InputError(f"the matrix of {scenario.id} has no `{key}`", fix=fix)
        if value not in values:
            raise InputError(f"the matrix of {scenario.id} has no {key}={value}", fix=nearest(value, values))
