"""What to say of a run whose checkout lacked files that the candidate has."""

from qagate.engine.freshness import Shortfall
from qagate.model.records import Run
from qagate.model.values import some_of
from qagate.text.folders import with_folders


def with_absence(shortfall: Shortfall, run: Run | None) -> Shortfall:
    """Those files have not changed, and to run it again in the same checkout would not help."""
    reached = {name for path in shortfall.files for name in with_folders(path)}
    absent = [name for name in run.absent if name in reached] if run else []
    if not absent:
        return shortfall
    fix = (
        "check that out (`git sparse-checkout disable`, or `git submodule update --init --recursive`) "
        f"and run it again, or, if no test needs it, add `{absent[0]}` to `freshness.ignore`"
    )
    return shortfall._replace(why=f"it ran in a checkout that lacked {some_of(absent)}", fix=fix)
