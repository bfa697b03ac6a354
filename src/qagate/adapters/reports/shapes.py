"""Reads JSON reports field by field, so that one of the wrong shape is unreadable and never half read."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import orjson

from qagate.adapters.document import Document
from qagate.adapters.memory import parse_json
from qagate.model.errors import Unreadable
from qagate.model.limits import NESTING

Json = dict[str, Any]
_T = TypeVar("_T")
_KINDS: dict[type, str] = {dict: "an object", list: "a list", str: "text"}


def first_key(head: str) -> str:
    """The first key of a JSON object, or of the first object in a list; empty for any other text."""
    found = re.match(r'\s*+\[?\s*+\{\s*+"([^"\\]*)"', head)
    return found[1] if found else ""


def has_keys(head: str, *keys: str) -> bool:
    return bool(first_key(head)) and all(re.search(rf'"{key}"\s*:', head) for key in keys)


def checked(value: object, kind: type[_T], name: str) -> _T:
    if not isinstance(value, kind):
        problem = "is missing" if value is None else f"is not {_KINDS[kind]}"
        raise Unreadable(f"{name} {problem}", fix="give the report as the runner wrote it")
    return value


def _field(parent: Json, key: str, kind: type[_T], required: bool) -> _T:
    value = parent.get(key)
    return kind() if value is None and not required else checked(value, kind, f"`{key}`")


def text(parent: Json, key: str, *, required: bool = False) -> str:
    return _field(parent, key, str, required)


def child(parent: Json, key: str, *, required: bool = False) -> Json:
    return _field(parent, key, dict, required)


def children(parent: Json, key: str, *, required: bool = False) -> list[Json]:
    return [checked(entry, dict, f"an entry of `{key}`") for entry in _field(parent, key, list, required)]


def texts(parent: Json, key: str) -> list[str]:
    """A list of texts, for which one text may stand."""
    if isinstance(parent.get(key), str):
        return [parent[key]]
    return [checked(entry, str, f"an entry of `{key}`") for entry in _field(parent, key, list, False)]


def error_text(error: object) -> object:
    """JavaScript may throw an error, a text or anything else."""
    return error.get("message") or error.get("value") or error if isinstance(error, dict) else error


def walk(
    nodes: Iterable[Json],
    inner: Callable[[Json], list[Json]],
    title: str,
    outer: tuple[str, ...] = (),
    depth: int = 0,
) -> Iterator[tuple[Json, tuple[str, ...]]]:
    """Each node of a tree of suites, with the titles down to and including its own."""
    for node in nodes:
        if depth >= NESTING:
            raise Unreadable(f"its suites nest deeper than the limit of {NESTING}")
        titles = (*outer, name) if (name := text(node, title)) else outer
        yield node, titles
        yield from walk(inner(node), inner, title, titles, depth + 1)


def test_id(*parts: str) -> str:
    # A scenario id is never matched across `::`, so the suite `pay` and the test `01` do not make one.
    return "::".join(filter(None, parts)) or "(unnamed test)"


def file_name(path: str) -> str:
    """Of an absolute path, only the last part is the same on every machine."""
    return re.split(r"[/\\]", path)[-1]


def json_line(number: int, line: bytes) -> Json:
    try:
        row = parse_json(line)
    except orjson.JSONDecodeError as error:
        raise Unreadable(f"a line is not whole, valid JSON: {error.msg}", number) from None
    if not isinstance(row, dict):
        raise Unreadable("a line is not a JSON object", number)
    return row


class Report:
    """A JSON file read whole, which can say on what line each test's name is, given the key for names."""

    def __init__(self, document: Document, name_key: str) -> None:
        source = document.whole()
        try:
            self.value = parse_json(source)
        except orjson.JSONDecodeError as error:
            raise Unreadable(f"it is not whole, valid JSON: {error.msg}", error.lineno) from None
        self._lines: dict[str, deque[int]] = defaultdict(deque)
        self._one_line = source.find(b"\n") in (-1, len(source) - 1)
        if self._one_line:
            return
        line, position = 1, 0
        for found in re.finditer(rb'(?<!\\)"%s"\s*:\s*("(?:[^"\\]++|\\.)*+")' % name_key.encode(), source):
            line += source.count(b"\n", position, found.start())
            position = found.start()
            self._lines[parse_json(found[1])].append(line)

    @property
    def root(self) -> Json:
        return checked(self.value, dict, "the report")

    def line(self, name: str) -> int | None:
        """Tests that share a name get their lines in the order in which they ask."""
        if self._one_line:
            return 1
        lines = self._lines.get(name)
        return None if not lines else lines.popleft() if len(lines) > 1 else lines[0]
