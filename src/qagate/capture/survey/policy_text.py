"""Fits a preset's policy to a project. Presets are whole, valid policies, so this replaces lines of them."""

import json
import re
import shlex
from collections.abc import Sequence

from qagate.capture.survey.plan import PlannedSuite
from qagate.model.policy import Bounds
from qagate.world.repo import Repo

SUITE = "  unit:\n    command: make test\n"
REGRESSION = "    regression: true\n"
IGNORED = ("README.md", "CHANGELOG.md")

_SUITES = "    suites: [unit]\n"
_SINCE = '    since: "v*"\n'
_BLOCK = "    block:\n"
_UNMEASURED = "      - coverage-unmeasured # a source file is in no coverage report\n"
# The policy is laid out as Prettier would, since a project's tests may check every YAML file with it.
_WIDTH = 80


def with_suites(policy: str, suites: Sequence[PlannedSuite]) -> str:
    names = _listed("    suites", [suite.name for suite in suites])
    # Room to run each suite and to retry it.
    if (steps := 2 * len(suites)) > Bounds().max_steps:
        policy += f"\n# How far `qagate auto` may go.\nauto:\n  max_steps: {steps}\n  budget: {steps}\n"
    # The gates come first, or a project's own words could be taken for that line.
    return policy.replace(_SUITES, names).replace(SUITE, "".join(map(_suite_lines, suites)))


def with_coverage_check(policy: str, suites: Sequence[PlannedSuite], *, has_release: bool) -> str:
    """It sets only what a first green run is sure to meet."""
    measuring = [suite for suite in suites if suite.coverage]
    if not measuring:
        return policy
    is_all_reported = all(suite.reports_every_file for suite in measuring)
    check = (
        "    # Coverage must be measured on this exact code. Set these to ask for more.\n"
        "    coverage:\n"
        "      - name: source\n"
        f"        {'' if is_all_reported else '# '}min: 0 # the percentage of all lines that ran\n"
        "        # min_changed: 80 # the same, of those changed since the last release, or --base\n"
        f"        {'' if has_release else '# '}max_drop: 1 # the points that it may fall since then\n"
    )
    raised = _BLOCK + _UNMEASURED
    if _BLOCK in policy:
        return policy.replace(_BLOCK, raised, 1).replace(_SUITES, _SUITES + check, 1)
    return policy.replace(_SUITES, _SUITES + check + raised, 1)


def with_ignored(policy: str, patterns: Sequence[str]) -> str:
    return policy.replace(_listed("  ignore", IGNORED), _listed("  ignore", patterns))


def with_tags(policy: str, tags: str | None) -> str:
    if tags:
        return policy.replace(_SINCE, f"    since: {json.dumps(tags)}\n")
    # With no release to measure a change from, the gate could judge nothing at all.
    off = "    # Switch this on once the first release is tagged.\n    # " + REGRESSION.lstrip()
    return policy.replace(REGRESSION, off)


def release_tags(repo: Repo | None) -> str | None:
    """A glob for tags like the last that looks like a version, or None before the first release."""
    tag = repo and repo.ask("describe", "--tags", "--abbrev=0", "--match=v[0-9]*", "--match=*[0-9].[0-9]*")
    prefix = re.match(r"(v(?=\d)|.*?(?=\d+\.\d))", tag or "")
    if not (repo and prefix):
        return None
    # A workspace tags each package, as `api/1.2.0` or `@shop/api@1.2.0`, and each such tag is a release.
    if package := re.fullmatch(r".+([/@]v?)", prefix[1]):
        of_any = f"*{package[1]}[0-9]*"
        if any(not one.startswith(prefix[1]) for one in (repo.ask("tag", "--list", of_any) or "").split()):
            return of_any
    return f"{prefix[1]}*" if prefix[1] else "[0-9]*"


def _suite_lines(suite: PlannedSuite) -> str:
    lines = f"  {_scalar(suite.name)}:\n"
    line = " ".join(suite.words)
    # As a list, no word needs a shell's quotes.
    lines += (
        f"    command: {_scalar(line)}\n"
        if shlex.join(suite.words) == line
        else _listed("    command", suite.words)
    )
    if suite.report:
        lines += f"    report: {_scalar(suite.report)}\n"
    if suite.coverage:
        lines += f"    coverage: {_scalar(suite.coverage)}\n"
    if suite.paths:
        lines += _listed("    paths", suite.paths)
    if suite.needs:
        lines += _listed("    needs", suite.needs)
    return lines


def _listed(key: str, values: Sequence[str]) -> str:
    line = f"{key}: [{', '.join(map(_scalar, values))}]\n"
    if len(line.rstrip()) <= _WIDTH:
        return line
    indent = key.removesuffix(key.lstrip())
    return f"{key}:\n" + "".join(f"{indent}  - {_scalar(value)}\n" for value in values)


def _scalar(value: str) -> str:
    """Quoted wherever YAML could read it as anything but this text."""
    if re.fullmatch(r"(?a)(?!(?i:null)$)(\w|[.-]+[\w/])[\w ./*=@+-]*(?<! )", value):
        return value
    if not value.isprintable():
        return json.dumps(value)
    return "'{}'".format(value.replace("'", "''")) if re.search(r'["\\]', value) else f'"{value}"'
