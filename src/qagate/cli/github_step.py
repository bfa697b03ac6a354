"""Adds a decision to a step of GitHub Actions, as annotations and to its summary."""

import os

from qagate.cli import console
from qagate.model.decision import Decision
from qagate.model.limits import MIB
from qagate.render.formats import renderer


def tell_github(decision: Decision) -> None:
    console.emit(renderer("github").annotations(decision))
    if not (path := os.environ.get("GITHUB_STEP_SUMMARY")):
        return
    try:
        with open(path, "ab") as summary:
            # Past 1 MiB GitHub drops the step's whole summary, with whatever else the step wrote there.
            used = summary.tell()
            gap = b"\n\n" if used else b""
            added = gap + renderer("markdown").within(decision, MIB - used - len(gap)).encode()
            if used + len(added) <= MIB:
                summary.write(added)
            else:
                console.warn("the step summary is full, so the decision was not added to it")
    except OSError as error:
        console.warn(f"the step summary could not be written: {error.strerror}")
