"""The test behind a verdict."""

import functools

import numpy as np
import pandas as pd
from scipy import special

ALPHA = 0.05
POWER = 0.8
MARGIN = 0.01
FEWEST_SEEDS = 5
WANTED_SEEDS = 10
HELPS, HURTS, NEGLIGIBLE, INCONCLUSIVE = "helps", "hurts", "negligible", "inconclusive"
NO_VERDICT = "no verdict"


def judge(
    differences: pd.Series, comparison: pd.Series, overlap: pd.Series, family: pd.Series
) -> pd.DataFrame:
    """Test paired differences with the corrected t-test of Nadeau and Bengio (2003).

    Parameters
    ----------
    differences, comparison : Series with a row per seed of each comparison
        The difference, and the comparison that it belongs to.
    overlap, family : Series indexed by comparison
        Test rows over training rows (0 for the plain t-test), and the group of comparisons
        within which Holm's correction applies.

    Returns
    -------
    DataFrame indexed by comparison
        `gain`, its 95% interval `low` and `high`, `seeds`, `won`, `p`, `p_holm`, `verdict`,
        and `detectable`: the true gain that would be found four times in five.
    """
    tests = differences.groupby(comparison).agg(gain="mean", spread="std", seeds="count")
    tests["won"] = (differences > 0).groupby(comparison).sum()
    overlap, family = overlap[tests.index], family[tests.index]
    error = tests["spread"] * np.sqrt(1 / tests["seeds"] + overlap)
    freedom = tests["seeds"] - 1
    reach = special.stdtrit(freedom, 1 - ALPHA / 2) * error
    tests["low"], tests["high"] = tests["gain"] - reach, tests["gain"] + reach

    # On fixed test rows, seeds that all give one result may be one experiment many times over.
    copies = (overlap == 0) & (tests["spread"] < 1e-12) & (tests["gain"] != 0)
    judged = (tests["seeds"] >= FEWEST_SEEDS) & ~copies
    statistic = (tests["gain"].abs() / error).fillna(0)
    tests["p"] = (2 * special.stdtr(freedom, -statistic)).where(judged)
    tests["p_holm"] = holm(tests["p"], family)
    rivals = judged.groupby(family).transform("sum")
    errors_needed = [*map(_errors_needed, freedom[judged], rivals[judged])]
    tests["detectable"] = error[judged] * np.array(errors_needed)

    small = (tests["low"] >= -MARGIN) & (tests["high"] <= MARGIN)
    clear = tests["p_holm"] < ALPHA
    tests["verdict"] = np.select(
        [~judged, small, clear & (tests["gain"] > 0), clear],
        [NO_VERDICT, NEGLIGIBLE, HELPS, HURTS],
        INCONCLUSIVE,
    )
    return tests


def holm(p: pd.Series, family: pd.Series) -> pd.Series:
    """Holm's adjusted p-values within each family. A missing p-value is no member."""
    rising = p.dropna().sort_values()
    groups = family[rising.index]
    remaining = rising.groupby(groups).cumcount(ascending=False) + 1
    return (rising * remaining).groupby(groups).cummax().clip(upper=1).reindex(p.index)


@functools.cache
def _errors_needed(freedom: int, rivals: int) -> float:
    """How many standard errors a true gain needs to pass Holm's strictest step with `POWER`."""
    critical = special.stdtrit(freedom, 1 - ALPHA / (2 * rivals))
    return float(special.nctdtrinc(freedom, 1 - POWER, critical))
