"""Numbers on a scale that suits both distances and linear models.

The map rises strictly, so trees lose nothing. It is logarithmic only in the tails of a truly
heavy-tailed column. A moderate tail stays straight, since a rare class often lies in it, and a
linear model cannot find it once it is folded into the bulk.
"""

import numpy as np

from ssl_exp.arrays import Scores

#: Where the map turns from straight to logarithmic, in typical distances from the median.
KNEES = (32.0, 2.0, 0.5)
#: The first knee is taken that leaves no more kurtosis than this; an exponential has 9.
MOST_KURTOSIS = 10.0
#: Standard deviations beyond which an extreme value is damped once more.
REACH = 6.0
FITTED_ROWS = 20_000


def fit_scale(numbers: Scores) -> list[float]:
    """The median, knee, mean, spread and reach that `scale` takes; an empty list for a constant."""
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
        if np.mean(((bent - mean) / spread) ** 4) <= MOST_KURTOSIS:
            break
    return [float(median), float(knee), float(mean), float(spread), REACH]


def scale(
    numbers: Scores, median: float, knee: float, mean: float, spread: float, reach: float = 4.0
) -> Scores:
    """A missing number becomes the median. Saved models that name no reach have the default."""
    standard = (np.nan_to_num(_bend(numbers, median, knee)) - mean) / spread
    beyond = np.maximum(np.abs(standard) - reach, 0)
    return np.clip(standard, -reach, reach) + np.copysign(np.log1p(beyond), standard)


def _bend(numbers: Scores, median: float, knee: float) -> Scores:
    with np.errstate(over="ignore"):
        return np.arcsinh(np.clip((numbers - median) / knee, -1e300, 1e300))
