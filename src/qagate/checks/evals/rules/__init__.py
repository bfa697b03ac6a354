"""The rules for an `evals` check, one to a finding code."""

from qagate.checks.evals.rules.cost import cost
from qagate.checks.evals.rules.difference import difference
from qagate.checks.evals.rules.incomplete import incomplete
from qagate.checks.evals.rules.invalid import invalid
from qagate.checks.evals.rules.minimum import minimum

# All of them always run, so that waiving one finding cannot hide another.
RULES = (incomplete, invalid, minimum, difference, cost)
