from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import LinearSVC

import ssl_exp
from ssl_exp import LabelSpreading
from ssl_exp.errors import InputError
from ssl_exp.evaluation.splits import partition

FILE = ("dataset=file", "dataset.target=y", "workers=1")


@pytest.fixture
def frame(table):
    return table.features.assign(y=np.array(table.classes)[table.codes])


def encoded(table, rows):
    """The training rows, their labels as a method gets them, and the test rows."""
    scaler = MinMaxScaler().fit(table.features.iloc[rows.train])
    y = np.full(len(rows.train), -1)
    y[rows.observed] = table.codes[rows.train][rows.observed]
    X = scaler.transform(table.features)
    return X[rows.train], y, X[rows.test]


def test_the_test_share_takes_more_or_fewer_of_the_same_rows(recipe_of, table):
    small, usual = (
        partition(table, recipe_of(text).sampling).test for text in ("dataset.test_share=0.1", "")
    )
    assert len(small) == 50
    assert set(small) < set(usual)


def test_a_transductive_run_scores_the_hidden_rows(result_of, recipe_of, table):
    text = "dataset.split=transductive labels=40 ssl_method=labelspread metric=accuracy"
    rows = partition(table, recipe_of(text).sampling)
    X, y, _ = encoded(table, rows)
    hidden, inferred = y == -1, LabelSpreading().fit(X, y).transduction_
    alone = LabelSpreading().fit(X[~hidden], y[~hidden]).predict(X[hidden])
    found = result_of(f"{text} classifier=none").metrics
    assert (found["n_train"], found["n_test"]) == (500, 460)
    assert found["test_score"] == accuracy_score(table.codes[hidden], inferred[hidden])
    assert found["baseline_score"] == accuracy_score(table.codes[hidden], alone)
    assert "ceiling_score" not in found

    svm = LinearSVC(class_weight="balanced", tol=1e-3).fit(X, inferred)
    assert result_of(text).metrics["test_score"] == svm.score(X[hidden], table.codes[hidden])
    assert result_of(f"{text} query=random budget=10").metrics["n_test"] == 450


def test_the_ceiling_can_be_left_out(result_of):
    assert result_of().metrics.keys() - result_of("ceiling=false").metrics.keys() == {
        "ceiling_score",
        "ceiling_f1",
    }


def test_without_a_classifier_the_method_predicts_the_test_rows(result_of, recipe_of, table):
    text = "ssl_method=labelspread classifier=none"
    rows = partition(table, recipe_of(text).sampling)
    X, y, X_test = encoded(table, rows)
    expected = f1_score(table.codes[rows.test], LabelSpreading().fit(X, y).predict(X_test))
    assert result_of(text).metrics["test_f1"] == pytest.approx(expected)


@pytest.mark.parametrize("classifier", ["svm", "none"])
def test_a_cold_start_has_a_score_even_while_it_knows_one_class(result_of, classifier):
    text = f"labels=0 query=informative budget=12 query.rounds=12 classifier={classifier}"
    result = result_of(text)
    assert (result.metrics["n_labeled"], result.metrics["n_queried"]) == (12, 12)
    assert [step for step, _ in result.series["round_test_score"]] == list(range(1, 13))


def test_a_splitter_gives_each_seed_a_fold_and_then_a_new_shuffle(recipe_of, table):
    def tested(settings, seed):
        text = f"dataset.split={{_target_:sklearn.model_selection.StratifiedKFold,{settings}}}"
        return partition(table, replace(recipe_of(text).sampling, seed=seed)).test.tolist()

    def folds(**settings):
        return [
            test.tolist() for _, test in StratifiedKFold(3, **settings).split(*[table.codes] * 2)
        ]

    assert [tested("n_splits:3", seed) for seed in range(3)] == folds()
    shuffled = [tested("n_splits:3,shuffle:true", seed) for seed in range(6)]
    assert shuffled == folds(shuffle=True, random_state=0) + folds(shuffle=True, random_state=1)
    with pytest.raises(InputError, match="n_splits=501"):
        tested("n_splits:501", 0)


def test_further_files_equal_one_file_with_given_splits(workdir, frame, capsys):
    roles = ["labeled"] * 60 + ["unlabeled"] * 240 + ["test"] * 200
    frame.to_csv("all.csv", index=False)
    pd.DataFrame({"first": roles}).to_csv("splits.csv")
    frame[:60].to_csv("labeled.csv", index=False)
    frame[60:300].drop(columns="y").to_csv("more.csv", index=False)
    frame[300:].to_csv("test.csv", index=False)
    given = ssl_exp.run(
        *FILE, "dataset.path=all.csv", "dataset.splits=splits.csv", "seed=0,1", "fraction=0.4,0.6"
    )
    printed = capsys.readouterr().out
    assert "Left out 2 runs: seed picks the split, and splits.csv has only 1" in printed
    assert "fraction is not used here" in printed
    further = ("dataset.unlabeled_path=more.csv", "dataset.test_path=test.csv", "fraction=0")
    apart = ssl_exp.run(*FILE, "dataset.path=labeled.csv", *further)
    names = ["test_score", "baseline_score", "n_labeled", "n_train", "n_test"]
    assert given[names].to_dict("records") == apart[names].to_dict("records")
    assert given[names[2:]].to_numpy().tolist() == [[60, 300, 200]]

    pd.DataFrame({"first": roles[::-1]}).to_csv("splits.csv")
    changed = ssl_exp.run(*FILE, "dataset.path=all.csv", "dataset.splits=splits.csv")
    assert changed["run_id"][0] != given["run_id"][0]


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        (["labeled"] * 499, "has 499 rows, and the table has 500"),
        (["labeled", "unlabled"] * 250, "row 3 .* Did you mean 'unlabeled'"),
        (["labeled"] * 500, "marks 1 rows as labeled or test whose target is blank"),
        (["labeled"] * 499 + ["unlabeled"], "there would be none"),
    ],
)
def test_a_wrong_file_of_splits_is_refused(workdir, frame, roles, message):
    frame.assign(y=frame["y"][:499]).to_csv("all.csv", index=False)
    pd.DataFrame({"split": roles}).to_csv("splits.csv", index=False)
    with pytest.raises(InputError, match=message):
        ssl_exp.run(*FILE, "dataset.path=all.csv", "dataset.splits=splits.csv")


@pytest.mark.parametrize(
    "files",
    [
        ["dataset.path=a.csv,b.csv", "dataset.target=y,label"],
        ["dataset={path:a.csv,target:y},{path:b.csv,target:label}"],
    ],
)
def test_several_files_have_each_their_own_target(workdir, frame, files):
    frame.to_csv("a.csv", index=False)
    frame[:300].rename(columns={"y": "label"}).to_csv("b.csv", index=False)
    runs = ssl_exp.run("dataset=file", *files, "workers=1")
    pairs = runs[["dataset.path", "dataset.target"]].to_numpy().tolist()
    assert pairs == [["a.csv", "y"], ["b.csv", "label"]]
    with pytest.raises(InputError, match="lable"):
        ssl_exp.run("dataset=file", "dataset.path=a.csv,b.csv", "dataset.target=y,lable")


def test_options_that_do_not_apply_are_left_out_or_refused_alone(workdir, capsys):
    lines = (f"{row % 2} {1 + row % 2}:1 {3 + row % 37}:0.{row}" for row in range(1, 200))
    (workdir / "rows.libsvm").write_text("\n".join(lines))
    sweep = (*FILE, "dataset.path=rows.libsvm", "ssl_method=none")
    runs = ssl_exp.run(*sweep, "classifier=svm,boosting,none", "labels=0,20")
    assert runs[["classifier", "labels", "status"]].to_numpy().tolist() == [["svm", 20, "FINISHED"]]
    printed = capsys.readouterr().out
    for reason in ("labels=0 needs a query", "boosting does not take sparse", "nothing would be"):
        assert reason in printed
    with pytest.raises(InputError, match="classifier=boosting does not take sparse"):
        ssl_exp.run(*sweep, "classifier=boosting")


def test_the_closing_table_has_means_over_seeds(workdir, frame, capsys):
    sweep = ("dataset.target=y", "metric=mcc", "classifier.C=0.1,10", "seed=range(3)", "workers=1")
    scores = ssl_exp.run(*sweep, table=frame).groupby("classifier.C")["test_mcc"]
    printed = capsys.readouterr().out
    assert "test MCC" in printed
    assert printed.count("±") == 2
    for mean, deviation in zip(scores.mean(), scores.std(), strict=True):
        assert f"{mean:.3f} ± {deviation:.3f}" in printed


class Broken(ClassifierMixin, BaseEstimator):
    def __init__(self, part="weights"):
        self.part = part

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.coef_ = np.full(X.shape[1], np.nan if self.part == "weights" else 1.0)
        return self

    def decision_function(self, X):
        return X @ self.coef_ * np.nan

    def predict(self, X):
        return (self.decision_function(X) > 0).astype(int)


@pytest.mark.parametrize("part", ["weights", "outputs"])
def test_a_classifier_that_gives_nan_fails_with_the_reason(recipe_of, table, part):
    from ssl_exp.evaluation.run import run
    from ssl_exp.tuning.study import Studies
    from ssl_exp.tuning.tuner import Tuner

    recipe = replace(recipe_of(), classifier={"_target_": f"{__name__}.Broken", "part": part})
    with pytest.raises(InputError, match="Broken gave NaN"):
        run(table, partition(table, recipe.sampling), recipe, Tuner(recipe, Studies()))


def test_the_automatic_classifier_gives_the_same_at_the_end_of_a_pipeline(result_of):
    result = result_of("ssl_method=labelprop query=informative budget=10 metric=accuracy")
    auto = {"_target_": "ssl_exp.AutoClassifier"}
    steps = [{"_target_": "sklearn.preprocessing.FunctionTransformer"}, auto]
    alone, last = (
        replace(result.learner, classifier=classifier).fit(result.labels)
        for classifier in (auto, {"_target_": "sklearn.pipeline.make_pipeline", "_args_": steps})
    )
    X = result.test.rows.X
    np.testing.assert_array_equal(alone.probabilities(X), last.probabilities(X))
    np.testing.assert_array_equal(alone.predict(X), last.predict(X))
