"""Whether a command selects fewer tests than its suite's does, for the runners that qagate knows."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from qagate.text.runner_calls import (
    FOLDER_FLAGS,
    PACKAGE_FLAGS,
    Arg,
    assigned,
    find_runner,
    looks_like_a_test,
    loose_words,
    read_args,
)
from qagate.text.runner_flags import GO, PYTEST, FlagEffect, Runner
from qagate.text.wrappers import is_setting, left_out_by, wrapper_name, wrapper_of

# These hand on what follows the script's name, with no `--`.
_EAGER_WRAPPERS = ("pnpm", "yarn", "bun")
# Behind a wrapper, these may well be another tool's flags.
_MISTAKABLE = frozenset({"-o", "-f", "-r", "-v", "-h", "--filter", "--watch", "--dir", "--root", "--ui"})
_EVERYTHING = ("", ".", ".*")


class _Selection(NamedTuple):
    """What a command says of which tests to run."""

    args: list[Arg]
    # Where it collects from, starting at the policy's folder, and the words that say so.
    folder: str
    folder_words: tuple[str, ...]
    # Whether it is something else, such as `make test`, that starts the runner.
    is_hidden: bool


def is_known_runner(words: Sequence[str]) -> bool:
    return find_runner(words) is not None


def narrowing(command: str, env_flags: Sequence[str], suite_command: str, *, is_shard: bool) -> str | None:
    """The words by which a run selects fewer tests than its suite's command does; None if there are none."""
    return _narrowing(command, tuple(env_flags), suite_command, is_shard)


# A ledger holds many runs of few commands.
@lru_cache(maxsize=1024)
def _narrowing(command: str, env_flags: tuple[str, ...], suite_command: str, is_shard: bool) -> str | None:
    words, suite_words = _folder_and_words(command)[1], _folder_and_words(suite_command)[1]
    found = list(left_out_by(words, env_flags, suite_words, is_shard=is_shard))
    for runner in runners_of(words):
        run, suite = _selection(runner, command, env_flags), _selection(runner, suite_command, ())
        found += _filters(runner, run.args, suite.args, is_shard)
        if not is_shard:
            found += _paths(runner, run, suite)
        if found:
            return " ".join(map(shlex.join, dict.fromkeys(found)))
    return None


def variables_behind(command: str, env_flags: Sequence[str]) -> list[str]:
    """The variables by which the environment narrowed a run."""
    if not narrowing(command, env_flags, command, is_shard=False):
        return []
    names = [word.partition("=")[0] for word in env_flags if is_setting(word)]
    if len(names) < len(env_flags):
        names += [runner.variable for runner in runners_of(_folder_and_words(command)[1]) if runner.variable]
    return names


def gives_up(words: Sequence[str], env_flags: Sequence[str]) -> bool:
    """Whether the command's flags make its runner stop at a failure."""
    for runner in runners_of(words):
        last = {arg.flag: arg.value for arg in _all_args(runner, words, env_flags)}
        if any(last[flag] not in ("0", "false") for flag in runner.stops & last.keys()):
            return True
    return False


def telling_words(runner: Runner, text: str) -> list[str]:
    """Those of a variable's words that choose tests or stop early. Any other might be a secret."""
    told = runner.effects.keys() | runner.stops
    args = read_args(runner, loose_words(text))
    kept = [arg.words for arg in args if arg.flag in told or not (arg.flag or arg.is_guess)]
    return [word for words in dict.fromkeys(kept) for word in words]


def _folder_and_words(command: str) -> tuple[str | None, list[str]]:
    found = re.fullmatch(r"cd (.+?) && (.*)", command, re.DOTALL)
    return (found[1], loose_words(found[2])) if found else (None, loose_words(command))


def runners_of(words: Sequence[str]) -> list[Runner]:
    """A command's runner, or those that may be behind it, going by its wrapper or a variable that it sets."""
    if call := find_runner(words):
        return [call.runner]
    named = [runner for runner in (PYTEST, GO) if assigned(words, runner.variable) is not None]
    return list(dict.fromkeys([*named, *_wrapped(words)]))


def _wrapped(words: Sequence[str]) -> tuple[Runner, ...]:
    wrapper = wrapper_of(words)
    return wrapper.runners if wrapper else ()


def _handed_on(words: Sequence[str]) -> Sequence[str]:
    if "--" in words:
        return words[words.index("--") + 1 :]
    scripts = [index for index, word in enumerate(words) if re.match(r"test\b", word)]
    return words[scripts[0] + 1 :] if scripts and wrapper_name(words) in _EAGER_WRAPPERS else ()


def _all_args(runner: Runner, words: Sequence[str], env_flags: Sequence[str]) -> list[Arg]:
    """What the runner is told, its variable's words first, as it reads them."""
    call = find_runner(words)
    own = loose_words(assigned(call.head if call else words, runner.variable) or "")
    inherited = [word for word in env_flags if not is_setting(word)]
    args = [*read_args(runner, inherited), *read_args(runner, own)]
    if call and call.runner is runner:
        return [*args, *read_args(runner, call.args)]
    if runner in _wrapped(words):
        return [*args, *filter(_is_unmistakable, read_args(runner, _handed_on(words)))]
    return args


def _is_unmistakable(arg: Arg) -> bool:
    if not arg.flag:
        # A folder named `tests` is likely all that the wrapper would have run anyway.
        path = _plain(arg.value or "")
        return looks_like_a_test(path) and bool(re.search(r"[/._]", path.strip("_")))
    # Mocha's `-t` is a timeout.
    is_timeout = arg.words[0] == "-t" and re.fullmatch(r"\d+m?s?", arg.value or "")
    return arg.words[0].partition("=")[0] not in _MISTAKABLE and not is_timeout


def _selection(runner: Runner, command: str, env_flags: Sequence[str]) -> _Selection:
    start, words = _folder_and_words(command)
    call = find_runner(words)
    args = _all_args(runner, words, env_flags)
    moves = [Arg("cd", start, ("cd", start))] if start else []
    if call:
        launched = list(_launcher_args(call.head))
        moves += [arg for arg in launched if arg.flag in FOLDER_FLAGS]
        args += [arg._replace(flag="package") for arg in launched if arg.flag in PACKAGE_FLAGS]
    moves += [arg for arg in args if runner.effects.get(arg.flag) is FlagEffect.ENTERS]
    folder = _plain(posixpath.join(".", *(move.value or "" for move in moves)))
    folder_words = tuple(word for move in moves for word in move.words)
    return _Selection(args, folder, folder_words, is_hidden=not call or call.runner is not runner)


def _launcher_args(head: Sequence[str]) -> Iterator[Arg]:
    for word, following in pairwise(head):
        flag, equals, value = word.partition("=")
        yield Arg(flag, value, (word,)) if equals else Arg(flag, following, (word, following))


def _filters(runner: Runner, run: list[Arg], suite: list[Arg], is_shard: bool) -> Iterator[tuple[str, ...]]:
    effects = {**runner.effects, "package": FlagEffect.PICKS}
    for flag in dict.fromkeys(arg.flag for arg in run if arg.flag in effects):
        effect = effects[flag]
        used, allowed = ([arg for arg in args if arg.flag == flag] for args in (run, suite))
        if effect is FlagEffect.MATCHES or (effect is FlagEffect.CUTS and not is_shard):
            value = _value(used[-1])
            if not (_selects_all(runner, used[-1]) or (allowed and value == _value(allowed[-1]))):
                yield used[-1].words
        elif effect is FlagEffect.PICKS:
            if not (allowed and {*map(_value, allowed)} <= {*map(_value, used)}):
                yield from (arg.words for arg in used)
        elif effect is FlagEffect.DROPS:
            known = {"false", *(_plain(_value(arg)) for arg in allowed)}
            yield from (arg.words for arg in used if _plain(_value(arg)) not in known)


def _value(arg: Arg) -> str:
    return "true" if arg.value is None else " ".join(arg.value.split())


def _selects_all(runner: Runner, arg: Arg) -> bool:
    if arg.flag == "-short":
        return _value(arg).lower() in ("false", "f", "0")
    if arg.flag in ("--testnamepattern", "--grep", "-run"):
        return _value(arg) in _EVERYTHING
    return _value(arg) == ("1/1" if runner.effects[arg.flag] is FlagEffect.CUTS else "")


def _paths(runner: Runner, run: _Selection, suite: _Selection) -> list[tuple[str, ...]]:
    """The words that name the run's paths, if they leave out any of the suite's."""
    named, wanted = _named(runner, run, suite), _named(runner, suite, run)
    if run.is_hidden and not named:
        # A wrapper may find its project from any folder inside it.
        return []
    has, needs = _placed(runner, run, named), _placed(runner, suite, wanted)
    if all(any(_holds(runner, outer, inner) for outer in has) for inner in needs):
        return []
    words = [run.folder_words, *(arg.words for arg in named)]
    return list(filter(None, words)) or [(".",)]


def _named(runner: Runner, own: _Selection, other: _Selection) -> list[Arg]:
    # A word that both commands put after an unknown flag is more likely a setting than a path.
    paths = [arg for arg in own.args if not arg.flag and not (arg.is_guess and arg in other.args)]
    by_flag = [arg for arg in own.args if runner.effects.get(arg.flag) is FlagEffect.NAMES]
    # pytest falls back on `testpaths`, where Jest adds the two kinds up.
    return (paths or by_flag) if runner is PYTEST else [*paths, *by_flag]


def _placed(runner: Runner, selection: _Selection, named: list[Arg]) -> list[str]:
    # With no package, Go tests only the one in its folder. A command that hides Go is taken to test them all.
    default = "./..." if runner is GO and selection.is_hidden else "."
    paths = [arg.value or "" for arg in named] or [default]
    return [_plain(posixpath.join(selection.folder, path)) for path in paths]


def _plain(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))


def _holds(runner: Runner, outer: str, inner: str) -> bool:
    if outer == inner:
        return True
    if runner is GO:
        # A package's path does not take in the packages below it.
        if posixpath.basename(outer) != "...":
            return False
        outer = posixpath.dirname(outer) or "."
    if outer == ".":
        return not inner.startswith("../")
    return f"{inner}/".startswith((f"{outer}/", f"{outer}::", f"{outer}["))
