"""What Cucumber's two formats share: how a scenario's steps and hooks give it a status."""

from collections.abc import Iterable
from typing import NamedTuple

from qagate.adapters.reports.common import message, outcome
from qagate.model.values import Status

# With behave's words as well as Cucumber's.
_STATUSES: dict[str, Status] = {
    **dict.fromkeys(("passed", "xpassed"), "passed"),
    **dict.fromkeys(("failed", "undefined", "ambiguous", "error", "hook_error", "cleanup_error"), "failed"),
    **dict.fromkeys(("skipped", "pending", "pending_warn", "xfailed"), "skipped"),
    **dict.fromkeys(("untested", "untested_pending", "untested_undefined"), "skipped"),
}


class StepOutcome(NamedTuple):
    # As a message names it, such as "a hook".
    subject: str
    word: object
    error: object = None

    @property
    def status(self) -> Status:
        return outcome(self.word, _STATUSES)[0]

    def told(self) -> str | None:
        if not isinstance(self.word, str) or self.word.casefold() not in _STATUSES:
            return message(f"{self.subject}: {outcome(self.word, _STATUSES, self.error)[1]}")
        word = self.word.casefold()
        said = "failed" if word == "failed" else f"has the status `{word}`"
        return message(f"{self.subject} {said}: {self.error}" if self.error else f"{self.subject} {said}")


def step_named(text: str) -> str:
    return f"the step `{text}`"


def scenario_outcome(outcomes: Iterable[StepOutcome], *, has_steps: bool) -> tuple[Status, str | None]:
    """The first failure decides, or else the first step that was left out."""
    unpassed = [one for one in outcomes if one.status != "passed"]
    if not unpassed:
        return ("passed", None) if has_steps else ("skipped", "the scenario has no steps")
    decisive = next((one for one in unpassed if one.status == "failed"), unpassed[0])
    return decisive.status, decisive.told()


def feature_path(uri: str) -> str:
    """The same on every system, and without the scheme that Cucumber for the JVM adds."""
    return uri.replace("\\", "/").removeprefix("classpath:").removeprefix("file:").removeprefix("./")
