"""The estimates against made-up populations, whose truth is known."""

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from ssl_exp.encoding.matrix import Matrix
from ssl_exp.evaluation.estimates.evidence import Evidence, Predictions, class_shift, spread_sample
from ssl_exp.evaluation.estimates.posterior import Posterior, Prior, Sample
from ssl_exp.evaluation.estimates.resemblance import FALSE_ALARMS, Resemblance
from ssl_exp.evaluation.estimates.simulation import Interval, Population, Simulation
from ssl_exp.evaluation.objective import as_metric
from ssl_exp.learning.audit import audit


def predictions_for(y, rng):
    """Of a model that is calibrated for classes of equal size."""
    p = expit(1.6 * (rng.normal(size=len(y)) + 1.6 * y - 0.8))
    return Predictions(np.column_stack([1 - p, p]), (p > 0.5).astype(int))


def evidence_of(y, rows, others, sought, rng):
    frame = others.take(spread_sample(others, np.arange(len(rows)))[::4])
    weights, picked = np.ones(len(y)), np.full(len(y), sought)
    return Evidence(predictions_for(y, rng), y, weights, picked, frame, len(rows), True)


def test_without_sought_labels_the_mode_is_scikit_learns_logistic_regression():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 3))
    y = (rng.random(200) < expit(X @ [1, -2, 0])).astype(int)
    design = np.stack([np.zeros_like(X), X], axis=1).reshape(400, 3)
    sample = Sample(sparse.csr_matrix(design), np.eye(2)[y], np.zeros(200), np.zeros(200, bool))
    found = Posterior(sample, Prior(np.zeros(3), np.full(3, 2.0)))
    expected = LogisticRegression(C=4, fit_intercept=False, tol=1e-8).fit(X, y).coef_[0]
    np.testing.assert_allclose(found.mode, expected, atol=0.03)
    p = expit(X @ found.mode)
    information = X.T @ (X * (p * (1 - p))[:, None]) + np.eye(3) / 4
    np.testing.assert_allclose(found.covariance, np.linalg.inv(information), atol=1e-6)


@pytest.mark.parametrize(("counts", "sought"), [((40, 40), True), ((15, 100), True), (None, False)])
def test_intervals_cover_the_f1_and_the_share_however_the_classes_were_sought(counts, sought):
    rng, covered, widths = np.random.default_rng(1), [], []
    for seed in range(30):
        truth = (rng.random(2000) < 0.25).astype(int)
        others = predictions_for(truth, rng)
        y = np.repeat([0, 1], counts) if counts else (rng.random(100) < 0.25).astype(int)
        evidence = evidence_of(y, truth, others, sought, rng)
        rows = evidence.frame
        population = Population(rows, 2000, 1, np.zeros((1, 2)), np.zeros(1), 0, np.bincount(y))
        simulation = Simulation(evidence, population, rows.predicted, seed)
        f1 = Interval.of(simulation.scores(as_metric("f1"), rows.probabilities))
        share = Interval.of(simulation.confusion[:, 1].sum(axis=1) / 2000)
        true_f1 = f1_score(truth, others.predicted)
        covered.append((f1.low <= true_f1 <= f1.high, share.low <= truth.mean() <= share.high))
        widths.append(share.high - share.low)
    assert (np.mean(covered, axis=0) >= 0.9).all() and np.mean(widths) < (0.5 if sought else 0.2)


def test_the_class_shift_is_the_ratio_of_the_odds_and_none_for_a_fair_sample():
    rng, y = np.random.default_rng(2), np.repeat([0, 1], 1500)
    for share, odds in ((0.2, 0.25), (0.5, 1)):
        truth = (rng.random(20_000) < share).astype(int)
        shift = class_shift(evidence_of(y, truth, predictions_for(truth, rng), True, rng))
        assert shift[1] / shift[0] == pytest.approx(odds, rel=0.2)


def test_an_audits_probabilities_make_its_weighted_totals_unbiased():
    p = np.random.default_rng(3).beta(0.3, 1, 500)
    probabilities, predicted = np.column_stack([1 - p, p]), (p > 0.4).astype(int)
    draws = [audit(probabilities, predicted, 100, seed=seed) for seed in range(300)]
    assert np.mean([p[rows].mean() for rows, _ in draws]) > 1.4 * p.mean()
    for part in (slice(None), slice(20)):
        means = [np.mean(p[rows[part]] / chances[part]) for rows, chances in draws]
        assert np.mean(means) == pytest.approx(p.mean(), rel=0.03)


def test_resemblance_has_its_stated_false_alarms_and_finds_a_sorted_table():
    rng = np.random.default_rng(4)
    train = Matrix(rng.normal(size=(300, 4)), tuple("abcd"))

    def difference(order, shares=None):
        codes = (train.X[order[:60], 0] > 1).astype(int)
        return Resemblance(train, order[:60], codes, order[60:], rng.integers(1000)).difference(
            shares
        )

    p_values = np.array([difference(rng.permutation(300)).p_value for _ in range(200)])
    assert np.mean(p_values < FALSE_ALARMS) <= 0.05 and 0.35 < np.mean(p_values < 0.5) < 0.65
    assert difference(np.argsort(train.X[:, 2])) < (FALSE_ALARMS, "c")

    is_rare = train.X[:, 0] > 1
    balanced = np.argsort(np.where(is_rare, is_rare.cumsum(), (~is_rare).cumsum()), kind="stable")
    share = is_rare[balanced[60:]].mean()
    assert difference(balanced).p_value < FALSE_ALARMS
    assert difference(balanced, np.array([1 - share, share])).p_value > FALSE_ALARMS
