"""Checks configuration and evidence against their schemas, without judging."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice

from qagate.engine.rules.inputs import missing_input, notice_finding
from qagate.model.codes import CODES
from qagate.model.decision import Validation
from qagate.model.errors import InputError, Problem, raise_if_any
from qagate.model.finding import Finding
from qagate.model.limits import LIKE_FINDINGS
from qagate.model.options import Options
from qagate.model.records import Notice
from qagate.project.earlier_catalog import catalog_findings
from qagate.project.evidence import gather
from qagate.project.inputs import read_items
from qagate.project.opening import Folder, Project, check_demand, open_project
from qagate.project.own_schemas import own_schemas
from qagate.project.since import find_since
from qagate.text.redaction import scrubbed
from qagate.world.candidate import CandidateFiles
from qagate.world.workspace import POLICY_NAME


def validate(options: Options, cwd: Folder = None) -> Validation:
    """Raises InputError, with every problem, for configuration; bad evidence gives findings."""
    policies = [name for name in options.inputs if name.replace("\\", "/").split("/")[-1] == POLICY_NAME]
    project = open_project(replace(options, policy=options.policy or next(iter(policies), None)), cwd)
    raise_if_any(_idle_gates(project))
    workspace, setup = project.workspace, project.setup
    config = [file.path for file in setup.files]
    names = [name for name in options.inputs if workspace.shown(workspace.cwd / name) not in config]
    _refuse_stray_configuration(names)
    with ExitStack() as cleanup:
        wanted, folder = (
            (tuple(names), workspace.cwd) if options.inputs else (project.evidence, project.folder)
        )
        gathered = gather(wanted, folder, workspace, cleanup, options.input_format)
        findings = [missing_input(name) for name in gathered.missing if options.inputs]
        for file in gathered.files:
            items = read_items(file, check_row=own_schemas(setup), canaries=setup.policy.canaries)
            faults = (one for one in items if isinstance(one, Notice) and CODES[one.code].about == "input")
            findings += [
                notice_finding(file.shown, notice, setup.policy.canaries, setup.policy.kinds)
                for notice in islice(faults, LIKE_FINDINGS)
            ]
    if options.since is not None or options.base is not None:
        findings += _id_findings(project)
    checked = (*config, *(file.shown for file in gathered.files))
    if not checked and not findings:
        raise InputError(
            "there is no policy and no evidence to check", fix="name a file, or run `qagate init`"
        )
    found = Validation(checked, len(setup.catalog.scenarios), tuple(findings))
    clean: Validation = scrubbed(found, setup.policy.canaries)
    return clean


def _idle_gates(project: Project) -> Iterator[Problem]:
    for name in project.setup.policy.all_gates:
        try:
            check_demand(project.setup, name)
        except InputError as error:
            yield from error.problems


def _refuse_stray_configuration(names: list[str]) -> None:
    for name in names:
        if name.lower().endswith((".yaml", ".yml", ".md")):
            fix = "give a policy with --policy; list a catalog, waivers or defects in the policy"
            raise InputError(f"{name} is not evidence, and the policy does not name it", fix=fix)


def _id_findings(project: Project) -> tuple[Finding, ...]:
    flag = "--since" if project.options.base is None else "--base"
    if project.setup.policy_file is None:
        raise InputError(f"{flag} needs a policy, and there is none here", fix="pass --policy FILE")
    since = find_since(project, CandidateFiles(project.workspace), frozenset())
    try:
        return catalog_findings(project, since.name, since.commit)
    except InputError as error:
        first = error.problems[0]
        cause = f"{flag}: {first.at} cannot be read as it was at {since.name}: {first.cause}"
        raise InputError(cause, fix="name a revision where it was valid") from None
