"""A project, opened: its workspace, its configuration and the gate that was asked for."""

import os
from functools import partial
from pathlib import Path

from qagate.adapters.document import Opener, open_plainly
from qagate.config.setup import load_setup
from qagate.engine.demand import required
from qagate.engine.request import Base
from qagate.model.deferred import dataclass
from qagate.model.errors import InputError, nearest
from qagate.model.options import Options
from qagate.model.policy import Gate
from qagate.model.setup import Setup
from qagate.project import canaries
from qagate.text.command_line import any_filling
from qagate.world.config_files import ConfigFiles
from qagate.world.workspace import Workspace

DEFAULT_LEDGER = "run.jsonl"
Folder = str | os.PathLike[str] | None


@dataclass(frozen=True, slots=True)
class Project:
    workspace: Workspace
    setup: Setup
    # The policy's folder, where the names in it start; with no policy, the current folder.
    folder: Path
    gate_name: str
    # What was asked. Nothing below a command is given these in any other way.
    options: Options
    # Opens an input, with a progress bar if the caller wants one.
    opener: Opener = open_plainly
    # False for a command that gives no verdict, and so must work where no base can be found.
    has_base: bool = True
    # The base that an earlier decision had, since a name such as `main` may have moved on.
    pinned_base: Base | None = None

    @property
    def gate(self) -> Gate:
        return self.setup.policy.all_gates[self.gate_name]

    @property
    def evidence(self) -> tuple[str, ...]:
        """The inputs when none is given, relative to `folder`."""
        return self.setup.policy.evidence or (DEFAULT_LEDGER,)

    @property
    def outputs(self) -> list[str]:
        """Globs for all that the suites write as evidence, in any env and shard, relative to `folder`."""
        return [any_filling(name) for suite in self.setup.policy.suites.values() for name in suite.outputs]

    @property
    def produced_at(self) -> str | None:
        """The commit of inputs that state none."""
        named = self.options.produced_at
        return None if named is None else self.workspace.commit_id(named, "--produced-at")


def open_project(options: Options, cwd: Folder = None, opener: Opener = open_plainly) -> Project:
    workspace = Workspace(cwd, no_git=options.no_git)
    files = config_files(workspace, options)
    path = files.find_policy(options.policy)
    setup = Setup()
    if path:
        try:
            setup = load_setup(path.name, partial(files.fetch, path.parent))
        except InputError:
            canaries.note_policy(files, path)
            raise
    canaries.note(setup.policy.canaries)
    gates = setup.policy.all_gates
    if options.gate is not None and options.gate not in gates:
        raise InputError(
            f"there is no gate `{options.gate}`", fix=nearest(options.gate, gates), at=setup.place("gates")
        )
    folder = path.parent if path else workspace.cwd
    return Project(workspace, setup, folder, options.gate or next(iter(gates)), options, opener)


def check_demand(setup: Setup, gate_name: str, slice_name: str | None = None) -> None:
    """A gate that requires nothing of its catalog would pass on any green test."""
    slices = {name for scenario in setup.catalog.scenarios.values() for name in scenario.slices}
    if slice_name is not None and slice_name.casefold() not in map(str.casefold, slices):
        raise InputError(
            f"no scenario is in the slice `{slice_name}`", fix=nearest(slice_name, sorted(slices))
        )
    if not setup.catalog.scenarios and setup.policy.all_gates[gate_name].suites:
        return
    if setup.policy.catalog and not required(setup, gate_name, slice_name):
        within = f" in the slice `{slice_name}`" if slice_name else ""
        raise InputError(
            f"the gate `{gate_name}` requires no scenario of the catalog{within}",
            fix="list under `require` a priority that some scenario has"
            if setup.catalog.scenarios
            else "add a scenario to the catalog, or list under `suites` the suites that the gate needs",
            at=setup.place("gates", gate_name, "require"),
        )


def config_files(workspace: Workspace, options: Options) -> ConfigFiles:
    """Where the policy and its files come from: a trusted revision, the candidate, or the disk."""
    if options.policy_from is not None:
        return ConfigFiles(
            workspace, workspace.known_commit(options.policy_from, "--policy-from"), trusted=True
        )
    has_commit = options.commit is not None
    return ConfigFiles(
        workspace, workspace.commit_id(options.commit or "", "--commit") if has_commit else None
    )
