"""Which failures and flakes the `quarantine` waivers excuse.

The tests still run, and a pass counts as ever.
"""

from collections.abc import Callable, Mapping
from functools import cache, cached_property

from qagate.engine.group import Group, Place
from qagate.engine.outcomes import Outcome, Outcomes
from qagate.engine.request import Input, Request
from qagate.engine.results import Results
from qagate.engine.waivers import Waivers
from qagate.model.waivers import QUARANTINE
from qagate.text.globs import id_matcher


class Quarantine:
    """`tests` gives each test's outcome, and is asked only if some quarantine is in force."""

    def __init__(
        self,
        request: Request,
        waivers: Waivers,
        results: Results,
        former_ids: Mapping[str, str],
        tests: Callable[[], Mapping[Place, Outcomes]],
    ) -> None:
        self._most, self._results = request.gate.max_quarantined, results
        self._former_ids, self._tests = former_ids, tests
        # Each glob in force, by the index of its waiver.
        self.globs = waivers.subjects_of(QUARANTINE)
        self._has_grouped_ids = cache(self._find_grouped_ids)

    def waiver_of(self, test: str) -> int | None:
        names = {test, self._former_ids.get(test, test)}
        return next((index for index, glob in self.globs.items() if any(map(id_matcher(glob), names))), None)

    def excusing(self, outcome: Outcome) -> int | None:
        """The index of the waiver that excuses this failure or flake."""
        if not self.globs or (outcome.state == "failed" and self.is_exceeded):
            return None
        return self._covering(outcome)

    def excuses_all(self, group: Group) -> bool:
        """Whether every one of a group's failures is excused."""
        names = group.names or ()
        is_open = bool(self.globs) and not self.is_exceeded
        return is_open and all(
            self._is_a_test(name, group) and self.waiver_of(name) is not None for name in names
        )

    @cached_property
    def failed(self) -> list[str]:
        """The distinct failed tests that are under quarantine."""
        outcomes = (
            one for own in self._tests().values() for one in own.notable.values() if one.state == "failed"
        )
        return sorted({one.test for one in outcomes if self._covering(one) is not None})

    @property
    def is_exceeded(self) -> bool:
        return len(self.failed) > self._most

    def _covering(self, outcome: Outcome) -> int | None:
        groups = [ref.seen.group for ref in outcome.refs]
        # A pass that breaks its scenario's conditions also has the state `failed`.
        is_own_fault = all(group.common.status in ("failed", "flaky") for group in groups)
        if (
            is_own_fault
            and outcome.state in ("failed", "flaky")
            and all(self._is_a_test(outcome.test, g) for g in groups)
        ):
            return self.waiver_of(outcome.test)
        return None

    def _is_a_test(self, name: str, group: Group) -> bool:
        """Not a check, a person's result, a command's exit status or a file that failed to load."""
        run = self._results.run_of(group)
        if group in self._results.checks or group.common.by or (run and run.is_exit_only):
            return False
        if "::" in name:
            return True
        is_known = run is not None and run.has_known_runner
        looks_like_file = " " not in name and ("." in name or "/" in name)
        return not (is_known or looks_like_file or self._has_grouped_ids(group.input))

    def _find_grouped_ids(self, source: Input) -> bool:
        return any("::" in name for g in self._results.groups if g.input is source for name in g.names or ())
