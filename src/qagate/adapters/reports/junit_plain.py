"""Finds stretches of plain passes in a JUnit report, which are most of it, without a call for each."""

import re
from collections.abc import Iterator
from itertools import accumulate, repeat
from typing import NamedTuple

# Narrower than XML allows: nothing that a parser would replace, refuse or count as another line.
_VALUE = r'"[^"<&\t\n\r\0]++"'
_SPACE = r"[ \t]*+(?:\r?\n[ \t]*+)*+"
_REST = rf" time={_VALUE}(?: ?/>|>{_SPACE}</testcase>){_SPACE}"
_CASES = (
    rf"<testcase classname={_VALUE} name={_VALUE}{_REST}",
    rf"<testcase name={_VALUE} classname={_VALUE}{_REST}",
)
# The empty group marks the end of the first case, and tells which order the stretch has.
_STRETCH = re.compile("|".join(rf"{case}()(?:{case}){{4,}}+" for case in _CASES))
# Each case has three values, and so six quotes.
_PIECES = 6


class Stretch(NamedTuple):
    """Where it starts, where its second case does, and where it ends."""

    start: int
    second: int
    end: int
    tests: list[str]
    # How many lines below the first case each other one starts.
    below: Iterator[int]


def stretches(text: str) -> Iterator[Stretch]:
    """They may also lie in a comment, or in a test's output. Only the parser can tell."""
    for found in _STRETCH.finditer(text):
        pieces = found[0].split('"')
        groups, names = pieces[1::_PIECES], pieces[3::_PIECES]
        if found.lastindex == 2:
            groups, names = names, groups
        tests = list(map("::".join, zip(groups, names, strict=True)))
        below = accumulate(map(str.count, pieces[_PIECES:-1:_PIECES], repeat("\n")))
        yield Stretch(found.start(), found.end(found.lastindex or 0), found.end(), tests, below)
