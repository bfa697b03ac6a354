"""Changes that no scenario answers for, and changes that a waiver let evidence cross."""

import shlex
from collections.abc import Iterator
from dataclasses import replace

from qagate.engine.case import Case
from qagate.model.finding import Finding
from qagate.model.location import Location
from qagate.model.values import some_of


def unmapped_changes(case: Case) -> Iterator[Finding]:
    if case.gate.regression:
        catalogs = tuple(Location(file.path) for file in case.setup.files if file.role == "catalog")
        for change in case.changes:
            if change.kind == "file" and not change.scenarios:
                yield Finding(
                    code="change-unmapped",
                    effect="warn",
                    subject=change.name,
                    message="it has changed, and no scenario covers it",
                    fix="add it to a scenario's `covers`; `qagate impact` suggests which",
                    sources=catalogs[:1],
                    files=(change.name,),
                )


def unmapped_signals(case: Case) -> Iterator[Finding]:
    """One that names only unknown scenarios is told as `scenario-unknown`."""
    mapped = {signal.id for signal, _ in case.tally.signals if signal.scenarios}
    for change in case.changes:
        if change.kind == "signal" and change.name not in mapped:
            command = f"qagate record SCENARIO --signal {shlex.quote(change.name)} --kind KIND"
            yield Finding(
                code="change-unmapped",
                effect="warn",
                subject=change.name,
                message="this signal names no scenario, so it asks for no new evidence",
                fix=f"name those that it bears on: {command}",
                sources=(change.source,) if change.source else (),
            )


def carried_changes(case: Case) -> Iterator[Finding]:
    for index, paths in sorted(case.freshness.carried.items()):
        waiver, at = case.setup.waivers[index]
        files = sorted(paths)
        yield Finding(
            code="source-changed",
            effect="waived",
            subject=waiver.subject,
            message=f"evidence was carried across a change to {some_of(files)}",
            fix="run the tests again on this code, and remove the waiver",
            sources=(at,),
            files=tuple(files),
            waiver=index,
        )


def changed_catalog(case: Case) -> Iterator[Finding]:
    """What `qagate validate --since` would say. Here it only warns."""
    if base := case.request.base:
        yield from (replace(finding, effect="warn") for finding in base.catalog_findings)
