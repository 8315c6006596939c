"""Carries what a method inferred about the training rows over to new rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ssl_exp.arrays import Distributions, Features
from ssl_exp.geometry.neighbors import nearest_neighbors
from ssl_exp.learning.calibration import Pool, StackedProbabilities
from ssl_exp.methods.auto.scaling import Scaling, is_wide_and_sparse
from ssl_exp.methods.auto.words import WordBayes

NEIGHBORS = 5
HELD_OUT_EVERY = 5


@dataclass(frozen=True)
class Nearest:
    """What was inferred for the nearest rows."""

    rows: Features
    inferred: Distributions

    def predict_proba(self, Z: Features) -> Distributions:
        distances, found = nearest_neighbors(self.rows, min(NEIGHBORS, len(self.rows)), queries=Z)
        closeness = ((distances[:, :1] + 1e-9) / (distances + 1e-9)) ** 4
        closeness /= closeness.sum(axis=1, keepdims=True)
        return np.einsum("nk,nkc->nc", closeness, self.inferred[found])


@dataclass(frozen=True)
class Student:
    """The committee's opinion, pooled with models of the inferred rows so as to imitate the method.

    Where the method agrees with the committee, those models get no weight and add no noise.
    """

    scaling: Scaling
    copyists: list[Nearest | WordBayes]
    pool: Pool

    @classmethod
    def fit(
        cls, X: Features, average: Distributions, inferred: Distributions, scaling: Scaling
    ) -> Self:
        """`average` is the committee's opinion of `X`, which has at least two rows."""
        views = scaling.views(X)
        held_out = np.arange(len(inferred)) % HELD_OUT_EVERY == 0
        copy = WordBayes.fit if is_wide_and_sparse(X) else Nearest
        trials = [copy(Z[~held_out], inferred[~held_out]).predict_proba(Z[held_out]) for Z in views]
        opinions = np.stack([average[held_out], *trials], axis=-1)
        pool = Pool.fit(opinions, inferred[held_out], average.mean(axis=0) + 1e-9)
        return cls(scaling, [copy(Z, inferred) for Z in views], pool)

    def predict_proba(self, X: Features, average: Distributions) -> Distributions:
        pairs = zip(self.copyists, self.scaling.views(X), strict=True)
        opinions: StackedProbabilities = np.stack(
            [average, *(c.predict_proba(Z) for c, Z in pairs)], axis=-1
        )
        return self.pool.combine(opinions)
