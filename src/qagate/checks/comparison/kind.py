"""The comparison with the base, as a kind of check."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import ClassVar

from qagate.checks.comparison.differences import Differences, SuiteTest
from qagate.checks.comparison.findings import Losses, hidden_base, missing_base
from qagate.checks.comparison.pairs import Pair, pair_of, results_of
from qagate.checks.kind import CheckKind
from qagate.checks.shared.jobs import Job, current_runs, job_of
from qagate.engine.checks import CheckCase, Checked
from qagate.engine.request import Base
from qagate.engine.world import PastRun
from qagate.model.check import Check
from qagate.model.comparison import ComparedRuns, ComparisonFigures, SomeTests
from qagate.model.finding import Finding
from qagate.model.records import CheckRecord
from qagate.model.values import some_of
from qagate.text.lines import Line, aside, labelled, line

_TESTS_KEPT = 1000
# So many runs since the base are searched for the latest result of a test that is missing.
_RUNS_SEARCHED = 100


def _changes(figures: ComparisonFigures) -> dict[str, SomeTests]:
    rows = {
        "removed": figures["removed"],
        "skipped": figures["skipped"],
        "now failing": figures["newly_failing"],
        "was failing": figures["already_failing"],
        "fixed": figures["fixed"],
        "added": figures["added"],
        "moved": figures["moved"],
    }
    return {label: tests for label, tests in rows.items() if tests["count"]}


def _stand_ins(figures: ComparisonFigures) -> str:
    commits = {one["commit"] for one in figures["suites"]} - {figures["base"]["commit"]}
    return f"as tested at {some_of(sorted({commit[:7] for commit in commits}))}" if commits else ""


class Comparison(CheckKind[Check, ComparisonFigures]):
    title = "Tests since the base"
    page_helpers: ClassVar = {"changes": _changes, "stand_ins": _stand_ins}

    def judge(self, checks: Sequence[Check], case: CheckCase) -> Checked:
        base = case.request.base
        assert base is not None
        if base.commit is None:
            return Checked((), None, [hidden_base(case, base)])
        current = current_runs(case)
        paired = {job: pair_of(case, base.commit, job, runs) for job, runs in current.items()}
        unpaired = {job: current[job] for job, pair in paired.items() if pair is None}
        findings = list(_missing_bases(case, base, unpaired))
        pairs = [
            pair
            for pair in paired.values()
            if pair and (pair.before or pair.after) and not all(run.is_exit_only for run in pair.base.runs)
        ]
        if not pairs:
            return Checked((), None, findings)
        found, losses = _differences(case, pairs, unpaired), Losses(case, base, pairs)
        findings += [
            *losses.findings("tests-removed", found.removed),
            *losses.findings("tests-skipped", found.skipped),
        ]
        notes: dict[tuple[str, str], str] = {
            **dict.fromkeys(found.already_failing, f"it failed at {base.name} too"),
            **dict.fromkeys(found.newly_failing, f"new since {base.name}"),
        }
        return Checked((), _figures(base.name, base.commit, pairs, found), findings, notes)

    def lines(self, figures: ComparisonFigures) -> list[Line]:
        shown = [labelled(label, _tests_text(tests)) for label, tests in _changes(figures).items()]
        base = figures["base"]
        heading = (f"Tests since {base['name']}", "bold"), aside(_stand_ins(figures) or base["commit"][:7])
        return [line(*heading, "" if shown else "  no change"), *shown]

    def summary(self, figures: ComparisonFigures) -> list[str]:
        changes = ", ".join(f"{tests['count']:,} {label}" for label, tests in _changes(figures).items())
        since = " ".join(filter(None, ["since", figures["base"]["name"], _stand_ins(figures)]))
        return [f"{since}: {changes or 'no change'}"]

    def is_baseline(self, check: Check, record: CheckRecord) -> bool:
        # It reads base runs from the archive too.
        return False


KIND = Comparison()


def _missing_bases(case: CheckCase, base: Base, unpaired: Iterable[Job]) -> Iterator[Finding]:
    # A suite that only scans, say, has no tests that could go.
    testing = {tally.suite for tally in case.runs if tally.records > len(tally.check_records)}
    wanted = testing.intersection(case.request.gate.suites)
    lacking = [job for job in unpaired if job.suite in wanted]
    return (missing_base(case, base, job, lacking) for job in lacking)


def _differences(
    case: CheckCase, pairs: Sequence[Pair], unpaired: Mapping[Job, Sequence[PastRun]]
) -> Differences:
    """Tests may move between suites, so all the suites of one env are taken together."""
    by_env = defaultdict(list)
    for pair in pairs:
        by_env[pair.job.env].append(pair)
    total = Differences()
    for env, own in by_env.items():
        found = Differences()
        for pair in own:
            lost = found.removed.copy(), found.skipped.copy()
            found.add(pair.job.suite, pair.before, pair.after)
            if _gave_up(case, pair):
                found.removed, found.skipped = lost
        suites = {pair.job.suite for pair in own}
        others = [
            run
            for job, runs in unpaired.items()
            if job.env == env and job.suite not in suites
            for run in runs
        ]
        ran = (one for one in results_of(case, others if found.removed else []) if one.status != "skipped")
        found.take_moves(partial(_last_seen_failing, case, own), {test for one in ran for test in one.tests})
        total.join(found)
    return total


def _gave_up(case: CheckCase, pair: Pair) -> bool:
    """Then the tests that it never reached are not lost, and its exit code blocks in any case."""
    suite = case.request.setup.policy.suites.get(pair.job.suite)
    went_on = {run.shard for run in pair.runs if not run.stopped_early}
    # It takes one run that is no shard, or every shard of one split.
    totals = Counter(shard and shard[1] for shard in went_on)
    has_reached_all = any(total in (None, count) for total, count in totals.items())
    return not has_reached_all and not (suite and suite.tolerate_exit)


def _last_seen_failing(case: CheckCase, pairs: Sequence[Pair], tests: set[SuiteTest]) -> set[SuiteTest]:
    failing = set()
    for pair in pairs:
        since = min(run.time for run in pair.base.runs)
        later = [
            run for run in case.past.runs_of(pair.job.suite) if job_of(run) == pair.job and run.time >= since
        ]
        runs = list(dict.fromkeys([*later[:_RUNS_SEARCHED], *pair.base.runs]))
        ids = {test.id for test in tests if test.suite == pair.job.suite}
        if not (ids and any(run.has_failure for run in runs)):
            continue
        for results in case.past.results(runs, ids).values():
            failed = {test for one in results if one.status == "failed" for test in one.tests}
            failing |= {SuiteTest(pair.job.suite, test) for test in failed & ids}
            # Skipping a failing test does not stop it from being one.
            ids -= {test for one in results if one.status != "skipped" for test in one.tests}
    return failing


def _figures(name: str, commit: str, pairs: Sequence[Pair], found: Differences) -> ComparisonFigures:
    return {
        "base": {"name": name, "commit": commit},
        "suites": list(map(_compared, pairs)),
        "added": _some(found.added),
        "removed": _some(found.removed),
        "moved": _some(found.moved - found.removed),
        "skipped": _some(found.skipped),
        "newly_failing": _some(found.newly_failing),
        "already_failing": _some(found.already_failing),
        "fixed": _some(found.fixed),
    }


def _compared(pair: Pair) -> ComparedRuns:
    return {
        "suite": pair.job.suite,
        "level": pair.job.level,
        "env": dict(pair.job.env),
        "commit": pair.base.commit,
        "base_runs": [run.id for run in pair.base.runs],
        "runs": [run.id for run in pair.runs],
    }


def _some(tests: Iterable[SuiteTest]) -> SomeTests:
    ids = sorted({test.id for test in tests})
    return {"count": len(ids), "tests": ids[:_TESTS_KEPT]}


def _tests_text(tests: SomeTests) -> str:
    rest = tests["count"] - 2
    return ", ".join(tests["tests"][:2]) + (f" and {rest:,} more" if rest > 0 else "")
