"""Keeps what a report's tests attached, as artifacts of their results. The runner's next start deletes it."""

import base64
import re
import shutil
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from qagate.capture.artifacts import kept
from qagate.engine.links import Linker
from qagate.model.records import Artifact, Attachment, Result
from qagate.project.opening import Project
from qagate.text.secrets import redact

_NAME_CHARS = 80


class AttachmentKeeper:
    def __init__(self, project: Project, ledger: Path) -> None:
        self._project, self._ledger = project, ledger

    def artifacts(self, result: Result, report: Path) -> tuple[Artifact, ...]:
        """Only for a test that failed or is linked, since those of the rest would fill the disk."""
        if not result.attachments or not (result.status == "failed" or self._is_linked(result)):
            return ()
        folder = report if report.is_dir() else report.parent
        return tuple(dict.fromkeys(copy for one in result.attachments for copy in self._copies(one, folder)))

    def _is_linked(self, result: Result) -> bool:
        by_id = self._linker.by_test_ids([name for name in (result.test, result.former_id) if name])
        return any(found.links for found in (self._linker.by_fields(result), *by_id))

    @cached_property
    def _linker(self) -> Linker:
        return Linker(self._project.setup.catalog)

    def _copies(self, attachment: Attachment, folder: Path) -> Iterator[Artifact]:
        """Its copy, unless it is not there to be copied."""
        canaries = self._project.setup.policy.canaries
        name = (
            re.sub(r"[^\w.-]+", "_", redact(attachment.name, canaries))[-_NAME_CHARS:].strip(".")
            or "attachment"
        )
        with TemporaryDirectory(prefix="qagate-") as scratch:
            named = Path(scratch, name)
            if self._fetch(attachment, folder, named):
                with kept([named], self._ledger, canaries) as copies:
                    yield from copies

    def _fetch(self, attachment: Attachment, folder: Path, target: Path) -> bool:
        try:
            if attachment.path is None:
                target.write_bytes(base64.b64decode(attachment.body or ""))
                return True
            # Links are followed first, so that a report cannot have a file from elsewhere published.
            path = (folder / attachment.path.replace("\\", "/")).resolve()
            allowed = (folder, self._project.workspace.top or self._project.folder)
            inner = (path.relative_to(top) for top in map(Path.resolve, allowed) if path.is_relative_to(top))
            if not (path.is_file() and any(".git" not in one.parts for one in inner)):
                return False
            shutil.copyfile(path, target)
        except (OSError, ValueError, RuntimeError):
            return False
        return True
