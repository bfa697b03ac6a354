"""What has happened to the catalog's scenarios since an earlier revision."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from qagate.config.catalog import parse_catalog
from qagate.config.policy import parse_policy
from qagate.config.rules import RuledCatalog, giving_rules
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

    def fetch(name: str, *, unchanged_too: bool = False) -> Fetched | None:
        """None if it is absent, or is as it is now and so has nothing to tell."""
        path = Path(os.path.normpath(project.folder / name.replace("\\", "/")))
        data, shown = files.committed(path), project.workspace.shown(path)
        is_other = data is not None and (
            unchanged_too or (shown, hashlib.sha256(data).hexdigest()) not in unchanged
        )
        return Fetched(shown, data or b"") if is_other else None

    policy = fetch(setup.files[0].name)
    earlier = parse_policy(policy)[0] if policy else setup.policy
    # A rule that gave a matrix may be gone, which weakens a scenario whose file has not changed.
    rules = giving_rules(earlier.rules)
    are_rules_other = bool(rules) and rules != giving_rules(setup.policy.rules)
    for name in dict.fromkeys(earlier.catalog):
        if file := fetch(name, unchanged_too=are_rules_other):
            written = {one.key: one for one in parse_catalog(file).content.scenarios}
            yield from ((one, Location(file.path)) for one in RuledCatalog(written, rules).entries().values())
