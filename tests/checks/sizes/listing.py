"""An adapter: `sizes of RELEASE`, and then `BYTES FILE` on each line."""

from qagate.adapters.base import Manifest
from qagate.checks.sizes.rows import Size

manifest = Manifest(name="sizes", version="1", tells=("sizes",), needs="a listing")


def recognises(head):
    return head.startswith("sizes of ")


def read(document):
    (_, title), *rows = document.lines()
    for line, row in rows:
        size, file = row.decode().split()
        yield Size(file=file, release=title.split()[-1].decode(), bytes=int(size), line=line)
