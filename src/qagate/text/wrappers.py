"""The tools that start a project's own test commands, and how each is told to start only some of them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from qagate.text.runner_calls import Arg, assigned, find_runner, program, read_args
from qagate.text.runner_flags import JEST, NOX, NPM, PLAYWRIGHT, PYTEST, TOX, VITEST, FlagEffect, Runner


class Wrapper(NamedTuple):
    # The runners that are usual behind it.
    runners: tuple[Runner, ...]
    flags: Runner
    # Each variable, and the flag that takes its place.
    variables: Mapping[str, str] = {}


_WRAPPERS = {
    "tox": Wrapper((PYTEST,), TOX, {"TOXENV": "-e", "TOX_SKIP_ENV": "--skip-env"}),
    "nox": Wrapper(
        (PYTEST,),
        NOX,
        {"NOXSESSION": "--sessions", "NOXPYTHON": "--pythons", "NOXFORCEPYTHON": "--force-pythons"},
    ),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun", "turbo"), Wrapper((JEST, VITEST, PLAYWRIGHT), NPM)),
}
_SETTINGS = tuple(f"{name}=" for wrapper in _WRAPPERS.values() for name in wrapper.variables)


def wrapper_name(words: Sequence[str]) -> str:
    return next((name for name in map(program, words) if name in _WRAPPERS), "")


def wrapper_of(words: Sequence[str]) -> Wrapper | None:
    """None where the command starts a runner itself, as `pnpm exec vitest` does."""
    return None if find_runner(words) else _WRAPPERS.get(wrapper_name(words))


def is_setting(word: str) -> bool:
    """Whether one of a run's `env_flags` is a wrapper's variable, such as `TOXENV=lint`."""
    return word.startswith(_SETTINGS)


def left_out_by(
    words: Sequence[str], env_flags: Sequence[str], suite: Sequence[str], *, is_shard: bool
) -> Iterator[tuple[str, ...]]:
    """The words by which a wrapper starts fewer environments, sessions or packages than the suite's does."""
    wrapper = wrapper_of(words)
    if wrapper is None:
        return
    allowed = _choices(wrapper, suite, ()) if wrapper_of(suite) is wrapper else {}
    for flag, used in _choices(wrapper, words, env_flags).items():
        effect, has, needs = wrapper.flags.effects[flag], _values(used), _values(allowed.get(flag, ()))
        if effect is FlagEffect.PICKS:
            # Naming environments is one more way to cut a shard.
            is_whole = is_shard or "ALL" in has or (bool(needs) and needs <= has)
        else:
            is_whole = has == needs
        if not is_whole:
            yield from (arg.words for arg in used)


def _choices(wrapper: Wrapper, words: Sequence[str], env_flags: Sequence[str]) -> dict[str, list[Arg]]:
    start = [*map(program, words)].index(wrapper_name(words)) + 1
    own = words[start : words.index("--", start)] if "--" in words[start:] else words[start:]
    found: dict[str, list[Arg]] = {}
    for arg in read_args(wrapper.flags, own):
        # For pnpm, `-w` is the workspace's root, and takes no value.
        if arg.flag in wrapper.flags.effects and (arg.words[0] != "-w" or wrapper_name(words) == "npm"):
            found.setdefault(arg.flag, []).append(arg)
    for name, flag in wrapper.variables.items():
        if value := assigned([*env_flags, *words[:start]], name):
            found.setdefault(flag, [Arg(flag, value, (f"{name}={value}",))])
    return found


def _values(args: Sequence[Arg]) -> set[str]:
    # A comma inside brackets is part of one name, as in `py{311,312}`.
    return {name.strip() for arg in args for name in re.split(r",(?![^{(]*[})])", arg.value or "")}
