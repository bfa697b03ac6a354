"""Tests may have passed thanks to a file that was never added to git."""

from collections.abc import Iterator

from qagate.engine.case import Case
from qagate.model.finding import Finding
from qagate.model.location import Location
from qagate.model.values import some_of


def untracked_sources(case: Case) -> Iterator[Finding]:
    lacking: set[str] = set()
    places: list[Location] = []
    for tally in case.results.runs.live:
        comparison = case.validity_rules.comparison(tally.run)
        if paths := set(filter(case.freshness.matters, comparison.lacking if comparison else ())):
            lacking |= paths
            places.append(tally.at)
    if files := sorted(lacking):
        yield Finding(
            code="source-untracked",
            effect="warn",
            subject=files[0],
            message=f"tests ran beside files that the candidate lacks: {some_of(files)}",
            fix="`git add` them if the product needs them, or else list them in .gitignore",
            sources=tuple(places[:10]),
            files=tuple(files[:100]),
        )
