"""The parts of the automatic model, against answers that are known without them."""

import functools
import itertools

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score, fbeta_score, log_loss
from sklearn.naive_bayes import MultinomialNB

from ssl_exp.evaluation.objective import as_metric
from ssl_exp.evaluation.thresholds import best_expected_f1, best_thresholds
from ssl_exp.learning.calibration import Pool
from ssl_exp.learning.decision import decide, nearness
from ssl_exp.methods.auto.linear import Kernel, Linear
from ssl_exp.methods.auto.sampling import held_out_folds, with_every_class
from ssl_exp.methods.auto.stacking import exponents, mixture_weights
from ssl_exp.methods.auto.structure import fit_projection
from ssl_exp.methods.auto.trees import Boosting, Forest
from ssl_exp.methods.auto.views import Scaling, fit_layout
from ssl_exp.methods.auto.words import SMOOTHING, WordBayes, occurrences
from ssl_exp.queries.diverse import diverse


def both(p):
    return np.column_stack([1 - p, p])


def calibrated_sample(n=20_000, shift=-2.0):
    random = np.random.default_rng(0)
    logits = 2 * random.normal(size=n) + shift
    return logits, (random.random(n) < expit(logits)).astype(int)


def test_best_expected_f1_equals_brute_force():
    p = np.random.default_rng(0).random(8) ** 2
    subsets = np.array(list(itertools.product([0, 1], repeat=8)))
    assert best_expected_f1(p) == pytest.approx(max(2 * subsets @ p / (subsets.sum(1) + p.sum())))


@pytest.mark.parametrize("shift", [0, -2, -5])
def test_the_threshold_is_about_as_good_as_one_picked_with_the_truth(shift):
    logits, y = calibrated_sample(shift=shift)
    p = both(expit(logits))
    best = max(f1_score(y, p[:, 1] > t) for t in np.linspace(0.05, 0.6, 12))
    assert f1_score(y, decide(p, best_thresholds(p, as_metric("f1")))) > best - 0.01


def test_uncertainty_peaks_at_the_threshold_and_not_at_a_half():
    found = nearness(both(np.array([0, 0.2, 0.5, 1])), np.array([0.8, 0.2]))
    np.testing.assert_allclose(found, [0, 1, 0.4, 0], atol=1e-12)


def test_mixture_weights_recover_the_mixture():
    random = np.random.default_rng(0)
    p = random.random((20_000, 3))
    y = (random.random(len(p)) < p @ [0.7, 0.3, 0]).astype(int)
    found = mixture_weights(np.stack([1 - p, p], axis=1), y)
    np.testing.assert_allclose(found, [0.7, 0.3, 0], atol=0.03)


def test_a_pool_repairs_overconfidence():
    logits, y = calibrated_sample()
    too_sure = both(expit(1.5 * logits + 1))[..., None]
    pool = Pool.fit(too_sure, both(y), np.bincount(y) / len(y))
    assert np.abs(pool.combine(too_sure)[:, 1] - expit(logits)).mean() < 0.01


def test_folds_are_stratified_and_leave_out_a_lone_label():
    y = np.array([0] * 10 + [1] * 5 + [2] + [-1] * 4)
    folds = held_out_folds(y, np.zeros(len(y), bool), seed=0)
    assert sorted(np.concatenate(folds)) == list(range(15))
    assert [np.bincount(y[fold]).tolist() for fold in folds] == [[2, 1]] * 5


def test_exponents_recover_a_product_and_ignore_noise():
    logits, y = calibrated_sample()
    noise = np.random.default_rng(1).normal(size=(2, len(y)))
    logs = np.log(np.stack([both(expit(z)) for z in (2 * (logits - noise[0]), *noise)], axis=-1))
    np.testing.assert_allclose(exponents(logs, both(y), np.zeros(2), 1, 1), [0.5, 1, 0], atol=0.06)


def test_ridge_equals_scikit_learns():
    X, targets = np.split(np.random.default_rng(0).normal(1, size=(60, 8)), [5], axis=1)
    expected = Ridge(alpha=2).fit(X, targets).predict(X)
    np.testing.assert_allclose(Linear.ridge(X, targets, penalty=2).scores(X), expected)


def test_the_trees_do_as_well_as_scikit_learns_ensembles():
    X = np.random.default_rng(0).normal(size=(3000, 6)).astype(np.float32)
    y = (np.random.default_rng(1).random(3000) < expit(3 * np.abs(X[:, 0]) * X[:, 1])).astype(int)
    train = X[:500], y[:500]
    forest = Forest.fit(*train, n_trees=60, seed=0)
    for ours, theirs in [
        (forest, RandomForestClassifier(60, random_state=0)),
        (Boosting.fit(*train, 500, seed=0), GradientBoostingClassifier(max_depth=2)),
    ]:
        losses = [log_loss(y[500:], m.predict_proba(X[500:])) for m in (ours, theirs.fit(*train))]
        assert losses[0] < losses[1] + 0.02
    assert forest.importances().argmax() == 1


def test_only_planted_components_count_as_strong():
    X = np.random.default_rng(0).normal(size=(1000, 60))
    X[:, :20] += np.random.default_rng(1).normal(size=(1000, 2)).repeat(10, axis=1)
    assert fit_projection(X.astype(np.float32), seed=0).n_strong == 2


def test_each_kind_of_column_gets_its_own_view():
    X = sparse.csr_matrix(np.random.default_rng(0).random((30, 7)))
    kinds = ("number", "words", "category", "embedding", "embedding", "embedding", "words")
    views = fit_layout(X, kinds, seed=0).views(X)
    assert views["scaled"].shape == (30, 2)
    np.testing.assert_allclose(np.linalg.norm(views["embedding"], axis=1), 1, rtol=1e-6)
    np.testing.assert_allclose(views["words"].toarray(), X[:, [1, 6]].toarray(), rtol=1e-6)


def test_a_sample_keeps_a_class_of_one_row():
    y = np.append(np.zeros(5000, int), 1)
    assert set(y[with_every_class(y, 10, seed=0)]) == {0, 1}


def test_scaling_ignores_units_and_keeps_order():
    random = np.random.default_rng(0)
    X = np.column_stack([random.lognormal(sigma=2, size=500), random.random(500) < 0.1])
    scaled, other_units = Scaling.fit(X).views(X)["scaled"], X * [1000, 3] - 7
    np.testing.assert_allclose(
        Scaling.fit(other_units).views(other_units)["scaled"], scaled, atol=1e-5
    )
    assert (np.diff(scaled[np.argsort(X[:, 0]), 0]) >= 0).all()
    assert np.ptp(scaled[:, 1]) == pytest.approx(1)
    assert np.subtract(*np.quantile(scaled[:, 0], [0.75, 0.25])) > 0.3


@pytest.mark.parametrize("n_classes", [2, 3])
def test_logistic_equals_scikit_learns(n_classes):
    X, y = np.random.default_rng(0).normal(size=(60, 3)), np.arange(60) % n_classes
    expected = LogisticRegression(C=2).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(Linear.logistic(X, y, C=2).predict_proba(X), expected)


def test_the_kernel_model_learns_a_ring_in_the_columns_that_it_is_given():
    X = np.random.default_rng(0).normal(size=(1000, 3)).astype(np.float32)
    y = (np.hypot(X[:, 0], X[:, 1]) > 1.2).astype(int)
    fit = functools.partial(Linear.logistic, y=y[:500], C=10)
    model = Kernel.fit(X[:500], X[:300], np.array([1, 1, 0]), fit)
    assert np.mean(model.predict_proba(X[500:]).argmax(axis=1) == y[500:]) > 0.95


def test_word_bayes_equals_scikit_learns():
    X, y = sparse.random_array((40, 30), density=0.2, rng=0, format="csr"), np.arange(40) % 2
    present = occurrences(X)
    expected = MultinomialNB(alpha=SMOOTHING).fit(X > 0, y).predict_proba(X > 0)
    np.testing.assert_allclose(WordBayes.fit(present, np.eye(2)[y]).posterior(present), expected)


@pytest.mark.parametrize(
    "metric", ["accuracy", "balanced_accuracy", "mcc", functools.partial(fbeta_score, beta=3)]
)
def test_thresholds_suit_the_metric(metric):
    logits, y = calibrated_sample(shift=-3)
    p, aim = both(expit(logits)), as_metric(metric)
    best = max(aim.score(y, (p[:, 1] > t).astype(int), p) for t in np.geomspace(0.02, 0.7, 12))
    assert aim.score(y, decide(p, best_thresholds(p, aim)), p) > best - 0.01


def test_with_many_classes_diverse_takes_the_middle_of_each_uncertain_cluster():
    X = (np.array([[0.0], [10], [20]]) + np.linspace(-1, 1, 21)).reshape(-1, 1)
    uncertainty = np.tile(np.linspace(0.99, 1, 21), 3)
    rows = diverse(X, 3, seed=0, uncertainty=uncertainty, y_labeled=np.arange(3))
    assert sorted(rows) == [10, 31, 52]
    assert sorted(diverse(X, 3, seed=0, uncertainty=uncertainty)) == [20, 41, 62]
