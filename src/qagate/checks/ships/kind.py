"""The files that ship, as a kind of check."""

from collections.abc import Sequence

from qagate.checks.kind import CheckKind
from qagate.checks.ships.builds import Builds
from qagate.engine.checks import CheckCase, Checked, CheckResult
from qagate.model.records import CheckRecord
from qagate.model.ships import ShipCheck, ShippedFile
from qagate.model.values import some_of
from qagate.text.lines import Line, Span, section

_HASH_SHOWN = 12


class Ships(CheckKind[ShipCheck, Sequence[ShippedFile]]):
    title = "Files that ship"

    def judge(self, checks: Sequence[ShipCheck], case: CheckCase) -> Checked:
        builds, results = Builds(case), []
        shipped: dict[str, ShippedFile] = {}
        judged: set[str] = set()
        for index, check in enumerate(checks):
            places, files = case.in_policy(index), case.world.built(check.name)
            findings = [] if files else [builds.missing(check.name, places)]
            for file in files:
                if file.path not in judged:
                    judged.add(file.path)
                    findings += builds.objections(file, places)
                    if file.sha256:
                        shipped[file.path] = builds.shipped(file.path, file.sha256)
            results.append(CheckResult(check.name, None, None, tuple(findings), places[0], is_test=False))
        return Checked(results, tuple(shipped[path] for path in sorted(shipped)))

    def lines(self, figures: Sequence[ShippedFile]) -> list[Line]:
        return section(self.title, [_row(file) for file in figures])[1:]

    def summary(self, figures: Sequence[ShippedFile]) -> list[str]:
        return [some_of([file.path for file in figures])]

    def figures_named(self, figures: Sequence[ShippedFile], name: str) -> Sequence[ShippedFile] | None:
        return [file for file in figures if file.path == name] or None

    def is_baseline(self, check: ShipCheck, record: CheckRecord) -> bool:
        return False


KIND = Ships()


def _row(file: ShippedFile) -> list[Span | str]:
    built = (f"built by {', '.join(file.built_by)}", "") if file.built_by else ("of no known build", "red")
    used = (f"used by {', '.join(file.used_by)}", "") if file.used_by else ("used by no suite", "dim")
    return [file.path, (f"sha256:{file.sha256[:_HASH_SHOWN]}", "dim"), built, used]
