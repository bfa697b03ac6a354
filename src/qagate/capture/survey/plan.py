"""A suite as `init` proposes it."""

from dataclasses import dataclass

# `qagate run` makes this folder before it starts a command, and the folder ignores itself in git.
REPORTS = ".qagate"


@dataclass(frozen=True, slots=True)
class PlannedSuite:
    words: tuple[str, ...]
    # None where `qagate run` asks the runner for one, or there is only an exit status.
    report: str | None = None
    name: str = "unit"
    paths: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    # The command lines that a wrapper runs, as far as they can be read.
    inner: str = ""
    # Folders that the command fills, and that git must ignore.
    outputs: tuple[str, ...] = ()
    # What its user would not expect of it.
    note: str | None = None
    # Its package's folder, which is empty at the top.
    folder: str = ""
    coverage: str | None = None
    # Whether that report has even the files that no test loads.
    reports_every_file: bool = False
