"""The XML of xUnit.net, in every version."""

import re
from collections.abc import Iterator

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.reports.common import Labels, count, iso_time, message, outcome, seconds, unshown
from qagate.adapters.reports.namesakes import Namesakes
from qagate.adapters.reports.shapes import file_name, test_id
from qagate.adapters.reports.xml_stream import Attributes, XmlReader, root_tag
from qagate.model.records import Item, Notice, Result
from qagate.model.values import Status

manifest = Manifest(
    name="xunit",
    version="1",
    tells=("tests", "cleanup and fatal errors", "scenarios, levels and facts"),
    needs="an xUnit.net runner with -xml FILE",
)

_ROOTS = ("assemblies", "assembly")
_STATUSES: dict[str, Status] = {"pass": "passed", "fail": "failed", "skip": "skipped", "notrun": "skipped"}
_TEXTS = ("message", "stack-trace", "reason")
# Build tools have files with the same roots, whose assemblies are named but were never run.
_MARK = r"<assembly\s[^<>]*\b(?:run-date|test-framework|total)\s*=|<assembly\s*/>|<collection\s"


def recognises(head: str) -> bool:
    return root_tag(head) in _ROOTS and bool(re.search(_MARK, head))


def read(document: Document) -> Iterator[Item]:
    return _XunitReader().read(document)


class _XunitReader(XmlReader):
    roots = _ROOTS

    def __init__(self) -> None:
        super().__init__()
        self.namesakes = Namesakes()
        self.assembly: Attributes = {}
        self.assembly_line = self.failures = 0
        self.time: float | None = None
        self.class_name = ""
        # The open test or error.
        self.entry: Attributes | None = None
        self.line = 0
        self.labels = Labels()
        self.texts: list[str] = []

    def opened(self, tag: str, attributes: Attributes) -> None:
        if tag in ("test", "error"):
            self.entry, self.line = attributes, self.parser.CurrentLineNumber
            self.labels, self.texts = Labels(), []
        elif tag in _TEXTS:
            self.keep_text()
        elif tag == "trait":
            name, value = attributes.get("name", ""), attributes.get("value", "")
            if not self.labels.add(name, value) and name.casefold() == "category":
                self.labels.add_tags([value])
        elif tag == "failure" and self.entry is None:
            self.line, self.labels, self.texts = self.parser.CurrentLineNumber, Labels(), []
        elif tag == "class":
            self.class_name = attributes.get("name", "")
        elif tag == "assembly":
            self.assembly, self.assembly_line, self.failures = attributes, self.parser.CurrentLineNumber, 0
            local = f"{attributes.get('run-date')} {attributes.get('run-time')}"
            self.time = iso_time(attributes.get("start-rtf") or local)

    def closed(self, tag: str) -> None:
        if tag in _TEXTS:
            self.texts.append(self.take_text())
        elif tag in ("test", "error"):
            entry, self.entry = self.entry or {}, None
            if tag == "test":
                self._test(entry)
            else:
                self._error(entry.get("name", ""), entry.get("type", "error"))
        elif tag == "failure" and self.entry is None:
            # Version 1 puts a fixture's failure straight into its class.
            self._error(self.class_name, "fixture")
        elif tag == "assembly":
            self.items += self._verdict()

    def _test(self, test: Attributes) -> None:
        group, method = test.get("type", ""), test.get("method", "")
        name = test.get("name", "").removeprefix(f"{group}.")
        # Two methods may have one display name.
        parts = (group, name) if name.startswith(method) else (group, method, name)
        status, detail = outcome(test.get("result"), _STATUSES, *self.texts)
        duration = seconds(test.get("time", "").replace(",", "."))
        self._emit(status, self.namesakes.distinct(test_id(*parts)), detail, duration)

    def _error(self, name: str, kind: str) -> None:
        subject = file_name(name or self.assembly.get("name", ""))
        self._emit("failed", test_id(subject, f"({kind})"), message(*self.texts))

    def _emit(self, status: Status, test: str, detail: str | None, duration: float | None = None) -> None:
        self.failures += status == "failed"
        self.items.append(
            Result(
                status=status,
                test=test,
                message=detail,
                duration=duration,
                time=self.time,
                line=self.line,
                **self.labels.fields(),
            )
        )

    def _verdict(self) -> Iterator[Notice]:
        name = file_name(self.assembly.get("name", ""))
        who = f"the assembly `{name}`" if name else "an assembly"
        if "total" not in self.assembly:
            # The runner adds the totals when an assembly's run ends.
            cause = f"{who} has no totals: it crashed, did not load, or had no test to run"
            fix = "see the runner's own output, and give it only assemblies that have tests to run"
            yield Notice("run-incomplete", cause, self.assembly_line, fix)
        claimed = count(self.assembly.get("failed")) + count(self.assembly.get("errors"))
        yield from unshown(claimed, self.failures, self.assembly_line, who)
