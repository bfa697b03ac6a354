"""The catalog: what must be proven, and why."""

import re
from collections.abc import Mapping
from dataclasses import field, fields
from typing import Annotated, Any

from qagate.model.deferred import dataclass
from qagate.model.facts import Expectation, parse_expectation
from qagate.model.fields import (
    SCALAR,
    Name,
    Names,
    Parsed,
    Section,
    Version,
    as_list,
    at_least,
    one_of,
    parse_name,
)
from qagate.model.location import Location
from qagate.model.matrix import NO_MATRIX, MatrixField

RISK_LEVELS = ("critical", "high", "medium", "low")
_YES, _NO = ("true", "yes", "y", "是"), ("false", "no", "n", "否")
_TEXTS = {"anyOf": [SCALAR, {"type": "array", "items": SCALAR}]}

# Globs on test ids, each with the level that it gives a result that has none.
TestGlobs = tuple[tuple[str, str | None], ...]


def _parse_tests(value: Any) -> TestGlobs:
    by_level = value if isinstance(value, dict) else {None: value}
    return tuple((parse_name(glob), level) for level, globs in by_level.items() for glob in as_list(globs))


def _parse_manual(value: Any) -> bool | tuple[str, ...]:
    if isinstance(value, str) and value.strip().casefold() in _YES + _NO:
        return value.strip().casefold() in _YES
    return tuple(map(parse_name, as_list(value)))


def _parse_steps(value: Any) -> tuple[str, ...]:
    """A list, or a text with a step on each line. qagate numbers them itself."""
    lines = re.split(r"\n|<br\s*/?>", value) if isinstance(value, str) else map(parse_name, as_list(value))
    return tuple(
        re.sub(r"^(?:\d{1,3}[.)] |\d{1,3}、|[-*•] )\s*", "", one.strip()) for one in lines if one.strip()
    )


TestsField = Annotated[
    TestGlobs, Parsed(_parse_tests, {"anyOf": [_TEXTS, {"type": "object", "additionalProperties": _TEXTS}]})
]
ManualField = Annotated[bool | tuple[str, ...], Parsed(_parse_manual, _TEXTS)]


@dataclass(frozen=True, slots=True, kw_only=True)
class Asks(Section):
    """What a scenario, or a rule, asks of each pass."""

    expect: dict[str, Annotated[Expectation, Parsed(parse_expectation, SCALAR)]] = field(default_factory=dict)
    facts: Names = ()
    artifacts: Names = ()
    equal: Names = ()
    same: Names = ()
    per: Names = ()

    @property
    def asks_anything(self) -> bool:
        return bool(self.expect or self.facts or self.artifacts or self.equal or self.same or self.per)


ASK_KEYS = tuple(one.name for one in fields(Asks))


@dataclass(frozen=True, slots=True, eq=False)
class Asker:
    """One of the policy's rules, with its line and index; or, with no line, a scenario's own entry."""

    asks: Asks
    at: Location | None = None
    index: int = 0
    # In lower case. With none, it asks at every level.
    levels: frozenset[str] = frozenset()

    def __str__(self) -> str:
        return f"the rule at {self.at}" if self.at else "the catalog"

    def is_at(self, level: str | None) -> bool:
        return not self.levels or level in self.levels


@dataclass(frozen=True, slots=True)
class Scenario(Asks):
    id: Name
    priority: Name
    title: str = ""
    assertion: str = ""
    owner: str = ""
    levels: Names = ()
    any_level: bool = False
    matrix: MatrixField = NO_MATRIX
    covers: Names = ()
    tests: TestsField = ()
    slices: Names = ()
    manual: ManualField = False
    retired: bool = False
    reworded: Annotated[int, at_least(0)] = 0
    steps: Annotated[tuple[str, ...], Parsed(_parse_steps, _TEXTS)] = ()
    # Ids or links for the tester to read. Editing them changes nothing about what was tested.
    related: Names = field(default=(), compare=False)

    @property
    def key(self) -> str:
        return self.id.casefold()

    @property
    def rules(self) -> tuple[Asker, ...]:
        """The policy's rules that select it."""
        return ()

    def is_manual_at(self, level: str | None) -> bool:
        if isinstance(self.manual, bool):
            return self.manual
        return level is not None and level.casefold() in map(str.casefold, self.manual)


@dataclass(frozen=True, slots=True)
class RuledScenario(Scenario):
    """A scenario that rules select. It is a class apart because no catalog file may have the key `rules`."""

    rules: tuple[Asker, ...] = ()


@dataclass(frozen=True)
class Criterion(Section):
    id: Name
    text: str = ""
    scenarios: Names = ()


@dataclass(frozen=True)
class Requirement(Section):
    id: Name
    title: str = ""
    criteria: tuple[Criterion, ...] = ()


@dataclass(frozen=True)
class Risk(Section):
    id: Name
    level: Annotated[str, one_of(*RISK_LEVELS)]
    title: str = ""
    scenarios: Names = ()


@dataclass(frozen=True)
class CatalogFile(Section):
    """One YAML catalog."""

    version: Version = 1
    scenarios: tuple[Scenario, ...] = ()
    requirements: tuple[Requirement, ...] = ()
    risks: tuple[Risk, ...] = ()


@dataclass(frozen=True)
class Catalog:
    """All catalog files together. Keys are ids in lower case (`str.casefold`)."""

    scenarios: Mapping[str, Scenario] = field(default_factory=dict)
    retired: Mapping[str, Scenario] = field(default_factory=dict)
    requirements: tuple[Requirement, ...] = ()
    risks: tuple[Risk, ...] = ()
    # By kind (`scenario`, `requirement`, `criterion` or `risk`) and key.
    places: Mapping[tuple[str, str], Location] = field(default_factory=dict)
    # What each file says before any rule is applied, by its path from the repository's root.
    files: Mapping[str, CatalogFile] = field(default_factory=dict)

    def place(self, kind: str, name: str) -> Location:
        return self.places[kind, name.casefold()]
