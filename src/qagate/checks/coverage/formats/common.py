"""What the coverage formats share. No record is given until the whole report has been read."""

from collections.abc import Iterator, Sequence

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.reports.xml_stream import Attributes, XmlReader
from qagate.checks.coverage import spans
from qagate.model.coverage import Coverage
from qagate.model.errors import Unreadable
from qagate.model.values import EARLIEST_DATE

LAST_LINE = 999_999_999


def coverage_manifest(name: str, needs: str) -> Manifest:
    return Manifest(name=name, version="1", tells=("which lines ran",), needs=needs)


def nothing_measured() -> Unreadable:
    fix = "point the coverage tool at the source that the tests run, and have it write each line"
    return Unreadable("it has no line records, and nothing measured is not 100%", fix=fix)


def moment(stamp: str) -> float | None:
    """Tools write seconds or milliseconds since 1970."""
    number = float(stamp) if stamp.isdecimal() and len(stamp) < 14 else 0
    seconds = number / 1000 if number > 10 * EARLIEST_DATE else number
    return seconds if seconds > EARLIEST_DATE else None


class ReportLines:
    """The files of one report. A file may come in many parts."""

    def __init__(self) -> None:
        self._files: dict[str, tuple[int | None, list[str], list[str]]] = {}

    def add(self, path: str, hit: Sequence[int], missed: Sequence[int], line: int | None = None) -> None:
        if not path.strip():
            raise Unreadable("a file has no name", line)
        if max(hit, default=0) > LAST_LINE or max(missed, default=0) > LAST_LINE:
            raise Unreadable(f"a line's number is past the limit of {LAST_LINE:,}", line)
        _, *parts = self._files.setdefault(path.strip(), (line, [], []))
        for own, lines in zip(parts, (hit, missed), strict=True):
            # Compilers put code that they made up on line 0, or -1.
            real = lines if min(lines, default=1) > 0 else [number for number in lines if number > 0]
            if real:
                own.append(spans.written(spans.of_lines(real)))

    def records(self, roots: Sequence[str] = (), time: float | None = None) -> Iterator[Coverage]:
        if not any(hit or missed for _, hit, missed in self._files.values()):
            raise nothing_measured()
        for path, (line, hit, missed) in self._files.items():
            if len(hit) > 1 or len(missed) > 1:
                ran = spans.parsed(hit)
                hit, missed = [spans.written(ran)], [spans.written(spans.without(spans.parsed(missed), ran))]
            yield Coverage(
                path=path, hit="".join(hit), missed="".join(missed), roots=tuple(roots), line=line, time=time
            )


class LineReader(XmlReader):
    """For a format whose `<line>` elements lie inside an element that names their file."""

    def __init__(self) -> None:
        super().__init__()
        self.source_roots: list[str] = []
        self.time: float | None = None
        # None where lines do not count.
        self.path: str | None = None
        self._lines = ReportLines()
        self._start: int | None = None
        self.hit: list[int] = []
        self.missed: list[int] = []

    def line_of(self, attributes: Attributes) -> tuple[int, bool]:
        """Its number, and whether it ran."""
        raise NotImplementedError

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag == "line" and self.path is not None:
            try:
                number, has_run = self.line_of(attributes)
            except (KeyError, ValueError):
                self.refuse("a <line> lacks its number or its count")
            (self.hit if has_run else self.missed).append(number)
        super().start(tag, attributes)

    def begin_file(self, path: str) -> None:
        self.path, self._start = path, self.parser.CurrentLineNumber

    def end_file(self) -> None:
        if self.path is not None:
            self._lines.add(self.path, self.hit, self.missed, self._start)
        self.path, self.hit, self.missed = None, [], []

    def records(self, document: Document) -> Iterator[Coverage]:
        for _ in self.read(document):
            pass
        yield from self._lines.records(self.source_roots, self.time)
