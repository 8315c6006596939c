from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import DBSCAN
from sklearn.datasets import make_blobs
from sklearn.metrics import f1_score, silhouette_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import LinearSVC

from ssl_exp.evaluation.oracle import Oracle
from ssl_exp.evaluation.splits import partition
from ssl_exp.learning.validation import folds_of, out_of_fold
from ssl_exp.tuning.study import Studies
from ssl_exp.tuning.tuner import Tuner


@pytest.fixture
def blobs(table):
    centers = [(x, y) for x in (0, 10, 20) for y in (0, 10)]
    X, blob = make_blobs(600, centers=centers, cluster_std=0.8, random_state=0)
    return replace(table, features=pd.DataFrame(X, columns=["x", "y"]), codes=blob % 2)


def observed(table, recipe):
    rows = partition(table, recipe.sampling)
    return Oracle(table.codes[rows.train], 2).reveal(rows.observed)


def test_the_dbscan_search_reports_scikit_learns_figures_and_is_used(result_of, blobs):
    result = result_of("tune=dbscan tune.trials=12", blobs)
    X, best = result.learner.train.X, result.tuner.searches[0].best
    clusters = DBSCAN(
        best.params["outlier.eps"], min_samples=best.params["outlier.min_samples"]
    ).fit_predict(X)
    inside = clusters >= 0
    assert clusters.max() == 5
    assert result.metrics["silhouette"] == pytest.approx(
        silhouette_score(X[inside], clusters[inside]), abs=1e-4
    )
    assert result.metrics["noise_share"] == pytest.approx(1 - inside.mean())
    assert result.metrics["noise_share"] <= 0.15
    assert result.learner.kept[inside].all()
    assert 0 < result.metrics["n_outliers"] <= (~inside).sum()


@pytest.mark.parametrize(
    ("low", "high", "advice"),
    [(0.0001, 0.0002, "raise outlier.search.eps.high"), (5, 6, "lower outlier.search.eps.low")],
)
def test_with_no_feasible_trial_the_bound_to_widen_is_named(result_of, blobs, low, high, advice):
    text = f"tune=dbscan tune.trials=3 outlier.search.eps={{low:{low},high:{high}}}"
    result = result_of(text, blobs)
    (notice,) = result.tuner.notices
    assert advice in notice
    assert result.metrics == result_of("outlier=dbscan", blobs).metrics


def test_a_table_that_is_one_cloud_goes_on_with_the_untuned_radius(result_of, table):
    X = np.random.default_rng(0).normal(size=(500, 6))
    cloud = replace(table, features=pd.DataFrame(X, columns=table.features.columns))
    result = result_of("tune=dbscan tune.trials=6", cloud)
    assert "one cloud" in result.tuner.notices[0]
    assert result.metrics == result_of("outlier=dbscan", cloud).metrics


def test_figures_notices_and_searches_are_those_of_the_last_fit(result_of, table):
    asked = "query=diverse query.random_share=0.9 budget=60 query.rounds=2"
    result = result_of(f"tune=all tune.trials=3 ssl_method=ctl_vote labels=4 {asked}")
    assert [notice.split()[1] for notice in result.tuner.notices] == ["dbscan"]
    last = Tuner(result.tuner.recipe, Studies())
    untuned = replace(
        result.learner, ssl_method=last.recipe.ssl_method, classifier=last.recipe.classifier
    )
    last.weights(last.clusters(untuned, result.labels), result.labels)
    assert result.tuner.searches == last.searches
    assert result.metrics.items() >= last.figures.items()
    assert result.metrics["silhouette"] == result.metrics["birch_silhouette"]


def test_the_birch_search_finds_the_number_of_blobs(result_of, blobs):
    result = result_of("tune=birch ssl_method=ctl_vote tune.trials=20", blobs)
    assert result.learner.ssl_method["n_clusters"] == 6
    assert result.metrics["birch_homogeneity"] == pytest.approx(1)
    assert result.metrics["silhouette"] > 0.7


def test_a_trials_value_is_scikit_learns_cross_validated_f1(result_of, recipe_of, table):
    text = "tune=c tune.trials=4 ssl_method=none"
    result, labels = result_of(text), observed(table, recipe_of(text))
    X, y = result.learner.train.X[labels.labeled], labels.codes[labels.labeled]
    fold_of = np.zeros(len(labels.codes))
    for number, fold in enumerate(folds_of(labels, 3, seed=0)):
        fold_of[fold] = number
    folds = PredefinedSplit(fold_of[labels.labeled])
    for trial in result.tuner.searches[0].trials:
        model = LinearSVC(C=trial.params["classifier.C"], class_weight="balanced", tol=1e-3)
        assert trial.value == pytest.approx(f1_score(y, cross_val_predict(model, X, y, cv=folds)))


def test_a_validation_label_is_hidden_from_the_method(result_of, recipe_of, table):
    text = "ssl_method=labelprop classifier=tree classifier.max_depth=null"
    learner, labels = result_of(text).learner, observed(table, recipe_of(text))
    folds = folds_of(labels, 3, seed=0)
    flipped = labels.with_answers(folds[0], 1 - labels.codes[folds[0]], np.ones(len(folds[0])))
    before, after = (out_of_fold(learner, given, folds).predicted for given in (labels, flipped))
    np.testing.assert_array_equal(before[: len(folds[0])], after[: len(folds[0])])
    assert (before != after).any()


def test_method_and_classifier_are_searched_together(result_of):
    result = result_of("tune=c tune.trials=8 classifier=logreg")
    run, baseline = result.tuner.searches
    assert set(baseline.space) == {"classifier.C", "classifier.l1_ratio"}
    assert set(run.space) == {*baseline.space, "ssl_method.lam", "ssl_method.lam_unlabeled"}
    assert {trial.params["classifier.l1_ratio"] for trial in run.trials} == {0, 1}
    assert result.learner.ssl_method["lam"] == run.best.params["ssl_method.lam"]
    assert run.best.params["classifier.C"] == result.fitted.estimator.C


def test_users_add_a_range_for_any_setting(result_of):
    result = result_of(
        "tune=c tune.trials=3 ssl_method=labelprop classifier=perceptron "
        "+ssl_method.search.k={low:2,high:4}"
    )
    assert result.learner.ssl_method["k"] in (2, 3, 4)


def test_searches_that_cannot_run_are_skipped_with_a_notice(result_of):
    result = result_of("tune=all labels=4")
    assert [notice.split()[1] for notice in result.tuner.notices] == ["dbscan", "birch", "c"]
    assert result.metrics == result_of("labels=4").metrics


def test_among_all_searches_an_infeasible_one_is_a_notice(result_of):
    result = result_of("tune=all tune.trials=2 outlier=dbscan tune.max_noise=0")
    assert "No DBSCAN trial was feasible" in result.tuner.notices[0]
    assert result.tuner.searches[-1].best is not None
