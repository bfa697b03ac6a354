"""A Makefile's `test` target."""

import re
from collections import defaultdict

from qagate.capture.survey.checkout import ProjectFiles
from qagate.capture.survey.node import Scripts
from qagate.capture.survey.plan import REPORTS, PlannedSuite
from qagate.capture.survey.python import can_report, python_suite

_MAKE_TEST = ("make", "test")

_RULE = re.compile(r"(?m)^([^\s#:=][^#:=\n]*)::?(?![:=])([^\n]*(?:\n(?:\t.*|#.*|if.*|else.*|endif|(?=\n)))*)")
_VARIABLE = re.compile(r"(?m)^(?:export +)?(\w+) *[:?]*= *(.*)")
# A target that is only one of these adds nothing, and would hide the tests.
_ALIAS = re.compile(r"|tox|nox|(npm|pnpm|yarn) (run )?test|go test (-v )?\./\.\.\.")
_ANNOUNCEMENT = re.compile(r"""(?m)^echo( "[^"`$\n]*"| '[^'\n]*'| [\w.:=-]+)*$""")
# Go's report is its output, which only a `go test` that qagate starts itself can be asked for.
_GO_TEST = re.compile(r"(?P<settings>(\w+=[\w./,=-]* )*)go test( [\w./,=-]+)*")


def make_suite(checkout: ProjectFiles, *, or_alias: bool = False) -> PlannedSuite | None:
    text = "\n".join(map(checkout.text, ("GNUmakefile", "Makefile"))).replace("\\\n", " ")
    rules: dict[str, str] = defaultdict(str)
    for targets, body in _RULE.findall(text):
        for target in targets.split():
            rules[target] += f"{body}\n"
    if "test" not in rules:
        return None
    inner = _recipes(rules, dict(_VARIABLE.findall(text)))
    work = _ANNOUNCEMENT.sub("", inner).strip()
    if _ALIAS.fullmatch(work) and not or_alias:
        return None
    # What the Makefile exports or includes would not reach the command without it.
    if (go := _GO_TEST.fullmatch(work)) and not re.search(r"(?m)^(export|-?include|\.EXPORT)", text):
        return PlannedSuite((*(["env"] if go["settings"] else []), *work.split()), inner=work)
    if re.search(r"\b(npm|pnpm|yarn)\b", inner):
        inner = "\n".join([inner, *Scripts(checkout).reached(inner)])
    if re.search(r"\b(tox|nox|docker|podman|for)\b", inner) or not can_report([inner], text):
        wrapped = python_suite(checkout) if re.search(r"\b[tn]ox\b", inner) else None
        return PlannedSuite(_MAKE_TEST, inner=f"{inner}\n{wrapped.inner}" if wrapped else inner)
    # make hands a variable from its command line to every recipe, in whichever folder that runs.
    report = f"{REPORTS}/unit.xml"
    return PlannedSuite((*_MAKE_TEST, f'PYTEST_ADDOPTS=--junitxml="$(CURDIR)/{report}"'), report, inner=inner)


def _recipes(rules: dict[str, str], variables: dict[str, str]) -> str:
    """The lines of `test`, and of each target that it depends on or calls."""
    targets, lines = ["test"], []
    for target in targets:
        body = re.sub(r"\$[({](\w+)[)}]", lambda used: variables.get(used[1], used[0]), rules[target])
        head, *rest = body.split("\n")
        needed, _, inline = head.partition("#")[0].partition(";")
        recipe = [line.strip("\t @+-") for line in (inline, *rest)]
        lines += [line for line in recipe if line and not line.startswith("#")]
        called = " ".join([needed, *re.findall(r"(?i)\bmake\b(.*)", body)]).split()
        targets += [name for name in dict.fromkeys(called) if name in rules and name not in targets]
    return "\n".join(lines)
