"""What every check in a gate has, whatever its kind."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from qagate.model.fields import Section

# The checks that are fixed before a run, as a policy states them: by the key of their kind, and by gate.
FixedChecks = dict[str, dict[str, list[Any]]]


class NamedFile(NamedTuple):
    """A configuration file that a check names. `parse` takes its text and path, or raises InputError."""

    name: str
    role: str
    parse: Callable[[str, str], object]


class Mistake(NamedTuple):
    """What is wrong with a check, and the keys that lead to it from the check."""

    keys: tuple[str | int, ...]
    cause: str


class Check(Section):
    """A check ends as one result with its `name`, which proves its `scenario` at its `level`."""

    __slots__ = ()

    # Each kind declares these as fields of its own, in the order in which its schema lists them.
    name: str
    scenario: str | None
    level: str | None

    @property
    def needs_base(self) -> bool:
        """Whether there can be no verdict without one."""
        return False

    def source_patterns(self) -> Mapping[str, tuple[str, ...]]:
        """By the key that states them, so that a faulty one is refused with the policy."""
        return {}

    def named_files(self) -> Iterable[NamedFile]:
        """They are read with the policy, from the same revision, and sealed with it."""
        return ()

    def mistakes_since_2(self) -> Iterable[Mistake]:
        """What the first revision of the rules let pass, so that a bundle or an old commit may have it."""
        return ()

    def secrets(self) -> Iterable[str]:
        """Strings that nothing qagate writes may hold, under any gate."""
        return ()
