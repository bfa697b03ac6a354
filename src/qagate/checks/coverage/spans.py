"""Sets of line numbers, as the first and last of each stretch. None is ever held a line at a time."""

from collections.abc import Iterable, Iterator, Sequence

Span = tuple[int, int]
# In order, with a gap between each two.
Spans = Sequence[Span]


def joined(spans: Iterable[Span]) -> Spans:
    found: list[Span] = []
    end = -1
    for first, last in sorted(spans):
        if first > end + 1:
            found.append((first, end := last))
        elif last > end:
            found[-1] = found[-1][0], (end := last)
    return found


def of_lines(lines: Iterable[int]) -> Spans:
    return joined((line, line) for line in lines)


def without(spans: Spans, others: Spans) -> Spans:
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
    return sum(last - first for first, last in spans) + len(spans)


def each_line(spans: Spans) -> Iterator[int]:
    for first, last in spans:
        yield from range(first, last + 1)


def written(spans: Spans) -> str:
    return ",".join([str(first) if first == last else f"{first}-{last}" for first, last in spans])


def parsed(texts: Iterable[str]) -> Spans:
    """The lines of all the texts, each such as "1-4,7". A stretch that runs backwards holds none."""
    parts = (part.partition("-") for text in texts if text for part in text.split(","))
    spans = ((int(first), int(last or first)) for first, _, last in parts)
    return joined(span for span in spans if span[0] <= span[1])
