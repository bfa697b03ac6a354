"""For checks that judge one arm's records: how far each counts, and the result that they come to."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from heapq import nsmallest
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from qagate.engine.checks import CheckCase, CheckResult
from qagate.engine.request import Input
from qagate.engine.validity import Validity
from qagate.model.check import Check
from qagate.model.finding import Effect, Finding
from qagate.model.limits import SOURCES_KEPT
from qagate.model.location import Location
from qagate.model.records import Record


class RecordSet(NamedTuple):
    """Records of one type, name and arm, from one source. They share one validity."""

    input: Input
    records: list[Any]
    validity: Validity = Validity()

    @property
    def reason(self) -> str:
        """Why its passes prove nothing, as a clause."""
        shortfall = self.validity.stale or self.validity.aged or self.validity.unverified
        return shortfall.why + (f": {shortfall.fix}" if shortfall.fix else "") if shortfall else ""


def records_in(parts: Iterable[RecordSet]) -> list[Any]:
    records = []
    for part in parts:
        records += part.records
    return records


class ArmRecords:
    def __init__(self, case: CheckCase, types: tuple[type, ...], name_field: str) -> None:
        """Holds the records of these types. `name_field` is the one that has a check's name."""
        self._found = [held for held in case.records if type(held.record) in types]
        self.validity_rules = case.validity_rules
        alike: defaultdict[tuple[Any, ...], list[Any]] = defaultdict(list)
        origin_of = attrgetter("__class__", name_field, "arm", "run", "commit", "dirty", "facts")
        # Records come in long stretches that are alike, and only a stretch is worth a look-up.
        for source, held in groupby(self._found, itemgetter(0)):
            for (*origin, facts), stretch in groupby(map(itemgetter(1), held), origin_of):
                if not facts:
                    alike[source, *origin] += stretch
                    continue
                # To Python 1 equals true, and as facts they differ.
                for record in stretch:
                    alike[source, *origin, repr(record.facts)].append(record)
        self._parts: defaultdict[tuple[type, str], list[RecordSet]] = defaultdict(list)
        for (source, kind, name, *_), records in alike.items():
            self._parts[kind, name].append(RecordSet(source, records))

    def parts(self, kind: type, name: str, arm: str | None) -> list[RecordSet]:
        """Of one arm, or with None of every arm. Their validity is left aside, as a baseline's is."""
        return [part for part in self._parts.get((kind, name), ()) if arm in (None, part.records[0].arm)]

    def with_validity(self, kind: type, name: str, arm: str | None, scenario: str | None) -> list[RecordSet]:
        key = scenario.casefold() if scenario else None
        return [
            RecordSet(part.input, records, self.validity_rules.validity_of(part.input, records[0], key))
            for part in self.parts(kind, name, arm)
            for records in self._by_age(part)
        ]

    def arms(self, kind: type) -> dict[str, list[str]]:
        """Each name on record, with its arms."""
        names = sorted(name for other, name in self._parts if other is kind)
        return {
            name: sorted({part.records[0].arm or "" for part in self._parts[kind, name]}) for name in names
        }

    def places(self, records: Iterable[Record]) -> tuple[Location, ...]:
        first = nsmallest(SOURCES_KEPT, {(self._paths[record], record.line or 0) for record in records})
        return tuple(Location(path, line or None) for path, line in first)

    @cached_property
    def _paths(self) -> dict[Record, str]:
        return {record: source.path for source, record in self._found}

    def _by_age(self, part: RecordSet) -> Iterator[list[Any]]:
        cuts = self.validity_rules.cuts(part.input, part.records[0])
        times = [record.time for record in part.records]
        if None not in times and bisect_right(cuts, min(times)) == bisect_right(cuts, max(times)):
            yield part.records
            return
        parts: defaultdict[int, list[Any]] = defaultdict(list)
        for record in part.records:
            parts[-1 if record.time is None else bisect_right(cuts, record.time)].append(record)
        yield from parts.values()


class Objection(NamedTuple):
    """A finding, before it is given its check's name and the places of its records."""

    code: str
    message: str
    fix: str
    records: Sequence[Record] = ()
    effect: Effect = "block"


def check_result(
    check: Check,
    objections: Iterable[Objection],
    parts: Sequence[RecordSet],
    evidence: ArmRecords,
    in_policy: tuple[Location, ...],
) -> CheckResult:
    suites = tuple(sorted({suite for part in parts if (suite := part.input.suite_of(part.records[0]))}))
    findings = tuple(
        Finding(
            code=objection.code,
            effect=objection.effect,
            subject=check.name,
            message=objection.message,
            fix=objection.fix,
            sources=evidence.places(objection.records) + in_policy,
            scenarios=(check.scenario,) if check.scenario else (),
            suites=suites,
        )
        for objection in objections
    )
    return result_of(check, findings, [part for part in parts if not part.validity.stale], in_policy)


def result_of(
    check: Check, findings: tuple[Finding, ...], current: Sequence[RecordSet], in_policy: tuple[Location, ...]
) -> CheckResult:
    """`current` is the evidence that it judged."""
    starts = [Location(part.input.path, part.records[0].line) for part in current]
    records = records_in(current)
    return CheckResult(
        name=check.name,
        scenario=check.scenario,
        level=check.level or _only({record.level for record in records}),
        findings=findings,
        at=min(starts or in_policy, key=lambda place: place.order),
        validity=Validity(no_provenance=any(part.validity.no_provenance for part in current)),
        env=_shared([record.env for record in records]),
        commit=_only({part.records[0].commit for part in current}),
    )


def _only(values: set[str | None]) -> str | None:
    return next(iter(values)) if len(values) == 1 else None


def _shared(envs: Sequence[Mapping[str, str]]) -> dict[str, str]:
    if not envs or not envs[0]:
        return {}
    distinct = {id(env): env for env in envs}.values()
    return {
        key: value for key, value in sorted(envs[0].items()) if all(env.get(key) == value for env in distinct)
    }
