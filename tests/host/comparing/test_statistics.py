import math

import numpy as np
import pytest
from scipy import stats

from surefoot.comparing.statistics import median, share


@pytest.mark.parametrize("wins", [0, 3, 10])
def test_single_tries_have_wilsons_interval(wins):
    expected = stats.binomtest(wins, 10).proportion_ci(method="wilson")
    estimate = share([1.0] * wins + [0.0] * (10 - wins))
    assert estimate == pytest.approx((wins / 10, *expected), abs=1e-6)


@pytest.mark.parametrize("shape", [(0.5, 0.5), (6, 4), (30, 1)])
def test_a_shares_interval_covers_the_truth_however_much_runs_differ(shape):
    rng, truth = np.random.default_rng(0), shape[0] / sum(shape)
    samples = rng.binomial(20, rng.beta(*shape, (500, 5))) / 20
    estimates = [share(sample, 20) for sample in samples]
    assert 0.92 < np.mean([low <= truth <= high for _, low, high in estimates]) < 0.995


def test_runs_that_all_agree_do_not_rule_out_one_that_fails_throughout():
    samples = np.random.default_rng(0).random((500, 5)) < 0.9
    estimates = [share(sample.astype(float), 20) for sample in samples]
    assert np.mean([low <= 0.9 <= high for _, low, high in estimates]) > 0.9


def test_a_medians_interval_is_the_sign_tests():
    assert median(range(1, 21)) == (10.5, 6, 15)
    assert median(range(1, 7)) == (3.5, 1, 6)
    assert median([4]) == (4, 4, 4)


def test_runs_that_never_succeed_count_as_the_longest():
    assert median([3, math.inf, 5]) == (5, 3, math.inf)
