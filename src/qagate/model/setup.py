"""Everything that a project's configuration files say, read and checked."""

from collections.abc import Mapping
from dataclasses import field
from typing import Any, NamedTuple

from qagate.model.catalog import Catalog
from qagate.model.check import FixedChecks
from qagate.model.defects import Defect
from qagate.model.deferred import dataclass
from qagate.model.location import Location
from qagate.model.policy import BUILT_IN, Policy
from qagate.model.waivers import Waiver

# `policy`, `catalog`, `waivers`, `defects`, `schema`, or the role of a file that a check names.
Role = str


class ConfigFile(NamedTuple):
    role: Role
    # As the policy names it, as messages show it, and from the repository's root if it is inside.
    name: str
    path: str
    repo_path: str | None
    sha256: str


class ParsedFile(NamedTuple):
    file: ConfigFile
    content: Any


@dataclass(frozen=True)
class Setup:
    policy: Policy = BUILT_IN
    catalog: Catalog = field(default_factory=Catalog)
    waivers: tuple[tuple[Waiver, Location], ...] = ()
    defects: tuple[tuple[Defect, Location], ...] = ()
    # The files that checks name, by the name that the policy uses.
    named_files: Mapping[str, ParsedFile] = field(default_factory=dict)
    # The project's own JSON Schemas, by record type.
    schemas: Mapping[str, Any] = field(default_factory=dict)
    files: tuple[ConfigFile, ...] = ()
    # The line of each key in the policy, by the keys and list indexes that lead to it.
    lines: Mapping[tuple[str | int, ...], int] = field(default_factory=dict)
    fixed_checks: FixedChecks = field(default_factory=dict)

    @property
    def policy_file(self) -> ConfigFile | None:
        return self.files[0] if self.files else None

    @property
    def folder(self) -> str | None:
        """The policy's, from the repository's root; None with no policy, or with one outside a repository."""
        path = self.policy_file and self.policy_file.repo_path
        return (path.rpartition("/")[0] or ".") if path else None

    def repo_paths(self, *roles: Role) -> frozenset[str]:
        return frozenset(file.repo_path for file in self.files if file.role in roles and file.repo_path)

    def place(self, *keys: str | int) -> Location | None:
        """Where the policy sets this key, or else the nearest section around it."""
        if self.policy_file is None:
            return None
        while keys and keys not in self.lines:
            keys = keys[:-1]
        return Location(self.policy_file.path, self.lines.get(keys))

    def places(self, *keys: str | int) -> tuple[Location, ...]:
        """The same, as a finding's sources."""
        return (place,) if (place := self.place(*keys)) else ()
