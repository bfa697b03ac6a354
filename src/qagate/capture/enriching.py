"""Lets each kind of check add to its records what can only be known where and when they are captured."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import cast

from qagate.checks.kind import Capture, load_kind
from qagate.checks.registry import KIND_OF_RECORD
from qagate.model.records import CheckRecord, Item


def enriched(items: Iterable[Item], capture: Capture) -> Iterator[Item]:
    for record_type, own in groupby(items, type):
        if kind := KIND_OF_RECORD.get(record_type.__name__.lower()):
            yield from load_kind(kind).captured(cast(Iterable[CheckRecord], own), capture)
        else:
            yield from own
