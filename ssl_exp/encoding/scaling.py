"""Numbers on a scale that suits both distances and linear models.

The map rises strictly, so trees lose nothing. It is nearly straight for a light-tailed column,
and logarithmic in the tails of a heavy-tailed one.
"""

import numpy as np

from ssl_exp.arrays import Scores

#: Where the map turns from straight to logarithmic, in typical distances from the median.
KNEES = (8.0, 2.0, 0.5)
LIGHT_KURTOSIS = 4.0
#: Standard deviations beyond which an extreme value is damped once more.
REACH = 4.0
FITTED_ROWS = 20_000


def fit_scale(numbers: Scores) -> list[float]:
    """The median, knee, mean and spread that `scale` takes; an empty list for a constant."""
    known = np.sort(numbers[~np.isnan(numbers)])
    if not len(known) or known[0] == known[-1]:
        return []
    known = known[np.linspace(0, len(known) - 1, min(len(known), FITTED_ROWS)).astype(np.intp)]
    median = known[len(known) // 2]
    if np.isin(known, known[[0, -1]]).all():
        return [float(median), float(known[-1] - known[0]), 0.0, float(np.arcsinh(1.0))]
    distances = np.abs(known[known != median] - median)
    typical = np.quantile(distances, 0.5, method="lower")
    trim = max(1, len(known) // 200)
    bulk = np.clip(known, known[trim], known[-1 - trim])
    bulk = bulk if bulk[0] < bulk[-1] else known
    for knee in typical * np.array(KNEES):
        bent = _bend(bulk, median, knee)
        mean, spread = bent.mean(), bent.std()
        if np.mean(((bent - mean) / spread) ** 4) <= LIGHT_KURTOSIS:
            break
    return [float(median), float(knee), float(mean), float(spread)]


def scale(numbers: Scores, median: float, knee: float, mean: float, spread: float) -> Scores:
    """A missing number becomes the median."""
    standard = (np.nan_to_num(_bend(numbers, median, knee)) - mean) / spread
    beyond = np.maximum(np.abs(standard) - REACH, 0)
    return np.clip(standard, -REACH, REACH) + np.copysign(np.log1p(beyond), standard)


def _bend(numbers: Scores, median: float, knee: float) -> Scores:
    with np.errstate(over="ignore"):
        return np.arcsinh(np.clip((numbers - median) / knee, -1e300, 1e300))
