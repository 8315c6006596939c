import numpy as np
import pytest

from benchmarks.report import MadeUpStore, made_up_runs
from ssl_exp.errors import InputError
from ssl_exp.report.report import Report
from ssl_exp.report.terminal import brief


def report_of(*runs):
    return Report(MadeUpStore(*runs), "test")


def tagged(runs, **tags):
    return runs.assign(**{f"tags.ssl_exp.{name}": value for name, value in tags.items()})


def failed(runs):
    runs = runs.drop(columns=runs.filter(like="metrics.").columns)
    return tagged(runs, error="MemoryError: too large").assign(status="FAILED")


@pytest.mark.parametrize(
    ("column", "axis"),
    [
        ("params.ssl_method.lam", "ssl_method"),
        ("params.classifier.C", "classifier"),
        ("params.dataset.hide", "dataset"),
        ("params.query.rounds", "query"),
        ("params.tune.trials", "tune"),
        ("params.unheard_of", "other"),
        ("params.experiment", "experiment"),
        ("params.labels", "amount"),
        ("tags.ssl_exp.data_hash", "dataset"),
        ("tags.ssl_exp.code_hash", "code"),
    ],
)
def test_runs_that_differ_are_neither_averaged_nor_named_alike(column, axis):
    one = made_up_runs({}, range(5), gain=0.1).assign(**{column: "100"})
    other = made_up_runs({}, range(5, 10), gain=-0.1).assign(**{column: "200"})
    summary = report_of(one, other).summary
    assert sorted(summary["gain"]) == pytest.approx(
        [other["metrics.gain_score"].mean(), one["metrics.gain_score"].mean()]
    )
    assert summary[axis].nunique() == 2


def test_a_name_holds_only_the_settings_that_vary():
    grid = {"ssl_method": ["labelprop"], "ssl_method.k": [3, 7], "ssl_method.alpha": [1]}
    names = report_of(made_up_runs(grid), made_up_runs({})).summary["ssl_method"]
    assert list(names) == ["l2tsvm", "labelprop (k=3)", "labelprop (k=7)"]


def test_the_outcome_of_a_search_is_no_setting():
    runs = made_up_runs({}).assign(**{"params.best.classifier.C": list("0123456789")})
    assert list(report_of(runs).summary["seeds"]) == [10]


def test_a_users_own_method_stands_beside_the_others_and_its_versions_apart():
    own = made_up_runs({"ssl_method": ["mine"]})
    runs = [made_up_runs({}), tagged(own, code_hash="1" * 16), tagged(own, code_hash="2" * 16)]
    [context] = report_of(*(tagged(part, package_hash="c" * 16) for part in runs)).contexts
    assert list(context["ssl_method"]) == ["l2tsvm", "mine #11111111", "mine #22222222"]


def test_a_repeated_run_counts_once_and_the_latest_stands():
    latest = made_up_runs({}, range(3), gain=0.2)
    report = report_of(made_up_runs({}, range(3), gain=0), latest)
    [row] = report.summary.itertuples()
    assert (row.seeds, row.verdict, report.runs.repeats) == (3, "no verdict", 3)
    assert row.gain == pytest.approx(latest["metrics.gain_score"].mean())


def test_trials_and_foreign_runs_are_left_out():
    extra = made_up_runs({}, range(10, 20))
    report = report_of(made_up_runs({}), tagged(extra, kind="trial"), tagged(extra, kind=np.nan))
    assert len(report.runs.finished) == 10


def test_failed_and_missing_runs_are_named():
    labelprop = {"ssl_method": ["labelprop"]}
    runs = [made_up_runs({}), made_up_runs(labelprop, range(7))]
    text = " ".join(brief(report_of(*runs, failed(made_up_runs(labelprop, [7])))).split())
    name = "bank, classifier=svm, 85% hidden, ssl_method=labelprop"
    assert f"1 failed run: {name}, seed 7: MemoryError: too large" in text
    assert f"2 missing runs: {name}, seed 8 and 9" in text


def test_a_great_many_missing_seeds_are_counted():
    runs = [made_up_runs({}, range(500)), made_up_runs({"ssl_method": ["labelprop"]}, [0])]
    assert "10, 11 and 488 more" in " ".join(brief(report_of(*runs)).split())


def test_a_run_without_a_score_is_named():
    unscored = made_up_runs({}, [10]).drop(columns=["metrics.test_score", "metrics.gain_score"])
    assert "seed 10: Its test score is undefined." in " ".join(
        brief(report_of(made_up_runs({}), unscored)).split()
    )


def test_a_later_success_makes_a_failure_good_even_with_mended_code():
    failure = failed(made_up_runs({}, [3]))
    report = report_of(failure, tagged(failure, code_hash="old"), made_up_runs({}))
    assert (report.missing_runs, report.cautions) == ([], [])


def test_a_setting_with_fewer_seeds_misses_nothing():
    queried = made_up_runs({"query": ["random"], "budget": [50]}, range(5))
    assert report_of(made_up_runs({}), queried).missing_runs == []


def test_nothing_to_report_is_a_message():
    with pytest.raises(InputError, match="no runs"):
        report_of(tagged(made_up_runs({}), kind="label"))
    with pytest.raises(InputError, match="MemoryError"):
        report_of(failed(made_up_runs({})))
