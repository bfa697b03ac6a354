"""The profile that `go test -coverprofile` writes."""

import re
from collections.abc import Iterator

from qagate.adapters.document import Document
from qagate.checks.coverage.formats.common import coverage_manifest, nothing_measured
from qagate.model.coverage import Coverage
from qagate.model.errors import Unreadable

manifest = coverage_manifest("go-cover", "`go test -coverprofile=FILE`")

_MODE = re.compile(rb"mode: (set|count|atomic)")
_BLOCK = re.compile(rb"([^\r]*[!-~]):([1-9]\d{0,8}\.\d+,[1-9]\d{0,8}\.\d+) (0|[1-9]\d{0,8}) (\d+)")


def recognises(head: str) -> bool:
    # A YAML file may begin with the same line.
    return bool(re.match(r"(\s*+mode: (set|count|atomic)\b)++\s*+(\Z|.+:\d+\.\d+,|[\w./-]+\Z)", head))


def read(document: Document) -> Iterator[Coverage]:
    files: dict[bytes, dict[bytes, bool]] = {}
    starts: dict[bytes, int] = {}
    for number, line in document.lines():
        if found := _BLOCK.fullmatch(line.strip()):
            path, position, statements, count = found.groups()
            starts.setdefault(path, number)
            blocks = files.setdefault(path, {})
            if statements != b"0":
                # With -coverpkg, a block comes once for each package's tests.
                block = b"%b:%b" % (position, statements)
                blocks[block] = blocks.get(block, False) or bool(count.strip(b"0"))
        # Profiles that were joined end to end each bring their first line.
        elif not _MODE.fullmatch(line.strip()):
            raise Unreadable("a block is cut off, or is not FILE:START,END STATEMENTS COUNT", number)
    if not any(files.values()):
        raise nothing_measured()
    for path, blocks in files.items():
        yield Coverage(
            path=path.decode(errors="backslashreplace"),
            hit_blocks=b" ".join(block for block in blocks if blocks[block]).decode(),
            missed_blocks=b" ".join(block for block in blocks if not blocks[block]).decode(),
            line=starts[path],
        )
