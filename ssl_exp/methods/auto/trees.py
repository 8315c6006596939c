"""A forest and boosted trees.

With a few hundred labels, scikit-learn's ensembles spend most of their time on checking and
cloning, so these call its single trees directly. Rows are dense and in single precision.
"""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import expit, logit
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from ssl_exp.arrays import Codes, Distributions, Features, Scores

BOOSTING_STEPS = 50


@dataclass(frozen=True)
class Forest:
    trees: list[Any]

    @classmethod
    def fit(cls, X: Features, y: Codes, n_trees: int, seed: int) -> Self:
        random, trees = np.random.RandomState(seed), []
        settings = {
            "criterion": "entropy" if y.max() < 20 else "gini",
            "max_features": _columns_tried(X.shape[1], 0.25),
            "min_samples_leaf": min(1 + len(y) // 2000, 5),
            "random_state": random,
        }
        by_class, sizes = np.argsort(y, kind="stable"), np.bincount(y)
        starts = np.cumsum(sizes) - sizes
        with config_context(skip_parameter_validation=True), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The number of unique classes")
            for _ in range(n_trees):
                # Drawn within each class, so that no tree misses a rare one.
                drawn = by_class[starts[y] + (random.random(len(y)) * sizes[y]).astype(np.intp)]
                counts = np.bincount(drawn, minlength=len(y)).astype(float)
                tree = DecisionTreeClassifier(**settings).fit(X, y, counts, check_input=False)
                trees.append(tree.tree_)
        return cls(trees)

    def importances(self) -> Scores:
        return np.mean([tree.compute_feature_importances() for tree in self.trees], axis=0)

    def predict_proba(self, X: Features) -> Distributions:
        votes = self.trees[0].predict(X)
        for tree in self.trees[1:]:
            votes += tree.predict(X)
        return votes / len(self.trees)


@dataclass(frozen=True)
class Boosting:
    """Friedman's stochastic gradient boosting, for two classes. `steps` are by tree and node."""

    start: float
    trees: list[Any]
    steps: list[Scores]

    @classmethod
    def fit(cls, X: Features, y: Codes, n_labels: int, seed: int) -> Self:
        random, trees, steps = np.random.RandomState(seed), [], []
        settings = {
            "max_depth": 2 + (n_labels > 600) + (n_labels > 2000),
            "max_features": _columns_tried(X.shape[1], 0.5),
            "min_samples_leaf": 4,
            "random_state": random,
        }
        n_steps = BOOSTING_STEPS * (1 + (n_labels > 1000))
        rate = (6 if n_labels < 6000 else 10) / n_steps
        start = float(logit(y.mean()))
        scores = np.full(len(y), start)
        with config_context(skip_parameter_validation=True):
            for _ in range(n_steps):
                p = expit(scores)
                drawn = (random.permutation(len(y)) < min(0.6 * len(y), 5000)).astype(float)
                tree = DecisionTreeRegressor(**settings).fit(X, y - p, drawn, check_input=False)
                leaves = tree.tree_.apply(X)
                slope, curvature = (np.bincount(leaves, drawn * v) for v in (y - p, p * (1 - p)))
                trees.append(tree.tree_)
                steps.append(rate * slope / (curvature + 0.1))
                scores += steps[-1][leaves]
        return cls(start, trees, steps)

    def predict_proba(self, X: Features) -> Distributions:
        pairs = zip(self.trees, self.steps, strict=True)
        p = expit(self.start + sum(steps[tree.apply(X)] for tree, steps in pairs))
        return np.column_stack([1 - p, p])


def _columns_tried(n_columns: int, share: float) -> int:
    """`share` of the columns at each split; beyond 64 columns, growing only with their root."""
    return max(round(share * min(n_columns, 8 * n_columns**0.5)), min(2, n_columns))
