import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.report import MadeUpStore, made_up_runs
from ssl_exp.report.ranking import rank_methods, scores_by_dataset
from ssl_exp.report.report import Report


def test_a_clear_order_by_closed_forms():
    lead = np.linspace(0.01, 0.02, 8)
    ranking = rank_methods(pd.DataFrame({"low": 0.5, "high": 0.5 + 2 * lead, "mid": 0.5 + lead}))
    assert list(ranking.ranks.items()) == [("high", 1), ("mid", 2), ("low", 3)]
    assert ranking.friedman == pytest.approx(stats.chi2.sf(8 * (3 - 1), 2))
    assert list(ranking.pairs["p_holm"]) == pytest.approx([3 * 2 / 2**8] * 3)
    assert ranking.alike() == []


def test_a_bar_joins_methods_that_take_turns():
    turns = np.linspace(0.01, 0.02, 9) * (-1) ** np.arange(9)
    ranking = rank_methods(pd.DataFrame({"a": 0.7 + turns, "b": 0.7, "c": 0.5 + turns}))
    assert ranking.alike() == [("a", "b")]


def test_equal_methods_are_alike():
    ranking = rank_methods(pd.DataFrame(0.5, range(6), list("abc")))
    assert (ranking.friedman, ranking.alike()) == (1, [("a", "c")])


def test_each_data_set_counts_once_with_the_methods_that_all_have():
    runs = [
        made_up_runs({"dataset": ["a"], "dataset.hide": ["random", "biased"]}),
        made_up_runs({"dataset": ["b"], "ssl_method": ["l2tsvm", "labelprop"]}),
    ]
    scores = scores_by_dataset(Report(MadeUpStore(*runs), "test").summary)
    assert (len(scores), list(scores)) == (2, ["l2tsvm", "labels alone"])
