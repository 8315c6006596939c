"""scikit-learn's own estimators in each place where a user may put one."""

from dataclasses import replace

import pytest
from sklearn.ensemble import IsolationForest

from ssl_exp.evaluation.run import run
from ssl_exp.evaluation.splits import partition
from ssl_exp.tuning.study import Studies
from ssl_exp.tuning.tuner import Tuner

LOGISTIC = {"_target_": "sklearn.linear_model.LogisticRegression"}


def pipeline(*steps):
    return {"_target_": "sklearn.pipeline.make_pipeline", "_args_": list(steps)}


@pytest.fixture
def run_with(recipe_of, table):
    def compute(text="", **components):
        recipe = replace(recipe_of(text), **components)
        return run(table, partition(table, recipe.sampling), recipe, Tuner(recipe, Studies()))

    return compute


def test_self_training_abstains_where_it_gives_no_label(run_with):
    method = {"_target_": "sklearn.semi_supervised.SelfTrainingClassifier", "estimator": LOGISTIC}
    found = run_with(
        "query=informative", ssl_method=method | {"threshold": 0.8, "max_iter": 1}
    ).metrics
    assert 0 < found["n_abstained"] < found["n_train"] - found["n_labeled"]


def test_a_pipeline_that_ends_in_a_method_is_told_which_labels_were_queried(run_with, recipe_of):
    text = "query=informative budget=60"
    nothing = {"_target_": "sklearn.preprocessing.FunctionTransformer"}
    wrapped = pipeline(nothing, recipe_of(text).ssl_method)
    assert run_with(text, ssl_method=wrapped).metrics == run_with(text).metrics


def test_an_outlier_detector_drops_unlabeled_rows(run_with):
    result = run_with("labels=2", outlier={"_target_": "sklearn.ensemble.IsolationForest"})
    flagged = IsolationForest(random_state=0).fit_predict(result.learner.train.X) == -1
    assert result.learner.kept[~flagged].all()
    assert result.metrics["n_outliers"] >= flagged.sum() - 2 > 0


def test_a_pipelines_step_is_tuned_and_values_that_it_refuses_are_infeasible(run_with):
    name = "kneighborsclassifier__n_neighbors"
    result = run_with(
        "tune=c tune.trials=8 ssl_method=none",
        classifier=pipeline({"_target_": "sklearn.neighbors.KNeighborsClassifier"}),
        spaces={"classifier": {name: {"choices": [3, 1000]}}},
    )
    assert None in [trial.value for trial in result.tuner.searches[0].trials]
    assert result.fitted.estimator[-1].n_neighbors == 3
