"""Which tests a command selects, for the runners that qagate knows."""

from collections.abc import Sequence


def narrowing(command: str, env_flags: Sequence[str], suite_command: str, *, is_shard: bool) -> str | None:
    """The words by which a run selects fewer tests than its suite's command does; None if there are none."""
    words, own = [*command.split(), *env_flags], suite_command.split()
    return next((word for word in words if word in ("-k", "-m", "--lf") and word not in own), None)


def is_known_runner(words: Sequence[str]) -> bool:
    return "pytest" in words
