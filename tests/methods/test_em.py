import numpy as np
import pytest
from scipy import sparse
from scipy.stats import multivariate_normal
from sklearn.naive_bayes import MultinomialNB

from ssl_exp.errors import InputError
from ssl_exp.methods.em import ExpectationMaximization
from ssl_exp.methods.generative.gaussian import NOISE, PRIOR_ROWS


def keep(truth, n_labels):
    return np.where(np.arange(len(truth)) < n_labels, truth, -1)


def gain(X, truth, n_labels, **settings):
    alone, helped = (
        ExpectationMaximization(
            unlabeled_weight=weight, keep_shares=False, random_state=0, **settings
        )
        .fit(X, keep(truth, n_labels))
        .score(X, truth)
        for weight in (0, 1)
    )
    return helped - alone


def documents(n_rows=600, n_words=200):
    random, truth = np.random.default_rng(0), np.arange(n_rows) % 3
    topics = random.dirichlet(np.full(n_words, 1.0), 3)
    return sparse.csr_array(random.multinomial(25, topics[truth]).astype(float)), truth


@pytest.mark.parametrize("model", ["gaussian", "diagonal", "multinomial"])
@pytest.mark.parametrize("weight", [0, 0.1, 1])
@pytest.mark.parametrize("seed", range(3))
def test_the_objective_never_falls(model, weight, seed):
    random = np.random.default_rng(seed)
    X = np.column_stack([random.normal(size=(150, 3)) ** 3, random.random((150, 2)) < 0.1])
    method = ExpectationMaximization(model, unlabeled_weight=weight, tol=0, random_state=0)
    history = method.fit(X, keep(np.arange(150) % 3, 20)).objective_history_
    assert len(history) > (5 if weight else 1)
    assert (np.diff(history) >= -1e-9).all()


def test_a_multinomial_step_is_naive_bayes_on_weighted_guesses():
    X, truth = documents()
    y = keep(truth, 12)
    model = ExpectationMaximization(unlabeled_weight=0.3, keep_shares=False, max_iter=2).fit(X, y)
    bayes = MultinomialNB(alpha=model.model_.smoothing, fit_prior=False)
    guesses = bayes.fit(X[:12], y[:12]).predict_proba(X[12:])
    bayes.fit(
        sparse.vstack([X[:12], X[12:], X[12:], X[12:]]),
        np.append(y[:12], np.repeat(range(3), 588)),
        sample_weight=np.append(np.ones(12), 0.3 * guesses.T),
    )
    np.testing.assert_allclose(model.predict_proba(X), bayes.predict_proba(X), atol=1e-9)


@pytest.mark.parametrize("model", ["gaussian", "diagonal"])
def test_one_gaussian_a_class_has_the_closed_form(model):
    random, y = np.random.default_rng(0), (np.arange(90) % 3 == 0).astype(int)
    X = (random.normal(size=(90, 3)) + y[:, None]) @ random.normal(size=(3, 3)) + 50
    spread, joint = np.diag(X.var(axis=0)), []
    for rows in (X[y == 0], X[y == 1]):
        scatter = len(rows) * (np.cov(rows.T, bias=True) + NOISE * spread)
        covariance = (scatter + PRIOR_ROWS * spread) / (len(rows) + PRIOR_ROWS)
        covariance *= np.eye(3) if model == "diagonal" else 1
        blur = np.exp(-NOISE * np.trace(np.linalg.solve(covariance, spread)) / 2)
        joint.append(len(rows) * blur * multivariate_normal(rows.mean(axis=0), covariance).pdf(X))
    found = (
        ExpectationMaximization(model, n_components=1, keep_shares=False).fit(X, y).predict_proba(X)
    )
    np.testing.assert_allclose(found[:, 1], joint[1] / np.sum(joint, axis=0))


def test_gains_where_the_model_is_right():
    truth = np.arange(1000) % 2
    X = np.random.default_rng(0).normal(size=(1000, 10)) + 1.2 * truth[:, None]
    assert gain(X, truth, 6, model="diagonal", n_components=1) > 0.05
    assert gain(*documents(), 3) > 0.15


def test_loses_where_the_model_is_wrong_and_more_components_mend_it():
    random, truth = np.random.default_rng(0), np.arange(2000) % 2
    # The two clear clusters, left and right, each hold much of both classes.
    right = truth ^ (random.random(2000) < 0.3)
    sides = 12 * right[:, None] + random.normal(size=(2000, 4))
    X = np.column_stack([sides, random.normal(size=2000) + 4 * truth])
    assert gain(X, truth, 40, model="diagonal", n_components=1, tol=0, max_iter=60) < -0.2
    assert gain(X, truth, 40, model="diagonal", n_components=2) > -0.02


def test_a_rare_class_gets_fewer_components_and_keeps_its_share():
    truth = (np.arange(1000) % 10 == 0).astype(int)
    X = np.random.default_rng(0).normal(size=(1000, 3)) + 0.5 * truth[:, None]
    model = ExpectationMaximization(random_state=0).fit(X, keep(truth, 100))
    assert np.bincount(model.component_classes_).tolist() == [7, 1]
    assert model.predict(X).sum() == 100


def test_negative_values_count_in_sparse_input():
    truth = np.arange(40) % 2
    X = sparse.csr_array(np.column_stack([2.0 * truth - 1, np.ones(40)]))
    assert ExpectationMaximization().fit(X, keep(truth, 4)).score(X, truth) == 1


def test_gaussians_refuse_sparse_input():
    X, truth = documents()
    with pytest.raises(InputError, match="multinomial"):
        ExpectationMaximization("gaussian").fit(X, truth)


def test_a_weighted_sample_of_the_unlabeled_rows_stands_for_all(monkeypatch):
    random, truth = np.random.default_rng(0), np.arange(8000) % 2
    X, y = random.normal(size=(8000, 3)) + 2 * truth[:, None], keep(truth, 40)
    whole = ExpectationMaximization(n_components=1, random_state=0).fit(X, y)
    monkeypatch.setattr("ssl_exp.methods.em.MOST_UNLABELED_ROWS", 2000)
    sampled = ExpectationMaximization(n_components=1, random_state=0).fit(X, y)
    assert np.mean(sampled.transduction_ == whole.transduction_) > 0.99
    assert sampled.objective_history_[-1] == pytest.approx(whole.objective_history_[-1], rel=0.05)
    assert sampled.objective_history_[-1] != whole.objective_history_[-1]
