"""What the automatic classifier and method promise."""

import numpy as np
import pytest
import skops.io
from scipy import sparse
from scipy.special import expit
from sklearn.datasets import load_digits
from sklearn.metrics import f1_score

import ssl_exp
from ssl_exp import AutoClassifier, AutoMethod
from ssl_exp.errors import InputError
from ssl_exp.memo import Memory


@pytest.fixture(scope="module", autouse=True)
def sharing():
    with Memory().in_use():
        yield


def first(truth, count):
    return np.where(np.arange(len(truth)) < count, truth, -1)


@pytest.fixture(scope="module")
def noisy():
    """A rare class in one cloud of rows, whose shape says nothing; with the true probabilities."""
    random = np.random.default_rng(2)  # its first 300 rows have their fair share of the rare class
    X = random.normal(size=(3000, 6))
    p = expit(1.5 * X[:, 0] - X[:, 1] - 3)
    return X, (random.random(len(X)) < p).astype(int), p


def digits():
    X, truth = load_digits(return_X_y=True)
    rows = np.random.default_rng(0).permutation(len(X))
    return X[rows], truth[rows]


def texts():
    """Each class favors its own half of a vocabulary, of which a few labels show little."""
    random = np.random.default_rng(0)
    truth = np.arange(1800) % 2
    half = np.where(random.random((1800, 12)) < 0.9, truth[:, None], 1 - truth[:, None])
    words = 1200 * half + random.integers(1200, size=half.shape)
    rows = np.repeat(np.arange(1800), 12)
    return sparse.csr_matrix((np.full(words.size, 0.3), (rows, words.ravel()))), truth


def test_probabilities_are_calibrated_and_the_threshold_beats_a_half(noisy):
    X, truth, p = noisy
    model = AutoClassifier().fit(X, first(truth, 300))
    found = model.predict_proba(X[300:])[:, 1]
    for fifth in np.array_split(np.argsort(found), 5):
        rate = p[300:][fifth].mean()
        error_of_60_labels = np.sqrt(rate * (1 - rate) / 60)
        assert found[fifth].mean() == pytest.approx(rate, abs=2 * error_of_60_labels)
    assert f1_score(truth[300:], model.predict(X[300:])) > f1_score(truth[300:], found > 0.5) + 0.03
    assert f"{model.thresholds_[1]:.2f}" in model.explanation_
    assert not model.uncertainty_[:300].any()
    assert found[model.uncertainty_[300:].argmax()] == pytest.approx(model.thresholds_[1], abs=0.01)


def test_the_method_falls_back_and_says_so(noisy):
    X, truth, _ = noisy
    method, baseline = (e().fit(X, first(truth, 300)) for e in (AutoMethod, AutoClassifier))
    assert method.fell_back_
    assert "no clear gain" in method.explanation_
    np.testing.assert_array_equal(method.transduction_[300:], baseline.predict(X[300:]))
    np.testing.assert_array_equal(method.predict(X), baseline.predict(X))


@pytest.mark.parametrize("make", [digits, texts])
def test_unlabeled_rows_help_on_new_rows_and_the_model_can_be_saved(make):
    X, truth = make()
    train, test, y = X[:1300], X[1300:], first(truth[:1300], 60)
    method = AutoMethod().fit(train, y)
    assert not method.fell_back_
    assert "were used" in method.explanation_
    run = AutoClassifier().fit(train, y, inferred=method.label_distributions_)
    baseline = AutoClassifier().fit(train, y)
    assert run.score(test, truth[1300:]) > baseline.score(test, truth[1300:]) + 0.04

    saved = skops.io.dumps(run)
    loaded = skops.io.loads(saved, trusted=skops.io.get_untrusted_types(data=saved))
    np.testing.assert_array_equal(loaded.predict_proba(test), run.predict_proba(test))
    np.testing.assert_allclose(run.predict_proba(test[:1]), run.predict_proba(test)[:1])


def test_another_methods_hard_labels_are_followed_but_not_taken_for_certainty(noisy):
    X, truth, p = noisy
    told = (X[:, 0] > 1.3).astype(int)
    inferred = np.eye(2)[told] * (np.arange(len(X)) % 7 > 0)[:, None]
    model = AutoClassifier().fit(X, first(truth, 300), inferred=inferred)
    assert np.mean(model.predict(X) == told) > 0.95
    assert model.predict_proba(X)[told == 1, 1].mean() == pytest.approx(
        p[told == 1].mean(), abs=0.15
    )


def test_a_method_that_always_abstains_changes_nothing(noisy):
    X, truth, _ = noisy
    y = first(truth, 300)
    told = AutoClassifier().fit(X, y, inferred=np.zeros((len(X), 2)))
    np.testing.assert_array_equal(
        told.predict_proba(X), AutoClassifier().fit(X, y).predict_proba(X)
    )


def test_queried_labels_do_not_inflate_the_positive_share(noisy):
    X, truth, p = noisy
    queried = (np.arange(len(X)) >= 100) & (p > np.quantile(p, 0.95))
    model = AutoClassifier().fit(X, np.where(queried, truth, first(truth, 100)), queried=queried)
    held_out = model.out_of_fold_.any(axis=1)
    np.testing.assert_array_equal(held_out, queried | (np.arange(len(X)) < 100))
    assert model.predict_proba(X)[:, 1].mean() == pytest.approx(p.mean(), abs=0.05)


def test_one_label_per_class_is_enough_to_predict_but_not_to_check():
    X = np.array([[0.0], [10], [1], [9], [2], [8]])
    y = ["a", "b", None, None, None, None]
    model, method = AutoClassifier().fit(X, y), AutoMethod().fit(X, y)
    assert model.predict(X).tolist() == ["a", "b"] * 3
    assert "not calibrated" in model.explanation_
    assert method.transduction_.tolist() == ["a", "b"] * 3
    assert "no label could be held out" in method.explanation_
    assert not method.out_of_fold_.any()


def test_sparse_rows_with_64_bit_indices():
    X = sparse.csr_array(np.eye(400)[np.arange(8) % 2])
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    y = np.arange(8) % 2
    np.testing.assert_array_equal(AutoClassifier().fit(X, y).predict(X), y)


def test_inferred_may_have_a_column_for_a_class_without_labels():
    X = np.repeat([[0.0], [5.0]], 10, axis=0) + np.linspace(0, 1, 20)[:, None]
    truth = np.repeat([0, 2], 10)
    y = np.where(np.arange(20) % 5 == 0, truth, -1)
    model = AutoClassifier().fit(X, y, inferred=np.eye(3)[truth])
    np.testing.assert_array_equal(model.predict(X), truth)


@pytest.mark.parametrize("inferred", [np.ones(4), np.ones((3, 2)), np.full((4, 2), np.nan)])
def test_bad_inferred_weights_are_refused(inferred):
    with pytest.raises(InputError, match=r"shape \(4, 2\)"):
        AutoClassifier().fit(np.eye(4), [0, 1, -1, -1], inferred=inferred)


def test_the_overlay_joins_method_and_classifier_and_asks_in_rounds(tmp_path):
    store = f"tracking.uri={tmp_path / 'runs.db'}"
    (run,) = ssl_exp.run(
        "experiment=auto", "labels=30", "query=diverse", "budget=2", "workers=1", store
    ).to_dict("records")
    assert (run["ssl_method"], run["classifier"], run["n_queried"]) == ("auto", "auto", 2)
    assert int(run["query.rounds"]) > 1
    assert run["test_f1"] > 0.5


def two_clouds(n_rows=1500):
    """Two Gaussians that differ a little in each of many columns."""
    truth = np.arange(n_rows) % 2
    return np.random.default_rng(0).normal(size=(n_rows, 100)) + 0.3 * truth[:, None], truth


def test_ten_labels_name_the_clusters_and_new_rows_follow():
    X, truth = two_clouds()
    y = first(truth[:1000], 10)
    method = AutoMethod(metric="accuracy").fit(X[:1000], y)
    assert np.mean(method.transduction_ == truth[:1000]) > 0.9
    assert method.score(X[1000:], truth[1000:]) > 0.9
    assert AutoClassifier().fit(X[:1000], y).score(X[1000:], truth[1000:]) < 0.8


def test_the_classifier_repeats_the_method_that_it_follows():
    X, truth = two_clouds()
    y = first(truth[:1000], 10)
    method = AutoMethod().fit(X[:1000], y)
    told = {"inferred": method.label_distributions_, "out_of_fold": method.out_of_fold_}
    model = AutoClassifier().fit(X[:1000], y, **told)
    np.testing.assert_allclose(model.predict_proba(X), method.predict_proba(X), atol=1e-6)
    seen = model.predict_proba(X[10:1000])
    np.testing.assert_allclose(seen, method.label_distributions_[10:], atol=1e-6)
    np.testing.assert_array_equal(model.out_of_fold_, method.out_of_fold_)


@pytest.mark.parametrize("estimator", [AutoClassifier, AutoMethod])
def test_out_of_fold_finds_no_skill_in_random_labels_of_copied_rows(estimator):
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(200), 3)
    X, truth = random.normal(size=(200, 5))[groups], random.integers(2, size=200)[groups]
    found = estimator().fit(X, first(truth, 360), groups=groups).out_of_fold_
    np.testing.assert_allclose(found.sum(axis=1), np.arange(600) < 360)
    assert np.mean(found[:360].argmax(axis=1) == truth[:360]) < 0.6


def test_unrelated_text_does_not_drown_the_numbers():
    X, truth = digits()
    random, y = np.random.default_rng(0), first(truth[:800], 100)
    words = sparse.random_array((800, 500), density=0.02, rng=0)
    wider = sparse.hstack([X[:800], random.normal(size=(800, 30)), words], format="csr")
    kinds = ["number"] * 64 + ["embedding"] * 30 + ["words"] * 500
    alone = np.mean(AutoMethod().fit(X[:800], y).transduction_ == truth[:800])
    beside = np.mean(AutoMethod().fit(wider, y, kinds=kinds).transduction_ == truth[:800])
    assert beside > alone - 0.015


def test_thresholds_follow_the_metric(noisy):
    X, truth, _ = noisy
    fits = [AutoClassifier(metric=m).fit(X, first(truth, 300)) for m in ("accuracy", "f1")]
    assert fits[0].thresholds_[1] == 0.5 > fits[1].thresholds_[1]
    assert "expected accuracy" in fits[0].explanation_


def test_kinds_must_name_every_column():
    with pytest.raises(InputError, match="each of the 4 columns"):
        AutoClassifier().fit(np.eye(4), [0, 1, -1, -1], kinds=["number", "text"] * 2)
