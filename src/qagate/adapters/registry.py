"""Every adapter, built in or installed. Each is imported only when its turn comes."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any, cast

from qagate.adapters.base import Adapter
from qagate.adapters.document import Document
from qagate.adapters.reports import ROUTES, TEXT, FormatRoute
from qagate.adapters.reports.shapes import first_key
from qagate.adapters.reports.xml_stream import root_tag
from qagate.checks.registry import KINDS
from qagate.model.errors import InputError, Unreadable, nearest


def built_in() -> Iterator[Adapter]:
    yield from map(_adapter, ROUTES)
    yield from _unrouted()
    yield from _optional()


def ahead_of_plugins() -> Iterator[Adapter]:
    """The built-in adapters whose files and names no other package can take."""
    yield from (_adapter(route) for route in ROUTES if not route.defers)
    yield from _unrouted()


def all_adapters() -> Iterator[Adapter]:
    yield from ahead_of_plugins()
    yield from _plugins().installed()
    yield from (_adapter(route) for route in ROUTES if route.defers)
    yield from _optional()


def recognise(head: str) -> Adapter | None:
    for route in _routes(_opening(head)):
        if route.mark in head and (adapter := _adapter(route)).recognises(head):
            plugin: Adapter | None = _plugins().working_claimant(head) if route.defers else None
            return plugin or adapter
    for adapter in _unrouted():
        if adapter.recognises(head):
            return adapter
    for adapter in _optional():
        if adapter.recognises(head):
            plugin = _plugins().working_claimant(head)
            return plugin or adapter
    claimant: Adapter | None = _plugins().claimant(head, _plugins().installed())
    return claimant


def recognise_tree(folder: Path) -> Adapter | None:
    """The adapter of a folder with folders in it, which is known by the file at its top."""
    for kind in KINDS:
        for name, module in kind.trees.items():
            # A file that cannot be read is told so as an input of its own.
            with suppress(Unreadable, OSError):
                top = folder / name
                if top.is_file() and (adapter := kind.module(module)).recognises(Document(top).head):
                    return cast(Adapter, adapter)
    return None


def named(name: str) -> Adapter:
    names = []
    for adapter in all_adapters():
        if adapter.manifest.name == name:
            return adapter
        names.append(adapter.manifest.name)
    raise InputError(f"there is no input format `{name}`", fix=nearest(name, names))


def optional_kind_of(adapter: Adapter) -> str | None:
    """The key of its kind, if that has optional files."""
    return _optional_kind_in(getattr(adapter, "__name__", ""))


@cache
def _optional_kind_in(module: str) -> str | None:
    own = (kind for kind in KINDS if module.startswith(f"qagate.checks.{kind.key}."))
    return next((kind.key for kind in own if kind.has_optional_files), None)


def _opening(head: str) -> str:
    if root := root_tag(head):
        return f"<{root}>"
    return f"{{{key}:" if (key := first_key(head)) else TEXT


@lru_cache(maxsize=256)
def _routes(opening: str) -> tuple[FormatRoute, ...]:
    # A ledger whose first line is damaged may seem to open with some element.
    return tuple(route for route in ROUTES if opening.startswith(route.openings)) or _routes(TEXT)


def _adapter(route: FormatRoute) -> Adapter:
    return _module(route.module)


@cache
def _module(name: str) -> Adapter:
    return import_module(f"qagate.adapters.{name}")


def _unrouted() -> Iterator[Adapter]:
    for kind in KINDS:
        if not kind.has_optional_files:
            yield from map(kind.module, (*kind.adapters, *kind.trees.values()))
    yield import_module("qagate.adapters.checklist")


def _optional() -> Iterator[Adapter]:
    for kind in KINDS:
        if kind.has_optional_files:
            yield from map(kind.module, kind.adapters)


def _plugins() -> Any:
    # Looking for other packages' entry points takes a tenth of the time of a whole verdict.
    return import_module("qagate.adapters.plugins")
