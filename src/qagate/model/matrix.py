"""A matrix: the environments in which something must be proven."""

import math
from collections import defaultdict
from collections.abc import Iterable
from itertools import product
from typing import Annotated, Any, NamedTuple

from qagate.model.fields import SCALAR, Parsed, as_list, parse_name
from qagate.model.limits import MATRIX_CELLS
from qagate.model.values import Pairs, pairs


class Matrix(NamedTuple):
    """Its cells, and whether they were listed one by one. The empty matrix has one empty cell."""

    cells: tuple[Pairs, ...] = ((),)
    listed: bool = False

    def over(self, base: "Matrix") -> tuple[Pairs, ...]:
        """This matrix's cells, crossed with the keys of `base` that it does not set itself."""
        rests = self._rests(base)
        if rests == [()]:
            return self.cells
        return tuple(tuple(sorted(cell + rest)) for cell in self.cells for rest in rests)

    def fits_over(self, base: "Matrix") -> bool:
        """Whether `over` stays within the limit."""
        most = MATRIX_CELLS // len(self.cells)
        return len(base.cells) <= most or len(self._rests(base)) <= max(most, 1)

    def joined(self, other: "Matrix") -> "Matrix":
        """With the keys of both. Raises ValueError if they disagree on a key, or have too many cells."""
        if self.cells == ((),):
            return other
        own, others = _axes(self.cells), _axes(other.cells)
        shared = sorted(own.keys() & others.keys())
        for key in shared:
            if set(own[key]) != set(others[key]):
                raise ValueError(
                    f"`{key}` is [{', '.join(own[key])}] there, and [{', '.join(others[key])}] here"
                )
        mine, theirs = _by_values(self.cells, shared), _by_values(other.cells, shared)
        if mine.keys() != theirs.keys():
            raise ValueError(f"they list different cells of {' and '.join(shared)}")
        if sum(len(mine[values]) * len(theirs[values]) for values in mine) > MATRIX_CELLS:
            raise ValueError(f"together they have more cells than the limit of {MATRIX_CELLS:,}")
        cells = (tuple(sorted({*a, *b})) for values in mine for a in mine[values] for b in theirs[values])
        return Matrix(tuple(dict.fromkeys(cells)), self.listed or other.listed)

    def _rests(self, base: "Matrix") -> list[Pairs]:
        if self.listed or base.cells == ((),):
            return [()]
        own = {key for key, _ in self.cells[0]}
        return list(dict.fromkeys(tuple(pair for pair in cell if pair[0] not in own) for cell in base.cells))


class CellIndex:
    """Finds the cells that an env includes, without trying each."""

    def __init__(self, cells: Iterable[Pairs]) -> None:
        self._cells = set(cells)
        self._key_sets = {frozenset(dict(cell)) for cell in self._cells}

    def within(self, env: Pairs) -> set[Pairs]:
        return {tuple(pair for pair in env if pair[0] in keys) for keys in self._key_sets} & self._cells


def includes(env: Pairs, cell: Pairs) -> bool:
    return all(pair in env for pair in cell)


def _axes(cells: Iterable[Pairs]) -> dict[str, list[str]]:
    axes = defaultdict(list)
    for key, value in dict.fromkeys(pair for cell in cells for pair in cell):
        axes[key].append(value)
    return axes


def _by_values(cells: Iterable[Pairs], keys: list[str]) -> dict[Pairs, list[Pairs]]:
    found = defaultdict(list)
    for cell in cells:
        found[tuple(pair for pair in cell if pair[0] in keys)].append(cell)
    return found


def _parse(value: Any) -> Matrix:
    if isinstance(value, dict):
        return Matrix(_crossed(value))
    if not isinstance(value, list) or not value or not all(isinstance(cell, dict) for cell in value):
        raise ValueError("write a matrix as {os: [linux, windows]}, or list its cells: [{os: linux}, …]")
    cells = (pairs({key: parse_name(text) for key, text in cell.items()}) for cell in value)
    return Matrix(tuple(dict.fromkeys(cells)), listed=True)


def _crossed(axes: dict[str, Any]) -> tuple[Pairs, ...]:
    columns = []
    for key, values in sorted(axes.items()):
        if not values:
            # No values would mean no cells, and so nothing to prove.
            raise ValueError(f"`{key}` has no values")
        columns.append([(key, text) for text in dict.fromkeys(map(parse_name, as_list(values)))])
    if math.prod(map(len, columns)) > MATRIX_CELLS:
        raise ValueError(f"it has more cells than the limit of {MATRIX_CELLS:,}")
    return tuple(product(*columns))


_AXES = {"type": "object", "additionalProperties": {"anyOf": [SCALAR, {"type": "array", "items": SCALAR}]}}
_CELLS = {"type": "array", "minItems": 1, "items": {"type": "object", "additionalProperties": SCALAR}}
MatrixField = Annotated[Matrix, Parsed(_parse, {"anyOf": [_AXES, _CELLS]})]
NO_MATRIX = Matrix()
