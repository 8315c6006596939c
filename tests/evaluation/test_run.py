from dataclasses import replace

import numpy as np
import pytest
from sklearn.cluster import DBSCAN
from sklearn.metrics import average_precision_score, f1_score
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import LinearSVC

from ssl_exp import LabelPropagation
from ssl_exp.data.table import load_table
from ssl_exp.errors import InputError
from ssl_exp.evaluation.splits import partition


def test_a_run_equals_the_same_steps_written_plainly(result_of, recipe_of, table):
    text = "ssl_method=labelprop outlier=dbscan outlier.eps=0.2 outlier.min_samples=5"
    rows = partition(table, recipe_of(text).sampling)
    scaler = MinMaxScaler().fit(table.features.iloc[rows.train])
    X, X_test = (scaler.transform(table.features.iloc[part]) for part in (rows.train, rows.test))
    y, y_test = table.codes[rows.train], table.codes[rows.test]
    labeled = np.isin(np.arange(len(y)), rows.observed)
    kept = labeled | (DBSCAN(eps=0.2, min_samples=5).fit_predict(X) >= 0)
    inferred = LabelPropagation().fit(X[kept], np.where(labeled, y, -1)[kept]).transduction_
    hidden = ~labeled[kept]

    def scores(features, codes):
        model = LinearSVC(class_weight="balanced", tol=1e-3).fit(features, codes)
        area = average_precision_score(y_test, model.decision_function(X_test))
        return f1_score(y_test, model.predict(X_test)), area

    ours, baseline = scores(X[kept], inferred), scores(X[labeled], y[labeled])
    expected = {
        "test_f1": ours[0],
        "baseline_f1": baseline[0],
        "gain_f1": ours[0] - baseline[0],
        "gain_average_precision": ours[1] - baseline[1],
        "ceiling_f1": scores(X, y)[0],
        "hidden_label_f1": f1_score(y[kept][hidden], inferred[hidden]),
        "train_label_f1": f1_score(y[kept], inferred),
        "n_outliers": (~kept).sum(),
        "n_labeled": 52,
    }
    assert expected["n_outliers"] > 0
    found = result_of(text).metrics
    assert {name: found[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("query", ["informative", "representative", "hybrid", "random", "diverse"])
@pytest.mark.parametrize("method", ["none", "l2tsvm"])
def test_exactly_the_budget_is_spent_in_rounds(result_of, query, method):
    result = result_of(f"query={query} ssl_method={method} labels=20 budget=11 query.rounds=3")
    assert (result.metrics["n_queried"], result.metrics["n_labeled"]) == (11, 31)
    curve = result.series["round_test_f1"]
    assert [step for step, _ in curve] == [0, 4, 8, 11]
    assert curve[0][1] == result_of(f"ssl_method={method} labels=20").metrics["test_f1"]
    assert curve[-1][1] == result.metrics["test_f1"]


def test_querying_every_row_reaches_the_ceiling(result_of):
    found = result_of("query=random labels=50 budget=300").metrics
    assert found["test_f1"] == found["baseline_f1"] == found["ceiling_f1"]
    assert "hidden_label_f1" not in found


def test_blank_rows_join_the_pool_but_are_never_queried(result_of, table):
    blank = replace(table, codes=np.where(np.arange(500) < 400, -1, table.codes))
    found = result_of("query=informative labels=20 budget=50", blank).metrics
    assert (found["n_train"], found["n_test"], found["n_labeled"]) == (470, 30, 70)
    assert found["baseline_f1"] == found["ceiling_f1"]


def test_a_class_that_the_training_rows_lack_is_scored_as_missed(result_of, table):
    codes = np.where(np.arange(500) < 450, 2 * table.codes, 1)
    three = replace(table, codes=codes, classes=("a", "late", "c"))
    result = result_of("dataset.split=ordered ssl_method=labelprop", three)
    predicted = result.fitted.predict(result.test.rows.X)
    assert set(predicted) == {0, 2}
    assert result.metrics["test_f1"] == pytest.approx(
        f1_score(codes[350:], predicted, average="macro")
    )


@pytest.mark.parametrize(
    "classifier", ["svm", "logreg", "perceptron", "tree", "forest", "boosting"]
)
def test_every_classifier_learns_ten_classes(result_of, recipe_of, classifier):
    small = " classifier.max_iter=10" if classifier == "boosting" else ""
    text = f"dataset=digits10 ssl_method=labelprop classifier={classifier}{small}"
    found = result_of(text, load_table(recipe_of(text).dataset)).metrics
    assert found["test_f1"] > 0.7
    assert found["test_roc_auc"] > 0.9


def test_views_are_given_by_column_name(result_of):
    by_name = result_of("ssl_method=cotrain ssl_method.views=[[a,c,e],[b,d,f]]").metrics
    assert by_name == result_of("ssl_method=cotrain ssl_method.views=[[0,2,4],[1,3,5]]").metrics
    assert 0 <= by_name["view_disagreement"] <= 1
    with pytest.raises(InputError, match="no column 'z'"):
        result_of("ssl_method=cotrain ssl_method.views=[[a],[z]]")


@pytest.mark.parametrize(
    ("positives", "part"), [(slice(100), "test"), (slice(400, 500), "training")]
)
def test_an_ordered_split_of_a_table_sorted_by_class_is_refused(result_of, table, positives, part):
    codes = np.zeros(500, np.intp)
    codes[positives] = 1
    with pytest.raises(InputError, match=f"{part} rows hold only one class"):
        result_of("dataset.split=ordered", replace(table, codes=codes))
