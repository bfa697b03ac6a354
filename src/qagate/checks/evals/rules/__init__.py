"""The rules for an `evals` check."""

from qagate.checks.evals.rules.incomplete import incomplete
from qagate.checks.evals.rules.invalid import invalid
from qagate.checks.evals.rules.loosened import loosened
from qagate.checks.evals.rules.settings import settings
from qagate.checks.evals.rules.thresholds import thresholds

# All of them always run, so that waiving one finding cannot hide another.
RULES = (incomplete, invalid, settings, thresholds, loosened)
