"""Each test gets an outcome from its results."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from qagate.engine.freshness import Shortfall
from qagate.engine.group import Group, digests_of
from qagate.engine.runs import Runs
from qagate.engine.validity import Validity
from qagate.model.decision import State
from qagate.model.records import Run
from qagate.model.values import PASSES, TESTED_PASSES

# The runs, where the gate lets a retry answer a failure.
Reruns = Runs | None


class GroupState(NamedTuple):
    """A group as one scenario, or the gate as a whole, sees it. `state` leaves age aside."""

    group: Group
    state: State
    shortfall: Shortfall | None = None
    aged: Shortfall | None = None
    # For a stale group, the results that nothing has replaced.
    indexes: Sequence[int] | None = None

    @property
    def proves(self) -> bool:
        return self.state in PASSES and not self.aged


class ResultRef(NamedTuple):
    """One result: its group, with the state that the group is seen to have, and its position there."""

    seen: GroupState
    position: int


class Outcome(NamedTuple):
    test: str
    state: State
    # The results that gave it this state.
    refs: tuple[ResultRef, ...]
    shortfall: Shortfall | None = None
    # The states that it would also have had but for age, which must not lift a block.
    states_but_for_age: frozenset[State] = frozenset()
    # It failed, though it also has a pass that counts.
    also_passed: bool = False

    @property
    def group(self) -> Group:
        return self.refs[0].seen.group

    @property
    def digest(self) -> int:
        return self.group.digests[self.refs[0].position]


def state_of_group(group: Group, validity: Validity) -> GroupState:
    """A group that is not stale, before any scenario's own conditions."""
    status = group.common.status
    if status not in PASSES:
        return GroupState(group, status)
    return GroupState(
        group, "unverified" if validity.unverified else status, validity.unverified, validity.aged
    )


class Outcomes:
    """The tests at one level and in one env.

    A test with nothing but passes that count is *plain*: there may be a million, so they are left in
    their groups. Every other test is worked out one by one, in `notable`.
    """

    def __init__(self, seen: Sequence[GroupState], reruns: Reruns) -> None:
        self.env = seen[0].group.place[1] if seen else ()
        self.seen = seen
        self._plain = [one for one in seen if one.state == "passed" and not one.aged]
        refs: dict[int, list[ResultRef]] = {}
        for one in seen:
            if one.state != "passed" or one.aged:
                indexes = range(len(one.group)) if one.indexes is None else one.indexes
                for index in indexes:
                    refs.setdefault(one.group.digests[index], []).append(ResultRef(one, index))
        if refs:
            for one in self._plain:
                if not refs.keys().isdisjoint(one.group.digests):
                    for index, digest in enumerate(one.group.digests):
                        if digest in refs:
                            refs[digest].append(ResultRef(one, index))
        self.notable = {digest: _outcome(own, reruns) for digest, own in refs.items()}
        self._plain_digests: set[int] | None = None

    def plain(self) -> Iterator[ResultRef]:
        """One result of each plain test."""
        done = set(self.notable)
        for one in self._plain:
            for index, digest in enumerate(one.group.digests):
                if digest not in done:
                    done.add(digest)
                    yield ResultRef(one, index)

    def plain_count(self) -> int:
        return len(digests_of(one.group for one in self._plain).difference(self.notable))

    def any_passed(self) -> bool:
        return any(self.plain()) or any(one.state in TESTED_PASSES for one in self.notable.values())

    def passed(self, digest: int) -> bool:
        if digest in self.notable:
            return self.notable[digest].state in TESTED_PASSES
        if self._plain_digests is None:
            self._plain_digests = digests_of(one.group for one in self._plain)
        return digest in self._plain_digests


def _outcome(refs: list[ResultRef], reruns: Reruns) -> Outcome:
    test = refs[0].seen.group.name(refs[0].position)
    if len(refs) == 1 and not refs[0].seen.aged and not (reruns and refs[0].seen.state == "failed"):
        return Outcome(test, refs[0].seen.state, (refs[0],), refs[0].seen.shortfall)
    # A failure that no retry has undone outweighs any number of passes.
    failures = [ref for ref in refs if ref.seen.state == "failed"]
    undone = _undone(test, refs, reruns) if failures else ()
    if left := tuple(ref for ref in failures if ref.seen.group.common.run not in undone):
        also_passed = any(ref.seen.proves for ref in refs)
        return Outcome(test, "failed", left, left[0].seen.shortfall, also_passed=also_passed)
    # A stale failure that is still here was not replaced: results with no provenance do not outvote it.
    if old := tuple(
        ref for ref in refs if ref.seen.state == "stale" and ref.seen.group.common.status == "failed"
    ):
        return Outcome(test, "stale", old, old[0].seen.shortfall, _states_but_for_age(refs))
    if failures:
        flaky = (*failures, *(ref for ref in refs if ref.seen.state == "flaky"))
        return Outcome(test, "flaky", flaky, Shortfall("it passed only when the run was retried"))
    return _unfailed(test, refs)


def _unfailed(test: str, refs: list[ResultRef]) -> Outcome:
    def having(state: State, *, aged_too: bool = False) -> tuple[ResultRef, ...]:
        return tuple(ref for ref in refs if ref.seen.state == state and (aged_too or not ref.seen.aged))

    proven = having("flaky") or having("passed") or having("not_applicable")
    if flaky := having("flaky", aged_too=True) if proven else ():
        return Outcome(test, "flaky", flaky)
    if proven:
        return Outcome(test, proven[0].seen.state, proven)
    aged = tuple(ref for ref in refs if ref.seen.aged)
    states_but_for_age = _states_but_for_age(aged)
    if found := having("unverified") or having("skipped"):
        return Outcome(test, found[0].seen.state, found, found[0].seen.shortfall, states_but_for_age)
    stale = aged or having("stale")
    return Outcome(test, "stale", stale, stale[0].seen.aged or stale[0].seen.shortfall, states_but_for_age)


def _states_but_for_age(refs: Sequence[ResultRef]) -> frozenset[State]:
    return frozenset(ref.seen.state for ref in refs if ref.seen.aged)


def _undone(test: str, refs: list[ResultRef], reruns: Reruns) -> set[Run]:
    """The runs in which this test's failures are undone."""
    if reruns is None:
        return set()
    passed = frozenset(run for ref in refs if ref.seen.proves and (run := ref.seen.group.common.run))
    # A file that loads has no result of its own to pass.
    loaded = reruns.loading(test).difference(ref.seen.group.common.run for ref in refs)
    return reruns.answered_by(passed | loaded)
