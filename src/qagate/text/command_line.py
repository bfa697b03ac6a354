"""A command as one line of text, and as the words that are run with no shell."""

import re
import shlex
import sys
from collections.abc import Iterable, Mapping, Sequence

from qagate.model.errors import InputError

_SHELL_OPERATORS = frozenset({"&&", "||", "|", ";", "&", ">", ">>", "<", "2>", "2>&1", "&>"})
_SHELL = re.compile(r"(^|/)(ba|da|z)?sh$")
_QUOTED = r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\""""

_PLACEHOLDER = re.compile(r"\{(env|shard(?=\.(?:index|total)\}))\.([^{}\s]+)\}")


def split(line: str) -> list[str]:
    """Raises ValueError with the cause. Taken as plain words, `lint && test` would pass without testing."""
    for word in _as_typed(line):
        if word in _SHELL_OPERATORS:
            raise ValueError(f"`{word}` needs a shell, and the command is run with none")
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if sys.platform == "win32":
        # A backslash there is part of a path.
        lexer.escape = ""
    return list(lexer)


def _as_typed(line: str) -> list[str]:
    """The words that stand outside any quotes."""
    return re.sub(_QUOTED, "_", line).split()


def script_commands(line: str) -> list[str]:
    """The commands, one after another, of the script in `sh -c SCRIPT`. Any other line has none."""
    words = words_of(line)
    scripts = (
        script
        for shell, flag, script in zip(words, words[1:], words[2:], strict=False)
        if _SHELL.search(shell) and re.fullmatch(r"-[a-z]*c", flag)
    )
    # A match runs to the next `;`, `&&` or line's end that is neither quoted nor escaped.
    found = re.findall(rf"(?:{_QUOTED}|(?!&&)[^;\n])+", next(scripts, ""), re.DOTALL)
    return [command for one in found if (command := one.strip("& \t\r")) and not command.startswith("#")]


def suite_line(
    command: str | Sequence[str], env: Mapping[str, str], shard: tuple[int, int] | None
) -> str | None:
    """A suite's command as a run with this env and shard records it; None if it cannot be run so."""
    try:
        return shlex.join(filled(split(command) if isinstance(command, str) else command, env, shard))
    except (ValueError, InputError):
        return None


def keys_in(words: Iterable[str]) -> set[str]:
    """The keys of the env that these words take."""
    return {key for word in words for group, key in _PLACEHOLDER.findall(word) if group == "env"}


def takes_a_shard(words: Iterable[str]) -> bool:
    return any(group == "shard" for word in words for group, _ in _PLACEHOLDER.findall(word))


def any_filling(pattern: str) -> str:
    """A suite's `report` or `log` as a glob that matches it for every env and shard."""
    # `**` would reach into other folders.
    return re.sub(rf"(?:\*?{_PLACEHOLDER.pattern})+\*?", "*", pattern)


def filled(
    words: Iterable[str],
    env: Mapping[str, str],
    shard: tuple[int, int] | None = None,
    *,
    what: str = "the command",
) -> tuple[str, ...]:
    """A command is split first, so a value never becomes several words."""

    def value(found: re.Match[str]) -> str:
        group, key = found.groups()
        if group == "env" and key in env:
            return env[key]
        if group == "shard" and shard:
            return str(shard[key == "total"])
        flag = "--shard I/N" if group == "shard" else f"--env {key}=VALUE"
        raise InputError(f"{what} takes {found[0]}", fix=f"add {flag}")

    return tuple(_PLACEHOLDER.sub(value, word) for word in words)


def words_of(command: str | Sequence[str]) -> Sequence[str]:
    """A suite's command, with its placeholders; no words if it cannot be split."""
    try:
        return split(command) if isinstance(command, str) else command
    except ValueError:
        return ()
