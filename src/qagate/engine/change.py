"""What has changed since the last release, and which scenarios each change touches."""

from collections.abc import Iterable, Iterator

from qagate.engine.freshness import Freshness
from qagate.engine.request import Request, Since
from qagate.engine.world import Source, World
from qagate.model.catalog import Catalog
from qagate.model.decision import ChangeRecord
from qagate.model.errors import InputError
from qagate.model.location import Location
from qagate.model.records import Signal
from qagate.text.patterns import PatternIndex


def changes(
    request: Request, world: World, freshness: Freshness, signals: Iterable[tuple[Signal, Location]]
) -> list[ChangeRecord]:
    catalog = request.setup.catalog
    found = list(_since(request, request.since, world, freshness)) if request.since else []
    # The same id twice is one signal, about every scenario that either names.
    merged: dict[str, tuple[list[str], Location]] = {}
    for signal, at in signals:
        merged.setdefault(signal.id, ([], at))[0].extend(signal.scenarios)
    found += [
        ChangeRecord("signal", name, _known(catalog, ids), at) for name, (ids, at) in sorted(merged.items())
    ]
    return found


def latest_signals(signals: Iterable[tuple[Signal, Location]]) -> dict[str, Signal]:
    """For each scenario's key, the last signal about it. One sent again dates from when it was first sent."""
    first: dict[tuple[str, str], Signal] = {}
    for signal in sorted((signal for signal, _ in signals), key=lambda signal: (signal.time, signal.id)):
        for name in signal.scenarios:
            first.setdefault((signal.id, name.casefold()), signal)
    return {key: signal for (_, key), signal in first.items()}


def _since(request: Request, since: Since, world: World, freshness: Freshness) -> Iterator[ChangeRecord]:
    setup, catalog, source = request.setup, request.setup.catalog, Source(since.commit)
    comparison = world.compare(source)
    if comparison.problem:
        raise InputError(
            f"the change since {since.name} is unknown: {comparison.problem}",
            fix="fetch that revision, or name another with --since",
        )
    paths = [change.path for change in comparison.changes]
    coverage = PatternIndex({key: scenario.covers for key, scenario in catalog.scenarios.items()})
    config = setup.repo_paths("policy", "catalog")
    for path in paths:
        owners = _known(catalog, coverage.owners(path))
        if owners or (freshness.matters(path) and path not in config):
            yield ChangeRecord("file", path, owners)
    # The policy's rules may give scenarios part of their entries.
    if not (config if request.rules >= 2 else setup.repo_paths("catalog")).isdisjoint(paths):
        entries = world.entry_changes(source).scenarios
        for name in _known(catalog, catalog.scenarios if entries is None else dict(entries)):
            yield ChangeRecord("entry", name, (name,), catalog.place("scenario", name))
    for defect, at in setup.defects:
        if defect.closed and defect.id.casefold() not in since.closed_defects:
            yield ChangeRecord("defect", defect.id, _known(catalog, defect.scenarios), at)


def _known(catalog: Catalog, names: Iterable[str]) -> tuple[str, ...]:
    keys = {name.casefold() for name in names}
    return tuple(sorted(catalog.scenarios[key].id for key in keys if key in catalog.scenarios))
