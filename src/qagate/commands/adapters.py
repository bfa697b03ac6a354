"""The formats that this installation reads: its own, and those of other packages."""

from collections.abc import Iterator
from typing import NamedTuple

from qagate.adapters import plugins, registry
from qagate.adapters.base import Manifest
from qagate.checks.logs.formats.registry import manifests


class Listed(NamedTuple):
    name: str
    version: str
    kind: str
    package: str
    tells: tuple[str, ...]
    needs: str
    problem: str | None


def listing() -> Iterator[Listed]:

    yield from (_listed(adapter.manifest, "evidence") for adapter in registry.built_in())
    for plugin in plugins.installed():
        problem = plugin.problem if isinstance(plugin, plugins.Broken) else None
        yield _listed(plugin.manifest, "evidence", plugin.package, problem)
    yield from (_listed(manifest, "log") for manifest in manifests())


def _listed(manifest: Manifest, kind: str, package: str = "qagate", problem: str | None = None) -> Listed:
    return Listed(manifest.name, manifest.version, kind, package, manifest.tells, manifest.needs, problem)
