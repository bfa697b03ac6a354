"""Maven Failsafe's `failsafe-summary.xml`, which has totals and no tests."""

from collections.abc import Iterable, Iterator

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.reports.common import count, message
from qagate.adapters.reports.xml_stream import Attributes, XmlReader, root_tag
from qagate.model.records import Item, Notice, Result
from qagate.model.values import plural

manifest = Manifest(
    name="failsafe",
    version="1",
    tells=("timeouts and crashes of the test JVM", "failures that no report shows"),
    needs="mvn verify, and the whole of target/failsafe-reports",
)

# Failsafe's other code, 254, says only that there were no tests.
_FAILED = "255"


def recognises(head: str) -> bool:
    return root_tag(head) == "failsafe-summary"


def read(document: Document) -> Iterator[Item]:
    yield from _summary(document).notices(shown=0)


def only_repeats(document: Document, beside: Iterable[Item]) -> bool:
    """Whether the reports beside it show all that it does. It would otherwise block a waived failure."""
    summary = _summary(document)
    if not any(summary.notices(shown=0)):
        return True
    shown = sum(isinstance(item, Result) and item.status == "failed" for item in beside)
    return not any(summary.notices(shown))


class _SummaryReader(XmlReader):
    roots = ("failsafe-summary",)

    def __init__(self) -> None:
        super().__init__()
        self.values: dict[str, str] = {}

    def opened(self, tag: str, attributes: Attributes) -> None:
        if self.depth == 1:
            self.values.update(attributes)
        self.keep_text()

    def closed(self, tag: str) -> None:
        self.values[tag] = self.take_text()

    def notices(self, shown: int) -> Iterator[Notice]:
        claimed = count(self.values.get("failures")) + count(self.values.get("errors"))
        error = message(self.values.get("failureMessage"))
        if self.values.get("timeout") == "true":
            yield Notice(
                "run-incomplete", f"the tests timed out: {error}" if error else "the tests timed out"
            )
        elif error or (self.values.get("result") == _FAILED and not claimed):
            yield Notice("run-failed", f"the run failed outside its tests: {error or 'it gives no cause'}")
        elif claimed > shown:
            cause = f"it counts {plural(claimed, 'failure')}, and the reports given with it show fewer"
            yield Notice("run-incomplete", cause, fix="give the TEST-*.xml files from the same folder too")


def _summary(document: Document) -> _SummaryReader:
    reader = _SummaryReader()
    for _ in reader.read(document):
        pass
    return reader
