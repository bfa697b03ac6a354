"""Catalog files, read and joined."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from qagate.config import markdown, scenario_rows, sheet
from qagate.config.defects import is_defects_header
from qagate.config.table import Table, heading
from qagate.config.text import Fetched
from qagate.config.validation import validated
from qagate.config.yaml_tree import Tree, parse_yaml
from qagate.model.catalog import Asks, Catalog, CatalogFile, Scenario
from qagate.model.errors import InputError, Problem, nearest, raise_if_any
from qagate.model.location import Location
from qagate.text.patterns import matcher

PATTERN_FIX = "write it as in .gitignore, from the repository's root"


class ParsedCatalog(NamedTuple):
    content: CatalogFile
    tree: Tree


def parse_catalog(file: Fetched, *, has_rules: bool = False) -> ParsedCatalog:
    """`has_rules` says that the policy has `rules`, under which more of a table's columns are read."""
    tree = _tree(file, has_rules)
    content: CatalogFile = validated(CatalogFile, tree, "catalog")
    # Only in YAML can a list be empty on purpose. A table with no rows may be one that was not understood.
    is_meant = isinstance(tree.data, dict) and ("scenarios",) in tree.lines
    if not (content.scenarios or content.requirements or content.risks or is_meant):
        fix = "list some under `scenarios`, or in a table with the columns ID and Priority"
        raise InputError("it holds no scenarios", fix=fix, at=Location(file.path))
    return ParsedCatalog(content, tree)


def join(files: Iterable[ParsedCatalog], priorities: tuple[str, ...]) -> Catalog:
    files = list(files)
    places: dict[tuple[str, str], Location] = {}
    problems: list[Problem] = []
    for kind, name, at in (entry for file in files for entry in _entries(file)):
        if first := places.get((kind, name.casefold())):
            problems.append(
                Problem(f"the {kind} `{name}` is already defined at {first}", "give it its own id", at)
            )
        places.setdefault((kind, name.casefold()), at)
    everything = [scenario for file in files for scenario in file.content.scenarios]
    catalog = Catalog(
        scenarios={scenario.key: scenario for scenario in everything if not scenario.retired},
        retired={scenario.key: scenario for scenario in everything if scenario.retired},
        requirements=tuple(requirement for file in files for requirement in file.content.requirements),
        risks=tuple(risk for file in files for risk in file.content.risks),
        places=places,
    )
    for content, tree in files:
        for index, scenario in enumerate(content.scenarios):
            for key, cause, fix in _faults(scenario, priorities):
                problems.append(Problem(cause, fix, tree.at("scenarios", index, key)))
    raise_if_any([*problems, *_dangling(catalog)])
    return catalog


def unknown_scenario(catalog: Catalog, name: str, at: Location | None) -> Iterator[Problem]:
    if name.casefold() in catalog.retired:
        yield Problem(f"the scenario `{name}` is retired", "name the one that took its place", at)
    elif name.casefold() not in catalog.scenarios:
        ids = (scenario.id for scenario in catalog.scenarios.values())
        yield Problem(f"there is no scenario `{name}` in the catalog", nearest(name, ids), at)


def pattern_fault(patterns: tuple[str, ...]) -> str | None:
    if backslashed := next((p for p in patterns if re.search(r"\\[\w*]", p)), None):
        return f"`{backslashed}` has a backslash, but patterns use `/` on every system"
    try:
        # Only these can be malformed, and compiling thousands of the others would slow every run.
        matcher(tuple(pattern for pattern in patterns if re.search(r"[\[\\]|^!$", pattern)))
    except (ValueError, re.error) as error:
        return f"a pattern is malformed: {error}"
    return None


def joined_names(key: str, names: Iterable[str]) -> Iterator[tuple[str, str, str]]:
    """In YAML, `smoke, nightly` with no brackets is one name. Gives the key, cause and fix if any is so."""
    if joined := next((name for name in names if "," in name), None):
        yield key, f"{key}: `{joined}` is read as one name", f"write a list: [{joined}]"


def ask_faults(asks: Asks) -> Iterator[tuple[str, str, str]]:
    """The key, cause and fix of each."""
    for key in ("facts", "equal", "per", "artifacts"):
        yield from joined_names(key, getattr(asks, key))
    if len(set(asks.equal)) == 1 and "," not in asks.equal[0]:
        yield "equal", f"equal: `{asks.equal[0]}` has nothing to be compared with", "list two facts or more"
    if path := next((glob for glob in asks.artifacts if "/" in glob), None):
        yield "artifacts", f"artifacts: `{path}` has a folder, and only names are matched", "leave that out"


def _tree(file: Fetched, has_rules: bool) -> Tree:
    if markdown.is_markdown(file.path):
        return scenario_rows.as_tree(markdown.scenario_tables(file.text(), file.path), file.path, has_rules)
    if not sheet.is_sheet(file.path):
        return parse_yaml(file.text(), file.path)
    tables = sheet.read_tables(file, lambda headings: "id" in headings)
    # One workbook may hold both the scenarios and the defects.
    own = [table for table in tables if not _lists_defects(table)]
    return scenario_rows.as_tree(own or tables, file.path, has_rules)


def _lists_defects(table: Table) -> bool:
    has_priority = "priority" in table.columns(scenario_rows.COLUMNS)
    return is_defects_header(set(map(heading, table.header.cells))) and not has_priority


def _entries(file: ParsedCatalog) -> Iterator[tuple[str, str, Location]]:
    content, tree = file
    for index, scenario in enumerate(content.scenarios):
        yield "scenario", scenario.id, tree.at("scenarios", index)
    for index, risk in enumerate(content.risks):
        yield "risk", risk.id, tree.at("risks", index)
    for index, requirement in enumerate(content.requirements):
        yield "requirement", requirement.id, tree.at("requirements", index)
        for inner, criterion in enumerate(requirement.criteria):
            yield "criterion", criterion.id, tree.at("requirements", index, "criteria", inner)


def _faults(scenario: Scenario, priorities: tuple[str, ...]) -> Iterator[tuple[str, str, str]]:
    """The key, cause and fix of each."""
    if re.search(r"[\s@\[\]|,~]", scenario.id) or not any(map(str.isalnum, scenario.id)):
        yield "id", f"`{scenario.id}` is not one id", "use letters, digits, `-`, `_` and `.`, as in PAY-01"
    if scenario.priority.casefold() not in map(str.casefold, priorities):
        yield "priority", f"`{scenario.priority}` is not a priority", f"use one of {', '.join(priorities)}"
    yield from joined_names("levels", scenario.levels)
    yield from joined_names("slices", scenario.slices)
    levels = {level.casefold() for level in scenario.levels}
    if len(levels) < len(scenario.levels):
        yield "levels", "a level is listed twice", "list each once"
    if not isinstance(scenario.manual, bool):
        for level in scenario.manual:
            if level.casefold() not in levels:
                yield (
                    "manual",
                    f"manual: `{level}` is not one of its levels",
                    "write true, false or some of its levels",
                )
    if scenario.asks_anything:
        yield from ask_faults(scenario)
    if fault := pattern_fault(scenario.covers):
        yield "covers", fault, PATTERN_FIX


def _dangling(catalog: Catalog) -> Iterator[Problem]:
    for requirement in catalog.requirements:
        for criterion in requirement.criteria:
            for name in criterion.scenarios:
                yield from unknown_scenario(catalog, name, catalog.place("criterion", criterion.id))
    for risk in catalog.risks:
        for name in risk.scenarios:
            yield from unknown_scenario(catalog, name, catalog.place("risk", risk.id))
