"""What every test report has in some spelling: statuses, messages, dates, labels and totals."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, Self

from qagate.model.limits import RAW_MESSAGE_CHARS
from qagate.model.records import Notice
from qagate.model.values import DAY, LAST_SECOND, Scalar, Status, parse_time, plural, scalar_text
from qagate.text.words import shortened

# XML cannot hold an escape byte, so it arrives as DEL.
_COLOUR = r"[\x1b\x7f]\[[0-9;]*[A-Za-z]"


def message(*parts: object) -> str | None:
    """The parts that are not empty, a line each, with no terminal colours."""
    text = "\n".join(shortened(str(part), 2 * RAW_MESSAGE_CHARS).strip() for part in parts if part)
    # Longer than a decision keeps, so that a secret is redacted whole before the text is cut.
    return shortened(re.sub(_COLOUR, "", text), RAW_MESSAGE_CHARS).strip() or None


def outcome(word: object, statuses: Mapping[str, Status], *details: object) -> tuple[Status, str | None]:
    """A status and its message. A word that the format does not define is a failure, never a pass."""
    status = statuses.get(word.casefold()) if isinstance(word, str) else None
    if status is None:
        cause = "the report gives no status" if word is None else f"the status `{word}` is unknown"
        return "failed", message(cause, *details)
    return status, None if status == "passed" else message(*details)


def iso_time(value: object) -> float | None:
    """A date is optional in every report, so one that makes no sense is no date."""
    try:
        return epoch_time(parse_time(str(value).removesuffix(" UTC")))
    except ValueError:
        return _mail_time(value) if isinstance(value, str) and value.endswith("GMT") else None


def _mail_time(text: str) -> float | None:

    try:
        return epoch_time(
            datetime.strptime(text, "%a, %d %b %Y %H:%M:%S GMT").replace(tzinfo=UTC).timestamp()
        )
    except (ValueError, OverflowError):
        return None


def epoch_time(value: object, per_second: int = 1) -> float | None:
    # Reproducible builds and unset fields write the first day of 1970.
    found = seconds(value, per_second)
    return found if found and DAY < found < LAST_SECOND else None


def seconds(value: Any, per_second: int = 1) -> float | None:
    try:
        found = float(value) / per_second
    except (TypeError, ValueError, OverflowError):
        return None
    return found if 0 <= found < float("inf") else None


def count(value: Any) -> int:
    """A total that a report claims; none if it is absent or no number."""
    return int(seconds(value) or 0)


def unshown(claimed: int, shown: int, line: int | None = None, who: str = "the report") -> Iterator[Notice]:
    if claimed > shown:
        cause = f"{who} counts {plural(claimed, 'failure')}, but its tests show {shown or 'none'}"
        yield Notice("run-failed", cause, line)


@lru_cache(maxsize=1024)
def shared(texts: tuple[str, ...]) -> tuple[str, ...]:
    """One copy of equal tags or titles, for a reader that must hold many tests."""
    return texts


class Labels:
    """The links, level and facts of a result, gathered from properties, annotations and tags."""

    def __init__(self, outer: "Labels | None" = None) -> None:
        self.scenarios: tuple[str, ...] = outer.scenarios if outer else ()
        self.tags: tuple[str, ...] = outer.tags if outer else ()
        self.level: str | None = outer.level if outer else None
        self.facts: dict[str, Scalar] = dict(outer.facts) if outer else {}

    def add(self, name: str, value: object) -> bool:
        """Takes a named value, and says whether the name is one that qagate reads."""
        key = name.strip().casefold()
        if value is None:
            return False
        if key in ("scenario", "scenarios"):
            self.scenarios = tuple(dict.fromkeys([*self.scenarios, *_words(value)]))
        elif key in ("tag", "tags"):
            self.add_tags(_words(value))
        elif key == "level":
            self.level = str(value).strip() or None
        elif key.startswith("fact.") and key != "fact.":
            self.facts[name.strip()[5:]] = value if isinstance(value, Scalar) else scalar_text(value)
        else:
            return False
        return True

    def add_all(self, pairs: Iterable[tuple[str, object]]) -> Self:
        for name, value in pairs:
            self.add(name, value)
        return self

    def add_tags(self, tags: Iterable[str]) -> Self:
        """A tag is a possible catalog id, or a named value such as `@level:L2`."""
        plain = []
        for tag in tags:
            word = tag.strip().removeprefix("@")
            pair = re.fullmatch(r"(?i)(scenario|level|fact\.[^:=]+)[:=](.+)", word)
            if pair:
                self.add(pair[1], pair[2])
            elif word:
                plain.append(word)
        self.tags = tuple(dict.fromkeys([*self.tags, *plain]))
        return self

    def fields(self) -> dict[str, Any]:
        return {"scenarios": self.scenarios, "tags": self.tags, "level": self.level, "facts": self.facts}


def _words(value: object) -> list[str]:
    text = " ".join(map(str, value)) if isinstance(value, list) else str(value)
    return re.findall(r"[^\s,;]+", text)
