"""A regular expression for thousands of literal strings that is as quick as one for a few."""

import re
from collections.abc import Iterable
from itertools import groupby


def any_of(literals: Iterable[str]) -> str:
    """Matches the longest of the literals, or nothing at all if there are none."""
    ordered = sorted(set(literals))
    return _branches(ordered) if ordered else "(?!)"


def _branches(ordered: list[str]) -> str:
    branches: list[str] = [
        re.escape(first) + _branches([literal[1:] for literal in group])
        for first, group in groupby(ordered, key=lambda literal: literal[:1])
        if first
    ]
    if not branches:
        return ""
    may_end = ordered[0] == ""
    if len(branches) == 1 and not may_end:
        return branches[0]
    return f"(?:{'|'.join(branches)}){'?' if may_end else ''}"
