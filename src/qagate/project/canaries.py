"""The canaries of the policy that this process opened last, for all that it prints and logs.

Whatever bears on a verdict, as a ledger does, is given its own policy's canaries instead.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from qagate.config.policy import parse_policy
from qagate.model.errors import InputError
from qagate.world.config_files import ConfigFiles
from qagate.world.workspace import Workspace

_known: list[str] = []


def known() -> tuple[str, ...]:
    return tuple(_known)


def note(canaries: Sequence[str]) -> None:
    _known[:] = canaries


def note_policy(files: ConfigFiles, path: Path) -> None:
    """Reads the policy alone, since what is wrong with the files that it names may quote a canary."""
    with suppress(InputError):
        note(parse_policy(files.fetch(path.parent, path.name, "policy"))[0].canaries)


def known_or_nearest(cwd: Path | None = None) -> tuple[str, ...]:
    """For a command that needs no policy, or stopped before it had read one."""
    with suppress(InputError, OSError):
        if not _known and (path := (files := ConfigFiles(Workspace(cwd))).find_policy(None)):
            note_policy(files, path)
    return known()
