"""JaCoCo's XML, which Kover writes too."""

import posixpath
import re
from collections.abc import Iterator

from qagate.adapters.document import Document
from qagate.adapters.reports.xml_stream import Attributes, root_tag
from qagate.checks.coverage.formats.common import LineReader, coverage_manifest, moment
from qagate.model.coverage import Coverage

manifest = coverage_manifest("jacoco", "the XML report, of classes that were built with debug information")


def recognises(head: str) -> bool:
    marks = r'//JACOCO//|<sessioninfo\b|<sourcefile\b|\ssourcefilename\s*=|<counter type="INSTRUCTION"'
    return root_tag(head) == "report" and bool(re.search(marks, head))


def read(document: Document) -> Iterator[Coverage]:
    return _JacocoReader().records(document)


class _JacocoReader(LineReader):
    roots = ("report",)
    _package = ""

    def opened(self, tag: str, attributes: Attributes) -> None:
        if tag == "sourcefile":
            self.begin_file(posixpath.join(self._package, attributes.get("name", "")))
        elif tag == "package":
            self._package = attributes.get("name", "")
        elif tag == "sessioninfo":
            self.time = max(self.time or 0, moment(attributes.get("dump", "")) or 0) or None

    def closed(self, tag: str) -> None:
        if tag == "sourcefile":
            self.end_file()

    def line_of(self, attributes: Attributes) -> tuple[int, bool]:
        return int(attributes["nr"]), int(attributes.get("ci", 0)) > 0
