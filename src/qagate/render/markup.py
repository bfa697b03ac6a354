"""Text set in Markdown so that it stays text."""

import html
import re
from collections.abc import Iterable

from qagate.text.lines import Line, clean, plain

_TEXT_CHARS = 400
# A word that no flavour of Markdown takes for anything else. GH-1 is a link to an issue.
_PLAIN = re.compile(r"(?!\W*[gG][hH]-\d)[(\"']?[^\W_]+(?:(?:[-',]|\.(?=\d))[^\W_]+)*%?[)\"']?[,.:;]?|·")
_QUOTED = re.compile(r"`[^`]+`")
# A phrase in backticks, such as a command, counts as one word.
_WORD = re.compile(r"`[^`]+`[,.:;]?(?!\S)|\S+")


def prose(text: str, most: int | None = _TEXT_CHARS) -> str:
    """Escaping stops neither mentions nor bare links, so any word that could be markup is set as code."""
    text = clean(text)
    cut = text if most is None or len(text) <= most else f"{text[:most]}…"
    return " ".join(map(_word, _WORD.findall(cut)))


def _word(word: str) -> str:
    if _PLAIN.fullmatch(word):
        return word
    body, stop = (word[:-1], word[-1]) if len(word) > 1 and word[-1] in ",.:;" else (word, "")
    return _code(body[1:-1] if _QUOTED.fullmatch(body) else body) + stop


def as_code(text: str) -> str:
    return _code(clean(text)[: _TEXT_CHARS + 1])


def _code(text: str) -> str:
    text = text.strip() or " "
    fence, gap = _fence(text, 1), " " if "`" in text else ""
    return f"{fence}{gap}{text}{gap}{fence}"


def fenced(lines: Iterable[Line]) -> str:
    text = plain(lines)
    return f"{_fence(text, 3)}text\n{text}{_fence(text, 3)}"


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def folded(title: str, blocks: Iterable[str]) -> list[str]:
    """Nothing if there is nothing to fold. A mention is live in `title`, so it holds no evidence."""
    inside = list(blocks)
    return [f"<details><summary>{html.escape(title)}</summary>", *inside, "</details>"] if inside else []
