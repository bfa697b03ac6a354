"""Works out what a draft makes of the catalog and waivers files. Nothing is written here."""

import codecs
import json
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from qagate.config.catalog import parse_catalog, unknown_scenario
from qagate.config.catalog_edit_table import TableEditor
from qagate.config.catalog_edit_yaml import YamlEditor
from qagate.config.markdown import is_markdown
from qagate.config.setup import Fetch, load_setup
from qagate.config.sheet import is_sheet
from qagate.config.table import is_workbook
from qagate.config.text import Fetched
from qagate.config.validation import validated
from qagate.config.yaml_tree import Tree
from qagate.model.catalog import Risk, Scenario
from qagate.model.draft import Draft
from qagate.model.errors import InputError, raise_if_any
from qagate.model.fields import type_adapter
from qagate.model.location import Location
from qagate.model.setup import Role, Setup
from qagate.model.waivers import Waiver

_FIRST_WAIVERS = "waivers.yaml"
# The longer marks first: that of UTF-32 starts with that of UTF-16.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


class _File:
    """A file that is being edited, in its own encoding and with its own line ends."""

    def __init__(self, file: Fetched, is_table: bool) -> None:
        self._mark = next(filter(file.data.startswith, _MARKS), b"")
        self._encoding = _MARKS.get(self._mark) or json.detect_encoding(file.data)
        text = file.data[len(self._mark) :].decode(self._encoding)
        newline = match[0] if (match := re.search(r"\r\n|\r|\n", text)) else "\n"
        editor: type[TableEditor | YamlEditor] = TableEditor if is_table else YamlEditor
        self.editor = editor(text, newline, file.path)

    def result(self) -> bytes:
        return self._mark + self.editor.result().encode(self._encoding)


def edited(draft: Draft, tree: Tree, setup: Setup, fetch: Fetch) -> dict[str, bytes]:
    """The new content of each file that changes, by the policy's name for it. `tree` is the draft's."""
    added = _new_covers(draft, tree, setup)
    scenarios = {
        key: replace(one, covers=(*one.covers, *added[key])) for key, one in _all(draft, setup).items()
    }
    entries = [
        one.entry() | ({"covers": covers} if (covers := scenarios[one.id.casefold()].covers) else {})
        for one in draft.scenarios
    ]
    waivers = [one.entry() for one in draft.waivers]
    as_waivers = validated(
        tuple[Waiver, ...], Tree(tree.path, waivers, _lines_under(tree, "waivers")), "waivers"
    )
    contents = _catalogs(draft, entries, added, setup, fetch)
    if waivers:
        contents |= _with_waivers(waivers, setup, fetch)
    result = _reloaded(setup, fetch, contents, tree)
    risks = {*setup.catalog.risks, *(type_adapter(Risk).validate_python(one.entry()) for one in draft.risks)}
    wanted = scenarios, risks, [*(waiver for waiver, _ in setup.waivers), *as_waivers]
    # Only what was proposed may change: a list that has an anchor, for one, is also other scenarios' list.
    if (result.catalog.scenarios, set(result.catalog.risks), [one for one, _ in result.waivers]) != wanted:
        cause = f"the draft cannot be added to {', '.join(contents)} without changing what else it says"
        fix = "add it by hand; a YAML anchor, or a separator inside a table's cell, is the usual cause"
        raise InputError(cause, fix=fix, at=Location(tree.path))
    return contents


def _with_waivers(entries: list[dict[str, Any]], setup: Setup, fetch: Fetch) -> dict[str, bytes]:
    """A project's first waiver also makes the file, and names it in the policy."""
    name, contents = setup.policy.waivers, {}
    if name is None:
        name, policy = _FIRST_WAIVERS, setup.files[0].name
        if _exists(name, fetch):
            fix = f"add `waivers: {name}` to the policy, or name another file there"
            raise InputError(f"the policy names no waivers file, and {name} exists", fix=fix)
        file = _File(fetch(policy, "policy"), is_table=False)
        assert isinstance(file.editor, YamlEditor)
        file.editor.add_setting("waivers", name)
        contents[policy] = file.result()
    file = _File(Fetched(name, b"") if contents else fetch(name, "waivers"), is_table=False)
    file.editor.add_entries(None, entries)
    return contents | {name: file.result()}


def _exists(name: str, fetch: Fetch) -> bool:
    try:
        fetch(name, "waivers")
    except InputError:
        return False
    return True


def _all(draft: Draft, setup: Setup) -> dict[str, Scenario]:
    proposed = (type_adapter(Scenario).validate_python(one.entry()) for one in draft.scenarios)
    return {one.key: one for one in (*setup.catalog.scenarios.values(), *proposed)}


def _new_covers(draft: Draft, tree: Tree, setup: Setup) -> dict[str, list[str]]:
    """By scenario key, the patterns that it does not have yet."""
    catalog = replace(setup.catalog, scenarios=_all(draft, setup))
    links = list(enumerate(draft.links))
    raise_if_any(
        p for i, link in links for p in unknown_scenario(catalog, link.scenario, tree.at("links", i))
    )
    added: dict[str, list[str]] = defaultdict(list)
    for index, link in links:
        key = link.scenario.casefold()
        for pattern in link.covers:
            if pattern.startswith("!"):
                fix = "make that change in the catalog by hand"
                raise InputError(f"`{pattern}` would take coverage away", fix=fix, at=tree.at("links", index))
            if pattern not in (*catalog.scenarios[key].covers, *added[key]):
                added[key].append(pattern)
    return added


def _catalogs(
    draft: Draft, entries: list[dict[str, Any]], added: Mapping[str, list[str]], setup: Setup, fetch: Fetch
) -> dict[str, bytes]:
    files = {name: fetch(name, "catalog") for name in setup.policy.catalog}
    held = {name: parse_catalog(file).content for name, file in files.items()}
    opened: dict[str, _File] = {}

    def editor(name: str) -> TableEditor | YamlEditor:
        if is_workbook(name):
            # Saving it again would lose whatever openpyxl does not know, such as its pictures.
            raise InputError(f"qagate does not edit the workbook {name}", fix="add the draft to it by hand")
        if name not in opened:
            opened[name] = _File(files[name], _is_table(name))
        return opened[name].editor

    for name, content in held.items():
        for index, scenario in enumerate(content.scenarios):
            if new := added.get(scenario.key):
                editor(name).add_covers(index, scenario.covers, new)
    # Each goes to the first file that has some of its kind, or else to the first that can hold it.
    if entries:
        homes = sorted(held, key=lambda name: (is_workbook(name), not held[name].scenarios))
        editor(_first(homes, "scenarios need a catalog")).add_entries("scenarios", entries)
    if draft.risks:
        homes = sorted(
            (n for n in held if not _is_table(n)),
            key=lambda n: not held[n].risks,
        )
        risks = [one.entry() for one in draft.risks]
        editor(_first(homes, "risks need a YAML catalog")).add_entries("risks", risks)
    return {name: file.result() for name, file in opened.items()}


def _is_table(name: str) -> bool:
    return is_markdown(name) or is_sheet(name)


def _first(names: list[str], need: str) -> str:
    if not names:
        raise InputError(f"{need}, and the policy names none", fix="list one under `catalog` in the policy")
    return names[0]


def _lines_under(tree: Tree, key: str) -> dict[tuple[str | int, ...], int]:
    return {keys[1:]: line for keys, line in tree.lines.items() if keys[0] == key}


def _reloaded(setup: Setup, fetch: Fetch, contents: Mapping[str, bytes], tree: Tree) -> Setup:
    def fetch_edited(name: str, role: Role) -> Fetched:
        is_new = name == _FIRST_WAIVERS and name in contents and setup.policy.waivers is None
        file = Fetched(name, b"") if is_new else fetch(name, role)
        return file._replace(data=contents.get(name, file.data))

    try:
        return load_setup(setup.files[0].name, fetch_edited)
    except InputError as error:
        at = Location(tree.path)
        raise InputError.of(
            p._replace(cause=f"it would make {p.at.path if p.at else 'the policy'} invalid: {p.cause}", at=at)
            for p in error.problems
        ) from None
