"""Judges a case that is built in memory: no file, no git and no process."""

import hashlib
import json
from fnmatch import fnmatch

from gate.rows import NEW, at, job

from qagate.adapters.ledger.batching import Batcher
from qagate.checks.kind import judge_of
from qagate.config.setup import load_setup
from qagate.config.text import Fetched
from qagate.engine.decide import decide
from qagate.engine.request import Input, Request
from qagate.engine.world import ArtifactState, EntryChanges, FileChange, FileComparison
from qagate.model.decision import RULES_REVISION, Basis, Candidate
from qagate.model.options import Options
from qagate.model.values import parse_time

NOW = "2026-12-01T12:00:00Z"
FILES = {"app/cart.py": "1", "app/login.py": "1", "docs/manual.md": "1"}


def blob(content):
    return content and hashlib.sha1(content.encode()).hexdigest()


def run(name, *results, **fields):
    """A run that qagate watched, of the suite `unit` and with the command `pytest` unless told otherwise."""
    return job(name, *results, **{"command": "pytest", "provenance": "observed", "time": NOW} | fields)


class FakeWorld:
    """The candidate, NEW, has `files`. Each of `commits` is an id, with how its files differ from those."""

    def __init__(self, commits=None, files=FILES, entries=None, artifacts=None):
        own = {path: blob(content) for path, content in files.items()}
        self._commits = {NEW: own} | {
            name: own | {path: blob(content) for path, content in changed.items()}
            for name, changed in (commits or {}).items()
        }
        self._entries, self._artifacts = entries or EntryChanges(), artifacts or {}

    def compare(self, source):
        if source.commit not in self._commits:
            return FileComparison(problem=f"git cannot compare commit {source.commit[:7]}")
        after = self._commits[NEW]
        added = {path: content for path, content in source.untracked if path in after}
        before = self._commits[source.commit] | dict(source.edits) | added
        lacking = tuple(path for path, _ in source.untracked if path not in after)
        return FileComparison(changes(before, after), lacking=lacking)

    def between(self, start, end):
        return FileComparison(changes(self._commits[start], self._commits[end]))

    def differ(self, sources, path):
        return tuple(path in (change.path for change in self.compare(source).changes) for source in sources)

    def steps(self, sources):
        return (FileComparison(problem="only real git is asked this"),) * len(sources)

    def earlier_runs(self, suite):
        return ()

    def results(self, runs, globs):
        return ((),) * len(runs)

    def entry_changes(self, source):
        return self._entries

    def unmatched(self, patterns):
        return tuple(one for one in patterns if not any(fnmatch(path, one) for path in self._commits[NEW]))

    def secret_in(self, input_path, path):
        return None

    def artifact(self, input_path, path):
        return (
            ArtifactState(self._artifacts[path])
            if path in self._artifacts
            else ArtifactState(problem="is not there")
        )


def changes(before, after):
    paths = sorted(path for path in before | after if before.get(path) != after.get(path))
    return tuple(FileChange(path, before.get(path), after.get(path)) for path in paths)


def _content(value):
    return (value if isinstance(value, str) else json.dumps(value)).encode()


def setup_of(scenarios=None, gate=None, *, waivers=None, defects=None, files=(), catalog_rules=None, **keys):
    """`scenarios` maps ids to their keys, and P0 is the default. `keys` are the policy's own."""
    entries = [{"id": name, "priority": "P0"} | own for name, own in (scenarios or {}).items()]
    named = {"catalog": entries and {"scenarios": entries}, "waivers": waivers, "defects": defects}
    policy = {"version": 1, "gates": {"release": gate}} | {key: f"{key}.yaml" for key in named if named[key]}
    files = (
        {f"{key}.yaml": content for key, content in named.items()}
        | {"qagate.yaml": policy | {"rules": catalog_rules} | keys}
        | dict(files)
    )
    return load_setup("qagate.yaml", lambda name, _role: Fetched(name, _content(files[name]), name))


def lines_of(rows):
    """Rows that name no commit are the candidate's."""
    return [json.dumps(row).encode() for row in at(NEW, rows)]


def judge_lines(lines, setup, world, options=None, rules=RULES_REVISION, **asked):
    """`asked` are more fields of the request, such as its `base`."""
    ledger = Input(
        "run.jsonl", "ledger", is_report=False, items=Batcher(None, rules=rules).read([(1, lines)])
    )
    request = Request(
        setup=setup,
        gate_name="release",
        now=parse_time(NOW),
        candidate=Candidate(NEW),
        basis=Basis("test", options=Options(**options or {}), rules=rules),
        inputs=(ledger,),
        **asked,
    )
    return decide(request, world, judge_of)


def judge(rows, world=None, options=None, rules=RULES_REVISION, **configuration):
    """`configuration` is what `setup_of` takes."""
    return judge_lines(lines_of(rows), setup_of(**configuration), world or FakeWorld(), options, rules)
