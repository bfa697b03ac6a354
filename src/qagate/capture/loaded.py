"""Of the files that a run loaded, those that contradict what is assumed of it. Any tool may list them."""

import os
from collections.abc import Iterable
from functools import cache

from qagate.capture.installed import InstalledCopies, site_of
from qagate.capture.ledger import Row
from qagate.capture.source import Snapshot
from qagate.project.opening import Project
from qagate.text.folders import with_folders
from qagate.text.patterns import matcher
from qagate.world.workspace import name_text


def loaded_fields(project: Project, source: Snapshot, paths: tuple[str, ...], files: Iterable[str]) -> Row:
    """The end row's `loaded` and `installed`.

    `files` are absolute or from the repository's root, and `paths` are the suite's.
    """
    top = project.workspace.top
    if top is None or not source.fields:
        return {}
    inside = os.path.join(top, "")
    copies = InstalledCopies(top, source.files.listing, project.setup.folder)
    loaded: set[str | None] = set()
    installed: dict[str, str] = {}
    for file in _real_paths(os.path.join(top, file) for file in files):
        name = name_text(file.removeprefix(inside).replace(os.sep, "/"))
        if site := site_of(file):
            if module := copies.differing_source(*site):
                installed[module] = name
        elif twin := copies.differing_twin(file):
            installed[twin] = name
        elif file.startswith(inside):
            loaded.add(_unexpected(name, source, paths))
    return {"loaded": sorted(filter(None, loaded)), "installed": dict(sorted(installed.items()))}


def _unexpected(path: str, source: Snapshot, paths: tuple[str, ...]) -> str | None:
    # git knows a file in a submodule, or in a repository that was cloned into this one, by that folder.
    for name in with_folders(path):
        if name in source.untracked:
            return name
        if name in source.files.listing:
            return name if paths and not (matcher(paths)(path) or matcher(paths)(name)) else None
    return None


def _real_paths(files: Iterable[str]) -> list[str]:
    """Thousands of modules lie in a few hundred folders, so each folder is resolved once."""
    real_folder = cache(os.path.realpath)
    found = set()
    for file in files:
        folder, name = os.path.split(file)
        found.add(os.path.realpath(file) if os.path.islink(file) else os.path.join(real_folder(folder), name))
    return sorted(found)
