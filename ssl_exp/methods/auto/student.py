"""Carries what a method inferred about the training rows over to new rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.ensemble import ExtraTreesRegressor

from ssl_exp.arrays import Distributions, Features

TREES = 50


@dataclass(frozen=True)
class Student:
    """Learns only where the method differs from the committee, so agreement costs nothing."""

    trees: ExtraTreesRegressor

    @classmethod
    def fit(cls, Z: Features, own: Distributions, inferred: Distributions, seed: int) -> Self:
        trees = ExtraTreesRegressor(TREES, max_features=0.33, min_samples_leaf=2, random_state=seed)
        return cls(trees.fit(_beside(Z, own), inferred - own))

    def corrected(self, Z: Features, own: Distributions) -> Distributions:
        weights = np.maximum(own + self.trees.predict(_beside(Z, own)), 0.01 * own)
        return weights / weights.sum(axis=1, keepdims=True)


def _beside(Z: Features, own: Distributions) -> Features:
    return sparse.hstack([Z, own], format="csr") if sparse.issparse(Z) else np.hstack([Z, own])
