"""The statistics, against SciPy, published examples, brute force and simulation."""

import math
import random
from collections import Counter
from fractions import Fraction
from itertools import combinations

import numpy
import pytest
import scipy.optimize
import scipy.stats
from pytest import approx  # noqa: PT013

from qagate.checks.evals.pairing import PairedScores
from qagate.checks.evals.stats import Changes, mcnemar, rate, rate_curves, tango, wilson
from qagate.checks.shared.numbers import statistic


@pytest.mark.parametrize(
    ("gained", "lost", "tasks", "confidence", "interval"),
    [
        pytest.param(9, 3, 32, 0.95, (-0.027, 0.390), id="Tango 1998, table VII"),
        pytest.param(0, 1, 44, 0.90, (-0.096, 0.037), id="Tango 1998, table V"),
        pytest.param(1, 7, 21, 0.95, (-0.517, -0.026), id="Fagerland, Lydersen and Laake 2014"),
        pytest.param(6, 16, 161, 0.95, (-0.1240, -0.0054), id="data of Cavo et al. 2012"),
        pytest.param(3, 0, 3, 0.95, (-0.1230, 1), id="every task gained"),
        pytest.param(0, 3, 3, 0.95, (-1, 0.1230), id="every task lost"),
        pytest.param(0, 0, 50, 0.95, (-0.0713, 0.0713), id="no change still has a width"),
    ],
)
def test_tango_matches_published_intervals(gained, lost, tasks, confidence, interval):
    assert tango(gained, lost, tasks, confidence) == approx(interval, abs=5e-4)


@pytest.mark.parametrize(("gained", "lost", "tasks"), [(4, 9, 40), (28, 54, 500), (2.5, 1.25, 12)])
def test_tango_limits_are_where_a_numerically_fitted_score_test_rejects(gained, lost, tasks):
    def score(delta):
        def misfit(q):
            same = (tasks - gained - lost) * math.log(1 - 2 * q - delta)
            return -(gained * math.log(q + delta) + lost * math.log(q) + same)

        bounds = max(0, -delta) + 1e-9, (1 - delta) / 2 - 1e-9
        q = scipy.optimize.minimize_scalar(misfit, bounds=bounds, options={"xatol": 1e-10}).x
        return (gained - lost - tasks * delta) / math.sqrt(tasks * (2 * q + delta * (1 - delta)))

    z = scipy.stats.norm.ppf(0.975)
    assert [*map(score, tango(gained, lost, tasks, 0.95))] == approx([z, -z], abs=1e-5)


@pytest.mark.parametrize(("passes", "tasks"), [(0, 1), (1, 1), (0, 20), (7, 20), (325, 500)])
@pytest.mark.parametrize("confidence", [0.8, 0.95])
def test_wilson_matches_scipy(passes, tasks, confidence):
    expected = scipy.stats.binomtest(passes, tasks).proportion_ci(confidence, "wilson")
    assert wilson(passes / tasks, tasks, confidence) == approx(tuple(expected), abs=1e-12)


@pytest.mark.parametrize(("gained", "lost"), [(0, 1), (4, 0), (5, 5), (28, 54), (0, 900), (24_700, 25_300)])
def test_mcnemar_matches_scipy(gained, lost):
    assert mcnemar(gained, lost) == approx(
        scipy.stats.binomtest(gained, gained + lost).pvalue, rel=1e-8, abs=0
    )


def test_mcnemar_finds_nothing_where_nothing_changed():
    assert mcnemar(0, 0) == 1


def test_rates_are_the_mean_over_every_draw_of_k_trials():
    tasks = ["ppff", "pppp", "ffff", "pfffff", "ppppf", "ppff"]
    scores = Counter((task.count("p"), len(task)) for task in tasks)
    pass_at, pass_hat = rate_curves(scores, 100)
    assert len(pass_at) == len(pass_hat) == 4
    for k in range(1, 5):
        for sign, curve, holds in (("@", pass_at, any), ("^", pass_hat, all)):
            draws = [[holds(o == "p" for o in draw) for draw in combinations(task, k)] for task in tasks]
            expected = sum(Fraction(sum(each), len(each)) for each in draws) / len(tasks)
            assert rate(scores, sign, k) == expected
            assert curve[k - 1] == approx(float(expected))


@pytest.mark.parametrize("stat", ["p1", "p7", "p50", "p95", "p99.9", "p100", "median", "mean", "min", "max"])
@pytest.mark.parametrize("count", [1, 2, 19, 20, 101])
def test_statistics_match_numpy(stat, count):
    chance = random.Random(count)
    samples = sorted(chance.uniform(-5, 50) for _ in range(count))
    if stat.startswith("p"):
        expected = numpy.percentile(samples, float(stat[1:]), method="inverted_cdf")
    else:
        expected = getattr(numpy, stat)(samples)
    assert statistic(stat, samples) == approx(expected)


def test_a_rank_is_exact_where_floats_would_round_it_up():
    assert statistic("p7", range(1, 101)) == 7


@pytest.mark.parametrize(
    ("changes", "margin", "needed"),
    [
        pytest.param({0: 20}, -0.1, 35, id="identical outcomes, ten points"),
        pytest.param({0: 20}, -0.05, 73, id="identical outcomes, five points"),
        pytest.param({-1: 2, 0: 18}, -0.1, None, id="the difference is the margin"),
    ],
)
def test_tasks_to_settle(changes, margin, needed):
    assert Changes.of(changes).tasks_to_settle(margin, 0.95) == needed


@pytest.mark.parametrize("margin", [-0.1, -0.02])
def test_tasks_to_settle_are_the_fewest_that_clear_the_margin(margin):
    needed = Changes.of({1: 1, -1: 1, 0: 18}).tasks_to_settle(margin, 0.95)
    one_short, enough = (tango(tasks / 20, tasks / 20, tasks, 0.95)[0] for tasks in (needed - 1, needed))
    assert one_short <= margin < enough


@pytest.mark.parametrize(("tasks", "trials"), [(20, 1), (100, 1), (20, 4), (60, 4)])
@pytest.mark.parametrize("factor", [1.0, 0.8])
def test_intervals_cover_the_truth(tasks, trials, factor):
    """Tasks differ in difficulty, and the candidate passes each `factor` times as often."""
    chance, runs = numpy.random.default_rng(tasks * trials), 1000
    ease = chance.beta(0.5, 0.5, (runs, tasks))
    covered = too_high = rate_covered = 0
    for old, new in zip(chance.binomial(trials, ease), chance.binomial(trials, ease * factor), strict=True):
        moves = Counter((new - old).tolist())
        low, high = Changes.of({Fraction(move, trials): n for move, n in moves.items()}).interval(0.95)
        covered += low <= (factor - 1) / 2 <= high
        too_high += low > (factor - 1) / 2
        low, high = wilson(new.mean() / trials, tasks, 0.95)
        rate_covered += low <= factor / 2 <= high
    # With few tasks the interval errs on the wide side.
    assert 0.93 <= covered / runs <= (0.99 if tasks > 50 else 1)
    assert rate_covered / runs >= 0.92
    # A lower limit above the truth is what could pass a regression.
    assert too_high / runs <= 0.04


def test_an_interval_that_ends_on_the_threshold_includes_it():
    unchanged = PairedScores([((1, 1), (1, 1))] * 20)
    assert [unchanged.outcome(end, 0.95) for end in unchanged.changes.interval(0.95)] == ["inconclusive"] * 2
