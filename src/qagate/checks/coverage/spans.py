"""Sets of line numbers, as the first and last of each stretch. None is ever held a line at a time."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from operator import itemgetter, sub

Span = tuple[int, int]
# In order, with a gap between each two.
Spans = Sequence[Span]

_FIRST, _LAST = itemgetter(0), itemgetter(1)
_REMEMBERED = 20_000


def joined(spans: Iterable[Span]) -> Spans:
    ordered = sorted(spans)
    if _least_step(ordered) > 1:
        return ordered
    found: list[Span] = []
    end = -1
    for first, last in ordered:
        if first > end + 1:
            found.append((first, end := last))
        elif last > end:
            found[-1] = found[-1][0], (end := last)
    return found


def of_lines(lines: Iterable[int]) -> Spans:
    own = set(lines)
    firsts, lasts = [one for one in own if one - 1 not in own], [one for one in own if one + 1 not in own]
    return list(zip(sorted(firsts), sorted(lasts), strict=True))


def without(spans: Spans, others: Spans) -> Spans:
    if _least_step(sorted([*spans, *others])) > 0:
        return spans
    found, at = [], 0
    for first, last in spans:
        while at < len(others) and others[at][0] <= last:
            start, end = others[at]
            if start > first:
                found.append((first, start - 1))
            first = max(first, end + 1)
            if end > last:
                break
            at += 1
        if first <= last:
            found.append((first, last))
    return found


def within(spans: Spans, others: Spans) -> Spans:
    return without(spans, without(spans, others))


def count(spans: Spans) -> int:
    return sum(map(_LAST, spans)) - sum(map(_FIRST, spans)) + len(spans)


def each_line(spans: Spans) -> Iterator[int]:
    for first, last in spans:
        yield from range(first, last + 1)


def written(spans: Spans) -> str:
    return ",".join(map(_text_of, spans))


def parsed(texts: Iterable[str]) -> Spans:
    """The lines of all the texts, each such as "1-4,7"."""
    parts = ",".join(filter(None, texts))
    return joined(filter(None, map(_span_of, parts.split(",")))) if parts else []


def _least_step(ordered: Spans) -> int:
    """From the end of a stretch to the start of the next. It shows quickly that most need no work."""
    return min(map(sub, map(_FIRST, ordered[1:]), map(_LAST, ordered)), default=2)


# The same few thousand stretches come again in file after file.
@lru_cache(maxsize=_REMEMBERED)
def _text_of(span: Span) -> str:
    first, last = span
    return str(first) if first == last else f"{first}-{last}"


@lru_cache(maxsize=_REMEMBERED)
def _span_of(text: str) -> Span | None:
    """None if it runs backwards."""
    first, _, last = text.partition("-")
    return (int(first), int(last or first)) if int(first) <= int(last or first) else None
