"""The one list of the kinds of check. It holds only names, so every layer may read it and no kind is loaded.

A kind's key is its key in a gate, its field in a decision, its folder here and its module under `model/`.
"""

from collections.abc import Mapping
from importlib import import_module
from typing import Any, NamedTuple


class Registration(NamedTuple):
    """What must be known of a kind in order to tell when to load it."""

    key: str
    # Its ledger record types, each with a field that tells it from another tool's rows of that name.
    records: Mapping[str, str] = {}
    # Its adapters, as modules in its folder. Each is imported when a file has to be offered to it.
    adapters: tuple[str, ...] = ()
    # Whether its checks name files of their own, apart from the evidence.
    reads_files: bool = False
    # Whether it needs no key in a gate, and is asked whenever there is a base.
    follows_base: bool = False
    # Whether its checks are fixed before a run, so that its judge may ask how the policy stated them then.
    is_fixed_in_advance: bool = False
    # Its adapters for a folder with folders in it, by the name of the file at the top of such a folder.
    trees: Mapping[str, str] = {}
    # Whether it is asked about its records even where the gate has no check for them.
    follows_records: bool = False
    # Whether its files lie among reports for other reasons than the gate. In a folder, one then blocks only
    # if a check needs it, and its adapters give way to those of other packages.
    has_optional_files: bool = False
    # Extensions by which such a file is known even when it is empty or damaged.
    suffixes: tuple[str, ...] = ()

    def model(self) -> Any:
        return import_module(f"qagate.model.{self.key}")

    def module(self, name: str) -> Any:
        return import_module(f"qagate.checks.{self.key}.{name}")


COMPARISON = Registration("comparison", follows_base=True)
KINDS = (
    COMPARISON,
    Registration(
        "evals",
        records={"trial": "task", "usage": "eval"},
        adapters=("formats.inspect_ai", "formats.promptfoo", "formats.swe_bench"),
        is_fixed_in_advance=True,
        follows_records=True,
        trees={"result.json": "formats.harbor"},
    ),
    Registration(
        "coverage",
        records={"coverage": "path"},
        adapters=tuple(
            f"formats.{name}"
            for name in ("cobertura", "lcov", "jacoco", "clover", "go_profile", "coverage_py", "istanbul")
        ),
        follows_records=True,
        has_optional_files=True,
    ),
    Registration("measures", records={"measure": "value"}),
    Registration(
        "scans",
        records={"scan": "tool"},
        adapters=("sarif",),
        follows_records=True,
        has_optional_files=True,
        suffixes=(".sarif",),
    ),
    Registration("logs", records={"event": "kind"}, reads_files=True),
    Registration("ships"),
)

KIND_OF_RECORD = {name: kind for kind in KINDS for name in kind.records}
RECORD_TYPES = ("run", "result", "end", "signal", *KIND_OF_RECORD, "void", "pruned")
# To the first revision of the rules, by which its bundles are replayed, any other row is invalid.
FIRST_RECORD_TYPES = ("run", "result", "end", "signal", "trial", "usage", "measure", "event")
