"""Cobertura's XML, which coverage.py, gcovr, coverlet, nyc and many others write."""

import re
from collections.abc import Iterator

from qagate.adapters.document import Document
from qagate.adapters.reports.xml_stream import Attributes, root_tag
from qagate.checks.coverage.formats.common import LineReader, coverage_manifest, moment
from qagate.model.coverage import Coverage

manifest = coverage_manifest("cobertura", "`coverage xml`, `gcovr --cobertura`, or a `cobertura` reporter")


def recognises(head: str) -> bool:
    return root_tag(head) == "coverage" and bool(re.search(r"\sline-rate\s*=|<(packages|sources)\b", head))


def read(document: Document) -> Iterator[Coverage]:
    return _CoberturaReader().records(document)


class _CoberturaReader(LineReader):
    roots = ("coverage",)
    _filename = ""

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
