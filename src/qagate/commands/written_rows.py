"""Tells whoever writes to a ledger, and not only the next gate, of a line that a schema will reject."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from qagate.adapters.ledger.types import to_record, type_of
from qagate.capture.destination import chosen_ledger
from qagate.capture.ledger import parsed
from qagate.model.records import Run
from qagate.model.values import plural
from qagate.project.opening import Project
from qagate.project.own_schemas import OwnSchemas, own_schemas
from qagate.text.redaction import excerpt


@contextmanager
def checking_schemas(project: Project, ledger: str | None, warn: Callable[[str], None]) -> Iterator[None]:
    """Warns of the lines that the ledger gains during the block. They stay, so that no result is lost."""
    check = own_schemas(project.setup)
    if check is None:
        yield
        return
    path = chosen_ledger(project, ledger)
    start = path.stat().st_size if path.is_file() else 0
    yield
    causes = _causes(check, path, start)
    if first := next(causes, None):
        lines = plural(1 + sum(1 for _ in causes), "new line")
        cause = excerpt(first, project.setup.policy.canaries)
        warn(f"the gate will reject {lines} of {project.workspace.shown(path)}: {cause}")


def _causes(check: OwnSchemas, path: Path, start: int) -> Iterator[str]:
    runs: dict[str, Run] = {}
    with suppress(OSError), path.open("rb") as file:
        file.seek(start)
        for row in filter(None, map(parsed, file)):
            # Whatever else is wrong with a line, another writer put it there.
            with suppress(ValueError):
                record = to_record(row, 0, runs)
                if isinstance(record, Run):
                    runs[record.id] = record
                if cause := check(type_of(row), row, record.run):
                    yield cause
