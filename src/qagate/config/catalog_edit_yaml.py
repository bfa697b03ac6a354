"""Adds to a YAML file by splicing its text, so that every byte that was there stays as it was.

A round trip through a YAML library would re-indent, re-quote and re-wrap the whole file.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import field
from typing import Any

from ruamel.yaml import events

from qagate.config.yaml_tree import read_events
from qagate.model.deferred import dataclass

Entry = Mapping[str, Any]

_LINE_END = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
_PLAIN = re.compile(r"(?:[^\W\d_]|[./][^\W\d_])(?:[\w ./*@+()=<>'-]*[\w/*)])?")
_TYPED = frozenset({"null", "true", "false", "yes", "no", "on", "off", "y", "n", ".inf", ".nan"})


def flow(value: Any, *, as_json: bool = False) -> str:
    """A mapping, list, text or number, on one line."""
    if isinstance(value, Mapping):
        pairs = (
            f"{flow(key, as_json=as_json)}: {flow(item, as_json=as_json)}" for key, item in value.items()
        )
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, tuple | list):
        return "[" + ", ".join(flow(item, as_json=as_json) for item in value) + "]"
    if not isinstance(value, str) or (
        not as_json and _PLAIN.fullmatch(value) and value.lower() not in _TYPED
    ):
        return str(value)
    return '"' + "".join(map(_escaped, value)) + '"'


def block(entry: Entry, dash: str) -> list[str]:
    """The lines of one item of a list. `dash` is what starts the first, with its indent."""
    lines = [f"{key}: {flow(value)}" for key, value in entry.items()]
    return [dash + lines[0], *(" " * len(dash) + text for text in lines[1:])]


def _escaped(char: str) -> str:
    if char.isprintable():
        return "\\" + char if char in '"\\' else char
    return f"\\u{ord(char):04x}" if ord(char) <= 0xFFFF else f"\\U{ord(char):08x}"


@dataclass(slots=True)
class _YamlNode:
    """A stretch of the text. A mapping's children are its keys and values in turn."""

    event: Any
    start: int
    end: int
    children: list["_YamlNode"] = field(default_factory=list)

    @property
    def is_list(self) -> bool:
        return isinstance(self.event, events.SequenceStartEvent)

    @property
    def is_flow(self) -> bool:
        return bool(getattr(self.event, "flow_style", False))

    def get(self, key: str) -> "_YamlNode | None":
        pairs = zip(self.children[::2], self.children[1::2], strict=True)
        return next((value for name, value in pairs if getattr(name.event, "value", None) == key), None)


class YamlEditor:
    """Edits that end at one place go in the order in which they were made, so make inner ones first."""

    def __init__(self, text: str, newline: str, path: str) -> None:
        self._text, self._newline = text, newline
        self._starts = [0, *(match.end() for match in _LINE_END.finditer(text)), len(text)]
        self._root = read_events(text, path, self._nodes)
        self._as_json = bool(re.match(r'\s*(\[\s*)?\{\s*"', text))
        self._splices: list[tuple[int, int, str]] = []

    def add_covers(self, index: int, old: Sequence[str], new: Sequence[str]) -> None:
        """To the scenario at this index, whose patterns are `old`, be they its own or merged in."""
        scenarios = self._root and self._root.get("scenarios")
        if not scenarios or not scenarios.is_list:
            return
        scenario = scenarios.children[index]
        covers = scenario.get("covers")
        if covers and covers.is_list:
            self._extend(covers, new)
        elif covers:
            self._replace(covers, [*old, *new])
        elif scenario.children:
            self._add_key(scenario, "covers", [*old, *new])

    def add_entries(self, key: str | None, entries: Sequence[Entry]) -> None:
        """To the list under a top-level key, or with no key, to the list that is the whole file."""
        root = self._root
        target = root.get(key) if root and key else root
        if target and target.is_list:
            self._extend(target, entries)
        elif root and key and target is None:
            self._add_key(root, key, entries)
        elif root and key and target and root.is_flow:
            self._replace(target, entries)
        else:
            dash = "  - " if key else "- "
            self._splices += [(target.start, target.end, "")] if target else []
            lines = [text for entry in entries for text in block(entry, dash)]
            self._add_lines(target.end if target and key else len(self._text), lines)

    def add_setting(self, key: str, value: str) -> None:
        if self._root:
            self._add_key(self._root, key, value)

    def result(self) -> str:
        parts, done = [], 0
        for start, end, text in sorted(self._splices, key=lambda splice: splice[0]):
            parts += [self._text[done:start], text]
            done = end
        return "".join(parts) + self._text[done:]

    def _extend(self, target: _YamlNode, items: Sequence[Any]) -> None:
        if target.is_flow:
            self._add_in_flow(target, [flow(item, as_json=self._as_json) for item in items], -1)
            return
        last = target.children[-1]
        column = self._column(self._text.rindex("-", 0, last.start))
        dash = " " * column + "-".ljust(max(2, self._column(last.start) - column))
        in_blocks = bool(last.children) and not last.is_flow
        lines = (block(item, dash) if in_blocks else [dash + flow(item)] for item in items)
        self._add_lines(target.end, [text for some in lines for text in some])

    def _add_key(self, mapping: _YamlNode, key: str, value: Sequence[Any]) -> None:
        if mapping.is_flow:
            self._add_in_flow(mapping, [flow({key: value}, as_json=self._as_json)[1:-1]], -2)
            return
        indent = " " * self._column(mapping.children[0].start)
        if isinstance(value[0], Mapping):
            lines = [f"{indent}{key}:", *(text for entry in value for text in block(entry, f"{indent}  - "))]
        else:
            lines = [f"{indent}{key}: {flow(value)}"]
        self._add_lines(mapping.end, lines)

    def _add_in_flow(self, target: _YamlNode, texts: list[str], like: int) -> None:
        """Each goes on a line of its own if the child at `like` does."""
        if not target.children:
            self._splices.append((target.end - 1, target.end - 1, ", ".join(texts)))
            return
        start, end = target.children[like].start, target.children[-1].end
        before = self._text[start - self._column(start) : start]
        between = ", " if before.strip() else f",{self._newline}{before}"
        self._splices.append((end, end, "".join(between + text for text in texts)))

    def _replace(self, node: _YamlNode, value: Any) -> None:
        gap = " " if node.start == node.end else ""
        self._splices.append((node.start, node.end, gap + flow(value, as_json=self._as_json)))

    def _add_lines(self, after: int, lines: list[str]) -> None:
        """Below the last line that has any text before `after`, and so below a comment on that line."""
        while after and self._text[after - 1].isspace():
            after -= 1
        match = _LINE_END.search(self._text, after)
        at, text = match.start() if match else len(self._text), self._newline.join(lines)
        self._splices.append((at, at, self._newline + text) if after else (0, 0, text + self._newline))

    def _column(self, offset: int) -> int:
        return offset - max(self._text.rfind("\n", 0, offset), self._text.rfind("\r", 0, offset)) - 1

    def _nodes(self, parsed: Iterable[Any]) -> _YamlNode | None:
        stack = [_YamlNode(None, 0, 0)]
        for event in parsed:
            start, end = (
                self._starts[mark.line] + mark.column for mark in (event.start_mark, event.end_mark)
            )
            if isinstance(event, events.CollectionEndEvent):
                done = stack.pop()
                # The parser ends a block at the next token, which is past any comments that follow.
                done.end = end if done.is_flow else done.children[-1].end
            elif isinstance(event, events.NodeEvent):
                node = _YamlNode(event, start, end)
                stack[-1].children.append(node)
                stack += [node] if isinstance(event, events.CollectionStartEvent) else []
        return next(iter(stack[0].children), None)
