import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.model_selection import GridSearchCV, cross_val_score

from ssl_exp import LabelSpreading
from ssl_exp.errors import InputError
from ssl_exp.methods.splitter import LabeledKFold

X, TRUTH = make_blobs(200, 4, centers=3, cluster_std=0.3, random_state=0)
Y = np.where(np.arange(200) < 30, TRUTH, -1)


@pytest.mark.parametrize("y", [Y, np.where(Y < 0, np.nan, Y), np.array(["a", "b", "c", None])[Y]])
def test_unlabeled_rows_are_not_scored_as_a_class(y):
    scores = cross_val_score(LabelSpreading(), X, y, cv=LabeledKFold(), scoring="f1_macro")
    assert scores.tolist() == [1] * 5


def test_grid_search():
    search = GridSearchCV(LabelSpreading(), {"k": [5, 9]}, cv=LabeledKFold(3), scoring="accuracy")
    assert search.fit(X, Y).best_score_ == 1


def test_each_label_is_tested_once_and_every_other_row_trains():
    folds = list(LabeledKFold().split(X, Y))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(30))
    assert all(sorted([*train, *test]) == list(range(200)) for train, test in folds)


def test_a_tested_group_is_left_out_with_its_unlabeled_rows():
    groups = np.array([f"client {row % 20}" for row in range(200)])
    for train, test in LabeledKFold().split(X, Y, groups):
        assert not set(groups[train]) & set(groups[test])


def test_too_few_labels():
    with pytest.raises(InputError, match="only 30 folds"):
        list(LabeledKFold(31).split(X, Y))
