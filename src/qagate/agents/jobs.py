"""A job is a suite as this machine can run it: once, or once for each value that its command takes."""

import shlex
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from qagate.capture.runs import this_os
from qagate.commands.run import suite_command
from qagate.model.policy import Policy
from qagate.model.values import Pairs, env_options, pairs, pairs_text
from qagate.project.opening import Project
from qagate.text.command_line import filled, keys_in, takes_a_shard


class PlannedJob(NamedTuple):
    suite: str
    # Only what the command is told. Any other label could credit a run to an env that it did not test.
    env: Pairs = ()

    def __str__(self) -> str:
        return self.suite + (f"[{pairs_text(self.env)}]" if self.env else "")

    def command_line(self, verb: str) -> str:
        return shlex.join(["qagate", verb, self.suite, *env_options(self.env)])

    def produced(self, suite: str | None, env: Mapping[str, str]) -> bool:
        """Whether evidence with these labels can have come from this job, on this kind of machine."""
        return suite == self.suite and _agree(env, {"os": this_os(), **dict(self.env)})


def jobs_for(policy: Policy, name: str, cell: Mapping[str, str]) -> Iterator[PlannedJob]:
    """The ways to run a suite here that may give evidence for a cell."""
    suite = policy.suites.get(name)
    if suite is None or suite.command is None:
        return
    words = [suite.command] if isinstance(suite.command, str) else suite.command
    keys = keys_in(words) - {"os", *suite.env}
    outputs = (*suite.outputs, *suite.produces, *suite.uses)
    # Only whoever cuts the shards knows how many there are. And a key that only names a report is a label.
    if takes_a_shard([*words, *outputs]) or not keys_in(outputs) <= {"os", *suite.env, *keys}:
        return
    for own in map(dict, suite.matrix.cells):
        labels = ({"os": this_os()}, suite.env, own, cell)
        known = {key: value for some in labels for key, value in some.items()}
        if all(_agree(some, known) for some in labels) and keys <= known.keys():
            yield PlannedJob(name, pairs({key: known[key] for key in keys}))


def needs_of(policy: Policy, job: PlannedJob) -> list[PlannedJob]:
    """The jobs that come directly before it. A need that this machine cannot run is a bare name."""
    return [
        need
        for name in policy.suites[job.suite].needs
        for need in dict.fromkeys(jobs_for(policy, name, dict(job.env))) or [PlannedJob(name)]
    ]


def command_of(project: Project, job: PlannedJob) -> tuple[str, ...]:
    env = {"os": this_os(), **project.setup.policy.suites[job.suite].env, **dict(job.env)}
    return filled(suite_command(project, job.suite), env)


def can_run(policy: Policy, job: PlannedJob) -> bool:
    return job in jobs_for(policy, job.suite, dict(job.env))


def _agree(one: Mapping[str, str], other: Mapping[str, str]) -> bool:
    return all(other.get(key, value) == value for key, value in one.items())
