"""Clones of a bare remote on disk, with runs written straight into their ledgers."""

import json
import os
from unittest.mock import patch

from harness import Sandbox, ago

from qagate.commands.sync import sync
from qagate.model.options import Options
from qagate.model.records import Run
from qagate.project.opening import open_project
from qagate.world.repo import Repo
from qagate.world.shared_runs import fetched

SUITES = {"unit": {"command": "check"}}


class Clone(Sandbox):
    @classmethod
    def of(cls, remote, *flags):
        clone = cls(remote.path.parent / f"clone-{os.urandom(4).hex()}")
        clone.git("clone", "--quiet", "--template=", *flags, remote.path.as_uri(), ".")
        return clone

    def write(self, *rows):
        with (self.path / "run.jsonl").open("a", encoding="utf-8") as ledger:
            ledger.writelines(json.dumps(row) + "\n" for row in rows)

    def ran(self, name, *rows, status="passed", end=(), **fields):
        """A run of `unit` on HEAD, of these rows or else of one test. `end=None` leaves it unended."""
        commit, tree = self.git("rev-parse", "HEAD", "HEAD^{tree}").split()
        start = {"type": "run", "id": name, "suite": "unit", "command": "check", "provenance": "observed"}
        rows = [{"run": name} | row for row in rows or [{"test": "cart::total", "status": status}]]
        self.write(start | {"commit": commit, "tree": tree, "time": ago()} | fields, *rows)
        if end is not None:
            self.write({"type": "end", "run": name, "exit_code": 0, "records": len(rows)} | dict(end))

    def void(self, name):
        self.write({"type": "void", "run": name, "reason": "a full disk", "by": "tester", "time": ago()})

    def sync(self, remote="origin", *, ci=False, **options):
        with patch.dict(os.environ, {"CI": "true"} if ci else {}):
            return sync(open_project(Options(), self.path), remote, **options)

    def past(self, kind=Run):
        return [item for item in fetched(Repo(self.path)) if isinstance(item, kind)]


def ids(runs):
    return sorted(run.id for run in runs)


def pulled(remote, kind=Run):
    """What a new clone finds there."""
    clone = Clone.of(remote)
    clone.sync(pull_only=True)
    return clone.past(kind)


def all_text(remote):
    return remote.sh("sh", "-c", "git cat-file --batch-all-objects --batch | tr -cd ' -~'").stdout
