"""JMeter's results file, as CSV or XML. Each top-level sample is a result and a measure."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.reports.common import epoch_time, iso_time, outcome, seconds
from qagate.adapters.reports.xml_stream import Attributes, XmlReader, root_tag
from qagate.model.errors import Unreadable
from qagate.model.limits import LINE_BYTES
from qagate.model.measures import Measure
from qagate.model.records import Item, Result
from qagate.model.values import Status

manifest = Manifest(
    name="jmeter",
    version="1",
    tells=("samples", "response times"),
    needs="jmeter -n -t PLAN -l FILE, as CSV or XML",
)

_STATUSES: dict[str, Status] = {"true": "passed", "false": "failed"}
# Each XML attribute that is read, and its CSV column.
_COLUMNS = {
    "lb": "label",
    "s": "success",
    "t": "elapsed",
    "ts": "timeStamp",
    "rc": "responseCode",
    "rm": "responseMessage",
}
# The columns with which every version's default row starts. The oldest have 12, and no `failureMessage`.
_DEFAULT_START = (
    "timeStamp",
    "elapsed",
    "label",
    "responseCode",
    "responseMessage",
    "threadName",
    "dataType",
    "success",
)
_OLDEST_WIDTH = 12
_SAMPLES = ("sample", "httpSample")


def recognises(head: str) -> bool:
    return (
        root_tag(head) == "testResults" or _separator(head) is not None or _default_layout(head) is not None
    )


def read(document: Document) -> Iterable[Item]:
    return _XmlSamples().read(document) if document.head.lstrip().startswith("<") else _csv_samples(document)


def _separator(head: str) -> str | None:
    header = head.lstrip().partition("\n")[0].strip().replace('"', "")
    found = re.match(r"\w+([,;\t|])", header)
    columns = set(header.split(found[1])) if found else set()
    ours = {"label", "success"} <= columns and not columns.isdisjoint({"elapsed", "responseCode"})
    return found[1] if found and ours else None


def _default_layout(head: str) -> tuple[str, list[str]] | None:
    """The separator and columns of a file with no header, if its first row is a default one."""
    start = re.match(r"\s*\d{13}([,;\t|])\d+\1", head)
    if start is None:
        return None
    try:
        row = next(csv.reader(io.StringIO(head.lstrip(), newline=""), delimiter=start[1]))
    except csv.Error:
        return None
    first = dict(zip(_DEFAULT_START, row, strict=False))
    if first.get("success", "").casefold() not in _STATUSES or first["dataType"] not in ("text", "bin", ""):
        return None
    known = [*_DEFAULT_START, "failureMessage" if len(row) > _OLDEST_WIDTH else ""]
    return start[1], (known + [""] * len(row))[: len(row)]


def _records(sample: dict[str, str], line: int) -> Iterator[Item]:
    label, stamp = sample.get("label") or "(unnamed sample)", sample.get("timeStamp", "")
    time = epoch_time(stamp, 1000) if stamp.isdigit() else iso_time(stamp.replace("/", "-"))
    response = f"{sample.get('responseCode', '')} {sample.get('responseMessage', '')}"
    status, detail = outcome(sample.get("success"), _STATUSES, sample.get("failureMessage"), response)
    elapsed = seconds(sample.get("elapsed"))
    yield Result(
        status=status, test=label, message=detail, duration=seconds(elapsed, 1000), time=time, line=line
    )
    if elapsed is not None:
        yield Measure(name=label, value=elapsed, unit="ms", time=time, line=line)


def _csv_samples(document: Document) -> Iterator[Item]:
    separator = _separator(document.head)
    header: list[str] = []
    if separator is None and document.rules > 1 and (layout := _default_layout(document.head)):
        separator, header = layout
    if separator is None:
        fix = "set jmeter.save.saveservice.print_field_names=true"
        raise Unreadable("it has no header with the columns `label`, `success` and `elapsed`", 1, fix)
    csv.field_size_limit(max(csv.field_size_limit(), LINE_BYTES))
    lines = (line.decode(errors="replace") + "\n" for _, block in document.line_blocks() for line in block)
    rows = csv.reader(lines, delimiter=separator, strict=True)
    try:
        for row in rows:
            header = header or row
            # JMeter appends to a results file, so the header may come again.
            if row == header or not any(row) or ("" in header and tuple(row[:3]) == _DEFAULT_START[:3]):
                continue
            if len(row) != len(header):
                raise Unreadable(
                    f"a row has {len(row)} fields where the first has {len(header)}", rows.line_num
                )
            yield from _records(dict(zip(header, row, strict=True)), rows.line_num)
    except csv.Error as error:
        raise Unreadable(f"it is not whole, valid CSV: {error}", rows.line_num) from None


class _XmlSamples(XmlReader):
    roots = ("testResults",)

    def __init__(self) -> None:
        super().__init__()
        self.sample: dict[str, str] = {}
        self.line = 0

    def opened(self, tag: str, attributes: Attributes) -> None:
        if self.depth == 2:
            if tag not in _SAMPLES:
                self.refuse(f"<{tag}> is not a JMeter sample")
            self.sample = {column: attributes[key] for key, column in _COLUMNS.items() if key in attributes}
            self.line = self.parser.CurrentLineNumber
        elif tag == "failureMessage":
            self.keep_text()

    def closed(self, tag: str) -> None:
        if self.depth == 2:
            self.items += _records(self.sample, self.line)
        elif tag == "failureMessage" and (text := self.take_text()):
            self.sample.setdefault("failureMessage", text)
