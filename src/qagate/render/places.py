"""Where a code host should show a finding. It knows files by their paths from the repository's root."""

import posixpath
from dataclasses import replace

from qagate.model.decision import Decision
from qagate.model.finding import Finding
from qagate.model.location import Location
from qagate.text.folders import is_absolute
from qagate.views.paths import Paths

_STDIN = "-"


def places(decision: Decision, paths: Paths, finding: Finding) -> list[Location]:
    """The best first. For an obligation that is its catalog entry, since evidence is seldom committed."""
    obligation = paths.obligation_of(finding)
    entry = [paths.scenarios[obligation.scenario].source] if obligation else []
    found = [
        replace(place, path=from_root(decision, place.path))
        for place in (*entry, *finding.sources)
        if place.path != _STDIN
    ]
    return list(dict.fromkeys(found or map(Location, finding.files[:1])))


def from_root(decision: Decision, path: str) -> str:
    return path if is_absolute(path) else posixpath.normpath(posixpath.join(decision.basis.folder, path))
