import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ssl_exp.report.statistics import holm, paired_tests

NOISE = np.array([-1.5, -1, -0.5, -0.3, 0, 0, 0.3, 0.5, 1, 1.5])


def judged(*gains, variance=np.nan, test_share=0.3, labeled_share=0.05, families=None):
    comparison = np.repeat(range(len(gains)), [len(gain) for gain in gains])
    pairs = pd.DataFrame({"comparison": comparison, "gain": np.concatenate(gains)}).assign(
        family=np.array(families or [0] * len(gains))[comparison],
        variance=variance,
        test_share=test_share,
        labeled_share=labeled_share,
    )
    return paired_tests(pairs)


def test_without_shared_rows_it_is_the_plain_t_test():
    gains = np.random.default_rng(0).normal(0.01, 0.02, 10)
    ours, theirs = judged(gains, test_share=0).iloc[0], stats.ttest_1samp(gains, 0)
    assert ours.p == pytest.approx(theirs.pvalue)
    assert (ours.low, ours.high) == pytest.approx(theirs.confidence_interval())
    assert ours.won == (gains > 0).sum()


def test_an_unknown_variance_is_all_put_down_to_the_test_rows():
    gains = 0.02 + 0.01 * NOISE
    statistic = stats.ttest_1samp(gains, 0).statistic / np.sqrt(1 + 10 * 0.3)
    assert judged(gains).p[0] == pytest.approx(2 * stats.t.sf(statistic, 9))


@pytest.mark.parametrize(("n_labeled", "of_labels"), [(20, 0), (20, 3), (400, 10)])
def test_intervals_hold_where_each_row_adds_its_own_luck(n_labeled, of_labels):
    """A run's gain is a mean over its test rows plus one over its labeled rows. The truth is 0."""
    rng = np.random.default_rng(0)
    as_test, as_label = rng.normal(size=(2, 1500, 1000))
    orders = [rng.permutation(1000) for _ in range(10)]
    gains = [
        as_test[:, rows[:300]].mean(axis=1)
        + of_labels * as_label[:, rows[-n_labeled:]].mean(axis=1)
        for rows in orders
    ]
    tests = judged(*np.transpose(gains), variance=1 / 300, labeled_share=n_labeled / 1000)
    assert 0.94 < ((tests["low"] < 0) & (tests["high"] > 0)).mean() < 0.99


@pytest.mark.parametrize(
    ("gains", "verdict"),
    [
        (0.05 + 0.01 * NOISE, "helps"),
        (-0.05 + 0.01 * NOISE, "hurts"),
        (0.005 + 0.001 * NOISE, "negligible"),
        (0 * NOISE, "negligible"),
        (0.01 + 0.02 * NOISE, "inconclusive"),
        (0.3 + 0.001 * NOISE[:5], "helps"),
        (0.3 + 0.001 * NOISE[:4], "no verdict"),
        ([0.3], "no verdict"),
    ],
)
def test_verdicts(gains, verdict):
    assert judged(gains).verdict[0] == verdict


def test_copies_of_one_result_on_fixed_test_rows_get_no_verdict():
    assert judged([0.03] * 10, test_share=0).verdict[0] == "no verdict"


def test_holm_by_hand():
    p = pd.Series([0.01, 0.04, 0.03, np.nan, 0.005, 0.04, 0.7])
    adjusted = holm(p, pd.Series([0, 0, 0, 0, 0, 1, 1]))
    np.testing.assert_allclose(adjusted, [0.03, 0.06, 0.06, np.nan, 0.02, 0.08, 0.7])


def test_only_the_methods_of_one_setting_cost_power():
    gains = [0.016 + 0.01 * NOISE, *[0.01 * NOISE] * 3]
    assert judged(*gains).verdict[0] == "inconclusive"
    assert judged(*gains, families=[0, 1, 1, 1]).verdict[0] == "helps"


def test_the_detectable_gain_is_found_four_times_in_five():
    detectable = judged(0.2 * NOISE / NOISE.std(ddof=1), test_share=0).detectable[0]
    gains = np.random.default_rng(0).normal(detectable, 0.2, (4000, 10))
    tests = judged(*gains, test_share=0, families=range(4000))
    assert (tests["verdict"] == "helps").mean() == pytest.approx(0.8, abs=0.025)
