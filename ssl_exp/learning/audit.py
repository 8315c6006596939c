"""Drawing the rows that say most about the score, with known probabilities."""

import numpy as np
from scipy.optimize import brentq

from ssl_exp.arrays import Codes, Distributions, Rows, Scores

#: This share of the draws is even, so that a model which is sure and wrong is found out.
EVEN_SHARE = 0.2
#: A relative probability is recorded to this many decimals.
DECIMALS = 3


def audit(
    probabilities: Distributions, predicted: Codes, count: int, *, seed: int
) -> tuple[Rows, Scores]:
    """`count` rows in random order, and their probabilities over that of an even draw.

    A row is drawn in proportion to the deviation of its outcome times that outcome's influence on
    F1, which is Neyman's allocation.
    """
    right = probabilities[np.arange(len(predicted)), predicted].astype(float)
    worth = np.sqrt(np.clip(right * (1 - right), 1e-6, None))
    if probabilities.shape[1] == 2:
        f1 = 2 * right[predicted == 1].sum() / (predicted.sum() + probabilities[:, 1].sum() + 1e-9)
        worth *= np.abs(2 * predicted - max(f1, 0.3))
    rates = EVEN_SHARE + (1 - EVEN_SHARE) * worth / worth.mean()
    generator = np.random.default_rng(seed)
    rows = np.argsort(generator.exponential(size=len(rates)) / rates)[:count]
    # Rosén's approximation of the inclusion probabilities of successive sampling.
    time = brentq(lambda t: -np.expm1(-t * rates).sum() - count, 0, 200)
    chances = -np.expm1(-time * rates[rows]) * len(rates) / count
    order = generator.permutation(count)
    chances = chances[order].round(DECIMALS)
    return rows[order], np.where(chances == 1, 1 + 10.0**-DECIMALS, chances)  # 1 is an even draw
