"""Learners that fail in different ways, fitted on the same labels."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier

from ssl_exp.arrays import Codes, Features, Scores
from ssl_exp.learning.calibration import StackedProbabilities
from ssl_exp.methods.auto.kernel import KernelLogistic, Logistic
from ssl_exp.methods.auto.sampling import with_every_class
from ssl_exp.methods.auto.scaling import Scaling
from ssl_exp.methods.auto.words import WordLogistic

#: No member learns from more labels than this.
MOST_LABELS = 30_000
MOST_TREES = 100
#: With fewer labels, boosting is worse than the other members and too few labels can show it.
FEWEST_LABELS_TO_BOOST = 80


@dataclass(frozen=True)
class Committee:
    """The members by name, and the scaling whose columns they read."""

    scaling: Scaling
    members: dict[str, Any]

    @classmethod
    def fit(cls, X: Features, y: Codes, scaling: Scaling, n_labels: int, seed: int) -> Self:
        """Fit on labeled rows. If they are fewer than `n_labels`, the rest are being held out."""
        n_trees = min(10 + 2 * n_labels, MOST_TREES)
        if len(y) < n_labels:  # a forest that is only there to be judged can be smaller
            n_trees //= 3
        rows = with_every_class(y, MOST_LABELS, seed)
        Z, y = scaling.evened(X[rows]), y[rows]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The number of unique classes")
            forest = _forest(Z.shape[1], n_labels, n_trees, seed).fit(Z, y)
            if sparse.issparse(Z):
                others = _text_members(Z, y)
            else:
                others = _table_members(Z, y, scaling.variances, forest.feature_importances_, seed)
                if y.max() == 1 and n_labels >= FEWEST_LABELS_TO_BOOST:
                    others["boosted trees"] = _boosting(Z.shape[1], n_labels, seed).fit(Z, y)
        return cls(scaling, {"a forest": forest, **others})

    def opinions(self, X: Features) -> StackedProbabilities:
        Z = self.scaling.evened(X)
        found = [member.predict_proba(Z) for member in self.members.values()]
        return np.stack(found, axis=-1, dtype=np.float64)


def _table_members(
    Z: Features, y: Codes, variances: Scores, importances: Scores, seed: int
) -> dict[str, Any]:
    """Smooth models: from one that treats all columns alike, to one that reads only the best."""
    # A rare category's few splits say little, so its small variance is not divided by.
    relevance = (importances + 1e-9) / np.maximum(variances, 0.05)

    def kernel(power: int, reach: float, C: float, trend: bool = False) -> KernelLogistic:
        weights = (relevance / relevance.max()) ** power
        mean_squared_distance = 2 * weights @ variances + 1e-30
        stretch = np.sqrt(weights / (reach * mean_squared_distance))
        return KernelLogistic.fit(Z, y, stretch, trend, C, seed)

    return {
        "a logistic regression": Logistic.fit(Z, y, C=0.5),
        "a kernel model of all columns": kernel(power=0, reach=1, C=30),
        "a kernel model of the useful columns": kernel(power=1, reach=2, C=10),
        "a kernel model of the best columns": kernel(power=3, reach=0.5, C=2, trend=True),
    }


def _text_members(Z: Features, y: Codes) -> dict[str, Any]:
    """Among thousands of rare columns, neither distances nor a forest's ranking mean much."""
    return {
        "a logistic regression": Logistic.fit(Z, y, C=100),
        "a logistic regression on which words occur": WordLogistic.fit(Z, y, C=3),
    }


def _forest(n_columns: int, n_labels: int, n_trees: int, seed: int) -> RandomForestClassifier:
    return RandomForestClassifier(
        n_trees,
        criterion="entropy",
        max_features=_columns_tried(n_columns, 0.25),
        min_samples_leaf=min(1 + n_labels // 2000, 5),
        random_state=seed,
    )


def _boosting(n_columns: int, n_labels: int, seed: int) -> GradientBoostingClassifier:
    return GradientBoostingClassifier(
        max_depth=2 + (n_labels > 600) + (n_labels > 2000),
        learning_rate=0.06 if n_labels < 6000 else 0.1,
        subsample=min(0.6, 5000 / min(n_labels, MOST_LABELS)),
        max_features=_columns_tried(n_columns, 0.5),
        min_samples_leaf=4,
        random_state=seed,
    )


def _columns_tried(n_columns: int, share: float) -> int:
    """`share` of the columns at each split; beyond 64 columns, growing only with their root."""
    return max(round(share * min(n_columns, 8 * n_columns**0.5)), min(2, n_columns))
