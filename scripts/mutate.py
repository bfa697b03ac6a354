"""Mutation testing: lists the small wrong changes that turn BLOCK into PASS, and that no test notices.

python3 scripts/dev.py python scripts/mutate.py
python3 scripts/dev.py python scripts/mutate.py --all src/qagate/engine/outcomes.py -- tests/gate

Each mutant meets the generated cases that must block, and then, if it passed one, the tests. That finds the
same survivors as the other order does, for far less work. It meets only those in which it could act, and all
in this process or a fork of it: a general tool spends more on starting Python. Needs a POSIX system.
"""

import argparse
import gc
import os
import shutil
import signal
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from importlib import import_module
from itertools import count
from pathlib import Path
from types import FunctionType

import pytest
from _pytest.runner import runtestprotocol
from mutants import SOURCE, Function, Mutant, Trigger, caches, functions_in, load

# Of the kinds of check, these modules only read an input or word a report.
_NOT_JUDGES = {
    *("formats", "rows", "quick_rows", "sarif", "descriptors", "locating", "discovery"),
    *("lines", "sections", "tables", "spending_table", "plots", "report", "wording", "timeline"),
}
_TESTS = ["tests/engine"]
# CPU seconds for one case, and for all of one mutant's tests.
_CASE_SECONDS, _TEST_SECONDS = 1, 60
UNTOUCHED, BLOCKS, BREAKS = "act in no case", "block every case", "crash or block a green case"
CAUGHT, SURVIVES = "reach the tests and fail one", "survive"


def judging_files() -> list[Path]:
    engine, checks = (sorted((SOURCE / "qagate" / name).rglob("*.py")) for name in ("engine", "checks"))
    return engine + [path for path in checks if not _NOT_JUDGES & {path.stem, path.parent.name}]


def _time_out(*_: object) -> None:
    raise TimeoutError


class Bench:
    """Knows which cases or tests a mutant could act in."""

    def __init__(self, functions: list[Function]) -> None:
        self._functions, self._caches = functions, caches()

    def forget(self) -> None:
        for cache in self._caches:
            cache.cache_clear()

    def learn(self, trials: Iterable, run: Callable) -> dict[Trigger, list]:
        met: set[Trigger] = set()
        meeting = defaultdict(list)
        with ExitStack() as stack:
            for function in self._functions:
                stack.enter_context(function.watched(met))
            for trial in trials:
                self.forget()
                met.clear()
                run(trial)
                for trigger in met:
                    meeting[trigger].append(trial)
        return meeting


class Cases:
    """The generated cases that must block."""

    def __init__(self, bench: Bench, seeds: list[int]) -> None:
        cases, story = (import_module(f"engine.must_block.{name}") for name in ("cases", "story"))
        self._bench, self._passed, self._turns = bench, Counter(), count(1)
        self._faults = {story.Story(**one.faulty): one for seed in seeds for one in cases.faults(seed)}
        self._tested = {
            one.name: (story.Story(**one.green), story.Story(**one.faulty))
            for one in cases.faults(cases.TESTED_SEEDS[0])
        }
        # Policies are read now, so that no mutant has a hand in one.
        for stories in self._tested.values():
            self._expect(stories[0], "PASS")
            self._expect(stories[1], "BLOCK")
        self._meeting = bench.learn(self._faults, lambda one: self._expect(one, "BLOCK"))
        signal.signal(signal.SIGVTALRM, _time_out)

    def __len__(self) -> int:
        return len(self._faults)

    def _expect(self, story, verdict: str) -> None:
        if story.judge().verdict != verdict:
            pytest.exit(f"a case does not {verdict} with no change at all")

    def fate(self, mutant: Mutant) -> tuple[str | None, str]:
        """It has none yet if it passes a case, whose name comes with it."""
        stories = sorted(self._meeting[mutant.trigger], key=lambda story: -self._passed[story])
        if not stories:
            return UNTOUCHED, ""
        with mutant.applied():
            self._bench.forget()
            for index, story in enumerate(stories):
                name, verdict = self._faults[story].name, _verdict(story)
                if verdict == "PASS":
                    self._passed[story] = next(self._turns)
                    return None, name
                # One that crashes, or blocks what is green, is no survivor and need meet no more.
                if (verdict is None or index == 0) and self._breaks_its_test(name):
                    return BREAKS, name
        return BLOCKS, ""

    def _breaks_its_test(self, name: str) -> bool:
        green, faulty = self._tested[name]
        return _verdict(green) != "PASS" or _verdict(faulty) is None


def _verdict(story) -> str | None:
    signal.setitimer(signal.ITIMER_VIRTUAL, _CASE_SECONDS)
    try:
        return story.judge().verdict
    except Exception:  # noqa: BLE001 - a mutant may raise anything, and a crash is no PASS
        return None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


class Tests:
    def __init__(self, bench: Bench, items: list[pytest.Item], scratch: Path) -> None:
        self._bench, self._scratch = bench, scratch
        self._seconds: dict[pytest.Item, float] = {}
        self._kills, self._turns = Counter(), count(1)
        self._following = dict(zip(items, [*items[1:], None], strict=True))
        self._meeting = bench.learn(items, self._time)

    def _time(self, item: pytest.Item) -> None:
        reports = runtestprotocol(item, log=False, nextitem=self._following[item])
        if any(report.failed for report in reports):
            pytest.exit(f"{item.nodeid} fails with no change at all")
        self._seconds[item] = sum(report.duration for report in reports)

    def fate(self, mutant: Mutant, passed: str) -> str:
        """`passed` names the case that it passed, if it met any."""

        def promise(item: pytest.Item) -> tuple:
            # That fault's own tests, and then the latest killers, since this mutant is their neighbour.
            return f"[{passed}, seed" not in item.name, -self._kills[item.nodeid], self._seconds[item]

        items = sorted(self._meeting[mutant.trigger], key=promise)
        if not (killer := items and self._killer(mutant, items)):
            return SURVIVES
        self._kills[killer] = next(self._turns)
        return CAUGHT

    def _killer(self, mutant: Mutant, items: list[pytest.Item]) -> str:
        for entry in self._scratch.iterdir():
            entry.unlink() if entry.is_symlink() else shutil.rmtree(entry)
        reading, writing = os.pipe()
        if pid := os.fork():
            os.close(writing)
            with open(reading, encoding="utf-8") as pipe:
                killer = pipe.read()
            if os.waitpid(pid, 0)[1]:
                pytest.exit(f"the tests could not be run on {mutant}")
            return killer
        status = 1
        try:
            signal.signal(signal.SIGVTALRM, _time_out)
            signal.setitimer(signal.ITIMER_VIRTUAL, _TEST_SECONDS)
            with mutant.applied():
                self._bench.forget()
                os.write(writing, _first_failure(items).encode())
            status = 0
        finally:
            # The fork must never return into its parent's work.
            os._exit(status)


def _first_failure(items: list[pytest.Item]) -> str:
    for item, following in zip(items, [*items[1:], None], strict=True):
        if any(report.failed for report in runtestprotocol(item, log=False, nextitem=following)):
            return item.nodeid
    return ""


class Mutator:
    """A pytest plugin that takes over the running of tests."""

    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self._options, self._scratch = options, scratch

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo) -> pytest.TestReport | None:
        """Nobody reads why a test failed, and to say it costs more than the test."""
        if call.excinfo and not call.excinfo.errisinstance(pytest.skip.Exception):
            return pytest.TestReport(item.nodeid, item.location, {}, "failed", None, call.when)
        return None

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if session.testsfailed:
            pytest.exit("the tests cannot be collected")
        options = self._options
        paths = [path.resolve() for path in options.files] or judging_files()
        for path in paths:
            load(path)
        live = [one for one in gc.get_objects() if isinstance(one, FunctionType)]
        functions = [function for path in paths for function in functions_in(path, live)]
        bench = Bench(functions)
        tests = Tests(bench, session.items, self._scratch)
        cases = None if options.all else Cases(bench, options.seeds)
        # Or each collection, and so each fork, would touch all that is loaded.
        gc.freeze()
        gc.set_threshold(20_000)
        fates: dict[str, Counter[str]] = defaultdict(Counter)
        for mutant in (mutant for function in functions for mutant in function.mutants):
            fate, case = cases.fate(mutant) if cases else (None, "")
            fate = fate or tests.fate(mutant, case)
            fates[_part(mutant.function.path)][fate] += 1
            if fate == SURVIVES or options.verbose:
                print(f"{fate}: {mutant}" + (f"  [{case}]" if case else ""), flush=True)
        fates["all"] = sum(fates.values(), Counter())
        print(f"{len(paths)} files, {len(cases or ())} cases, {len(session.items)} tests")
        for part, own in fates.items():
            print(
                f"{part}: {own.total()} mutants;", ", ".join(f"{n} {fate}" for fate, n in sorted(own.items()))
            )
        print(f"{fates['all'][SURVIVES]} survived")
        session.testsfailed = fates["all"][SURVIVES]
        return True


def _part(path: Path) -> str:
    layer, *rest = path.relative_to(SOURCE / "qagate").parts
    return rest[0] if layer == "checks" and len(rest) > 1 else layer


def main(arguments: list[str]) -> int:
    split = arguments.index("--") if "--" in arguments else len(arguments)
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, help="by default, the engine and each kind's judge")
    parser.add_argument("--seeds", nargs="+", type=int, default=[2], help="of the generated cases")
    parser.add_argument(
        "--all", action="store_true", help="list every survivor, whatever it does to a verdict"
    )
    parser.add_argument("--verbose", action="store_true", help="list the fate of every mutant")
    options, tests = parser.parse_args(arguments[:split]), arguments[split + 1 :] or _TESTS
    with tempfile.TemporaryDirectory(prefix="qagate-mutants-") as folder:
        return pytest.main(
            ["-qqs", "--tb=no", f"--basetemp={folder}", *tests], [Mutator(options, Path(folder))]
        )


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
