"""What a scenario and its rules ask of each pass by itself: facts, their values, and artifacts."""

import fnmatch
import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from qagate.engine.freshness import Shortfall
from qagate.model.catalog import Asker, Scenario
from qagate.model.facts import Expectation, fact_key
from qagate.model.records import Artifact, Result
from qagate.model.values import Scalar, scalar_text


class AskedOfPass:
    """All that some askers ask, each thing once and with the first who asks for it."""

    def __init__(self, askers: Iterable[Asker]) -> None:
        self.expect: dict[tuple[str, Expectation], Asker] = {}
        self.equal: dict[tuple[str, ...], Asker] = {}
        # Every fact that a pass must have, for whichever key.
        self.facts: dict[str, Asker] = {}
        # Each of these may be a fact or a key of the env.
        self.per: dict[str, Asker] = {}
        self.artifacts: dict[str, Asker] = {}
        # Those who have `same`, which no pass can be held to by itself.
        self.sharing: list[Asker] = []
        for asker in askers:
            self._add(asker)
        self._shared = tuple({name: None for one in self.sharing for name in (*one.asks.same, *one.asks.per)})

    def _add(self, asker: Asker) -> None:
        asks = asker.asks
        for expectation in asks.expect.items():
            self.expect.setdefault(expectation, asker)
        if asks.equal:
            self.equal.setdefault(asks.equal, asker)
        for name in (*asks.expect, *asks.facts, *asks.equal, *asks.same):
            self.facts.setdefault(name, asker)
        for name in asks.per:
            self.per.setdefault(name, asker)
        for glob in asks.artifacts:
            self.artifacts.setdefault(glob, asker)
        if asks.same:
            self.sharing.append(asker)

    def broken(self, result: Result) -> Shortfall | None:
        """What makes the pass a failure."""
        facts = result.facts
        for (name, expected), asker in self.expect.items():
            if name in facts and not expected.holds(facts[name]):
                return Shortfall(f"{name} is {scalar_text(facts[name])}, and {asker} expects {expected}")
        for names, asker in self.equal.items():
            if not _are_equal([facts[name] for name in names if name in facts]):
                found = " but ".join(
                    f"{name} is {scalar_text(facts[name])}" for name in names if name in facts
                )
                return Shortfall(f"{found}, and {asker} expects them to be equal")
        return None

    def lacking(self, result: Result) -> Iterator[Shortfall]:
        """What leaves the pass unverified."""
        if not self.facts.keys() <= result.facts.keys() or "" in result.facts.values():
            for name, asker in self.facts.items():
                # An unset variable gives an empty fact. Only a scenario's own entry takes that as a value.
                if name not in result.facts or (asker.at and result.facts[name] == ""):
                    yield _lacks(f"the fact `{name}`", asker, f"record the fact `{name}` with the result")
        for name, asker in self.per.items():
            if fact_or_env(result, name) is None:
                fix = f"record `{name}` with the result, as a fact or in its env"
                yield _lacks(f"the fact or env key `{name}`", asker, fix)
        for glob, asker in self.artifacts.items():
            if not any(is_named_like(artifact, glob) for artifact in result.artifacts):
                attach = f"have the test attach a file named like `{glob}`, and use `qagate run` or `import`"
                yield _lacks(f"an artifact named like `{glob}`", asker, attach)

    def likeness(self, result: Result) -> object:
        """Equal for passes that will be judged alike, however else their facts and artifacts differ."""
        shared = tuple([fact_or_env(result, name) for name in self._shared])
        return self.broken(result), next(self.lacking(result), None), shared


NOTHING_ASKED = AskedOfPass(())


class AskIndex:
    """Thousands of scenarios have the same few rules, which are gathered once."""

    def __init__(self) -> None:
        self._gathered = cache(_gathered)
        self._own: dict[str, Asker] = {}

    def of(self, scenario: Scenario, level: str | None) -> AskedOfPass:
        """`level` is in lower case."""
        askers = scenario.rules
        if scenario.asks_anything:
            askers = (self._own.setdefault(scenario.key, Asker(scenario)), *askers)
        return self._gathered(askers, level) if askers else NOTHING_ASKED


def _gathered(askers: tuple[Asker, ...], level: str | None) -> AskedOfPass:
    return AskedOfPass(asker for asker in askers if asker.is_at(level))


def _are_equal(values: list[Scalar]) -> bool:
    """One writer's 1.0 is another's 1, but the text `1.10` is not the text `1.1`."""
    if all(type(value) in (int, float) for value in values):
        return len(set(values)) <= 1
    return len(set(map(fact_key, values))) <= 1


def _lacks(what: str, asker: Asker, fix: str) -> Shortfall:
    return Shortfall(f"it lacks {what}" + (f", which {asker} asks for" if asker.at else ""), fix)


def fact_or_env(result: Result, name: str) -> str | None:
    value = result.facts.get(name, result.env.get(name))
    return None if value is None else fact_key(value)


def is_named_like(artifact: Artifact, glob: str) -> bool:
    """By the name that the file had before qagate copied it."""
    name = artifact.path.replace("\\", "/").rpartition("/")[2]
    # A copy's name starts with its hash, and has `_` in place of whatever some file system would refuse.
    name = re.sub(f"^(?:{artifact.sha256[:12]}-)+", "", name)
    return _name_pattern(glob).fullmatch(re.sub(r"[^\w.-]+", "_", name)) is not None


@lru_cache(maxsize=1000)
def _name_pattern(glob: str) -> re.Pattern[str]:
    return re.compile(fnmatch.translate(re.sub(r"[^\w.*?-]+", "_", glob)), re.IGNORECASE)
