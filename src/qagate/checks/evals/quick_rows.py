"""The quick way to read trials, most of which differ only in task, number, time and what they spent.

The rest of a row is its shape, which is validated once. A row that is unusual in any way is left to the
full reader, so only that one says what is valid.
"""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, cast

import orjson

from qagate.adapters.ledger.types import to_record
from qagate.checks.evals.records import Tokens, Trial
from qagate.model.limits import LARGEST
from qagate.model.records import Run
from qagate.model.values import parse_time

_OWN = ("line", "task", "trial", "time", "tokens", "cost_usd", "duration", "requests")
_SHAPE = ("version", *(field.name for field in fields(Trial) if field.name not in _OWN))
_NUMBERS = (float, int)


class TrialShapes:
    """Good only while `runs` stays as it is."""

    def __init__(self, runs: Mapping[str, Run]) -> None:
        self._runs = runs
        self._known: dict[bytes, Trial] = {}

    def read(self, row: dict[str, Any], line: int) -> Trial:
        """Takes the row apart. Raises ValueError, TypeError or AttributeError if it needs the full reader."""
        task, number, time = row.pop("task", None), row.pop("trial", 1), row.pop("time", None)
        spent, cost, duration = row.pop("tokens", None), row.pop("cost_usd", None), row.pop("duration", None)
        if type(task) not in (str, int) or not (task := str(task).strip()):
            raise ValueError
        if type(number) is not int or not 1 <= number <= LARGEST:
            raise ValueError
        requests = row.pop("requests", None)
        if requests is not None and (type(requests) is not int or not 0 <= requests <= LARGEST):
            raise ValueError
        common = self._known.get(orjson.dumps(row)) or self._learn(row)

        # Field by field, which takes a third of the time of a call with this many keywords.
        trial = object.__new__(Trial)
        trial.line, trial.task, trial.trial = line, task, number
        trial.time = common.time if time is None else parse_time(time)
        trial.tokens = None if spent is None else _tokens(spent)
        trial.cost_usd = None if cost is None else _amount(cost)
        is_plain = duration is None or (type(duration) is float and 0 <= duration <= LARGEST)
        trial.duration = duration if is_plain else _amount(duration)
        trial.run, trial.commit, trial.dirty = common.run, common.commit, common.dirty
        trial.level, trial.env, trial.facts = common.level, common.env, common.facts
        trial.eval, trial.arm, trial.status = common.eval, common.arm, common.status
        trial.slice, trial.origin, trial.control = common.slice, common.origin, common.control
        trial.config, trial.truncated = common.config, common.truncated
        trial.labels, trial.failure, trial.owner = common.labels, common.failure, common.owner
        trial.requests = requests
        return trial

    def _learn(self, row: dict[str, Any]) -> Trial:
        # A field of the user's own, such as the answer, can make every row differ in what is then ignored.
        shape = orjson.dumps([*map(row.get, _SHAPE)])
        if shape not in self._known:
            common = self._known[shape] = cast(Trial, to_record(row | {"task": "t"}, 0, self._runs))
            self._known[orjson.dumps(row)] = common
        return self._known[shape]


def _tokens(spent: Any) -> Tokens:
    sent, received = spent.get("input"), spent.get("output")
    # The usual two counts need no loop.
    is_usual = len(spent) == 2 and type(sent) is int and type(received) is int
    if is_usual and 0 <= sent <= LARGEST and 0 <= received <= LARGEST:
        return Tokens(sent, received)
    tokens = Tokens(sent, received, spent.get("cached"), spent.get("reasoning"))
    for count in spent.values():
        if type(count) is not int or not 0 <= count <= LARGEST:
            raise ValueError
    if (tokens.cached or tokens.reasoning) and not tokens.add_up:
        raise ValueError
    return tokens


def _amount(value: Any) -> float:
    if type(value) in _NUMBERS and 0 <= value <= LARGEST:
        return float(value)
    raise ValueError
