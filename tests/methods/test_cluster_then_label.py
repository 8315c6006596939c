import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression, Perceptron, RidgeClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from ssl_exp import ClusterThenLabel, LabelPropagation
from ssl_exp.errors import InputError
from ssl_exp.methods.cluster_rules.layout import MixedClusters, label_counts
from ssl_exp.methods.cluster_rules.linear import Problems
from ssl_exp.methods.cluster_rules.perceptron import EPOCHS, perceptrons
from ssl_exp.methods.cluster_rules.trees import tree_rule


def mixed_groups(n_classes=2, n_columns=5, sizes=(8, 15, 40, 90, 200)):
    """Far groups, each with its own boundary and some constant columns: X, y and the group."""
    random = np.random.default_rng(0)
    group = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    varies = random.random((len(sizes), n_columns)) < 0.7
    noise = random.normal(scale=0.5, size=(len(group), n_columns)) * varies[group]
    slopes = random.normal(size=(len(sizes), n_columns, n_classes))[group]
    scores = np.einsum("nd,ndc->nc", noise, slopes) + random.normal(0, 0.3, (len(group), n_classes))
    y = np.where(random.random(len(group)) < 0.6, scores.argmax(axis=1), -1)
    return np.column_stack([noise, 8 * np.eye(len(sizes))[group]]), y, group


def piles(*labels):
    """One pile of identical rows for each list of labels."""
    X = np.repeat(np.arange(len(labels)), [len(pile) for pile in labels])[:, None]
    return X, np.concatenate(labels)


@pytest.mark.parametrize(("n_classes", "n_columns"), [(2, 5), (4, 5), (2, 60)])
@pytest.mark.parametrize(
    ("rule", "learner"),
    [
        ("logreg", LogisticRegression(class_weight="balanced", solver="newton-cg", tol=1e-8)),
        ("svm", LinearSVC(class_weight="balanced", dual=False, tol=1e-10)),
    ],
)
def test_linear_rules_equal_a_loop_of_scikit_learn_fits(rule, learner, n_classes, n_columns):
    X, y, _ = mixed_groups(n_classes, n_columns)
    model = ClusterThenLabel(rule, n_clusters=5).fit(X, y)
    for cluster in range(5):
        taught, asked = (y != -1) & (model.clusters_ == cluster), y == -1
        asked &= model.clusters_ == cluster
        if len(set(y[taught])) > 1 and asked.any():
            fitted = OneVsRestClassifier(learner).fit(X[taught], y[taught])
            scores = fitted.decision_function(X[asked])
            odds = 1 / (1 + np.exp(-(scores if scores.ndim == 2 else np.outer(scores, [-1, 1]))))
            np.testing.assert_allclose(
                model.label_distributions_[asked][:, fitted.classes_],
                odds / odds.sum(axis=1, keepdims=True),
                atol=2e-3,
            )


def test_perceptrons_equal_scikit_learns():
    random, sizes = np.random.default_rng(0), np.array([2, 5, 17, 300, 64])
    X = random.normal(size=(sizes.sum(), 3))
    signs = np.sign(X[:, 0] + random.normal(0.5, 0.3, len(X)))
    starts = np.cumsum(sizes) - sizes
    signs[starts], signs[starts + 1] = 1, -1
    rows = np.column_stack([np.ones(len(X)), X])
    found = perceptrons(Problems(rows, signs, sizes, sizes, np.full(5, 4)))
    for weights, part in zip(found, np.split(np.arange(len(X)), starts[1:]), strict=True):
        expected = Perceptron(max_iter=EPOCHS, tol=None, shuffle=False).fit(X[part], signs[part])
        np.testing.assert_allclose(weights, [*expected.intercept_, *expected.coef_[0]])


@pytest.mark.parametrize(("n_classes", "depth"), [(2, 1), (2, 6), (3, 3), (3, 6)])
def test_trees_equal_scikit_learns(n_classes, depth):
    random = np.random.default_rng(depth)
    # Few distinct values and many rows leave no two splits equally good.
    X = random.integers(4, size=(9000, 4)).astype(float)
    clusters = np.sort(random.integers(3, size=len(X)))
    X[clusters == 1, 0] = 7
    truth = ((X @ [1, 2, 0.5, 1] + clusters + random.normal(0, 2, len(X))) // 4 % n_classes).astype(
        int
    )
    y = np.where(random.random(len(X)) < 0.8, truth, -1)
    taught, asked = np.flatnonzero(y != -1), np.flatnonzero(y == -1)
    task = MixedClusters(X, y, clusters, label_counts(clusters, y, n_classes, 3), taught, asked)
    found = tree_rule(task, depth)
    for cluster in range(3):
        rows, here = taught[clusters[taught] == cluster], clusters[asked] == cluster
        tree = DecisionTreeClassifier(max_depth=depth, class_weight="balanced", random_state=0)
        expected = tree.fit(X[rows], y[rows]).predict_proba(X[asked[here]])
        np.testing.assert_allclose(found[here] / found[here].sum(axis=1, keepdims=True), expected)


def test_a_tree_in_a_large_cluster():
    X = np.random.default_rng(0).normal(size=(3000, 3))
    y = np.where(np.arange(3000) < 2500, X[:, 0] > 0.5, -1)
    found = ClusterThenLabel("tree", n_clusters=1, threshold=1).fit(X, y).transduction_
    assert np.mean(found == (X[:, 0] > 0.5)) > 0.999


def test_propagation_equals_a_fit_in_each_cluster():
    X, y, _ = mixed_groups(3)
    together = ClusterThenLabel("labelprop", n_clusters=5, k=4).fit(X, y)
    in_turn = ClusterThenLabel(LabelPropagation(k=4), n_clusters=5).fit(X, y)
    np.testing.assert_allclose(
        together.label_distributions_, in_turn.label_distributions_, atol=1e-6
    )


@pytest.mark.parametrize("rule", [KNeighborsClassifier(1), RidgeClassifier(), DummyClassifier()])
def test_any_classifier_is_a_rule(rule):
    X, y, group = mixed_groups(3)
    model = ClusterThenLabel(rule, n_clusters=5).fit(X, y)
    taught, asked = (group == 4) & (y != -1), (group == 4) & (y == -1)
    expected = rule.fit(X[taught], y[taught]).predict(X[asked])
    np.testing.assert_array_equal(model.transduction_[asked], expected)


def test_a_rule_that_needs_more_labels_says_so():
    X, y, _ = mixed_groups()
    with pytest.raises(InputError, match="KNeighborsClassifier failed in a cluster"):
        ClusterThenLabel(KNeighborsClassifier(50), n_clusters=5).fit(X, y)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, [0, 0, 1, 0, 0, 0, 0, 0, 0, -1]),
        ({"overwrite_labels": True}, [0, 0, 0, 0, 0, 0, 0, 0, 0, -1]),
        ({"rule": "weighted_vote"}, [0, 0, 1, 1, 0, 0, 0, 0, 0, -1]),
        ({"rule": "weighted_vote", "positive_weight": 1.5}, [0, 0, 1, 0, 0, 0, 0, 0, 0, -1]),
        ({"rule": "weighted_vote", "overwrite_labels": True}, [1, 1, 1, 1, 0, 0, 0, 0, 0, -1]),
    ],
)
def test_votes(settings, expected):
    model = ClusterThenLabel(n_clusters=3, **settings)
    assert (
        model.fit(*piles([0, 0, 1, -1], [0, 0, 0, 0, -1], [-1])).transduction_.tolist() == expected
    )


@pytest.mark.parametrize("rule", ["vote", "tree", "logreg", "svm"])
def test_a_tie_is_drawn_from_the_seed_for_the_whole_cluster(rule):
    X, y = piles(*[[0, 1, -1, -1]] * 100)
    first, second = (
        ClusterThenLabel(rule, n_clusters=100, random_state=seed).fit(X, y).transduction_
        for seed in (0, 1)
    )
    assert 30 < first[2::4].sum() < 70
    assert (first[2::4] == first[3::4]).all()
    assert (first != second).any()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rule": "votes"}, "Did you mean 'vote'"),
        ({"rule": LinearSVC}, "must be a scikit-learn classifier"),
        ({"n_clusters": 0}, "n_clusters"),
        ({"positive_weight": 3}, "only to the rule"),
        ({"rule": "svm", "overwrite_labels": True}, "only to"),
        ({"rule": "weighted_vote", "positive_weight": 3}, "needs two classes"),
    ],
)
def test_refuses_bad_settings(settings, message):
    with pytest.raises(InputError, match=message):
        ClusterThenLabel(**settings).fit(*piles([0, 1, 2, -1]))
