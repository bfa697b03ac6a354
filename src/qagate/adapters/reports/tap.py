"""The Test Anything Protocol, versions 12 to 14, with subtests."""

from __future__ import annotations

import re
from collections.abc import Iterator

from qagate.adapters.base import Manifest
from qagate.adapters.document import Document
from qagate.adapters.reports.common import message, unshown
from qagate.adapters.reports.namesakes import numbering_skips
from qagate.adapters.reports.shapes import test_id
from qagate.model.errors import Unreadable
from qagate.model.limits import NESTING
from qagate.model.records import Item, Notice, Result
from qagate.model.values import Status, plural

manifest = Manifest(
    name="tap",
    version="1",
    tells=("tests", "suite errors", "interruptions"),
    needs="a runner's TAP output, saved to a file",
)

_POINT = r"(not )?ok(?:\s+(\d{1,18}))?(?:\s+(.*))?"
_PLAN = r"1\.\.(\d{1,18})\s*(?:#.*)?"
_DIRECTIVE = r"(?i)(?:^|\s)#\s*(?:skip|todo)\S*\s*(.*)"
# The same without the words that only start like a directive, such as #skipLink and #todos.
_SURE_DIRECTIVE = r"(?i)(?:^|\s)#\s*(?:(todo)|skip(?:s|ped|ping)?)(?![\w-])"
_EXPECTED_FAILURE = r"(?:^|\s)# EXPECTED FAILURE\b"
# How Bats starts to explain a failure. It has no todo, and does not escape a `#` in a test's name.
_BATS_FAILURE = ("(in test file ", "(from function ")
_INDENT = 4
_DETAIL_LINES = 40


def recognises(head: str) -> bool:
    # A package manager's banner or a test's own output may come first, but not markup that quotes TAP.
    found = re.search(r"(?m)^(?:TAP version \d+|1\.\.\d+(?: +#.*)?)\r?$", head) or _first_test(head)
    return found is not None and not head.lstrip().startswith("<") and "```" not in head[: found.start()]


def _first_test(head: str) -> re.Match[str] | None:
    """With no plan in sight, TAP is known by counting from 1, as a server's `ok 200` does not."""
    points = re.finditer(r"(?m)^(not )?ok (\d+)(?: .*)?\r?$", head)
    first = next((point for point in points if point[2] == "1"), None)
    if first is None:
        return None
    has_second = any(point[2] == "2" for point in points)
    is_amid_text = head[: first.start()].strip() and head[first.end() :].strip()
    return first if first[1] or has_second or not is_amid_text else None


def read(document: Document) -> Iterator[Item]:
    return numbering_skips(_items(document)) if document.rules > 1 else _items(document)


def _items(document: Document) -> Iterator[Item]:
    stream = _TapStream(document.rules)
    for number, line in document.lines():
        yield from stream.add(line.decode(errors="replace").rstrip(), number)
    yield from stream.finish()
    # A runner also counts the suites around a failure, so its total says only whether any test failed.
    if document.rules > 1 and not stream.has_failure:
        yield from unshown(stream.claimed, 0)


class _Point:
    def __init__(self, found: re.Match[str], position: int, line: int) -> None:
        text = found[3] or ""
        self.line, self.is_ok = line, not found[1]
        self.status: Status = "passed" if self.is_ok else "failed"
        self.detail: list[str] = []
        self.children: list[_Point] = []
        self.is_suite = False
        # Vitest and node-tap put a suite's line first, and its tests in braces after it.
        self.opens = text.endswith(" {")
        text = text.removesuffix(" {")
        if directive := re.search(_DIRECTIVE, text):
            self.status, self.detail, text = "skipped", [directive[1]], text[: directive.start()]
        name = text.partition(" # time=")[0].removeprefix("-").strip()
        self.name = re.sub(r"\\([#\\])", r"\1", name) or f"test {found[2] or position}"

    def check_directive(self, text: str, version: int) -> None:
        """Producers that do not escape `#` make part of a name look like a directive."""
        directive = re.search(_SURE_DIRECTIVE, text)
        if self.is_ok and re.search(_EXPECTED_FAILURE, text):
            self.status, self.detail = "skipped", ["expected to fail"]
        elif not directive or not (self.is_ok or directive[1] or _excuses_failure(text, version)):
            self.status, self.detail = "passed" if self.is_ok else "failed", []

    def results(self, titles: tuple[str, ...] = (), excused: bool = False) -> list[Result]:
        excused |= self.status == "skipped"
        found = [result for child in self.children for result in child.results((*titles, self.name), excused)]
        if found and (self.status != "failed" or any(result.status == "failed" for result in found)):
            return found
        # A suite with nothing in it proves nothing.
        status = "skipped" if excused or (self.is_suite and self.status == "passed") else self.status
        detail = None if status == "passed" else _summary_first(self.detail)
        return [
            *found,
            Result(
                status=status, test=test_id(*titles, self.name), titles=titles, message=detail, line=self.line
            ),
        ]


def _excuses_failure(text: str, version: int) -> bool:
    """Only version 14 lets a skip excuse `not ok`, but Bats writes its own skips so in version 13."""
    is_bats = version == 13 and " # SKIP" in text and not text.startswith("- ")
    return version >= 14 or is_bats


def _summary_first(detail: list[str]) -> str | None:
    """A decision shows a message's first line, and a diagnostic block may give the error anywhere."""
    block = "\n".join(detail)
    summary = re.search(r"(?m)^(?:message|error):(?: +[|>][+-]?\n| +)(.+)", block)
    return message(summary and summary[1].strip("'\""), block)


class _Level:
    """The whole stream, or one subtest."""

    def __init__(self) -> None:
        self.points: list[_Point] = []
        self.seen = self.highest = 0
        self.plan: int | None = None
        self.plan_line: int | None = None
        self.plan_came_last = False

    def shortfall(self) -> Iterator[Notice]:
        if self.plan is not None and self.plan != self.seen:
            cause = f"the plan is for {plural(self.plan, 'test')}, but {self.seen:,} reported"
            yield Notice("run-incomplete", cause, self.plan_line)
        elif self.plan is not None and self.highest > self.plan:
            yield Notice("run-incomplete", f"test {self.highest} is outside the plan", self.plan_line)


class _TapStream:
    def __init__(self, rules: int) -> None:
        self.rules, self.version = rules, 12
        self.claimed, self.has_failure = 0, False
        self.levels = [_Level()]
        self.last: _Point | None = None
        self.last_indent = 0
        self.yaml_indent: int | None = None
        self.begun = False

    def add(self, line: str, number: int) -> Iterator[Item]:
        text = line.lstrip()
        indent = len(line) - len(text)
        if self._in_yaml(text, indent):
            return
        depth, between_levels = divmod(indent, _INDENT)
        if between_levels:
            self._note(text)
        elif text[:9].casefold() == "bail out!":
            yield Notice(
                "run-incomplete", f"the run bailed out: {message(text[9:]) or 'no reason given'}", number
            )
        elif point := re.fullmatch(_POINT, text):
            yield from self._point(point, depth, number)
        elif plan := re.fullmatch(_PLAN, text):
            yield from self._plan(int(plan[1]), depth, number)
        elif text == "}":
            yield from self._close_braces(depth)
        elif not indent and (version := re.fullmatch(r"TAP version (\d+)", text)):
            # Outputs of several test programs may follow one another.
            if self.begun:
                yield from self.finish()
            self.begun, self.version = True, int(version[1][:9])
        elif not indent and (total := re.fullmatch(r"# fail +(\d{1,9})", text)):
            self.claimed += int(total[1])
        elif text.startswith("#") and not text.startswith(("# Subtest", "# tests ", "# pass ", "# fail ")):
            self._note(text[1:].strip())

    def _in_yaml(self, text: str, indent: int) -> bool:
        if self.yaml_indent is None:
            if text == "---" and self.last and indent > self.last_indent:
                self.yaml_indent = indent
            return self.yaml_indent is not None
        inside = indent >= self.yaml_indent
        if not inside or (text == "..." and indent == self.yaml_indent):
            self.yaml_indent = None
        elif self.last and indent == self.yaml_indent and text == "type: 'suite'":
            self.last.is_suite = True
        elif not text.startswith("duration_ms:"):
            self._note(text)
        return inside

    def _note(self, text: str) -> None:
        if self.last and not self.last.is_ok and self.rules > 1 and text.startswith(_BATS_FAILURE):
            self.last.status = "failed"
        if self.last and self.last.status == "failed" and len(self.last.detail) < _DETAIL_LINES:
            self.last.detail.append(text)

    def _level(self, depth: int, line: int) -> _Level:
        if depth >= NESTING:
            raise Unreadable(f"its subtests nest deeper than the limit of {NESTING}", line)
        self.begun = True
        self.levels += [_Level() for _ in range(depth + 1 - len(self.levels))]
        return self.levels[depth]

    def _point(self, found: re.Match[str], depth: int, line: int) -> Iterator[Item]:
        if not depth and self.levels[0].plan_came_last:
            yield from self._end_program()
        level = self._level(depth, line)
        level.seen += 1
        level.highest = max(level.highest, int(found[2] or 0))
        point = _Point(found, level.seen, line)
        if self.rules > 1 and "#" in found[0]:
            point.check_directive(found[3], self.version)
        if not depth:
            yield from self._release()
        yield from self._adopt(point, depth)
        level.points.append(point)
        self.last, self.last_indent = point, depth * _INDENT

    def _plan(self, planned: int, depth: int, line: int) -> Iterator[Item]:
        if not depth and self.levels[0].plan is not None:
            yield from self._end_program()
        level = self._level(depth, line)
        level.plan, level.plan_line, level.plan_came_last = planned, line, level.seen > 0
        self.last = None

    def _close_braces(self, depth: int) -> Iterator[Notice]:
        points = self.levels[depth].points if depth < len(self.levels) else []
        if points and points[-1].opens:
            points[-1].opens, points[-1].is_suite = False, True
            yield from self._adopt(points[-1], depth)

    def _adopt(self, parent: _Point, depth: int) -> Iterator[Notice]:
        for level in self.levels[depth + 1 :]:
            parent.children += level.points
            parent.is_suite = True
            yield from level.shortfall()
        del self.levels[depth + 1 :]

    def _release(self) -> Iterator[Result]:
        for point in self.levels[0].points:
            for result in point.results():
                self.has_failure |= result.status == "failed"
                yield result
        self.levels[0].points.clear()

    def _end_program(self) -> Iterator[Item]:
        yield from self._release()
        yield from self.levels[0].shortfall()
        self.levels[0] = _Level()

    def finish(self) -> Iterator[Item]:
        top, *open_levels = self.levels
        orphans = [point for level in open_levels for point in level.points]
        if top.plan is None:
            yield Notice(
                "run-incomplete", "there is no plan (a line such as 1..12), so the run did not finish"
            )
        elif open_levels or (not top.plan_came_last and any(point.opens for point in top.points)):
            yield Notice(
                "run-incomplete", "the run stopped inside a subtest", orphans[-1].line if orphans else None
            )
        top.points += orphans
        yield from self._end_program()
        self.levels, self.last = [_Level()], None
