"""Which scenarios a result is about."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeVar

from qagate.model.catalog import Catalog
from qagate.model.decision import RULES_REVISION
from qagate.model.records import Result
from qagate.text.globs import GlobIndex
from qagate.text.test_ids import module_globs, module_of, spellings
from qagate.text.words import IdFinder

T = TypeVar("T")
# A scenario's key, and the level that the link gives a result that has none of its own.
Link = tuple[str, str | None]


class Links(NamedTuple):
    links: frozenset[Link] = frozenset()
    # Ids that the catalog lacks or has retired.
    unknown: frozenset[str] = frozenset()

    def joined(self, other: "Links") -> "Links":
        if other is NOTHING:
            return self
        return Links(self.links | other.links, self.unknown | other.unknown)


NOTHING = Links()


class Linker:
    def __init__(self, catalog: Catalog, rules: int = RULES_REVISION) -> None:
        self._catalog = catalog
        self._everything = {**catalog.retired, **catalog.scenarios}
        # Retired ids take part, so that `test_req_1_2` never falls back to proving REQ-1.
        self._ids = IdFinder(scenario.id for scenario in self._everything.values())
        globs = [(glob, (key, level)) for key, one in catalog.scenarios.items() for glob, level in one.tests]
        self._written = globs if rules >= 2 else []
        if rules >= 2:
            globs = [(spelling, link) for glob, link in globs for spelling in spellings(glob)]
        self._globs = GlobIndex(globs)
        self._by_fields = lru_cache(maxsize=20_000)(self._read_fields)
        self._resolve = lru_cache(maxsize=20_000)(self._read_keys)

    def by_fields(self, result: Result) -> Links:
        if not self._everything:
            return NOTHING
        return self._by_fields(result.scenarios, result.tags, result.titles)

    def by_test_id(self, test: str) -> Links:
        return next(iter(self.by_test_ids([test])))

    def by_test_ids(self, tests: Sequence[str]) -> Mapping[Links, Sequence[int]]:
        """The indexes of some test ids, by what they link to."""
        if not self._everything:
            return {NOTHING: range(len(tests))}
        keys, globbed = self._ids.find_in_each(tests), list(self._globs.likely(tests))
        if not globbed and not any(keys):
            return {NOTHING: range(len(tests))}
        if not globbed:
            return {self._resolve(own): indexes for own, indexes in _indexes(keys).items()}
        found = list(map(self._resolve, keys))
        for index in globbed:
            if links := frozenset(self._globs.find(tests[index])):
                found[index] = found[index].joined(Links(links))
        return _indexes(found)

    def by_module(self, module: str) -> frozenset[Link]:
        """The scenarios that may have tests in a module which was skipped, or did not load."""
        if not self._written or "::" in module:
            return frozenset()
        return frozenset([*self._modules.find(module), *self._modules.find(module_of(module))])

    @cached_property
    def _modules(self) -> GlobIndex[Link]:
        return GlobIndex((module, link) for glob, link in self._written for module in module_globs(glob))

    def _read_fields(self, ids: tuple[str, ...], tags: tuple[str, ...], titles: tuple[str, ...]) -> Links:
        keys = {tag.casefold() for tag in tags if tag.casefold() in self._everything}
        for index in self._ids.likely(titles):
            keys |= self._ids.find(titles[index])
        return self._read_keys([*ids, *keys])

    def _read_keys(self, ids: Iterable[str]) -> Links:
        links, unknown = set(), set()
        for name in ids:
            key = name.casefold()
            if key in self._catalog.scenarios:
                links.add((key, None))
            else:
                unknown.add(self._everything[key].id if key in self._everything else name)
        return Links(frozenset(links), frozenset(unknown))


def _indexes(values: Iterable[T]) -> dict[T, list[int]]:
    found = defaultdict(list)
    for index, value in enumerate(values):
        found[value].append(index)
    return found


def settled(links: frozenset[Link], level: str | None) -> tuple[Link, ...]:
    """Links with the level, in lower case, at which each scenario sees the result."""
    if not links:
        return ()
    if level:
        return tuple(sorted({(key, level.casefold()) for key, _ in links}))
    levelled = {(key, given.casefold()) for key, given in links if given}
    plain = {key for key, _ in links} - {key for key, _ in levelled}
    return (*sorted(levelled), *((key, None) for key in sorted(plain)))
