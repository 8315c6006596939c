import pytest

from benchmarks.report import MadeUpStore, made_up_runs
from ssl_exp.report.replication import published_tables
from ssl_exp.report.report import Report

THESIS = {"experiment": ["thesis"]}


def test_each_published_figure_meets_its_own_runs():
    plain = made_up_runs(THESIS, range(3))
    queried = made_up_runs(THESIS | {"query": ["hybrid"], "budget": [0.02]}, range(2))
    others = [made_up_runs({}, gain=0.3), made_up_runs(THESIS | {"ssl_method.lam": [1]}, gain=0.3)]
    _, figures = Report(MadeUpStore(plain, queried, *others), "test").thesis
    assert len(figures) == 1224
    measured = figures.dropna(subset="measured").set_index("table")
    assert measured["measured"].to_dict() == pytest.approx(
        {
            "2": plain["metrics.test_f1"].mean(),
            "3": plain["metrics.ceiling_f1"].mean(),
            "4": plain["metrics.train_label_f1"].mean(),
            "9": queried["metrics.test_f1"].mean(),
            "A": queried["metrics.train_label_f1"].mean(),
        }
    )
    assert measured.loc[["2", "3", "4"], "published"].tolist() == [0.61, 0.58, 0.66]
    [line] = published_tables(figures)[0].lines()[1:]
    assert line[:2] == ["l2tsvm", "svm"]
    assert line[-1] == f"{plain['metrics.test_f1'].mean():.2f} (0.61)"
    assert line[-2].startswith("not run")


def test_other_experiments_have_no_such_tables():
    assert Report(MadeUpStore(made_up_runs({})), "test").thesis is None


def test_other_data_is_no_replication():
    report = Report(MadeUpStore(made_up_runs(THESIS | {"dataset": ["digits"]})), "test")
    assert "no replication" in report.sections[-1].intro
