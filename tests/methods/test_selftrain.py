import numpy as np
import pytest
from sklearn.datasets import make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

from ssl_exp.errors import InputError
from ssl_exp.methods.balance import balancing_offsets, surest_labels
from ssl_exp.methods.selftrain import SelfTraining


@pytest.mark.parametrize(
    "estimator",
    [
        None,
        LogisticRegression(C=0.01),
        DecisionTreeClassifier(max_depth=3),
        make_pipeline(StandardScaler(), LinearSVC()),
    ],
)
def test_keeps_a_rare_class(estimator):
    truth = (np.arange(1000) % 10 == 0).astype(int)
    X = np.random.default_rng(0).normal(size=(1000, 4)) + truth[:, None]
    y = np.where(np.arange(1000) < 100, truth, -1)
    found = SelfTraining(estimator, random_state=0).fit(X, y).transduction_[100:]
    assert 80 <= found.sum() <= 100
    assert f1_score(truth[100:], found) > 0.3  # Guessing gives 0.1.


def test_labels_spread_along_the_data():
    X, truth = make_moons(400, noise=0.06, random_state=0)
    y = np.full(400, -1)
    for code in (0, 1):
        y[np.flatnonzero(truth == code)[:4]] = code
    alone, taught = (
        SelfTraining(SVC(gamma=8), rounds=rounds, random_state=0).fit(X, y).score(X, truth)
        for rounds in (0, 15)
    )
    assert taught > max(alone + 0.02, 0.97)


def test_the_given_estimator_is_left_unfitted_and_unseeded():
    tree = DecisionTreeClassifier()
    model = SelfTraining(tree, random_state=0).fit([[0], [1], [2]], [0, 1, -1])
    assert tree.random_state is None
    assert not hasattr(tree, "tree_")
    assert model.estimators_[0].random_state is not None


def test_refuses_what_is_no_classifier():
    with pytest.raises(InputError, match="_target_"):
        SelfTraining("svm").check_params()


@pytest.mark.parametrize("shares", [[0.9, 0.1], [0.5, 0.3, 0.15, 0.05]])
def test_offsets_give_each_class_its_share(shares):
    random = np.random.default_rng(0)
    scores = random.normal(size=(len(shares), 2000)) + 3 * random.normal(size=(len(shares), 1))
    winners = (scores + balancing_offsets(scores, np.array(shares))).argmax(axis=0)
    np.testing.assert_allclose(np.bincount(winners) / 2000, shares, atol=0.005)


def test_each_class_gives_the_same_portion_of_its_surest_candidates():
    scores = np.array([np.zeros(7), [-4, -1, -3, -2, 1, 2, 9]])
    assert surest_labels(scores, np.arange(7) < 6, 0.5).tolist() == [0, -1, 0, -1, -1, 1, -1]
