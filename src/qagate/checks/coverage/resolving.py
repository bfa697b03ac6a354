"""Puts tracked files in place of the paths that reports give: at capture if it can, and else when judging."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from qagate.model.coverage import Coverage
from qagate.text.report_paths import ReportPlace

Resolve = Callable[[tuple[str, ...], ReportPlace], tuple[tuple[str, ...], ...] | None]


def resolved(records: Iterable[Coverage], place: ReportPlace, resolve: Resolve) -> Iterator[Coverage]:
    """With no git, paths stay as they are written."""
    by_roots = defaultdict(list)
    for record in records:
        if record.match:
            yield record
        else:
            by_roots[record.roots].append(record)
    for roots, own in by_roots.items():
        matches = resolve(tuple(record.path for record in own), place._replace(roots=roots))
        yield from own if matches is None else map(_matched, own, matches)


def loaded_files(record: Coverage) -> Iterator[str]:
    """Where the report says that a file which ran lies, if that is an installed copy."""
    if record.hit:
        paths = (posixpath.join(root, record.path) for root in record.roots or ("",))
        yield from (path for path in paths if "site-packages" in path)


def _matched(record: Coverage, files: tuple[str, ...]) -> Coverage:
    if len(files) == 1:
        return replace(record, path=files[0], roots=(), match="one")
    has_lines = record.hit or record.missed or record.hit_blocks or record.missed_blocks
    # Nothing can use these lines, and a report may hold a whole library's.
    bare = replace(record, roots=(), hit="", missed="", hit_blocks="", missed_blocks="")
    return (
        replace(bare, match="several", candidates=files)
        if files and has_lines
        else replace(bare, match="none")
    )
