"""The models that learn from unlabeled rows, each giving an opinion on every row it was shown."""

import functools
from collections.abc import Callable

import numpy as np

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Features, Rows, Scores
from ssl_exp.geometry.graph import Graph, degrees, knn_graph, rescaled
from ssl_exp.geometry.propagation import one_hot, solve_diffusion
from ssl_exp.learning.calibration import StackedProbabilities
from ssl_exp.methods.auto.scaling import Scaling, is_wide_and_sparse
from ssl_exp.methods.auto.words import word_em

NEIGHBORS = 10
#: The share of a label that survives each edge.
ALPHA = 0.98

Adviser = Callable[[Codes, Scores], Distributions]


def adviser_name(X: Features) -> str:
    return "EM over the words" if is_wide_and_sparse(X) else "spreading labels between neighbors"


def advice(
    X: Features, y: Codes, folds: list[Rows], scaling: Scaling, shares: Scores
) -> StackedProbabilities:
    """Each adviser's opinion. For a row of a fold, it is formed without that fold's labels."""
    opinions = []
    for adviser in _advisers(X, scaling):
        opinion = adviser(y, shares)
        for fold in folds:
            others = y.copy()
            others[fold] = UNLABELED
            opinion[fold] = adviser(others, shares)[fold]
        opinions.append(opinion)
    return np.stack(opinions, axis=-1)


def _advisers(X: Features, scaling: Scaling) -> list[Adviser]:
    if is_wide_and_sparse(X):
        return [functools.partial(word_em, X)]
    graphs = [knn_graph(view, NEIGHBORS) for view in scaling.views(X)]
    steps = [rescaled(graph, np.sqrt(ALPHA / degrees(graph))) for graph in graphs]
    return [functools.partial(_spread, step) for step in steps]


def _spread(step: Graph, y: Codes, shares: Scores) -> Distributions:
    """Zhou's label spreading. A row that hardly any label reaches gets the class shares."""
    sources = one_hot(y, len(shares))
    sources *= shares / np.maximum(sources.sum(axis=0), 1)  # queries distort the labels' shares
    scores = np.maximum(solve_diffusion(step, sources, 1e-3), 0)
    scores += 1e-3 * scores.sum(axis=1).mean() * shares
    return scores / scores.sum(axis=1, keepdims=True)
