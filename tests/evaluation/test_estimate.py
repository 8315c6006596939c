import numpy as np
import pytest
from sklearn.metrics import f1_score

from ssl_exp.encoding.matrix import Matrix
from ssl_exp.evaluation.estimate import estimate, f1_intervals
from ssl_exp.learning.confidence import confidence_of, fit_curve
from ssl_exp.learning.labels import Labels
from ssl_exp.learning.learner import Learner


def noisy(truth, n_classes, error, rng):
    return np.where(rng.random(len(truth)) < error, rng.integers(0, n_classes, len(truth)), truth)


@pytest.mark.parametrize(("shares", "n_rows"), [([0.85, 0.15], 60), ([0.5, 0.3, 0.2], 90)])
def test_intervals_cover_the_true_f1_and_the_true_gain(shares, n_rows):
    rng, n_classes = np.random.default_rng(0), len(shares)
    truth = rng.choice(n_classes, 50_000, p=shares)
    ours, theirs = (noisy(truth, n_classes, error, rng) for error in (0.15, 0.3))
    average = "binary" if n_classes == 2 else "macro"
    true_f1, true_baseline = (f1_score(truth, p, average=average) for p in (ours, theirs))
    covered = []
    for seed in range(150):
        rows = rng.choice(len(truth), n_rows)
        f1, _, gain = f1_intervals(truth[rows], ours[rows], theirs[rows], n_classes, seed)
        covered.append(
            (f1.low <= true_f1 <= f1.high, gain.low <= true_f1 - true_baseline <= gain.high)
        )
    assert f1.value == pytest.approx(f1_score(truth[rows], ours[rows], average=average))
    assert (np.mean(covered, axis=0) >= 0.9).all()
    assert f1.high - f1.low < 0.6


def test_a_few_rows_without_an_error_prove_little():
    truth = np.array([0, 0, 0, 0, 1, 1])
    f1, _, gain = f1_intervals(truth, truth, np.array([0, 0, 0, 0, 0, 1]), 2, seed=0)
    assert f1.value == 1 and f1.low < 0.6 and gain.low < 0


def learner_of(X):
    nearest = {"_target_": "sklearn.neighbors.KNeighborsClassifier", "n_neighbors": 1}
    return Learner(Matrix(X), np.ones(len(X), bool), {}, nearest, seed=0)


def test_no_row_is_scored_by_a_model_that_saw_it_and_no_queried_row_at_all():
    rng = np.random.default_rng(1)
    learner, codes = learner_of(rng.normal(size=(300, 3))), rng.integers(0, 2, 300)
    found = estimate(learner, learner, Labels(codes, np.arange(300) >= 200, 2))
    np.testing.assert_array_equal(np.sort(found.truth), np.sort(codes[:200]))
    assert found.f1.low < 0.5 < found.f1.high


def test_one_label_of_a_class_gives_no_estimate():
    learner = learner_of(np.eye(6))
    labels = Labels(np.array([0, 0, 0, 1, 1, -1]), np.arange(6) == 4, 2)
    assert estimate(learner, learner, labels) is None


def test_the_curve_corrects_a_classifier_that_is_too_sure_and_most_so_of_one_class():
    rng = np.random.default_rng(2)
    odds, predicted = rng.uniform(0, 3, 8000), (rng.random(8000) < 0.2).astype(int)
    chance, stated = (1 / (1 + np.exp(-z)) for z in (odds - 2 * predicted, 3 * odds))
    curve = fit_curve(predicted, stated, rng.random(8000) < chance, n_classes=2)
    np.testing.assert_allclose(confidence_of(predicted, stated, curve), chance, atol=0.04)
