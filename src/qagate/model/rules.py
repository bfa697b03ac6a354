"""Rules over a catalog, as a policy states them."""

from dataclasses import field

from qagate.model.catalog import ASK_KEYS, Asks, ManualField, TestsField
from qagate.model.deferred import dataclass
from qagate.model.fields import Names, Section
from qagate.model.matrix import NO_MATRIX, MatrixField
from qagate.model.values import pairs_text

# What a rule can add to a scenario's entry.
GIVEN_KEYS = ("matrix", "covers", "tests", "slices", "manual")


@dataclass(frozen=True)
class Where(Section):
    """All that are given must hold. An empty list holds of nothing."""

    id: Names | None = None
    priority: Names | None = None
    level: Names | None = None
    slice: Names | None = None

    @property
    def levels(self) -> frozenset[str]:
        return frozenset(map(str.casefold, self.level or ()))


@dataclass(frozen=True, kw_only=True)
class CatalogRule(Asks):
    where: Where = field(default_factory=Where)
    matrix: MatrixField = NO_MATRIX
    covers: Names = ()
    tests: TestsField = ()
    slices: Names = ()
    manual: ManualField = ()

    @property
    def gives(self) -> tuple[str, ...]:
        """The keys that it adds to entries."""
        return tuple(key for key in GIVEN_KEYS if getattr(self, key) not in ((), False, NO_MATRIX))

    def as_text(self) -> dict[str, str]:
        """What it asks and gives, by key."""
        special = {
            "expect": [
                f"{name} {one if one.comparison else f'is {one}'}" for name, one in self.expect.items()
            ],
            "matrix": [f"[{pairs_text(cell)}]" for cell in self.matrix.cells],
            "tests": [glob for glob, _ in self.tests],
            "manual": ["true"] if self.manual is True else self.manual,
        }
        keys = (*(key for key in ASK_KEYS if getattr(self, key)), *self.gives)
        return {key: ", ".join(special.get(key) or getattr(self, key)) for key in keys}
