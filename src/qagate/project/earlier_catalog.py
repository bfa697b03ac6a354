"""What has happened to the catalog's scenarios since an earlier revision."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from qagate.config.catalog import parse_catalog
from qagate.config.policy import parse_policy
from qagate.config.text import Fetched
from qagate.engine.id_guard import guard_ids
from qagate.model.catalog import Scenario
from qagate.model.finding import Finding
from qagate.model.location import Location
from qagate.project.opening import Project
from qagate.world.config_files import ConfigFiles


def catalog_findings(project: Project, name: str, commit: str) -> tuple[Finding, ...]:
    """Raises InputError if the policy or a catalog cannot be read as it was then."""
    setup = project.setup
    return tuple(guard_ids(_scenarios_at(project, commit), setup.catalog, setup.policy.priorities, name))


def _scenarios_at(project: Project, commit: str) -> Iterator[tuple[Scenario, Location]]:
    """That revision's own policy names the files, so dropping or renaming one hides nothing."""
    files, setup = ConfigFiles(project.workspace, commit), project.setup
    unchanged = {(file.path, file.sha256) for file in setup.files}

    def fetch(name: str) -> Fetched | None:
        """None if it is absent, or is as it is now and so has nothing to tell."""
        path = Path(os.path.normpath(project.folder / name.replace("\\", "/")))
        data, shown = files.committed(path), project.workspace.shown(path)
        is_other = data is not None and (shown, hashlib.sha256(data).hexdigest()) not in unchanged
        return Fetched(shown, data or b"") if is_other else None

    policy = fetch(setup.files[0].name)
    names = (parse_policy(policy)[0] if policy else setup.policy).catalog
    for file in filter(None, map(fetch, dict.fromkeys(names))):
        yield from ((one, Location(file.path)) for one in parse_catalog(file).content.scenarios)
