"""Every adapter, built in or installed. Each is imported only when its turn comes."""

from collections.abc import Iterator
from importlib import import_module
from typing import Any

from qagate.adapters import reports
from qagate.adapters.base import Adapter
from qagate.checks.registry import KINDS
from qagate.model.errors import InputError, nearest

# Asked in this order; the commonest come first.
_BUILT_IN = ("reports.junit", "ledger.reader", *reports.MODULES)


def built_in() -> Iterator[Adapter]:
    for module in _BUILT_IN:
        yield import_module(f"qagate.adapters.{module}")
    for kind in KINDS:
        yield from map(kind.module, kind.adapters)
    yield import_module("qagate.adapters.checklist")


def all_adapters() -> Iterator[Adapter]:
    yield from built_in()

    yield from _plugins().installed()


def recognise(head: str) -> Adapter | None:
    for adapter in built_in():
        if adapter.recognises(head):
            return adapter

    claimant: Adapter | None = _plugins().claimant(head, _plugins().installed())
    return claimant


def named(name: str) -> Adapter:
    names = []
    for adapter in all_adapters():
        if adapter.manifest.name == name:
            return adapter
        names.append(adapter.manifest.name)
    raise InputError(f"there is no input format `{name}`", fix=nearest(name, names))


def _plugins() -> Any:
    # Looking for other packages' entry points takes a tenth of the time of a whole verdict.
    return import_module("qagate.adapters.plugins")
