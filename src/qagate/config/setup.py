"""Reads a policy and every file that it names, and reports all their errors at once."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from qagate.config.catalog import ParsedCatalog, join, parse_catalog
from qagate.config.defects import parse_defects
from qagate.config.policy import (
    check_problems,
    checks_in,
    fixed_checks,
    parse_policy,
    policy_problems,
    problems_since_2,
)
from qagate.config.row_schemas import parse_schema
from qagate.config.rule_problems import catalog_level_problems, rule_problems, selection_problems
from qagate.config.rules import RuledCatalog
from qagate.config.text import Fetched
from qagate.config.waivers import parse_waivers
from qagate.model.catalog import Catalog, CatalogFile
from qagate.model.check import NamedFile
from qagate.model.decision import RULES_REVISION
from qagate.model.errors import InputError, Problem, raise_if_any
from qagate.model.setup import ConfigFile, ParsedFile, Role, Setup

T = TypeVar("T")
# Gives a file by the name that the policy uses, or raises InputError.
Fetch = Callable[[str, Role], Fetched]


def load_setup(name: str, fetch: Fetch, rules: int = RULES_REVISION) -> Setup:
    """`name` is the policy's own file name; the names in it are relative to its folder."""
    return _Loader(name, fetch, rules).load()


class _Loader:
    def __init__(self, name: str, fetch: Fetch, rules: int) -> None:
        self._fetch, self._revision = fetch, rules
        self._files: list[ConfigFile] = []
        self._policy, self._tree = parse_policy(self._file(name, "policy"))
        self._problems: list[Problem] = [
            *policy_problems(self._policy, self._tree),
            *rule_problems(self._policy, self._tree),
        ]
        if rules >= 2:
            self._problems += problems_since_2(self._policy, self._tree)
        self._catalog_files: dict[str, CatalogFile] = {}

    def load(self) -> Setup:
        catalog, waivers, defects = self._catalog(), self._waivers(), self._defects()
        schemas, named_files = self._schemas(), self._named_files()
        raise_if_any(self._problems)
        files, lines = tuple(self._files), self._tree.lines
        fixed = fixed_checks(self._policy, self._tree)
        return Setup(self._policy, catalog, waivers, defects, named_files, schemas, files, lines, fixed)

    def _catalog(self) -> Catalog:
        names = enumerate(dict.fromkeys(self._policy.catalog))
        files = [self._read(name, "catalog", self._parse_catalog, "catalog", index) for index, name in names]
        try:
            catalog = join(filter(None, files), self._policy.priorities) if all(files) else None
        except InputError as error:
            self._problems += error.problems
            return Catalog()
        if catalog:
            self._problems += catalog_level_problems(self._policy, catalog)
            catalog = self._under_rules(catalog)
            self._problems += check_problems(self._policy, self._tree, catalog)
        return replace(catalog or Catalog(), files=self._catalog_files)

    def _parse_catalog(self, file: Fetched) -> ParsedCatalog:
        parsed = parse_catalog(file, has_rules=self._policy.rules is not None)
        self._catalog_files[file.repo_path or file.path] = parsed.content
        return parsed

    def _under_rules(self, catalog: Catalog) -> Catalog:
        rules = self._policy.rules
        if not (rules and self._policy.catalog):
            return catalog
        ruled = RuledCatalog(catalog.scenarios, rules)
        # A mistyped level or priority has been told already, and selects nothing for that reason alone.
        if not self._problems:
            self._problems += selection_problems(self._policy, self._tree, catalog, ruled)
        places = [self._tree.at("rules", index) for index in range(len(rules))]
        return replace(catalog, scenarios=ruled.scenarios(places))

    def _waivers(self) -> Any:
        if not self._policy.waivers:
            return ()

        return self._read(self._policy.waivers, "waivers", parse_waivers, "waivers") or ()

    def _defects(self) -> Any:
        if not self._policy.defects:
            return ()

        parse = partial(parse_defects, rules=self._revision)
        return self._read(self._policy.defects, "defects", parse, "defects") or ()

    def _schemas(self) -> dict[str, Any]:
        if not self._policy.schemas:
            return {}

        named = self._policy.schemas.items()
        return {kind: self._read(name, "schema", parse_schema, "schemas", kind) for kind, name in named}

    def _named_files(self) -> dict[str, ParsedFile]:
        wanted = {
            file.name: (file, keys) for check, keys in checks_in(self._policy) for file in check.named_files()
        }
        parsed = {}
        for name, (file, keys) in wanted.items():
            content = self._read(name, file.role, partial(_parse_named, file), *keys)
            if content is not None:
                parsed[name] = ParsedFile(self._files[-1], content)
        return parsed

    def _read(self, name: str, role: Role, parse: Callable[[Fetched], T], *keys: str | int) -> T | None:
        try:
            return parse(self._file(name, role))
        except InputError as error:
            # A file that is absent has no line of its own, so the line that names it is at fault.
            self._problems += [p if p.at else p._replace(at=self._tree.at(*keys)) for p in error.problems]
            return None

    def _file(self, name: str, role: Role) -> Fetched:
        file = self._fetch(name, role)
        digest = hashlib.sha256(file.data).hexdigest()
        self._files.append(ConfigFile(role, name, file.path, file.repo_path, digest))
        return file


def _parse_named(named: NamedFile, file: Fetched) -> object:
    return named.parse(file.text(), file.path)
