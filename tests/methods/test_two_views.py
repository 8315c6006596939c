import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.naive_bayes import MultinomialNB

from ssl_exp.errors import InputError
from ssl_exp.methods.coem import CoEM
from ssl_exp.methods.cotrain import CoTraining

VIEWS = [list(range(20)), list(range(20, 40))]


@pytest.fixture(params=["cotrain", "coem"])
def method(request):
    return CoTraining(random_state=0) if request.param == "cotrain" else CoEM("diagonal")


def independent_views(n_classes=2, seed=0):
    random, truth = np.random.default_rng(seed), np.arange(900) % n_classes
    X = random.normal(size=(900, 40)) + random.choice([-0.45, 0.45], (n_classes, 40))[truth]
    return X, truth, np.where(np.arange(900) < 3 * n_classes, truth, -1)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("views", [VIEWS, None])
def test_gains_on_independent_views_which_come_to_agree(method, n_classes, views):
    X, truth, y = independent_views(n_classes)
    taught = method.set_params(views=views).fit(X, y).score(X, truth)
    disagreement = method.diagnostics_["view_disagreement"]
    alone = method.set_params(rounds=0).fit(X, y).score(X, truth)
    assert taught > alone + 0.05
    assert 0 < disagreement < method.diagnostics_["view_disagreement"]


def test_disagreement_is_none_between_copies_and_half_against_noise(method):
    X, _, y = independent_views()
    method.set_params(views=VIEWS, rounds=0)
    assert method.fit(np.tile(X[:, :20], 2), y).diagnostics_["view_disagreement"] == 0
    X[:, 20:] = np.random.default_rng(1).normal(size=(900, 20))
    assert method.fit(X, y).diagnostics_["view_disagreement"] == pytest.approx(0.5, abs=0.06)


def test_names_equal_positions_and_other_columns_are_ignored(method):
    X, _, y = independent_views()
    expected = method.set_params(views=[[0, 1], [2]]).fit(X[:, [3, 5, 9]], y).label_distributions_
    frame = pd.DataFrame(X).add_prefix("c")
    method.set_params(views=[["c5", "c3"], ["c9"]]).fit(frame, y)
    np.testing.assert_allclose(method.label_distributions_, expected)


def test_each_automatic_view_gets_a_telling_column(method):
    truth = np.arange(200) % 2
    X = np.random.default_rng(0).normal(size=(200, 8))
    X[:, [2, 4]] += 3 * truth[:, None]
    first, second = method.fit(X, np.where(np.arange(200) < 40, truth, -1)).views_
    assert sorted([*first, *second]) == list(range(8))
    assert (2 in first) != (4 in first)


@pytest.mark.parametrize(
    ("views", "message"),
    [
        (["age", "job"], "two lists"),
        ([["age"], []], "two lists"),
        ([["age"], ["jobs"]], "Did you mean 'job'"),
        ([["age"], [0]], "'age' is in both"),
        ([[0], [2]], "position 2"),
        ([[0], [0.5]], "no column name or position"),
    ],
)
def test_refuses_bad_views(method, views, message):
    with pytest.raises(InputError, match=message):
        method.set_params(views=views).fit(pd.DataFrame({"age": [0, 1], "job": [1, 0]}), [0, 1])


def test_a_round_of_co_em_is_two_naive_bayes_fits_in_turn():
    random, truth = np.random.default_rng(0), np.arange(200) % 2
    X = random.gamma(random.uniform(0.5, 2, (2, 40))[truth])
    y = np.where(np.arange(200) < 6, truth, -1)
    model = CoEM(views=VIEWS, unlabeled_weight=0.5, rounds=1).fit(sparse.csr_array(X), y)

    def log_odds(view, positive, weights):
        rows = X[:, VIEWS[view]]
        bayes = MultinomialNB(alpha=model.models_[view].smoothing).fit(
            np.tile(rows, (2, 1)),
            np.repeat([0, 1], 200),
            sample_weight=np.append((1 - positive) * weights, positive * weights),
        )
        odds = bayes.predict_joint_log_proba(rows) @ [-1, 1]
        return odds - np.median(odds)

    odds = [log_odds(0, truth, y != -1), None]
    for view in (1, 0):
        guesses = np.where(y == -1, 1 / (1 + np.exp(-odds[1 - view])), y)
        odds[view] = log_odds(view, guesses, np.where(y == -1, 0.5, 1))
    both = odds[0] + odds[1]
    expected = 1 / (1 + np.exp(np.median(both) - both))
    np.testing.assert_allclose(model.predict_proba(X)[:, 1], expected, atol=1e-9)
