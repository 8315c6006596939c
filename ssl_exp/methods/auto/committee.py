"""Learners that fail in different ways, fitted on the same labels."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier

from ssl_exp.arrays import Codes, Features, Scores
from ssl_exp.methods.auto.kernel import KernelLogistic, Logistic
from ssl_exp.methods.auto.sampling import with_every_class
from ssl_exp.methods.auto.scaling import Scaling

#: No member learns from more labels than this.
MOST_LABELS = 30_000


@dataclass(frozen=True)
class Committee:
    """The members by name, and the scaling whose columns they read."""

    scaling: Scaling
    members: dict[str, Any]

    @classmethod
    def fit(cls, X: Features, y: Codes, scaling: Scaling, n_trees: int, seed: int) -> Self:
        rows = with_every_class(y, MOST_LABELS, seed)
        Z, y = scaling.evened(X[rows]), y[rows]
        forest = _forest(Z, y, n_trees, seed)
        variances = scaling.variances
        # A rare category's few splits say little, so its small variance is not divided by.
        relevance = (forest.feature_importances_ + 1e-9) / np.maximum(variances, 0.05)

        def kernel(weights: Scores, reach: float, C: float) -> KernelLogistic:
            mean_squared_distance = max(2 * weights @ variances, 1e-30)
            stretch = np.sqrt(weights / (reach * mean_squared_distance))
            return KernelLogistic.fit(Z, y, stretch, C, seed)

        members = {
            "a forest": forest,
            "a logistic regression": Logistic.fit(Z, y, C=0.5),
            "a kernel model of all columns": kernel(np.ones(len(variances)), reach=1, C=30),
            "a kernel model of the useful columns": kernel(relevance, reach=2, C=10),
            "a kernel model of the best columns": kernel(relevance**2, reach=1, C=4),
        }
        return cls(scaling, members)

    def opinions(self, X: Features) -> NDArray[np.float64]:
        """Each member's probabilities, of shape (n_rows, n_classes, n_members)."""
        Z = self.scaling.evened(X)
        return np.stack([member.predict_proba(Z) for member in self.members.values()], axis=-1)


def _forest(Z: Features, y: Codes, n_trees: int, seed: int) -> RandomForestClassifier:
    n_columns = Z.shape[1]
    forest = RandomForestClassifier(
        n_trees,
        criterion="entropy",
        max_features=max(round(min(n_columns / 4, 2 * n_columns**0.5)), min(2, n_columns)),
        min_samples_leaf=min(1 + len(y) // 2000, 5),
        random_state=seed,
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")
        return forest.fit(Z, y)
