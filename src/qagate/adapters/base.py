"""What an adapter is."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from qagate.adapters.document import Document
from qagate.model.records import Item


class Manifest(NamedTuple):
    name: str
    version: str
    # What the format can show, and what the user must do to get it; each a short phrase.
    tells: tuple[str, ...]
    needs: str
    # A report's own date is held against its commit's; a ledger's results are not.
    is_report: bool = True
    # For a format that is a folder: the glob of the files by which such a folder is known.
    folder: str | None = None
    # For a folder with folders in it: the globs of the files that are read. Nothing else in it is evidence.
    members: tuple[str, ...] = ()


class Adapter(Protocol):
    """A module or an object. It cannot set a verdict or vouch for provenance."""

    @property
    def manifest(self) -> Manifest: ...

    def recognises(self, head: str) -> bool:
        """Whether a file that starts with this text, cut anywhere, is in this format."""

    def read(self, document: Document) -> Iterable[Item]:
        """Yields records, and raises `Unreadable` where the file stops making sense."""
