"""What is wrong with people's results, beside the state that they give their obligations."""

import hashlib
from collections.abc import Iterator

from qagate.engine.case import Case
from qagate.engine.group import Group
from qagate.model.finding import Finding
from qagate.model.records import Artifact

_EMPTY = hashlib.sha256().hexdigest()


def unfit_artifacts(case: Case) -> Iterator[Finding]:
    """A person's file must show something, and be safe to keep with the release."""
    for group in case.results.groups:
        if not group.common.by or case.results.is_stale(group):
            continue
        for artifact in group.common.artifacts:
            if fault := _fault(case, group, artifact):
                yield Finding(
                    code="artifact-invalid",
                    subject=artifact.path,
                    message=f"the artifact {fault}",
                    fix="mend the file; if the result is in a ledger, record it again with --reason",
                    sources=(group.at(),),
                    scenarios=case.ids(group),
                )


def _fault(case: Case, group: Group, artifact: Artifact) -> str | None:
    # One that is absent or altered has a finding already, and one outside its folder must not be read.
    if case.world.artifact(group.input.path, artifact.path).sha256 != artifact.sha256:
        return None
    if artifact.sha256 == _EMPTY:
        return "is empty"
    kind = case.world.secret_in(group.input.path, artifact.path)
    return kind and f"holds {kind}"
