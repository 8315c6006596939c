"""From probabilities to classes, by a threshold for each class."""

from ssl_exp.arrays import Codes, Distributions, Scores
from ssl_exp.learning.probabilities import margin_uncertainty


def decide(probabilities: Distributions, thresholds: Scores) -> Codes:
    """The class that stands highest over its threshold."""
    return (probabilities / thresholds).argmax(axis=1)


def nearness(probabilities: Distributions, thresholds: Scores) -> Scores:
    """1 where `decide` is torn between two classes, and 0 where it is sure."""
    weights = probabilities / thresholds
    return margin_uncertainty(weights / weights.sum(axis=1, keepdims=True))
