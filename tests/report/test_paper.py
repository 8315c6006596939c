import numpy as np
import pandas as pd
import pytest

from benchmarks.report import MadeUpStore, made_up_runs
from ssl_exp.errors import InputError
from ssl_exp.report.report import Report
from ssl_exp.report.score_tables import areas
from ssl_exp.report.text_table import as_latex, as_markdown

GAINS = {("a", "l2tsvm"): 0.1, ("a", "em"): -0.1, ("b", "l2tsvm"): 0.05, ("b", "em"): 0.052}


@pytest.fixture
def runs():
    runs = {
        key: made_up_runs({"dataset": key[:1], "ssl_method": key[1:]}, gain=gain)
        for key, gain in (GAINS | {("b", "mincut"): -0.2}).items()
    }
    runs["b", "em"]["metrics.test_score"] += np.resize([0.02, -0.02], 10)
    return runs


def tables_of(runs, compare=None):
    return Report(MadeUpStore(*runs.values()), "test", compare=compare).paper.tables()


def test_methods_by_data_sets_with_the_best_in_bold(runs):
    def text(key, column="test_score"):
        return "{mean:.3f} ± {std:.3f}".format(
            **runs[key][f"metrics.{column}"].agg(["mean", "std"])
        )

    table = tables_of(runs)[0]
    alone = text(("a", "em"), "baseline_score")
    assert as_markdown(table).splitlines()[4:] == [
        "| method | a | b |",
        "| :-- | --: | --: |",
        f"| l2tsvm | **{text(('a', 'l2tsvm'))}** | {text(('b', 'l2tsvm'))} |",
        f"| em | {text(('a', 'em'))} | **{text(('b', 'em'))}** |",
        f"| labels alone | {alone} | {alone} |",
        f"| mincut | n/a | {text(('b', 'mincut'))} |",
    ]
    assert as_latex(table).count(r"\textbf{") == 2


def test_a_chosen_method_is_tested_against_each_rival(runs):
    def texts(table):
        return [[cell.text for cell in row] for row in table.rows]

    assert texts(tables_of(runs)[1]) == [
        ["em", "+0.200*", "-0.002", "1 / 1 / 0"],
        ["mincut", "n/a", "+0.250*", "1 / 0 / 0"],
    ]
    assert texts(tables_of(runs, "em")[1])[0] == ["l2tsvm", "-0.200*", "+0.002", "0 / 1 / 1"]
    with pytest.raises(InputError, match="Did you mean 'l2tsvm'"):
        tables_of(runs, "l2svm")


def test_with_one_method_the_tables_compare_strategies():
    grid = {"labels": [20], "query": ["random", "diverse"], "budget": [30, 80]}
    runs = made_up_runs(grid)
    runs.loc[runs["params.query"] == "diverse", "metrics.test_score"] += 0.1
    scores, rivals = tables_of({"all": runs})
    assert scores.header == ["strategy", "50 labels (30 queried)", "100 labels (80 queried)"]
    assert rivals.title == "diverse against each rival"
    assert rivals.lines()[1][::3] == ["random", "2 / 0 / 0"]


def test_an_area_is_the_mean_height_of_a_whole_curve():
    x, y = np.array([10, 20, 100]), np.array([0.5, 0.7, 0.8])
    curves = [pd.DataFrame({"n_labeled": x, "score": y, "seed": seed}) for seed in range(3)]
    found = areas(pd.concat(curves, ignore_index=True)[:-1].assign(line="a", column="b"))
    assert found["score"].tolist() == pytest.approx([np.trapezoid(y, x) / 90] * 2)
