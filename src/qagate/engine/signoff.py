"""All that a gate, a scenario and its rules will ask of a person's result, known before it is recorded."""

import shlex
from typing import NamedTuple

from qagate.engine.specs import ObligationSpec
from qagate.model.policy import Signoff
from qagate.model.values import PASSES, TESTED_PASSES, Status


class SignoffNeeds(NamedTuple):
    reviewer: bool
    facts: tuple[str, ...]
    # A glob on the name of each file. `*` takes any.
    artifacts: tuple[str, ...]
    # What its facts must show, as phrases: `seconds <= 5`.
    expectations: tuple[str, ...]


def needs_of(spec: ObligationSpec, signoff: Signoff, status: Status = "passed") -> SignoffNeeds:
    if status not in TESTED_PASSES:
        return SignoffNeeds(signoff.reviewer and status in PASSES, (), (), ())
    asked = spec.asked_of(status)
    return SignoffNeeds(
        reviewer=signoff.reviewer,
        facts=tuple(dict.fromkeys((*signoff.facts, *spec.facts_for(status)))),
        artifacts=tuple(asked.artifacts) or (("*",) if signoff.artifact else ()),
        expectations=(
            *(f"{name} {'' if value.comparison else '= '}{value}" for name, value in asked.expect),
            *(" = ".join(names) for names in asked.equal),
        ),
    )


def record_command(spec: ObligationSpec, signoff: Signoff) -> str:
    spec = spec.at_one_level()
    needs = needs_of(spec, signoff)
    flags = [
        *(("--level", level) for level in spec.levels),
        *(("--env", f"{key}={value}") for key, value in spec.cell),
        *([("--reviewer", "NAME")] if needs.reviewer else []),
        *(("--fact", f"{name}=VALUE") for name in needs.facts),
        *(("--artifact", "FILE" if glob == "*" else glob) for glob in needs.artifacts),
    ]
    words = [word for flag in flags for word in flag]
    return shlex.join(["qagate", "record", spec.scenario.id, "--status", "passed", *words])
