"""Gets a variable or a module to a runner, past launchers that clear, replace or ignore the environment."""

import os
import re
import shutil
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from qagate.text.runner_calls import assigned, program

_SETTERS = ("env", "cross-env")
_ENV_VALUED = ("-u", "--unset", "-C", "--chdir")
_PYTHON = re.compile(r"(python|pypy)[\d.]*|py")
_IGNORES_ENV = re.compile(r"-[bBdOPqRsSuv]*[EI][bBdEIOPqRsSuv]*m?")

# Does what `python -m NAME` or `python SCRIPT` does, with one more folder to import from.
_STARTER = """\
import os, runpy, shutil, sys
folder, how, sys.argv = sys.argv[1], sys.argv[2], sys.argv[3:]
if how != "-m" and not os.path.isfile(sys.argv[0]):
    sys.argv[0] = shutil.which(sys.argv[0]) or sys.argv[0]
first = os.getcwd() if how == "-m" else os.path.dirname(os.path.realpath(sys.argv[0]))
sys.path[:] = [folder] + [entry or first for entry in sys.path]
(runpy.run_module if how == "-m" else runpy.run_path)(sys.argv[0], run_name="__main__")
"""


def is_inherited(words: Sequence[str], name: str) -> bool:
    """Whether qagate's own value of a variable gets through this command to its runner."""
    if assigned(words, name) is not None:
        return False
    for start in _setters(words):
        own = words[start : _end_of_setter(words, start)]
        unsets = any(pair in (("-u", name), ("--unset", name)) for pair in pairwise(own))
        if unsets or {"-i", "-", "--ignore-environment", f"--unset={name}", f"-u{name}"} & set(own):
            return False
    return True


def value_for(head: Sequence[str], name: str) -> str | None:
    return os.environ.get(name) if is_inherited(head, name) else assigned(head, name)


def with_variable(head: Sequence[str], name: str, value: str) -> tuple[list[str], dict[str, str]]:
    """The words and the environment with which the runner sees this value."""
    if starts := _setters(head):
        end = _end_of_setter(head, starts[-1])
        return [*head[:end], f"{name}={value}", *head[end:]], {}
    return list(head), {name: value}


def with_module_path(head: Sequence[str], folder: Path, modules: Path) -> tuple[list[str], dict[str, str]]:
    """The words and the environment with which a Python runner can import from `modules`."""
    words = _with_interpreter(head, folder)
    # If a `.env` file sets PYTHONPATH too, pipenv drops qagate's value and uv drops the file's.
    names = [program(word.partition("=")[0]) for word in head]
    has_env_file = "pipenv" in names or (names[0] == "uv" and "--env-file" in names)
    if has_env_file and not any(map(_PYTHON.fullmatch, names)):
        words.insert(names.index("coverage") if "coverage" in names else -1, "python")
    for index, word in enumerate(words):
        if _PYTHON.fullmatch(program(word)):
            flags, how, rest = _python_call(words[index + 1 :])
            if has_env_file or any(map(_IGNORES_ENV.fullmatch, flags)):
                return [*words[: index + 1], *flags, "-c", _STARTER, str(modules), how, *rest], {}
    # First, or a run inside another run's tests would load the outer copy and overwrite its report.
    path = os.pathsep.join(filter(None, [str(modules), value_for(head, "PYTHONPATH")]))
    return with_variable(head, "PYTHONPATH", path)


def _with_interpreter(head: Sequence[str], folder: Path) -> list[str]:
    """Spells out a script's `#!` line. pipx puts `-E` there."""
    script = shutil.which(folder / head[-1] if os.path.dirname(head[-1]) else head[-1])
    if script is None or len(head) > 1:
        return list(head)
    try:
        with open(script, "rb") as file:
            line = os.fsdecode(file.readline(1024))
    except OSError:
        return list(head)
    return [*line[2:].split(), os.path.abspath(script)] if line.startswith("#!") else list(head)


def _python_call(words: list[str]) -> tuple[list[str], str, list[str]]:
    """Python's own flags; `-m` or `script`; and the words from the module or script on."""
    index = 0
    while index < len(words) and words[index].startswith("-"):
        if re.fullmatch(r"-[^-WX]*m", words[index]):
            joined = [] if words[index] == "-m" else [words[index][:-1]]
            return [*words[:index], *joined], "-m", words[index + 1 :]
        index += 2 if words[index] in ("-W", "-X") else 1
    return words[:index], "script", words[index:]


def _setters(words: Sequence[str]) -> list[int]:
    return [index for index, word in enumerate(words) if program(word) in _SETTERS and "=" not in word]


def _end_of_setter(words: Sequence[str], start: int) -> int:
    """Where the command that `env` starts begins."""
    index = start + 1
    while index < len(words) and re.match(r"-|\w+=", words[index]):
        index += 2 if words[index] in _ENV_VALUED else 1
    return index
