"""The path to the verdict, or to one thing in a decision."""

from collections.abc import Iterator
from dataclasses import replace

from qagate.checks.kind import load_kind
from qagate.checks.registry import COMPARISON
from qagate.model.codes import CODES
from qagate.model.decision import Decision, Obligation
from qagate.model.finding import Finding
from qagate.model.limits import TESTS_PER_OBLIGATION
from qagate.model.values import plural
from qagate.render.graph import node_line
from qagate.render.proven import proven_lines
from qagate.render.text import headline, path_lines
from qagate.text.lines import BLANK, Line, line
from qagate.text.test_ids import spellings
from qagate.views.explain import Explained, checks_named, gone_test, select
from qagate.views.paths import FindingPath, Paths
from qagate.views.phrases import link_text


def explanation(
    decision: Decision, subject: str | None, explained: Explained | None = None
) -> Iterator[Line]:
    obligations, findings, nodes = explained or select(decision, subject)
    yield headline(decision)
    if nodes:
        yield from (BLANK, *map(node_line, nodes))
    if subject and (gone := gone_test(decision, subject)):
        yield from (BLANK, line((gone.test, "bold"), f" {gone.what}"))
    if subject in CODES:
        yield from (BLANK, line((subject, "bold"), f"  {CODES[subject].meaning}"))
        if not findings:
            yield line("The decision has no such finding.")
    if links := list(_link_lines(decision, subject, obligations)):
        yield from (BLANK, *links)
    paths = Paths(decision, most=TESTS_PER_OBLIGATION if subject else 3, whole=subject is not None)
    for path in _paths(paths, obligations, findings):
        yield BLANK
        yield from path_lines(path)
    for kind, figures in checks_named(decision, subject):
        yield from (BLANK, *load_kind(kind).lines(figures))
    if subject is None:
        left_out = sum(number for by_code in decision.left_out.values() for number in by_code.values())
        if left_out:
            yield from (BLANK, line(f"{plural(left_out, 'like finding')} not kept"))
        if decision.comparison:
            yield from (BLANK, *load_kind(COMPARISON).lines(decision.comparison))
        if table := proven_lines(decision):
            yield from (BLANK, *table)


def _link_lines(decision: Decision, subject: str | None, obligations: list[Obligation]) -> Iterator[Line]:
    """How a test that was asked about comes to count for each scenario."""
    names = set(spellings(subject or ""))
    linked = {one.scenario: test for one in obligations for test in names.intersection(one.tests)}
    for scenario in decision.scenarios:
        # A person's result has no name but its scenario's.
        if (test := linked.get(scenario.id)) and test.casefold() != scenario.id.casefold():
            how = link_text(test, scenario.id, scenario.tests)
            yield line((test, "bold"), f" is linked to {scenario.id} by {how}")


def _paths(paths: Paths, obligations: list[Obligation], findings: list[Finding]) -> Iterator[FindingPath]:
    told = set()
    for finding in findings:
        if obligation := paths.obligation_of(finding):
            told.add(obligation.id)
            yield paths.obligation(obligation, finding, only_worst=False)
        elif finding.test_message and finding.test_message in finding.message:
            yield paths.finding(replace(finding, test_message=None))
        else:
            yield paths.finding(finding)
    for obligation in obligations:
        if obligation.id not in told:
            yield paths.obligation(obligation, None, only_worst=False)
