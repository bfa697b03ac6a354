"""What the kind does."""

from qagate.checks.kind import CheckKind
from qagate.checks.sizes.rows import Size
from qagate.engine.checks import Checked, CheckResult
from qagate.model.finding import Finding
from qagate.text.lines import line


class Sizes(CheckKind):
    title = "Sizes"

    def judge(self, checks, case):
        results, figures = [], {}
        for index, check in enumerate(checks):
            own = [
                held for held in case.records if type(held.record) is Size and held.record.file == check.name
            ]
            before = [size.bytes for _, size in own if self.is_baseline(check, size)]
            now = [held.record.bytes for held in own if case.validity_rules.validity_of(*held).counts]
            code = "size-missing" if not (now and before) else "size-grew" if max(now) > min(before) else None
            found = (
                [Finding(code=code, subject=check.name, message=f"{before} to {now}", fix="trim it")]
                if code
                else []
            )
            results.append(
                CheckResult(check.name, check.scenario, check.level, found, *case.in_policy(index))
            )
            figures[check.name] = max(now, default=0)
        return Checked(results, figures)

    def lines(self, figures):
        return [line(f"{name} weighs {size} bytes") for name, size in figures.items()]

    def is_baseline(self, check, record):
        return type(record) is Size and (record.file, record.release) == (check.name, check.since)


KIND = Sizes()
