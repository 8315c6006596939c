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


def paired_tests(pairs: pd.DataFrame) -> pd.DataFrame:
    """A two-sided t-test of each comparison, with a standard error for seeds that share rows.

    Parameters
    ----------
    pairs : DataFrame with a row for each seed of each comparison
        `comparison`; `family`, within which Holm's correction applies; `gain`, the difference of
        two scores; its `variance` over the test rows, NaN if unknown; `test_share`, the share of
        that variance which the seeds have in common; and the `labeled_share` of the table's rows.

    Returns
    -------
    DataFrame indexed by comparison
        `gain`, its 95% interval `low` and `high`, `seeds`, `won`, `p`, `p_holm`, `verdict`,
        and `detectable`: the true gain that would be found four times in five.
    """
    seeds = pairs.assign(won=pairs["gain"] > 0).dropna(subset="gain").groupby("comparison")
    tests = seeds.agg(gain=("gain", "mean"), seeds=("gain", "count"), won=("won", "sum"))
    design, family = (
        seeds[["variance", "test_share", "labeled_share"]].mean(),
        seeds["family"].first(),
    )
    error = standard_error(seeds["gain"].var(), tests["seeds"], *(design[c] for c in design))
    freedom = tests["seeds"] - 1
    reach = special.stdtrit(freedom, 1 - ALPHA / 2) * error
    tests["low"], tests["high"] = tests["gain"] - reach, tests["gain"] + reach

    # On fixed test rows, seeds that all give one result may be one experiment many times over.
    is_fixed = (design["test_share"] == 0) & design["variance"].isna()
    copies = is_fixed & (error < 1e-12) & (tests["gain"] != 0)
    tested = (tests["seeds"] >= FEWEST_SEEDS) & ~copies
    statistic = (tests["gain"].abs() / error).fillna(0)
    tests["p"] = (2 * special.stdtr(freedom, -statistic)).where(tested)
    tests["p_holm"] = holm(tests["p"], family)
    rivals = tested.groupby(family).transform("sum")
    errors_needed = [*map(_errors_needed, freedom[tested], rivals[tested])]
    tests["detectable"] = error[tested] * np.array(errors_needed)

    small = (tests["low"] >= -MARGIN) & (tests["high"] <= MARGIN)
    clear = tests["p_holm"] < ALPHA
    tests["verdict"] = np.select(
        [~tested, small, clear & (tests["gain"] > 0), clear],
        [NO_VERDICT, NEGLIGIBLE, HELPS, HURTS],
        INCONCLUSIVE,
    )
    return tests


def standard_error(
    between_seeds: pd.Series,
    seeds: pd.Series,
    over_test_rows: pd.Series,
    test_share: pd.Series,
    labeled_share: pd.Series,
) -> pd.Series:
    """Of the mean gain, from its variances between the seeds and over one run's test rows.

    More seeds average away neither the luck of the test rows that they share, nor that of the
    labels that they share. An unknown variance over test rows is taken to be all the variance.
    """
    of_labels = (between_seeds - (1 - test_share) * over_test_rows).clip(lower=0).fillna(0)
    of_test_rows = over_test_rows.fillna(between_seeds)
    odds = labeled_share / (1 - labeled_share)
    return np.sqrt(between_seeds / seeds + test_share * of_test_rows + odds * of_labels)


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
