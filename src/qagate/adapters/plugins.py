"""Adapters that other packages register. Whatever one does wrong spoils only the input that it was given."""

from collections.abc import Callable, Iterator
from functools import cache
from importlib.metadata import entry_points

from qagate.adapters.base import Adapter, Manifest
from qagate.adapters.contract import adapter_fault, item_fault
from qagate.adapters.document import Document
from qagate.model.errors import Unreadable
from qagate.model.records import Item

GROUP = "qagate.adapters"
# A plugin that called `sys.exit(0)` would otherwise end the gate with the status of a PASS.
_CRASHES = (Exception, SystemExit)


class Broken:
    """Stands in for a plugin that crashed before it could say whether an input is its own."""

    def __init__(self, name: str, package: str, problem: str) -> None:
        self.manifest = Manifest(name, version="", tells=(), needs="")
        self.package, self.problem = package, problem

    def recognises(self, head: str) -> bool:
        return False

    def read(self, document: Document) -> Iterator[Item]:
        raise _blame(self.manifest.name, self.package, self.problem)


class Plugin:
    def __init__(self, adapter: Adapter, package: str) -> None:
        self._adapter, self.package = adapter, package
        # Only a ledger is spared having its date held against its commit's.
        self.manifest = adapter.manifest._replace(is_report=True)

    def recognises(self, head: str) -> bool:
        return self.claim(head) is self

    def claim(self, head: str) -> "Plugin | Broken | None":
        try:
            return self if self._adapter.recognises(head) else None
        except _CRASHES as error:
            return Broken(self.manifest.name, self.package, f"crashed on seeing it: {_described(error)}")

    def read(self, document: Document) -> Iterator[Item]:

        try:
            for item in self._adapter.read(document):
                if fault := item_fault(item):
                    raise _blame(self.manifest.name, self.package, f"yielded {fault}")
                yield item
        except Unreadable:
            raise
        except _CRASHES as error:
            raise _blame(self.manifest.name, self.package, f"crashed: {_described(error)}") from None


@cache
def installed() -> tuple[Plugin | Broken, ...]:

    entries = sorted(entry_points(group=GROUP), key=lambda entry: entry.name)
    return tuple(
        load(entry.name, entry.dist.name if entry.dist else entry.module, entry.load) for entry in entries
    )


def load(name: str, package: str, loader: Callable[[], Adapter]) -> Plugin | Broken:

    try:
        adapter = loader()
        fault = adapter_fault(adapter) or (adapter.manifest.folder and "a plugin reads files, not folders")
    except _CRASHES as error:
        fault = _described(error)
    return Broken(name, package, f"does not load: {fault}") if fault else Plugin(adapter, package)


def claimant(head: str, plugins: tuple[Plugin | Broken, ...]) -> Plugin | Broken | None:
    """A broken plugin gets what no other claims: it may be a report of failures that only it could read."""
    claims = [plugin.claim(head) if isinstance(plugin, Plugin) else plugin for plugin in plugins]
    working = (claim for claim in claims if isinstance(claim, Plugin))
    return next(working, None) or next(filter(None, claims), None)


def working_claimant(head: str) -> Plugin | None:
    return next((one for one in installed() if isinstance(one, Plugin) and one.recognises(head)), None)


def _described(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def _blame(name: str, package: str, problem: str) -> Unreadable:
    return Unreadable(f"the adapter `{name}` {problem}", fix=f"repair or uninstall the package `{package}`")
