import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.report import METHODS, MadeUpStore, made_up_runs
from ssl_exp.report.comparisons import contrast
from ssl_exp.report.report import Report
from ssl_exp.report.terminal import brief

WOBBLE = np.resize([0.02, -0.02], 10)


def report_of(*runs, arguments=()):
    return Report(MadeUpStore(*runs), "test", arguments)


def words(report):
    return " ".join(brief(report).split())


@pytest.mark.parametrize(
    ("gain", "headline", "phrase"),
    [
        (0.1, "The unlabeled rows help", "Use l2tsvm"),
        (-0.1, "The unlabeled rows hurt", "l2tsvm hurts"),
        (0, "No clear evidence that the unlabeled rows help", "could detect"),
    ],
)
def test_the_answer_comes_first(gain, headline, phrase):
    text = words(report_of(made_up_runs({"ssl_method": ["none", "l2tsvm"]}, gain=gain)))
    assert text.startswith(f"{headline}.")
    assert phrase in text
    assert "seed=range" not in text


def test_the_baseline_gets_no_verdict_and_costs_no_power():
    summary = report_of(made_up_runs({"ssl_method": ["none", "l2tsvm"]})).summary
    method, baseline = summary.itertuples()
    assert pd.isna(baseline.verdict)
    assert method.p_holm == method.p


def test_a_gain_in_f1_alone_is_a_shift_of_the_threshold():
    runs = made_up_runs({}, gain=0.1).assign(**{"metrics.gain_average_precision": 0.001})
    text = words(report_of(runs))
    assert "a shift of the threshold" in text
    assert "Use l2tsvm" not in text


def test_help_for_a_weak_classifier_is_set_against_a_strong_one():
    weak = made_up_runs({"classifier": ["perceptron"]}, gain=0.1)
    weak[[f"metrics.{of}_score" for of in ("test", "baseline", "labeled_only", "auto")]] -= 0.3
    report = report_of(weak, made_up_runs({}, gain=0))
    assert report.front[0]["classifier"].iloc[0] == "svm"
    assert "but classifier=svm reaches" in words(report)


def of_first_release(runs):
    return runs.drop(columns=runs.filter(regex=r"_score$|_variance$|jackknife|\.metric$").columns)


def test_luck_that_all_seeds_share_is_not_averaged_away():
    runs = made_up_runs({"dataset.split": ["ordered"]})
    changes = np.resize([0.002, -0.002], 20)
    runs["tags.ssl_exp.jackknife.test"] = " ".join(map(str, changes))
    gains, [row] = runs["metrics.gain_score"], report_of(runs).summary.itertuples()
    variance = gains.var() * (1 / 10 + 3201 / (30488 - 3201)) + 19 * 0.002**2
    assert row.high - row.gain == pytest.approx(stats.t.ppf(0.975, 9) * variance**0.5)


def test_fixed_test_rows_of_the_first_release_give_an_interval_over_the_hiding_and_say_so():
    runs = of_first_release(made_up_runs({"dataset.split": ["ordered"]}))
    report = report_of(runs)
    expected = stats.ttest_1samp(runs["metrics.gain_f1"], 0).confidence_interval()
    assert tuple(report.summary[["low", "high"]].iloc[0]) == pytest.approx(expected)
    assert "the hiding of labels only" in words(report)


def test_a_gain_without_controls_is_no_help_yet():
    report = report_of(of_first_release(made_up_runs({}, range(12), gain=0.1)))
    assert report.summary["verdict"].tolist() == ["unchecked gain"]
    assert "controls have not been run" in report.headline
    assert 'ssl-exp -m "seed=range(12)"' in brief(report)


@pytest.mark.parametrize(
    ("control", "share", "verdict", "phrase"),
    [
        ("labeled_only", 1, "model effect", "when it is fitted on the labeled rows alone"),
        ("auto", 1.3, "helps", "on the labels alone: prefer that"),
        ("auto", 0.95, "helps", "on the labels alone, not clearly less"),
    ],
)
def test_a_control_that_does_as_well_ends_the_recommendation(control, share, verdict, phrase):
    runs = made_up_runs({}, gain=0.1)
    runs[f"metrics.{control}_score"] += share * runs["metrics.gain_score"] + WOBBLE
    report = report_of(runs)
    assert report.summary["verdict"].tolist() == [verdict]
    assert phrase in words(report)
    assert "Use " not in words(report)


def test_a_control_is_wanted_only_where_the_verdict_turns_on_it():
    gains = {"l2tsvm": 0.2, "labelprop": 0.1, "harmonic": 0, "ctl_svm": 0.15, "ctl_tree": 0.12}
    runs = {name: made_up_runs({"ssl_method": [name]}, gain=gain) for name, gain in gains.items()}
    for name in ("harmonic", "ctl_svm", "ctl_tree"):
        del runs[name]["metrics.labeled_only_score"]
    runs["ctl_tree"]["metrics.gain_average_precision"] = 0.0
    report = report_of(*(part.drop(columns="metrics.auto_score") for part in runs.values()))
    lacks = report.summary.set_index("ssl_method")["lacks"]
    assert lacks[lacks != ""].to_dict() == {"l2tsvm": "auto", "ctl_svm": "labeled_only"}
    assert "classifier=auto has not been tried" in words(report)
    assert report.commands == ['ssl-exp -m ssl_method=ctl_svm,l2tsvm "seed=range(10)"']


def test_a_recommendation_names_the_best_mean_and_its_equals():
    gains = {"labelprop": 0.2, "l2tsvm": 0.205, "harmonic": 0.1}
    runs = [made_up_runs({"ssl_method": [name]}, gain=gain) for name, gain in gains.items()]
    runs[0]["metrics.test_score"] += WOBBLE
    [(_, [(_, finding)])] = report_of(*runs).findings
    assert finding.startswith("Use l2tsvm")
    assert "; labelprop cannot be told from it" in finding


def test_strategies_get_their_own_verdict_and_their_labels_are_counted():
    grid = {"ssl_method": ["none"], "labels": [20], "budget": [50]}
    runs = made_up_runs(grid | {"query": ["random", "diverse", "hybrid"]})
    runs.loc[runs["params.query"] != "random", "metrics.test_score"] += 0.1
    runs.loc[runs["params.query"] == "hybrid", "metrics.test_score"] += WOBBLE
    text = words(report_of(runs))
    assert text.startswith("A strategy beats random queries.")
    assert re.search(
        r"70 labels \(50 queried\): Use query=\w+: .*; \w+ cannot be told from it", text
    )


def test_another_metric_is_named_and_never_averaged_with_f1():
    kappa = {"metric": ["mine"], "metric._target_": ["sklearn.metrics.cohen_kappa_score"]}
    text = words(report_of(made_up_runs({}, gain=0.1), made_up_runs(kappa, gain=0.1)))
    assert "raises cohen kappa from" in text
    assert "raises F1 from" in text


def test_many_classes_are_scored_by_macro_f1():
    assert "macro F1" in words(report_of(made_up_runs({}).assign(**{"metrics.n_classes": 10})))


def test_the_newest_code_leads():
    old = made_up_runs({"fraction": [0.4, 0.85]}).assign(**{"tags.ssl_exp.code_hash": "0" * 16})
    report = report_of(old, made_up_runs({}))
    assert report.front[0]["code"].iloc[0] == "cccccccc"
    assert "2 versions of the code" in words(report)


def test_few_seeds_give_one_command_and_no_verdict():
    grid = {"dataset.path": ["'my file.csv'"], "ssl_method": ["l2tsvm", "none"], "labels": [20, 50]}
    report = report_of(made_up_runs(grid, [0]), arguments=["tracking.experiment=x"])
    assert report.headline == "Too few seeds for a verdict"
    assert report.commands == [
        """ssl-exp -m tracking.experiment=x 'dataset.path='"'"'my file.csv'"'"'' """
        'ssl_method=l2tsvm,none labels=20,50 "seed=range(10)"'
    ]
    assert report.commands[0] in brief(report)


def test_the_commands_add_no_configuration():
    runs = [
        made_up_runs({"ssl_method": [method], "fraction": [fraction]}, seeds)
        for method, fraction, seeds in [("a", 0.4, [0]), ("b", 0.6, [0]), ("a", 0.6, range(10))]
    ]
    assert report_of(*runs).commands == [
        'ssl-exp -m ssl_method=a fraction=0.4 "seed=range(10)"',
        'ssl-exp -m ssl_method=b fraction=0.6 "seed=range(10)"',
    ]


def test_a_command_leaves_an_overlay_nothing_to_sweep():
    [command] = report_of(made_up_runs({"experiment": ["thesis"]}, [0])).commands
    assert "outlier=none query=none ssl_method=l2tsvm classifier=svm fraction=0.85" in command


def test_a_large_grid_fits_on_a_screen():
    grid = {"ssl_method": METHODS, "fraction": [0.4, 0.6, 0.85], "outlier": ["none", "dbscan"]}
    text = brief(report_of(made_up_runs(grid | {"classifier": ["svm", "tree"]})))
    assert len(text.splitlines()) < 35
    assert "90 more comparisons" in text


def test_a_strategy_is_paired_with_random_by_seed_and_budget():
    runs = made_up_runs({"query": ["random", "diverse"], "budget": [50, 100]})
    report = report_of(runs.drop(index=0).sample(frac=1, random_state=0))
    tests = contrast(report.runs.finished, report.summary, "query", "random").set_index("budget")
    f1 = runs["metrics.test_score"].to_numpy().reshape(2, 2, 10)
    assert tests.loc["50", "gain"] == pytest.approx((f1[1, 0] - f1[0, 0])[1:].mean())
    assert tests.loc["100", "gain"] == pytest.approx((f1[1, 1] - f1[0, 1]).mean())
    assert tests["seeds"].to_dict() == {"50": 9, "100": 10}
    assert "diverse is clearly better in 0 of 2 comparisons" in words(report)
