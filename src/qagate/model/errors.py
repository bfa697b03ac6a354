"""The error that stops a judgement. Evidence that falls short is a finding instead."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple, Self

from qagate.model.location import Location


class Problem(NamedTuple):
    cause: str
    fix: str
    at: Location | None = None

    def __str__(self) -> str:
        return f"{f'{self.at}: ' if self.at else ''}{self.cause}\n  fix: {self.fix}"


class InputError(Exception):
    """Usage or configuration that the user can repair. The CLI prints it and exits with 2."""

    def __init__(self, cause: str, *, fix: str, at: Location | None = None) -> None:
        super().__init__(cause)
        self.problems: tuple[Problem, ...] = (Problem(cause, fix, at),)

    @classmethod
    def of(cls, problems: Iterable[Problem]) -> Self:
        first, *rest = problems
        error = cls(first.cause, fix=first.fix, at=first.at)
        error.problems += tuple(rest)
        return error

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def raise_if_any(problems: Iterable[Problem]) -> None:
    if found := list(problems):
        raise InputError.of(found)


def lacking_excel(at: Location | None = None) -> InputError:
    fix = 'install it as you did qagate; in a clone: pip install ".[excel]"'
    return InputError("a workbook needs the extra qagate[excel]", fix=fix, at=at)


def nearest(name: str, valid: Iterable[str]) -> str:
    """The fix for a mistyped name."""

    names = {known.casefold(): known for known in valid}
    if close := get_close_matches(name.casefold(), names, n=1, cutoff=0.5):
        return f"did you mean `{names[close[0]]}`?"
    if not names:
        return "none is defined; define it first"
    return "use one of " + ", ".join(list(names.values())[:20])


class Unreadable(Exception):
    """The input is damaged, of no known format, or past a limit. It becomes a finding."""

    def __init__(self, cause: str, line: int | None = None, fix: str | None = None) -> None:
        super().__init__(cause)
        self.cause, self.line, self.fix = cause, line, fix
