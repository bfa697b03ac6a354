"""Tells a slip, which is a usage error or a choice of no tests, from a config or a file that fails to load.

Every runner exits the same way for both, so the command's own words and the report have to tell.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from qagate.text.runner_calls import Arg, RunnerCall, read_args
from qagate.text.runner_flags import GO, JEST, PLAYWRIGHT, PYTEST

_PYTEST_USAGE, _PYTEST_NO_TESTS, _GO_USAGE = 4, 5, 2
# A report of no tests is short.
_REPORT_BYTES = 1 << 20
_GO_SLIP = re.compile(
    rb'"Output":"(flag provided but not defined: |stat [^"]*: directory not found|no Go files in '
    rb'|pattern [^"]*: lstat |package \S+ is not in std |testing: invalid regexp )'
)
# A file that fails to load is an error of its own, and comes before this one.
_PLAYWRIGHT_SLIP = re.compile(rb'"errors": \[\s*\{\s*"message": "Error: No tests found')


@dataclass(slots=True)
class Slips:
    call: RunnerCall
    suite_words: Sequence[str]
    # Whether the command selects fewer tests than the suite's, or than the runner alone if there is none.
    is_narrowed: bool
    # The report that qagate asked for.
    report: Path | None
    _was_dropped: bool = False

    def is_slip(self, exit_code: int, has_report: bool) -> bool:
        """For a run in which no test passed or failed."""
        runner = self.call.runner
        if self._was_dropped:
            return True
        if runner is PYTEST:
            return self._is_pytest_slip(exit_code)
        if runner is GO:
            return exit_code == _GO_USAGE or (exit_code == 0 and self.is_narrowed)
        if has_report:
            # Vitest's report is as empty after a `globalSetup` that throws. Jest then writes none.
            return self.is_narrowed or (runner is JEST and exit_code == 1)
        is_refused = any(not runner.knows(arg.flag) or arg.flag == "--project" for arg in self._typed())
        return is_refused if exit_code else self.is_narrowed

    def drop_false_failures(self, scratch: Path) -> None:
        """Go and Playwright report some slips as failures, which no later run could answer."""
        text, runner = self._text(), self.call.runner
        is_false = (runner is GO and _GO_SLIP.search(text) and b'"Test":' not in text) or (
            runner is PLAYWRIGHT and _PLAYWRIGHT_SLIP.search(text)
        )
        if is_false and self.report and self.report.is_relative_to(scratch):
            self.report.unlink()
            self._was_dropped = True

    def _is_pytest_slip(self, exit_code: int) -> bool:
        text = self._text()
        if re.search(rb'"outcome": ?"failed"', text):
            return False
        if exit_code == _PYTEST_USAGE:
            # With no session and no word of the user's own, it is the configuration that pytest refused.
            return bool(text or self._typed(with_paths=True))
        return exit_code == _PYTEST_NO_TESTS or (exit_code == 0 and self.is_narrowed)

    def _typed(self, *, with_paths: bool = False) -> list[Arg]:
        """The arguments that the suite's command lacks."""
        args = read_args(self.call.runner, self.call.args)
        return [arg for arg in args if (arg.flag or with_paths) and not {*arg.words} <= {*self.suite_words}]

    def _text(self) -> bytes:
        if not (self.report and self.report.is_file()) or self.report.stat().st_size > _REPORT_BYTES:
            return b""
        return self.report.read_bytes()
