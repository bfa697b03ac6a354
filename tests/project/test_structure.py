"""What holds the code's shape, beyond the import contracts."""

import ast
import sys
import typing
from collections import Counter

import pytest
from harness import ROOT

from qagate import api, testing
from qagate.checks.kind import FileCheckKind, load_kind
from qagate.checks.registry import KINDS
from qagate.model.decision import Decision
from qagate.model.policy import Gate

MODULES = {path: ast.parse(path.read_text(encoding="utf-8")) for path in (ROOT / "src/qagate").rglob("*.py")}
OWN_OR_STANDARD = {"qagate", *sys.stdlib_module_names} - {"compression"}


def test_only_a_third_party_library_is_imported_inside_a_function():
    functions = [
        (path, node)
        for path, tree in MODULES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef)
    ]
    imports = [
        (path.name, getattr(node, "module", None) or node.names[0].name)
        for path, function in functions
        for node in ast.walk(function)
        if isinstance(node, ast.Import | ast.ImportFrom)
    ]
    assert imports
    assert [one for one in imports if one[1].split(".")[0] in OWN_OR_STANDARD] == []


def test_each_class_name_has_one_meaning():
    names = Counter(
        node.name.lstrip("_")
        for tree in MODULES.values()
        for node in tree.body
        if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize("module", [api, testing])
def test_every_public_name_can_be_inspected(module):
    hints = {name: typing.get_type_hints(getattr(module, name)) for name in module.__all__}
    assert "line" in hints.get("Location", hints.get("Result"))


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.key)
def test_each_registered_kind_is_complete(kind):
    assert kind.key in Decision.__dataclass_fields__
    assert (kind.key in Gate.__dataclass_fields__) != kind.follows_base
    assert isinstance(load_kind(kind), FileCheckKind) == kind.reads_files
    assert kind.model().CODES
