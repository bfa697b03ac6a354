"""YAML as mappings, lists and text, with the line of each key.

The tree is built here from the C parser's events. Its own composer would turn `1.10` and `007` into
numbers, expand aliases without limit, and crash the process on deep nesting.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

from qagate.model.deferred import dataclass
from qagate.model.errors import InputError
from qagate.model.limits import NESTING, YAML_NODES
from qagate.model.location import Location

T = TypeVar("T")
Keys = tuple[str | int, ...]
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
# What the C parser says of valid YAML: `[a::b]`, `[a?]`, and an emoji as JSON escapes it. The pure parser
# reads these, but is twenty times slower.
_C_PARSER_GAPS = (
    "found unexpected ':'",
    "did not find expected ',' or ']'",
    "did not find expected ',' or '}'",
    "found invalid Unicode character escape code",
)


class Tree(NamedTuple):
    path: str
    data: Any
    lines: dict[Keys, int]

    def at(self, *keys: str | int) -> Location:
        """The line of a key, or of the nearest thing around it."""
        while keys and keys not in self.lines:
            keys = keys[:-1]
        return Location(self.path, self.lines.get(keys, 1))


@dataclass(slots=True)
class _Open:
    """A mapping or list that is still being read."""

    value: dict[str, Any] | list[Any]
    keys: Keys
    anchor: str | None
    nodes_before: int
    key: str | None = None


def parse_yaml(text: str, path: str) -> Tree:
    return read_events(text, path, lambda events: _Builder(path).tree(events))


def read_events(text: str, path: str, read: Callable[[Iterable[Any]], T]) -> T:
    """What `read` makes of the parser's events. It is called again if the quick parser gives up."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        try:
            return read(YAML(typ="safe", pure=False).parse(text))
        except YAMLError as error:
            if getattr(error, "problem", None) not in _C_PARSER_GAPS:
                raise
            return read(YAML(typ="safe", pure=True).parse(text))
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or getattr(error, "reason", None) or "it cannot be parsed"
        fix = "indent with spaces, close each bracket, and quote a value that starts with * or holds `: `"
        at = Location(path, mark.line + 1 if mark else None)
        raise InputError(f"it is not valid YAML: {cause}", fix=fix, at=at) from None


class _Builder:
    def __init__(self, path: str) -> None:
        self._path = path
        self.root: list[Any] = []
        self.lines: dict[Keys, int] = {}
        self._stack: list[_Open] = []
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._nodes = self._aliased = self._line = 0

    def tree(self, events: Iterable[Any]) -> Tree:
        for event in events:
            self._take(event)
        return Tree(self._path, self.root[0] if self.root else None, self.lines)

    def _take(self, event: Any) -> None:
        kind = type(event).__name__
        self._line = event.start_mark.line + 1
        if tag := getattr(event, "tag", None):
            self._check_tag(tag)
        if kind == "ScalarEvent":
            value = None if not event.style and event.value in _NULLS else event.value
            if value and not value.isascii():
                # Joins the two halves in which JSON escapes a character such as an emoji.
                value = value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            self._nodes += 1
            if event.anchor:
                self._anchors[event.anchor] = value, 1
            self._place(value)
        elif kind in ("MappingStartEvent", "SequenceStartEvent"):
            self._open({} if kind == "MappingStartEvent" else [], event.anchor)
        elif kind in ("MappingEndEvent", "SequenceEndEvent"):
            self._close()
        elif kind == "AliasEvent":
            self._alias(event.anchor)

    def _check_tag(self, tag: str) -> None:
        # Unquoted, `!= 0` is the value 0 with the tag `!=`, and would mean the opposite of what was written.
        if not tag.startswith("tag:yaml.org,"):
            raise self._error(f"YAML reads `{tag}` as a tag", "quote a value that starts with !")

    def _open(self, value: dict[str, Any] | list[Any], anchor: str | None) -> None:
        if len(self._stack) >= NESTING:
            raise self._error(f"it nests deeper than the limit of {NESTING}", "flatten it")
        self._stack.append(_Open(value, self._place(value), anchor, self._nodes))
        self._nodes += 1

    def _close(self) -> None:
        done = self._stack.pop()
        if isinstance(done.value, dict) and "<<" in done.value:
            merged = done.value.pop("<<")
            others = merged if isinstance(merged, list) else [merged]
            for other in others:
                if not isinstance(other, dict):
                    raise self._error("`<<` can merge only mappings", "give it the alias of a mapping")
                done.value.update({key: item for key, item in other.items() if key not in done.value})
        if done.anchor:
            self._anchors[done.anchor] = done.value, self._nodes - done.nodes_before

    def _alias(self, anchor: str) -> None:
        if anchor not in self._anchors:
            raise self._error(f"`*{anchor}` is an alias with no anchor", "quote a pattern that starts with *")
        value, size = self._anchors[anchor]
        self._nodes += size
        self._aliased += size
        if self._aliased > YAML_NODES:
            raise self._error(
                f"its aliases expand past the limit of {YAML_NODES:,} nodes", "use fewer aliases"
            )
        self._place(value)

    def _place(self, value: Any) -> Keys:
        """Puts a value where it belongs, and returns the keys that lead to it."""
        if not self._stack:
            if self.root and value is not None:
                raise self._error("it holds a second YAML document", "remove the `---`, or split the file")
            self.root.append(value)
            return ()
        parent = self._stack[-1]
        if isinstance(parent.value, list):
            keys = (*parent.keys, len(parent.value))
            parent.value.append(value)
            self.lines[keys] = self._line
            return keys
        if parent.key is None:
            return self._key(parent, value)
        parent.value[parent.key] = value
        keys, parent.key = (*parent.keys, parent.key), None
        return keys

    def _key(self, parent: _Open, key: Any) -> Keys:
        if not isinstance(key, str):
            raise self._error("a key must be text", "write `name: value`")
        keys = (*parent.keys, key)
        if key in parent.value:
            raise self._error(
                f"the key `{key}` is already set on line {self.lines[keys]}", "keep one of them"
            )
        parent.key, self.lines[keys] = key, self._line
        return keys

    def _error(self, cause: str, fix: str) -> InputError:
        return InputError(cause, fix=fix, at=Location(self._path, self._line))
