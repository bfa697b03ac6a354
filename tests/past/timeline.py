"""A real repository whose ledger gains one run after another."""

import json
from itertools import count

from gate.rows import job, waiver

from qagate.commands.tests import list_tests
from qagate.model.options import Options
from qagate.model.values import time_text
from qagate.project.opening import open_project


class Timeline:
    def __init__(self, repo):
        self.repo, self._numbers = repo, count(1)
        self.configure()

    def configure(self, gate=None, scenarios=None, waivers=(), unit=None, **keys):
        suites = {"unit": unit or {"command": "pytest"}} | keys.pop("suites", {})
        files = {"waivers.yaml": list(waivers)}
        gate = {"suites": ["unit"]} | (gate or {})
        return self.repo.policy(scenarios, gate, files=files, suites=suites, waivers="waivers.yaml", **keys)

    def change(self, message="A change", path="app/cart.py"):
        self.repo.put({path: f"version {next(self._numbers)}"}).git("add", path)
        self.repo.git("commit", "--quiet", "--message", message)
        return self.repo.git("rev-parse", "HEAD")

    def run(self, tests, ledger="run.jsonl", **fields):
        """`tests` is words such as `cart::add` and `cart::pay=failed`, or else rows. Gives the run's id."""
        number = next(self._numbers)
        commit, tree = self.repo.git("rev-parse", "HEAD", "HEAD^{tree}").split()
        start = {"command": "pytest", "provenance": "observed", "commit": commit, "tree": tree}
        rows = job(f"r{number:04}", *results(tests), **start | {"time": time_text(1.79e9 + number)} | fields)
        with (self.repo.path / ledger).open("a") as file:
            file.writelines(f"{json.dumps(row)}\n" for row in rows)
        return f"r{number:04}"

    def sources(self, *runs):
        for tests in runs:
            self.change()
            self.run(tests)

    def release(self, tests, **fields):
        name = self.run(tests, **fields)
        self.repo.git("tag", "v1")
        return name

    def verify(self, **options):
        return self.repo.verify(**options)

    def tests(self, *filters, glob=None):
        return {one.id: one for one in list_tests(open_project(Options(), self.repo.path), glob, filters)}


def results(tests):
    if not isinstance(tests, str):
        return tests
    words = (word.partition("=") for word in tests.split())
    return [{"test": test, "status": status or "passed"} for test, _, status in words]


def quarantine(glob, **fields):
    return waiver("quarantine", glob, **fields)


def effects(decision, code):
    return {finding.subject: finding.effect for finding in decision.findings if finding.code == code}


def said(decision, code):
    return " ".join(f"{one.message} {one.fix}" for one in decision.findings if one.code == code)


def listed(decision, kind):
    return " ".join(decision.comparison[kind]["tests"])
