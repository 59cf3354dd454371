import numpy as np
import pytest

from finds_hf.evaluation.significance import Bootstrap


def test_t_test_gives_the_textbook_result_on_students_sleep_data():
    first = np.array([0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0])
    second = np.array([1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4])
    gain = Bootstrap().compare(second, first)
    assert (gain.mean, gain.t, gain.t_test_p) == pytest.approx((1.58, 4.0621, 0.002833), rel=1e-4)


def test_the_interval_matches_normal_theory_and_follows_the_seed():
    scores = np.random.default_rng(0).normal(50, 15, 400)
    estimate = Bootstrap(4000).estimate(scores)
    margin = 1.96 * scores.std() / 20
    assert estimate == pytest.approx((scores.mean(), scores.mean() - margin, scores.mean() + margin), abs=0.1)
    assert Bootstrap(4000).estimate(scores) == estimate != Bootstrap(4000, seed=1).estimate(scores)


def test_pairing_finds_a_gain_that_the_two_intervals_hide():
    rng = np.random.default_rng(1)
    baseline = rng.normal(50, 15, 300)
    scores = baseline + rng.normal(0.5, 1, 300)
    assert Bootstrap().estimate(scores).low < baseline.mean()
    gain, loss = Bootstrap().compare(scores, baseline), Bootstrap().compare(baseline, scores)
    assert gain.low > 0 > loss.high
    assert gain.bootstrap_p == loss.bootstrap_p == 1 / 1001


@pytest.mark.parametrize("seed", range(5))
def test_the_two_tests_agree_on_large_samples(seed):
    gain = Bootstrap(2000).compare(*np.random.default_rng(seed).normal(50, 15, (2, 300)))
    assert gain.bootstrap_p == pytest.approx(gain.t_test_p, abs=0.04)


def test_degenerate_comparisons_give_no_false_significance_and_no_nan():
    scores = np.array([10.0, 20.0, 30.0])
    assert Bootstrap().compare(scores, scores) == (0, 0, 0, 1, 0, 1)
    assert Bootstrap().compare(scores[:1], scores[1:2]) == (-10, -10, -10, None, None, None)
    assert Bootstrap().compare(scores + 1, scores).t_test_p is None


def test_an_overwhelming_gain_has_a_p_of_zero():
    scores = np.random.default_rng(0).normal(1, 1, 50_000)
    assert Bootstrap(100).compare(scores, np.zeros_like(scores)).t_test_p == 0


@pytest.mark.parametrize("settings", [{"resamples": 0}, {"resamples": 10**9}, {"seed": -1}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(ValueError, match="Use "):
        Bootstrap(**settings)
