"""A method's class weights: checked, and scaled to probabilities."""

from typing import Any

import numpy as np

from ssl_exp.arrays import Distributions
from ssl_exp.errors import InputError


def check_finite(method: Any, *outputs: Any) -> None:
    if not all(np.isfinite(output).all() for output in outputs):
        raise InputError(
            f"{type(method).__name__} gave NaN or infinite outputs, so its fit failed. "
            "Check its settings, and the scale of the columns."
        )


def normalized(weights: Distributions) -> Distributions:
    """Rows that sum to 1; uniform where a row is all zero."""
    totals = weights.sum(axis=1, keepdims=True)
    return np.divide(
        weights, totals, out=np.full(weights.shape, 1 / weights.shape[1]), where=totals > 0
    )
