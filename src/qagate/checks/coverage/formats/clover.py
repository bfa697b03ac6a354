"""Clover's XML, which OpenClover, PHPUnit and Jest write."""

import re
from collections.abc import Iterator

from qagate.adapters.document import Document
from qagate.adapters.reports.xml_stream import Attributes, root_tag
from qagate.checks.coverage.formats.common import LineReader, coverage_manifest, moment
from qagate.model.coverage import Coverage

manifest = coverage_manifest("clover", "`phpunit --coverage-clover`, or a `clover` reporter")


def recognises(head: str) -> bool:
    return root_tag(head) == "coverage" and bool(re.search(r"<project\b|\sclover\s*=", head))


def read(document: Document) -> Iterator[Coverage]:
    return _CloverReader().records(document)


class _CloverReader(LineReader):
    roots = ("coverage",)
    # OpenClover lists the tests' own lines apart, under <testproject>.
    _is_product = True

    def opened(self, tag: str, attributes: Attributes) -> None:
        if tag == "file" and self._is_product:
            self.begin_file(attributes.get("path") or attributes.get("name", ""))
        elif tag in ("project", "testproject"):
            self._is_product = tag == "project"
        elif tag == "coverage":
            self.time = moment(attributes.get("generated", ""))

    def closed(self, tag: str) -> None:
        if tag == "file":
            self.end_file()

    def line_of(self, attributes: Attributes) -> tuple[int, bool]:
        # A condition may say only how often it went each way.
        names = ("count",) if "count" in attributes else ("truecount", "falsecount")
        return int(attributes["num"]), any(float(attributes[name]) > 0 for name in names)
