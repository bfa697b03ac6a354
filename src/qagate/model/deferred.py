"""`dataclass`, with each method compiled when it is first used.

The standard decorator compiles up to six methods as a class is defined. That would take a third of the time
of a small verdict, which calls few of them. The classes are ordinary dataclasses, with the standard methods.
"""

import dataclasses
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

__all__ = ["dataclass"]


class _Deferred:
    """Stands in a class for one method, and puts the method in its own place when it is looked up."""

    def __init__(self, cls: type, name: str, options: dict[str, bool]) -> None:
        self._cls, self._name, self._options = cls, name, options

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        cls, name = self._cls, self._name
        # A subclass has the same fields, so what the standard decorator writes for it serves the class too.
        twin = type(cls.__name__, (cls,), {"__module__": cls.__module__, "__doc__": name})
        asked = {"init": name == "__init__", "repr": name == "__repr__", "eq": name in ("__eq__", "__hash__")}
        method = vars(dataclasses.dataclass(**self._options, **asked)(twin))[name]
        setattr(cls, name, method)
        return method.__get__(instance, owner)


def _dataclass(
    *, frozen: bool = False, eq: bool = True, slots: bool = False, kw_only: bool = False
) -> Callable[[type], type]:
    def define(cls: Any) -> Any:
        # The standard decorator must know of this much: only a frozen class can inherit from one that is.
        is_heir = frozen and hasattr(cls, "__dataclass_fields__")
        # Without a docstring, one would be worked out from the signature.
        written, cls.__doc__ = cls.__doc__, cls.__name__
        cls = dataclasses.dataclass(
            init=False, repr=False, eq=False, frozen=is_heir, slots=slots, kw_only=kw_only
        )(cls)
        cls.__doc__ = written
        stated = cls.__dataclass_params__
        stated.init, stated.repr, stated.eq, stated.frozen = True, True, eq, frozen
        names = ["__init__", "__repr__"]
        if eq:
            names += ["__eq__", "__hash__"]
        if frozen and slots:
            names += ["__getstate__", "__setstate__"]
        for name in names:
            if vars(cls).get(name) is None:
                is_hashless = name == "__hash__" and not frozen
                method = None if is_hashless else _Deferred(cls, name, {"frozen": frozen, "slots": slots})
                setattr(cls, name, method)
        if frozen:
            _freeze(cls)
        return cls

    return define


def _freeze(cls: Any) -> None:
    def refusing(verb: str, otherwise: Callable[..., None]) -> Callable[..., None]:
        def change(self: object, name: str, *value: object) -> None:
            if type(self) is cls or name in cls.__dataclass_fields__:
                raise dataclasses.FrozenInstanceError(f"cannot {verb} field {name!r}")
            otherwise(self, name, *value)

        return change

    cls.__setattr__ = refusing("assign to", object.__setattr__)
    cls.__delattr__ = refusing("delete", object.__delattr__)


if TYPE_CHECKING:
    from dataclasses import dataclass
else:
    dataclass = _dataclass
