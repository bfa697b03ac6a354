"""Cobertura's XML, which coverage.py, gcovr, coverlet, nyc and many others write."""

import re
from collections.abc import Iterator

from qagate.adapters.document import Document
from qagate.adapters.reports.xml_stream import Attributes, root_tag
from qagate.checks.coverage.formats.common import LineReader, coverage_manifest, moment
from qagate.model.coverage import Coverage

manifest = coverage_manifest("cobertura", "`coverage xml`, `gcovr --cobertura`, or a `cobertura` reporter")

_PLAIN_LINE = r"""<line number="[0-9]{1,9}+" hits="(?:0|[1-9][0-9]*+)"(?: [a-z-]++="[^"<&]*+")*+ ?/>"""
_PLAIN_LINES = re.compile(rf"({_PLAIN_LINE})((?:[ \t\r\n]*+{_PLAIN_LINE})++)")
_HIT, _MISSED = (re.compile(rf'<line number="([0-9]++)" hits="{digit}') for digit in ("[1-9]", "0"))


def recognises(head: str) -> bool:
    return root_tag(head) == "coverage" and bool(re.search(r"\sline-rate\s*=|<(packages|sources)\b", head))


def read(document: Document) -> Iterator[Coverage]:
    return _CoberturaReader().records(document)


class _CoberturaReader(LineReader):
    roots = ("coverage",)
    _filename = ""

    def feed(self, text: str, *, final: bool) -> None:
        """Takes whole stretches of plain lines past the parser, which is several times quicker."""
        done = 0
        for found in _PLAIN_LINES.finditer(text):
            super().feed(text[done : found.start()], final=False)
            before = len(self.hit) + len(self.missed)
            super().feed(found[1], final=False)
            done = found.end(1)
            # Only if the parser took the first for a line are they lines, and not part of a comment.
            if len(self.hit) + len(self.missed) == before + 1:
                self.hit += map(int, _HIT.findall(found[2]))
                self.missed += map(int, _MISSED.findall(found[2]))
                # Blanks keep its count of bytes and lines right.
                super().feed(("\n" * found[2].count("\n")).ljust(len(found[2])), final=False)
                done = found.end()
        super().feed(text[done:], final=final)

    def opened(self, tag: str, attributes: Attributes) -> None:
        if tag == "class":
            self._filename = attributes.get("filename", "")
            self.begin_file(self._filename)
        elif tag == "methods":
            # Their lines come again under the class, but for some that the tool itself does not count.
            self.path = None
        elif tag == "source":
            self.keep_text()
        elif tag == "coverage":
            self.time = moment(attributes.get("timestamp", ""))

    def closed(self, tag: str) -> None:
        if tag == "class":
            self.end_file()
        elif tag == "methods":
            self.path = self._filename
        elif tag == "source" and (root := self.take_text()):
            self.source_roots.append(root)

    def line_of(self, attributes: Attributes) -> tuple[int, bool]:
        return int(attributes["number"]), float(attributes["hits"]) > 0
