"""All that the author of an adapter imports: the names it is written with, and the test it must pass."""

import gzip
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from qagate.adapters.base import Adapter, Manifest
from qagate.adapters.contract import adapter_fault, item_fault
from qagate.adapters.document import Document
from qagate.adapters.registry import ahead_of_plugins, built_in
from qagate.checks.evals.records import Trial
from qagate.model.errors import Unreadable
from qagate.model.measures import Measure
from qagate.model.records import Batch, Item, Notice, Result
from qagate.model.values import PASSES

__all__ = ["Document", "Manifest", "Measure", "Notice", "Result", "Trial", "Unreadable", "check_adapter"]

_NOT_REPORTS = (
    "",
    "\n",
    "{}",
    "[]",
    '{"name": "app"}',
    "<coverage/>",
    "a,b\n1,2\n",
    "# Notes\n",
    "\x89PNG\r\n\x1a\n\0",
)
_MOST_CUTS = 200


def check_adapter(adapter: Adapter, *, passing: Path, failing: Path, shows_cuts: bool = True) -> None:
    """Raises AssertionError, with the cause, unless the adapter keeps the contract.

    `passing` is a small report of a run that passed, and `failing` of one with a failure. Set `shows_cuts`
    to False only for a format with no closing mark, in which a file that was cut short can look whole.
    """
    fault = adapter_fault(adapter)
    _require(not fault, f"this is not an adapter: {fault}")
    for text in _NOT_REPORTS:
        _require(not adapter.recognises(text), f"it claims {text!r}, which is no report")
    _require(_is_green(_read(adapter, passing)), f"{passing.name} does not read as a run that passed")
    _require(any(map(_is_bad, _read(adapter, failing))), f"{failing.name} shows no failure")
    for sample in (passing, failing):
        if not adapter.manifest.folder:
            _check_recognition(adapter, sample)
        with tempfile.TemporaryDirectory() as scratch:
            _check_copies(adapter, sample, Path(scratch, sample.name), shows_cuts)


def _require(condition: object, problem: str) -> None:
    # Not `assert`, which `python -O` removes.
    if not condition:
        raise AssertionError(problem)


def _read(adapter: Adapter, path: Path) -> list[Item]:
    items: list[Item] = []
    # qagate's own ledger and checklist are the formats that may speak of provenance.
    trusted = adapter in built_in() and not adapter.manifest.is_report
    for item in adapter.read(Document(path)):
        fault = None if trusted else item_fault(item)
        _require(not fault, f"from {path.name} it yields {fault}")
        items += item.results() if isinstance(item, Batch) else [item]
    return items


def _is_bad(item: Item) -> bool:
    return isinstance(item, Notice) or getattr(item, "status", None) in ("failed", "error")


def _is_green(items: list[Item]) -> bool:
    return any(getattr(item, "status", None) in PASSES for item in items) and not any(map(_is_bad, items))


def _cuts(size: int) -> Iterator[int]:
    return iter(range(size - 1, -1, -(size // _MOST_CUTS + 1)))


def _check_recognition(adapter: Adapter, sample: Path) -> None:
    head = Document(sample).head
    _require(adapter.recognises(head), f"it does not recognise {sample.name}")
    first = next((other for other in ahead_of_plugins() if other.recognises(head)), adapter)
    _require(first is adapter, f"{sample.name} goes to the built-in adapter `{first.manifest.name}`")
    for cut in _cuts(len(head)):
        _require(isinstance(adapter.recognises(head[:cut]), bool), "`recognises` must return True or False")


def _check_copies(adapter: Adapter, sample: Path, copy: Path, shows_cuts: bool) -> None:
    if adapter.manifest.folder:
        shutil.copytree(sample, copy)
        files = sorted(copy.glob(adapter.manifest.folder))
        _require(files, f"{sample.name} has no file that matches `{adapter.manifest.folder}`")
    else:
        files = [Path(shutil.copyfile(sample, copy))]
    expected = repr(_read(adapter, copy))
    for file in files:
        content = file.read_bytes()
        for cut in _cuts(len(content.rstrip())):
            file.write_bytes(content[:cut])
            green = _reads_green(adapter, copy)
            _require(not (green and shows_cuts), f"{file.name} reads as passing when cut to {cut} bytes")
        file.write_bytes(gzip.compress(content))
        _require(repr(_read(adapter, copy)) == expected, f"{file.name} reads differently when compressed")
        file.write_bytes(content)


def _reads_green(adapter: Adapter, path: Path) -> bool:
    try:
        return _is_green(_read(adapter, path))
    except Unreadable:
        return False
