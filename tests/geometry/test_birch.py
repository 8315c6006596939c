import numpy as np
import pytest
from sklearn.cluster import Birch
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from ssl_exp.geometry import birch
from ssl_exp.geometry.birch import birch_clusters, birch_hierarchy
from ssl_exp.memo import Memory


@pytest.mark.parametrize("n_clusters", [1, 7, 60])
def test_equals_scikit_learns(n_clusters):
    X = np.random.default_rng(0).random((600, 3))
    expected = Birch(threshold=0.1, n_clusters=n_clusters).fit_predict(X)
    assert adjusted_rand_score(birch_clusters(X, n_clusters, 0.1), expected) == 1


def test_tied_merges_still_give_the_count():
    grid = np.indices((6, 6)).reshape(2, -1).T.astype(float)
    for n_clusters in range(1, 37):
        assert np.unique(birch_clusters(grid, n_clusters)).tolist() == list(range(n_clusters))


def test_copies_stay_together_when_more_clusters_are_asked_for():
    X = np.repeat(np.eye(3), 4, axis=0)
    assert adjusted_rand_score(birch_clusters(X, 10), np.repeat(range(3), 4)) == 1


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-6, 0), (1e6, 0), (1, 1e9)])
def test_sampled_and_condensed_it_finds_the_groups_in_any_unit(monkeypatch, scale, shift):
    monkeypatch.setattr(birch, "MAX_TREE_ROWS", 500)
    monkeypatch.setattr(birch, "AIMED_SUBCLUSTERS", 100)
    monkeypatch.setattr(birch, "MAX_SUBCLUSTERS", 40)
    X, truth = make_blobs(2000, 8, centers=5, random_state=0)
    X = X * scale + shift
    assert len(birch_hierarchy(X, None).merges) == 39
    assert adjusted_rand_score(birch_clusters(X, 5), truth) == 1


def test_one_tree_serves_every_count(monkeypatch):
    trees = []
    monkeypatch.setattr(birch, "Birch", lambda **settings: trees.append(1) or Birch(**settings))
    X = np.random.default_rng(0).random((200, 3))
    with Memory().in_use():
        counts = [birch_clusters(X, n_clusters, 0.1).max() + 1 for n_clusters in (3, 9, 20)]
    assert (counts, len(trees)) == ([3, 9, 20], 1)
