"""The files under the folder in which `init` runs."""

import configparser
import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

from qagate.text.patterns import matcher
from qagate.world.discovery import walk
from qagate.world.repo import text
from qagate.world.workspace import Workspace

_INSTALLED = re.compile(r"(^|/)(node_modules|site-packages|\.?venv|\.tox|\.nox)/")
_CODE = re.compile(
    r"\.(py|[cm]?[jt]sx?|vue|svelte|go|rs|java|kts?|scala|groovy|[cf]s|rb|php|exs?|swift|c|cc|cpp|sh|bats)$"
)


class ProjectFiles:
    """Names start at that folder. A file that is absent or malformed says nothing."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.folder = workspace.cwd

    @cached_property
    def files(self) -> list[str]:
        """Those that git tracks or would add."""
        if repo := self._workspace.repo:
            flags = ("-z", "--cached", "--others", "--exclude-standard")
            names = text(repo.git("-C", str(self.folder), "ls-files", *flags)).split("\0")[:-1]
        else:
            names = [path.relative_to(self.folder).as_posix() for path in walk(self.folder)]
        return sorted({name for name in names if not _INSTALLED.search(name)})

    @cached_property
    def code(self) -> list[str]:
        return list(filter(_CODE.search, self.files))

    def matching(self, *patterns: str) -> list[str]:
        return list(filter(matcher(patterns), self.files))

    def has(self, *names: str) -> bool:
        return any((self.folder / name).is_file() for name in names)

    def text(self, name: str) -> str:
        with suppress(OSError, ValueError):
            if self.has(name):
                return (self.folder / name).read_text(encoding="utf-8-sig", errors="replace")
        return ""

    def json(self, name: str) -> Mapping[str, Any]:
        return self._parsed(name, json.loads)

    def toml(self, name: str) -> Mapping[str, Any]:
        return self._parsed(name, tomllib.loads)

    def pattern(self, name: str, glob: str = "") -> str:
        """A source pattern, which starts at the repository's root, for this name followed by a glob."""
        literal = posixpath.normpath(posixpath.join(self._workspace.repo_path(self.folder) or ".", name))
        escaped = re.sub(r"[*?\[\]\\]|^[!#]| $", r"\\\g<0>", literal)
        return posixpath.normpath(posixpath.join(escaped, glob))

    def _parsed(self, name: str, parse: Callable[[str], object]) -> Mapping[str, Any]:
        try:
            return table(parse(self.text(name)))
        except (ValueError, RecursionError):
            return {}


def table(value: object, *keys: str) -> Mapping[str, Any]:
    """The mapping that these keys lead to, or an empty one."""
    if not isinstance(value, Mapping):
        return {}
    return table(value.get(keys[0]), *keys[1:]) if keys else value


def strings(value: object) -> list[str]:
    """Each piece of text in a value, however deep."""
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list):
        return [piece for item in value for piece in strings(item)]
    return [value] if isinstance(value, str) else []


def ini(text: str) -> configparser.ConfigParser:
    """As much of it as can be read."""
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    with suppress(configparser.Error):
        parser.read_string(text)
    return parser
