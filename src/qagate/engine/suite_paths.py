"""Which changed files matter to a suite that has `paths`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from qagate.engine.world import EntryChanges
from qagate.text.patterns import PatternIndex


class Claims:
    """One source's changed files, by the suites that claim them."""

    def __init__(
        self, paths: Mapping[str, tuple[str, ...]], changed: Sequence[str], entries: EntryChanges
    ) -> None:
        self._by_suite: dict[str, list[str]] = defaultdict(list)
        self._unclaimed: list[str] = []
        unedited = {name: own for name, own in paths.items() if name not in (entries.suites or ())}
        # A new pattern excuses no old result, so a file is claimed only if both policies claim it.
        now, before = PatternIndex(paths), PatternIndex(unedited | dict(entries.paths))
        for path in changed:
            owners = now.owners(path)
            if owners and (not entries.suites or before.owners(path)):
                for suite in owners:
                    self._by_suite[suite].append(path)
            else:
                self._unclaimed.append(path)

    def files_of(self, suite: str) -> tuple[str, ...]:
        """Its own, and those that no suite claims."""
        return (*self._by_suite.get(suite, ()), *self._unclaimed)
