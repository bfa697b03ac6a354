"""Rules give findings. Each is a function from a `Case` to findings."""

from collections.abc import Callable, Iterable

from qagate.engine.case import Case
from qagate.engine.rules.changes import carried_changes, changed_catalog, unmapped_changes, unmapped_signals
from qagate.engine.rules.inputs import damaged_inputs, invalid_artifacts, no_results
from qagate.engine.rules.manual import unfit_artifacts
from qagate.engine.rules.obligations import corrected_results, missing_dimensions, open_obligations
from qagate.engine.rules.provenance import missing_provenance
from qagate.engine.rules.quarantines import exceeded_quarantine, quarantined_tests
from qagate.engine.rules.references import (
    unknown_defects,
    unknown_facts,
    unknown_scenarios,
    unmatched_paths,
    unmatched_patterns,
    unmatched_tests,
)
from qagate.engine.rules.requirements import open_defects, requirement_gaps, unverified_risks
from qagate.engine.rules.runs import missing_shards, voided_runs
from qagate.engine.rules.sources import cached_results, incomplete_paths, installed_sources, untracked_sources
from qagate.engine.rules.stale import stale_evidence
from qagate.engine.rules.suites import missing_suites, other_commands
from qagate.engine.rules.tests import check_findings, failed_tests, flaky_tests
from qagate.model.finding import Finding

# The rules about exit codes and waivers are not here: they come last, since they depend on what these find.
RULES: tuple[Callable[[Case], Iterable[Finding]], ...] = (
    damaged_inputs,
    stale_evidence,
    missing_provenance,
    no_results,
    missing_shards,
    untracked_sources,
    missing_suites,
    failed_tests,
    flaky_tests,
    open_obligations,
    check_findings,
    corrected_results,
    unknown_scenarios,
    unmatched_patterns,
    invalid_artifacts,
    open_defects,
    requirement_gaps,
    unverified_risks,
    unmapped_changes,
    carried_changes,
)
# These came with the second revision of the rules, so a bundle of the first is replayed without them.
RULES_SINCE_2: tuple[Callable[[Case], Iterable[Finding]], ...] = (
    unfit_artifacts,
    unknown_defects,
    voided_runs,
    cached_results,
    installed_sources,
    incomplete_paths,
    other_commands,
    unmatched_paths,
    unmatched_tests,
    unknown_facts,
    exceeded_quarantine,
    quarantined_tests,
    changed_catalog,
    missing_dimensions,
    unmapped_signals,
)
