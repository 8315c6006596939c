import itertools

import numpy as np
import pytest

from ssl_exp import Mincut
from ssl_exp.geometry.graph import knn_graph


def cut_weights(W, labelings):
    return ((labelings[:, :, None] != labelings[:, None, :]) * W).sum(axis=(1, 2)) / 2


def all_cuts(inside):
    """Every way to put the last 9 rows on a side, with the first rows' sides given."""
    return np.array([(*inside, *rest) for rest in itertools.product([False, True], repeat=9)])


@pytest.mark.parametrize("seed", range(20))
def test_no_labeling_has_a_lighter_cut(seed):
    X = np.random.default_rng(seed).normal(size=(13, 2))
    y = np.array([0, 1, 0, 1] + [-1] * 9)
    k = 1 + seed % 5
    W = knn_graph(X, k).toarray()
    found = cut_weights(W, Mincut(k).fit(X, y).transduction_[None])
    assert found[0] == pytest.approx(cut_weights(W, all_cuts(y[:4] == 1)).min(), abs=1e-4)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("n_classes", [3, 5])
def test_each_class_gets_the_rows_of_its_cut_from_the_rest(seed, n_classes):
    y = np.array([*range(n_classes)] * 2 + [-1] * 9)
    X = np.random.default_rng(seed).normal(size=(len(y), 2))
    W = knn_graph(X, 4).toarray()
    found = Mincut(4).fit(X, y).transduction_
    assert (found >= 0).all()
    for code in range(n_classes):
        cuts = all_cuts(y[:-9] == code)
        weights = cut_weights(W, cuts)
        always_inside = cuts[weights < weights.min() + 1e-5].all(axis=0)
        assert (found[always_inside] == code).all()


def test_rows_at_the_cut_are_the_most_uncertain():
    X = np.append(np.arange(10.0), 10.5 + np.arange(10))[:, None]
    y = np.array([0] * 3 + [-1] * 14 + [1] * 3)
    model = Mincut(3).fit(X, y)
    assert model.transduction_.tolist() == [0] * 10 + [1] * 10
    assert set(np.argsort(-model.uncertainty_)[:2]) == {9, 10}
