"""Adds a draft that a person has read to the catalog and the waivers, if it is still up to date."""

import hashlib
from functools import partial
from pathlib import Path

from qagate.commands.drafts import DraftPath, basis, fetch_draft
from qagate.config.catalog_edit import edited
from qagate.config.draft import parse_draft
from qagate.config.yaml_tree import Tree
from qagate.model.draft import Confirmation, Draft
from qagate.model.errors import InputError
from qagate.model.options import Options
from qagate.project.opening import Folder, Project, open_project
from qagate.world.config_files import ConfigFiles
from qagate.world.together import finish_writing, write_together
from qagate.world.workspace import Workspace


def confirm(path: DraftPath, cwd: Folder = None, policy: str | None = None) -> Confirmation:
    """Adds all of a draft to the catalog and the waivers, or none. After a kill, a second call finishes."""
    workspace = Workspace(cwd)
    file = fetch_draft(workspace.cwd / path, workspace.shown(workspace.cwd / path))
    draft, tree = parse_draft(file)
    job = f"confirm-{hashlib.sha256(file.data).hexdigest()[:16]}"
    # Before the catalog is read, since half of a draft may have left it invalid.
    changed = finish_writing(workspace.root, job)
    if not changed:
        files = _edited_files(open_project(Options(policy=policy), cwd), path, draft, tree)
        write_together(workspace.root, job, files)
        changed = list(files)
    shown = tuple(map(workspace.shown, changed))
    return Confirmation(shown, draft.links, draft.scenarios, draft.risks, draft.waivers)


def _edited_files(project: Project, path: DraftPath, draft: Draft, tree: Tree) -> dict[Path, bytes]:
    if project.setup.policy_file is None:
        raise InputError("there is no policy here", fix="run it in the project, or pass --policy FILE")
    if draft.basis != basis(project, path):
        raise InputError(
            "the draft is out of date: the code, the policy or the catalog has changed since it was written",
            fix="write it again, as with `qagate impact --draft FILE`",
            at=tree.at("basis"),
        )
    fetch = partial(ConfigFiles(project.workspace).fetch, project.folder)
    contents = edited(draft, tree, project.setup, fetch)
    return {project.folder / name.replace("\\", "/"): content for name, content in contents.items()}
