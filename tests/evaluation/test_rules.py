"""The rules that keep results true, from docs/pipeline.md. The seventh is tested with sweeps."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from ssl_exp.evaluation.splits import partition
from ssl_exp.learning.outliers import dbscan_noise
from ssl_exp.learning.strategies import budget_in_rows
from ssl_exp.learning.validation import folds_of


@pytest.mark.parametrize(
    "text",
    [
        "query=informative budget=20 query.rounds=2",
        "ssl_method=labelprop outlier=dbscan query=hybrid budget=20 classifier=logreg",
        "ssl_method=none query=diverse budget=10 classifier=tree",
        "ssl_method=ctl_svm outlier=dbscan tune=all tune.trials=4 tune.max_noise=0.6",
        "experiment=auto query=random budget=10",
    ],
)
def test_1_hidden_and_test_labels_change_no_prediction(result_of, recipe_of, table, text):
    rows = partition(table, recipe_of(text).sampling)
    honest = result_of(text)
    seen = rows.train[honest.labels.labeled]
    codes = 1 - table.codes
    codes[seen] = table.codes[seen]
    flipped = result_of(text, replace(table, codes=codes), rows)
    assert flipped.metrics["test_f1"] != honest.metrics["test_f1"]
    X = honest.test.rows.X
    for model in ("fitted", "baseline"):
        ours, theirs = getattr(honest, model), getattr(flipped, model)
        np.testing.assert_array_equal(ours.scores(X), theirs.scores(X))
        np.testing.assert_array_equal(ours.predict(X), theirs.predict(X))


def test_2_test_rows_do_not_shape_the_encoding_or_the_model(result_of, recipe_of, table):
    features = table.features.copy()
    features.iloc[partition(table, recipe_of().sampling).test] *= 1000
    usual, stretched = result_of(), result_of(on=replace(table, features=features))
    np.testing.assert_array_equal(usual.learner.train.X, stretched.learner.train.X)
    np.testing.assert_array_equal(usual.fitted.estimator.coef_, stretched.fitted.estimator.coef_)


def test_2_the_baseline_is_tuned_as_a_run_without_a_method_is(result_of):
    text = "tune=c tune.trials=6 classifier.search.C.low=2"
    with_method, alone = result_of(text), result_of(f"{text} ssl_method=none")
    assert with_method.baseline.estimator.C == alone.fitted.estimator.C >= 2
    assert with_method.metrics["baseline_f1"] == alone.metrics["test_f1"]
    assert alone.metrics["gain_f1"] == 0


@pytest.mark.parametrize("hide", ["stratified", "random", "biased"])
def test_3_runs_of_one_seed_are_paired(recipe_of, table, hide):
    sampling = recipe_of(f"dataset.hide={hide}").sampling
    parts = [partition(table, replace(sampling, fraction=f)) for f in (0, 0.4, 0.85, 0.9999)]
    for more, fewer in itertools.pairwise(parts):
        np.testing.assert_array_equal(more.test, fewer.test)
        assert set(fewer.observed) < set(more.observed)
    assert [len(part.observed) for part in parts] == [350, 210, 52, 2]
    assert set(table.codes[parts[-1].train[parts[-1].observed]]) == {0, 1}
    assert set(partition(table, replace(sampling, seed=1)).test) != set(parts[0].test)


def test_3_budgets_round_up():
    assert [budget_in_rows(budget, 100) for budget in (0.001, 0.07, 0.071, 1, 100)] == [
        1,
        7,
        8,
        1,
        100,
    ]


def test_4_abstentions_are_counted_and_not_trained_on(result_of, recipe_of, table):
    text = "ssl_method=harmonic ssl_method.k=1 classifier=tree"
    result = result_of(text)
    labels = result.labels
    inferred = result.learner.infer(labels).codes
    np.testing.assert_array_equal(inferred[labels.labeled], labels.codes[labels.labeled])
    assert result.metrics["n_abstained"] == (inferred == -1).sum() > 0
    assert result.fitted.estimator.tree_.n_node_samples[0] == (inferred != -1).sum()


def test_4_only_the_thesis_overlay_overwrites_labels_or_guesses(result_of, recipe_of, table):
    def changed(text):
        result = result_of(text)
        labels = result.labels
        return (result.learner.infer(labels).codes != labels.codes)[labels.labeled].sum()

    vote = "ssl_method=ctl_vote ssl_method.n_clusters=5"
    assert changed(vote) == 0 < changed(f"{vote} experiment=thesis")
    assert result_of("ssl_method=harmonic experiment=thesis").metrics["n_abstained"] == 0


def test_5_queried_labels_neither_validate_nor_set_the_class_share(result_of, recipe_of, table):
    text = "query=informative budget=100"
    result = result_of(text)
    labels = result.labels
    sampled = labels.labeled & ~labels.queried
    np.testing.assert_array_equal(
        np.sort(np.concatenate(folds_of(labels, 3, 0))), sampled.nonzero()[0]
    )
    share = labels.codes[sampled].mean()
    assert abs(labels.codes[labels.labeled].mean() - share) > 0.03
    inferred = result.learner.infer(labels).codes[~labels.labeled]
    found = labels.codes[labels.queried].sum()
    assert inferred.sum() + found == pytest.approx(share * (~sampled).sum(), abs=1)


def test_6_the_default_radius_follows_the_scale_of_the_data(table):
    X = table.features.to_numpy()
    flags = dbscan_noise(X)
    assert 0 < flags.mean() < 0.1
    np.testing.assert_array_equal(dbscan_noise(1024 * X), flags)
