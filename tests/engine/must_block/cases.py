"""Cases that must block. A seed picks each fault's particulars, and the harmless things around it."""

from random import Random

from engine.memory import run
from engine.must_block import audit_logs, catalog, checks, evaluations, past, runs
from gate.rows import OLD, bad, ok, skip, waiver

FAMILIES = (runs, catalog, past, checks, evaluations, audit_logs)
# The tests use these seeds, so mutation testing uses others.
TESTED_SEEDS = (0, 1)


def faults(seed):
    """Every seed gives the same names, in the same order."""
    random = Random(seed)
    for family in FAMILIES:
        for fault in family.faults(random):
            yield _among_bystanders(fault, random)


def _among_bystanders(fault, random):
    """None of them may hide the fault. Only a pass would, where the fault is that there is none."""
    other = {"suite": "other", "command": "other"}
    choices = (
        run("by1", ok("other::a"), skip("other::b"), **other),
        run("by2", ok("other::c", status="flaky"), **other),
        run("by3", bad("other::d"), commit=OLD, **other) + run("by4", ok("other::d"), **other),
    )
    is_strict = any((story.get("gate") or {}).get("flaky") for story in (fault.green, fault.faulty))
    rows = random.choice([[], [], choices[0], choices[2], [] if is_strict else choices[1]])
    if fault.code == "no-results":
        rows = []
    is_first = random.random() < 0.5
    waivers = random.choice([[], [], [waiver(fault.code, "something else")]])

    def among(story):
        return story | {
            "rows": rows + story["rows"] if is_first else story["rows"] + rows,
            "waivers": [*story.get("waivers", ()), *waivers],
        }

    return fault._replace(green=among(fault.green), faulty=among(fault.faulty))
