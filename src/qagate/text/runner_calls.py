"""Finds a known runner among a command's words, and reads its arguments as its own parser would."""

import re
import shlex
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from qagate.text.runner_flags import GO, JEST, PLAYWRIGHT, PYTEST, VITEST, Runner

_NAMES = {"pytest": PYTEST, "py.test": PYTEST, "jest": JEST, "vitest": VITEST}
# These are runners only with `test` after them.
_TOOLS = {"playwright": PLAYWRIGHT, "go": GO}

# What may stand before a runner, as in `uv run python -m pytest`. In `pip install pytest`, it is not run.
_LAUNCHER = re.compile(
    r"(python|pypy)[\d.]*|py|coverage|uvx?|poetry|pipenv|pdm|hatch|pixi|node|npx|pnpm|yarn|bunx|env"
    r"|cross-env|xvfb-run|timeout|nice|time|run|exec|dlx|\d+[smh]?"
)
FOLDER_FLAGS = frozenset({"-C", "--chdir", "--directory", "--dir", "--cwd", "--prefix"})
PACKAGE_FLAGS = frozenset({"--filter", "-F", "--workspace"})
_TAKES_A_VALUE = {
    *("-W", "-X", "-p", "--package", "--with", "--with-requirements", "--extra", "--group", "--python"),
    *("--project", "--env-file", "--source", "--rcfile", "--unset", *FOLDER_FLAGS, *PACKAGE_FLAGS),
}

_VITEST_COMMANDS = frozenset({"run", "watch", "dev", "related", "list", "bench"})
_TEST_PATH = re.compile(
    r"::|(^|/)(tests?|__tests__|specs?|e2e)(/|$)|(^|/)test_[^/]*$|\.py$|[._](test|spec)(\.\w+)?$|/\.\.\.$"
)


class RunnerCall(NamedTuple):
    """A command, cut after the runner's name."""

    runner: Runner
    head: list[str]
    args: list[str]


class Arg(NamedTuple):
    """A flag with its value, or, with no flag, a path."""

    flag: str
    value: str | None
    # As it was typed.
    words: tuple[str, ...]
    # Of a path: it follows a flag that is not known, and may be that flag's value instead.
    is_guess: bool = False


def find_runner(words: Sequence[str]) -> RunnerCall | None:
    for index, word in enumerate(words):
        if index and _takes_a_value(words[:index]):
            continue
        name, end = program(word), index + 1
        if name in _NAMES:
            return RunnerCall(_NAMES[name], list(words[:end]), list(words[end:]))
        if name in _TOOLS:
            # Go's `-C DIR` may come between the two words.
            end += 3 if list(words[end : end + 1]) == ["-C"] else 1
            is_test = list(words[end - 1 : end]) == ["test"]
            return RunnerCall(_TOOLS[name], list(words[:end]), list(words[end:])) if is_test else None
        if not (_LAUNCHER.fullmatch(name) or re.match(r"-|\w+=", word)):
            break
    return None


def _takes_a_value(before: Sequence[str]) -> bool:
    """Whether the last of these words is a flag with a value. `-u` has one for `env`, and not for Python."""
    if before[-1] != "-u":
        return before[-1] in _TAKES_A_VALUE
    return [name for name in map(program, before) if _LAUNCHER.fullmatch(name)][-1:] == ["env"]


def program(word: str) -> str:
    name = word.replace("\\", "/").removesuffix("/test/cli.js").rpartition("/")[2].lower()
    return re.sub(r"(\.(exe|cmd|bat|[cm]?js)|@.*)$", "", name.removeprefix("@"))


def assigned(words: Sequence[str], variable: str | None) -> str | None:
    """The value that these words give a variable, as `env` and `make` take it."""
    values = [word.partition("=")[2] for word in words if variable and word.startswith(f"{variable}=")]
    return values[-1] if values else None


def loose_words(text: str) -> list[str]:
    """As a shell splits it. A ledger written by hand may hold any text, so a stray quote is no error."""
    try:
        return shlex.split(text)
    except ValueError:
        return text.split()


def looks_like_a_test(word: str) -> bool:
    return bool(_TEST_PATH.search(word.replace("\\", "/")))


def read_args(runner: Runner, words: Sequence[str]) -> list[Arg]:
    args = list(_args(runner, deque(words)))
    first = next((arg for arg in args if not arg.flag), None)
    if runner is VITEST and first and first.value in _VITEST_COMMANDS:
        args[args.index(first)] = Arg(first.words[0], None, first.words)
    if runner is PYTEST:
        return [setting for arg in args for setting in _overridden(arg)]
    return args


def _args(runner: Runner, rest: deque[str]) -> Iterator[Arg]:
    takes_paths = True
    while rest:
        word = rest.popleft()
        if word == "--" and runner is not GO:
            yield from (Arg("", path, (path,)) for path in rest)
            return
        if word in ("--", "-args"):
            # What follows is for Go's test binary, which takes its own flags but no package.
            takes_paths = False
        elif word.startswith("-") and word != "-":
            yield from _flags_in(runner, word, rest)
        elif takes_paths:
            yield Arg("", word, (word,))


def _flags_in(runner: Runner, word: str, rest: deque[str]) -> Iterator[Arg]:
    if runner is GO or word.startswith("--"):
        name, equals, value = word.partition("=")
        yield from _with_values(runner, name, value if equals else None, word, rest)
        return
    # Short flags may be joined, as in `-xkslow`: the first that takes a value takes the remainder.
    for end, letter in enumerate(word[1:], start=2):
        remainder = word[end:]
        if runner.spelling(f"-{letter}") in runner.switches and remainder[:1] not in ("", "="):
            yield Arg(runner.spelling(f"-{letter}"), None, (f"-{letter}",))
        else:
            attached = remainder.removeprefix("=") if remainder else None
            yield from _with_values(runner, f"-{letter}", attached, f"-{letter}{remainder}", rest)
            return


def _with_values(
    runner: Runner, name: str, attached: str | None, word: str, rest: deque[str]
) -> Iterator[Arg]:
    flag = runner.spelling(name)
    if attached is not None:
        yield Arg(flag, attached, (word,))
    elif not rest or not _is_value(runner, name, rest[0]):
        yield Arg(flag, None, (word,))
    elif flag in runner.valued or flag in runner.lists or not _may_be_a_path(rest[0]):
        value = rest.popleft()
        yield Arg(flag, value, (word, value))
    else:
        path = rest.popleft()
        yield from (Arg(flag, None, (word,)), Arg("", path, (path,), not looks_like_a_test(path)))
    # After `--flag=value`, only Jest goes on taking values.
    while flag in runner.lists and (attached is None or runner is JEST) and rest and rest[0][:1] != "-":
        value = rest.popleft()
        yield Arg(flag, value, (name, value))


def _is_value(runner: Runner, name: str, following: str) -> bool:
    flag = runner.spelling(name)
    if flag in runner.switches or name.startswith("--no-"):
        return runner in (JEST, VITEST) and following in ("true", "false")
    if runner is VITEST and following == "run" and flag not in runner.valued:
        return False
    return not following.startswith("-") or (runner is GO and flag in runner.valued)


def _may_be_a_path(word: str) -> bool:
    """Whether it could name tests. A URL could not, nor a file such as `out/report.html`."""
    return looks_like_a_test(word) or bool(re.fullmatch(r"[^:=]*/[^/.:=]*", word))


def _overridden(arg: Arg) -> Iterator[Arg]:
    """What pytest's `-o NAME=VALUE` amounts to."""
    if arg.flag != "--override-ini":
        yield arg
        return
    name, _, value = (arg.value or "").partition("=")
    if name == "addopts":
        yield from _args(PYTEST, deque(loose_words(value)))
    elif name == "testpaths":
        yield from (Arg(name, path, arg.words) for path in loose_words(value))
    else:
        yield Arg(name, value, arg.words)
