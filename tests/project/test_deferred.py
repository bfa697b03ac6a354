"""A class whose methods are compiled late behaves as one of the standard decorator's does."""

import copy
import dataclasses
import inspect
from contextlib import suppress

import pytest

from qagate.model import deferred

OPTIONS = {
    "frozen": {"frozen": True},
    "frozen, with slots": {"frozen": True, "slots": True},
    "frozen, by keyword": {"frozen": True, "slots": True, "kw_only": True},
    "frozen, equal only to itself": {"frozen": True, "eq": False},
    "changeable": {"slots": True},
    "changeable, equal only to itself": {"slots": True, "kw_only": True, "eq": False},
}
USES = {
    "repr": lambda cls: repr(cls(name="a")).rpartition(".")[2],
    "equality": lambda cls: (cls(name="a") == cls(name="a"), cls(name="a") == cls(name="b")),
    "hash": lambda cls: len({cls(name="a"), cls(name="a")}),
    "by position": lambda cls: cls("a").name,
    "a missing field": lambda cls: cls(),
    "a value that it refuses": lambda cls: cls(name=""),
    "assignment": lambda cls: setattr(cls(name="a"), "name", "b"),
    "assignment to no field": lambda cls: _fails(setattr, cls(name="a"), "other", "b"),
    "deletion": lambda cls: delattr(cls(name="a"), "name"),
    "replace": lambda cls: dataclasses.asdict(dataclasses.replace(cls(name="a"), tags=("b",))),
    "copy": lambda cls: dataclasses.asdict(copy.deepcopy(cls(name="a"))),
    "signature": lambda cls: str(inspect.signature(cls)),
    "a subclass, used first": lambda cls: type("Sub", (cls,), {})(name="a").name,
}


def _fails(use, *args):
    with suppress(AttributeError, TypeError):
        use(*args)
        return False
    return True


def _outcome(decorator, options, use):
    @decorator(**options)
    class Sample:
        name: str
        tags: tuple[str, ...] = dataclasses.field(default_factory=tuple)

        def __post_init__(self):
            if not self.name:
                raise ValueError

    try:
        return use(Sample)
    except (AttributeError, TypeError, ValueError) as error:
        return type(error)


@pytest.mark.parametrize("options", OPTIONS.values(), ids=OPTIONS)
@pytest.mark.parametrize("use", USES.values(), ids=USES)
def test_it_behaves_as_the_standard_one(options, use):
    assert _outcome(deferred.dataclass, options, use) == _outcome(dataclasses.dataclass, options, use)
