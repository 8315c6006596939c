"""What a strategy may ask for, and scikit-activeml's strategies."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression

from ssl_exp import LabelSpreading
from ssl_exp.encoding.matrix import Matrix
from ssl_exp.errors import InputError
from ssl_exp.learning.labels import Labels
from ssl_exp.learning.learner import Learner
from ssl_exp.learning.strategies import choose_rows
from ssl_exp.memo import Memory

X, TRUTH = make_blobs(60, 3, centers=3, cluster_std=4, random_state=0)
Y = np.where(np.arange(60) % 4 == 0, TRUTH, -1)
CANDIDATES = (Y == -1) & (np.arange(60) > 9)
LOGISTIC = {"_target_": "sklearn.linear_model.LogisticRegression"}
SVM = {"_target_": "sklearn.svm.LinearSVC"}
SPREADING = {"_target_": "ssl_exp.LabelSpreading"}


def choose(query, y=Y, rows=X, classifier=LOGISTIC, method=SPREADING):
    learner = Learner(Matrix(rows), np.ones(60, bool), method, classifier, 0)
    return choose_rows(learner, Labels(y, np.zeros(60, bool), 3), CANDIDATES, query, 3)


@pytest.fixture
def mine(monkeypatch):
    def option(strategy):
        monkeypatch.setattr(np, "mine", strategy, raising=False)
        return {"_target_": "numpy.mine"}

    return option


def test_a_strategy_gets_what_its_parameters_name(mine):
    calls = []

    def strategy(pool, count, *, X_labeled, y_labeled, probabilities, model):
        calls.append(count)
        method = LabelSpreading().fit(X, Y)
        np.testing.assert_array_equal(pool, X[CANDIDATES])
        np.testing.assert_array_equal(X_labeled, X[::4])
        np.testing.assert_array_equal(y_labeled, TRUTH[::4])
        np.testing.assert_allclose(probabilities, method.label_distributions_[CANDIDATES])
        expected = LogisticRegression().fit(X, method.transduction_)
        np.testing.assert_allclose(model.coef_, expected.coef_)
        return [2, 0, 1]

    with Memory().in_use():
        assert choose(mine(strategy)).tolist() == choose(mine(strategy)).tolist() == [13, 10, 11]
    assert calls == [3]


def test_a_remembered_choice_follows_the_labels(mine):
    query = mine(lambda pool, count, y_labeled: np.arange(count) + y_labeled[0])
    with Memory().in_use():
        assert choose(query)[0] != choose(query, np.where(Y == -1, -1, (Y + 1) % 3))[0]


@pytest.mark.parametrize("answer", [[0, 0, 1], [0, 1], [-1, 0, 1], [0, 1, 99], [0.0, 1, 2], None])
def test_a_wrong_answer_is_named(mine, answer):
    with pytest.raises(InputError, match="3 different rows"):
        choose(mine(lambda pool, count, **others: others["seed"] and answer))


def test_without_two_classes_only_a_strategy_that_needs_a_model_is_replaced(mine):
    nothing = np.full(60, -1)
    central = choose({"_target_": "ssl_exp.queries.representative.representative"}, nothing)
    assert choose(mine(lambda pool, count, model: 1 / 0), nothing).tolist() == central.tolist()
    first = mine(lambda pool, count, X_labeled: np.arange(count) + len(X_labeled))
    assert choose(first, nothing).tolist() == [10, 11, 13]


def test_activemls_margin_sampling_takes_the_smallest_margins():
    query = {"_target_": "skactiveml.pool.UncertaintySampling", "method": "margin_sampling"}
    top = np.sort(LogisticRegression().fit(X[::4], Y[::4]).predict_proba(X), axis=1)
    expected = np.argsort(np.where(CANDIDATES, top[:, -1] - top[:, -2], 9))[:3]
    for rows in (X, sparse.csr_matrix(X)):
        assert choose(query, rows=rows, method={}).tolist() == expected.tolist()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        *[
            (name, {})
            for name in [
                "CoreSet",
                "TypiClust",
                "Badge",
                "Clue",
                "Quire",
                "QueryByCommittee",
                "RandomSampling",
                "MonteCarloEER",
                "ValueOfInformationEER",
                "CostEmbeddingAL",
                "GreedySamplingX",
                "DiscriminativeAL",
                "BatchBALD",
                "DropQuery",
                "ProbCover",
                "ContrastiveAL",
                "Falcun",
                "MaxHerding",
            ]
        ],
        (
            "ProbabilisticAL",
            {"_query_": {"clf": {"_target_": "skactiveml.classifier.ParzenWindowClassifier"}}},
        ),
        (
            "SubSamplingWrapper",
            {"query_strategy": {"_target_": "skactiveml.pool.Badge"}, "max_candidates": 9},
        ),
    ],
)
def test_activemls_strategies_with_a_classifier_that_has_no_probabilities(name, settings):
    query = {"_target_": f"skactiveml.pool.{name}", **settings}
    for y in (Y, np.full(60, -1)):
        rows = choose(query, y, classifier=SVM)
        assert len(set(rows)) == CANDIDATES[rows].sum() == 3
    assert choose(query, y, classifier=SVM).tolist() == rows.tolist()
