import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.report import declared_helpful
from ssl_exp.report.statistics import holm, judge

NOISE = np.array([-1.5, -1, -0.5, -0.3, 0, 0, 0.3, 0.5, 1, 1.5])


def judged(*gains, overlap=3 / 7, families=None):
    comparison = pd.Series(np.repeat(range(len(gains)), [len(gain) for gain in gains]))
    overlaps = pd.Series(overlap, range(len(gains)))
    families = pd.Series(families or [0] * len(gains))
    return judge(pd.Series(np.concatenate(gains), dtype=float), comparison, overlaps, families)


def test_without_overlap_it_is_the_plain_t_test():
    gains = np.random.default_rng(0).normal(0.01, 0.02, 10)
    ours, theirs = judged(gains, overlap=0).iloc[0], stats.ttest_1samp(gains, 0)
    assert ours.p == pytest.approx(theirs.pvalue)
    assert (ours.low, ours.high) == pytest.approx(theirs.confidence_interval())
    assert ours.won == (gains > 0).sum()


def test_overlap_widens_the_error_as_nadeau_and_bengio_say():
    gains = 0.02 + 0.01 * NOISE
    statistic = stats.ttest_1samp(gains, 0).statistic / np.sqrt(1 + 10 * 3 / 7)
    assert judged(gains).p[0] == pytest.approx(2 * stats.t.sf(statistic, 9))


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
    assert judged([0.03] * 10, overlap=0).verdict[0] == "no verdict"


def test_holm_by_hand():
    p = pd.Series([0.01, 0.04, 0.03, np.nan, 0.005, 0.04, 0.7])
    adjusted = holm(p, pd.Series([0, 0, 0, 0, 0, 1, 1]))
    np.testing.assert_allclose(adjusted, [0.03, 0.06, 0.06, np.nan, 0.02, 0.08, 0.7])


def test_only_the_methods_of_one_setting_cost_power():
    gains = [0.018 + 0.01 * NOISE, *[0.01 * NOISE] * 3]
    assert judged(*gains).verdict[0] == "inconclusive"
    assert judged(*gains, families=[0, 1, 1, 1]).verdict[0] == "helps"


@pytest.mark.parametrize("methods", [1, 10])
def test_error_rates_at_the_noise_of_the_bank_data(methods):
    assert declared_helpful(0, methods) <= 0.05
    assert declared_helpful(0.05, methods) >= 0.8


def test_the_detectable_gain_is_found_four_times_in_five():
    detectable = judged(*[0.02 * NOISE / NOISE.std(ddof=1)] * 3).detectable[0]
    assert declared_helpful(detectable, 3, noise=0.02) == pytest.approx(0.8, abs=0.025)
