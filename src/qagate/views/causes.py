"""Findings with one cause, taken together. A decision keeps every finding; a reader wants each cause once."""

from collections.abc import Hashable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from qagate.model.codes import code_named, is_about, obligation_code
from qagate.model.decision import Decision
from qagate.model.finding import EFFECTS, Effect, Finding
from qagate.text.lines import message_heading

_STALE = ("evidence-stale", "obligation-stale")
_NO_BASE = "base-missing"
# These say why a suite has to run, where the others only say that it has not. So they lead, in this order.
_TELLING = ("run-incomplete", "evidence-missing", *_STALE, "build-untested")
# These may only repeat what another finding says, so they come last.
_FOLLOWING = ("obligation-failed", "no-results")


class Cause(NamedTuple):
    """The first of its findings says what happened, and the others follow from that."""

    findings: tuple[Finding, ...]
    # Like findings that the decision only counted.
    left_out: int = 0

    @property
    def lead(self) -> Finding:
        return self.findings[0]

    @property
    def fixes(self) -> list[str]:
        """All that it takes, each once: one change may leave several suites to run."""
        commands = [one.fix for one in self.findings if _is_closed_by_command(one) or one.code == _NO_BASE]
        unsaid = [command for command in commands if f"`{command}`" not in self.lead.fix]
        return list(dict.fromkeys([self.lead.fix, *unsaid]))


def causes(decision: Decision, effect: Effect) -> list[Cause]:
    """In the decision's order. Each finding with this effect is in exactly one."""
    groups = _grouped(decision.having(effect), has_no_input=not decision.inputs)
    left_out = [0] * len(groups)
    for code, number in decision.left_out.get(effect, {}).items():
        holders = [index for index, group in enumerate(groups) if any(one.code == code for one in group)]
        if len(holders) == 1:
            left_out[holders[0]] += number
    return [Cause(tuple(group), number) for group, number in zip(groups, left_out, strict=True)]


def leads(findings: Sequence[Finding]) -> list[Finding]:
    """Of some of a decision's findings, the one that says what happened for each cause."""
    by_effect = ([one for one in findings if one.effect == effect] for effect in EFFECTS)
    return [group[0] for own in by_effect for group in _grouped(own, has_no_input=False)]


def cause_count(decision: Decision, effect: Effect) -> int:
    """A finding that was left out, and that no cause accounts for, counts as a cause of its own."""
    found = causes(decision, effect)
    return len(found) + decision.count(effect) - sum(len(one.findings) + one.left_out for one in found)


def blocking_obligations(decision: Decision) -> set[str]:
    """Their ids. One may block though its state is a pass, as a flaky one does under `flaky: block`."""
    ids = {one.subject for one in decision.having("block") if is_about(one, "obligation")}
    if counted := decision.left_out.get("block"):
        required = (one for one in decision.obligations if one.required)
        ids.update(one.id for one in required if obligation_code(one.state) in counted)
    return ids


def _grouped(findings: Sequence[Finding], has_no_input: bool) -> list[list[Finding]]:
    groups: list[list[Finding]] = []
    by_key: dict[Hashable, list[Finding]] = {}
    for finding in sorted(findings, key=_rank):
        keys = _keys(finding, has_no_input)
        group = next((by_key[key] for key in (*keys, *_suites_to_run(finding)) if key in by_key), None)
        if group is None and finding.code == "no-results":
            group = next((one for one in groups if _explains_no_pass(one[0])), None)
        if group is None:
            groups.append(group := [])
        group.append(finding)
        # Why a suite has to run explains whatever else is waiting for that suite.
        for key in (*keys, *(finding.suites if _rank(finding) < len(_TELLING) else ())):
            by_key.setdefault(key, group)
    order = {id(finding): index for index, finding in enumerate(findings)}
    return sorted(groups, key=lambda group: order[id(group[0])])


def _rank(finding: Finding) -> int:
    # A failure that names a file and no test in it is one to load, and the run stopped there.
    if (
        finding.code == "test-failed"
        and "::" not in finding.subject
        and PurePosixPath(finding.subject).suffix
    ):
        return -1
    # A line that is refused is lost to its run.
    if finding.code == "evidence-invalid":
        return -1
    if finding.code in _FOLLOWING:
        return len(_TELLING) + 1
    return _TELLING.index(finding.code) if finding.code in _TELLING else len(_TELLING)


def _keys(finding: Finding, has_no_input: bool) -> list[Hashable]:
    """Two findings that share one of these have one cause. A waived finding stands with its own waiver."""
    if finding.effect == "waived":
        return []
    keys: list[Hashable] = []
    if _is_closed_by_command(finding):
        if finding.code in _STALE:
            # With no file to name, the message ends with why: an age, or a commit that git lacks.
            keys.append(("stale", finding.files or finding.message.rpartition("stale: ")[2]))
        keys.append(("command", finding.fix))
        if has_no_input:
            keys.append(("nothing ran",))
    if is_about(finding, "obligation"):
        # The message names the test, which may stand for many scenarios.
        keys.append((finding.code, finding.message, finding.fix))
    if finding.code == "obligation-failed":
        keys.append(("said", finding.message))
    elif finding.scenarios and finding.message:
        # A check that is a test of a scenario fails it in these words.
        keys.append(("said", f"{finding.subject} failed: {message_heading(finding.message)}"))
    if finding.code in ("run-incomplete", "run-failed") and finding.sources:
        keys.append(("run", finding.sources[:2]))
        keys += [("line", at) for at in finding.sources[2:] if finding.code == "run-incomplete"]
    if finding.code == "evidence-invalid":
        # Each row that lacks the same field is a finding.
        keys.append((finding.code, finding.subject, finding.message))
        keys += [("line", at) for at in finding.sources]
    if finding.code == _NO_BASE:
        keys.append((_NO_BASE,))
    return keys


def _suites_to_run(finding: Finding) -> tuple[str, ...]:
    return finding.suites if finding.effect != "waived" and _is_closed_by_command(finding) else ()


def _is_closed_by_command(finding: Finding) -> bool:
    is_command = finding.fix.startswith("qagate run ") and ";" not in finding.fix
    return is_command and code_named(finding.code).closed_by_running


def _explains_no_pass(finding: Finding) -> bool:
    code = code_named(finding.code)
    return code.closed_by_running or code.about in ("input", "run", "test", "obligation")
