import re

import pandas as pd
import pytest

from benchmarks.report import METHODS, MadeUpStore, made_up_runs
from ssl_exp.errors import InputError
from ssl_exp.report import figures
from ssl_exp.report.files import write_report
from ssl_exp.report.report import Report
from ssl_exp.report.terminal import brief
from ssl_exp.report.text_table import Cell, TextTable, as_latex, as_markdown


def series(store, chosen, steps, values):
    """The values of each chosen run are `values(seed)`."""
    runs = store.runs[chosen]
    points = [
        (run_id, *point)
        for run_id, seed in zip(runs["run_id"], runs["params.seed"], strict=True)
        for point in zip(steps, values(int(seed)), strict=True)
    ]
    return pd.DataFrame(points, columns=["run_id", "step", "value"])


@pytest.fixture
def store():
    grid = {"ssl_method": METHODS[:6], "fraction": [0.6, 0.85], "experiment": ["thesis"]}
    store = MadeUpStore(
        made_up_runs(grid | {"outlier": ["none", "dbscan"], "dataset": ["bank"]}),
        made_up_runs(grid | {"dataset": ["digits"], "fraction": [0.85]}),
        made_up_runs(grid | {"classifier": ["auto"]}, range(2)),
        made_up_runs(grid | {"query": ["random", "diverse"], "budget": [20]}, range(2)),
    )
    queried, auto = store.runs["params.query"] != "none", store.runs["params.classifier"] == "auto"
    store.named_series = {
        "round_test_f1": series(store, queried, [0, 10, 20], lambda s: [0.4, 0.5, 0.6 + s / 10]),
        "calibration_confidence": series(store, auto, [9], lambda seed: [0.9]),
        "calibration_accuracy": series(store, auto, [9], lambda seed: [[1.0], [0.6]][seed]),
        "calibration_count": series(store, auto, [9], lambda seed: [[30], [10]][seed]),
    }
    store.runs.loc[10, "tags.ssl_exp.silhouette"] = "silhouette.json"
    found = {"clustering": "DBSCAN", "mean": 0.4, "noise_share": 0.1}
    store.artifacts[store.runs["run_id"][10], "silhouette.json"] = found | {
        "clusters": [[-0.1, 0.5, 0.7], [0.5]]
    }
    return store


def test_a_rich_experiment_gets_every_plot_on_one_self_contained_page(store, tmp_path):
    page = write_report(Report(store, "test"), tmp_path).read_text(encoding="utf-8")
    plots = {path.stem for path in (tmp_path / "plots").glob("*.png")}
    for name in plots:
        assert b"/Subtype /Type3" not in (tmp_path / "plots" / f"{name}.pdf").read_bytes()
    assert {name.removesuffix("-2") for name in plots} == {
        *("labels", "classifiers", "queries", "rounds", "outliers", "silhouette"),
        *("calibration", "time", "ranks", "replication"),
    }
    assert page.count("data:image/png") == len(plots)
    assert not re.search(r'(src|href)="(?!data:|#)|<script|url\(|>nan<', page)
    assert all(f'id="{name}"' in page for name in re.findall(r'href="#(\w+)"', page))
    results = pd.read_csv(tmp_path / "results.csv")
    assert list(results["test_score"]) == pytest.approx(list(store.runs["metrics.test_score"]))


def test_curves_are_means_over_seeds_and_calibration_pools_their_rows(store, monkeypatch):
    monkeypatch.setattr(figures, "as_files", lambda draw, *arguments: arguments)
    report = Report(store, "test")
    rounds = report.figures.rounds(report.front[0])
    points = rounds.files[0]
    curve = points[(points["line"] == "random") & (points["ssl_method"] == "l2tsvm")]
    assert list(curve["n_labeled"]) == [3201, 3211, 3221]
    assert list(curve["mean"]) == pytest.approx([0.4, 0.5, 0.65])
    assert list(curve["deviation"]) == pytest.approx([0, 0, 0.1 / 2**0.5])
    assert rounds.table.rows[0][1].text == "0.512 ± 0.018"  # the areas are 0.5 and 0.525
    bins = report.figures.calibration(report.front[0]).files
    assert [list(part) for part in bins] == [[0.9], [0.9], [40]]


def test_a_lost_artifact_costs_only_its_plot(store, monkeypatch):
    def lost(run_id, name):
        raise InputError("gone")

    monkeypatch.setattr(store, "read_json", lost)
    report = Report(store, "test")
    assert report.figures.silhouette(report.front[0]) is None
    assert "cannot be read" in report.figures.notices[0]


@pytest.mark.parametrize("method", ["none", "l2tsvm"])
@pytest.mark.parametrize("absent", [[], ["ceiling_score", "gain_average_precision", "seconds"]])
def test_one_run_is_enough_whatever_metrics_it_lacks(method, absent, tmp_path):
    runs = made_up_runs({"ssl_method": [method]}, [0])
    report = Report(MadeUpStore(runs.drop(columns=[f"metrics.{name}" for name in absent])), "test")
    page = write_report(report, tmp_path).read_text(encoding="utf-8")
    assert "verdict" in report.headline
    assert not re.search(r"\bnan\b", brief(report) + re.sub(r"base64,[^\"]*", "", page))


def test_names_stay_text_everywhere(tmp_path):
    name = "=<script>$\\input{x}$|"
    grid = {"dataset.target": [name, "\x1b[2J"], "ssl_method": [name, "l2tsvm"]}
    report = Report(MadeUpStore(made_up_runs(grid, [0])), name)
    write_report(report, tmp_path)
    page, markdown, latex = (
        (tmp_path / file).read_text(encoding="utf-8")
        for file in ("report.html", "tables.md", "tables.tex")
    )
    assert "<script" not in page and "&lt;script&gt;" in page
    assert "<script>" not in markdown and r"\<script\>" in markdown
    assert r"\input" not in latex and r"\textbackslash{}input\{x\}" in latex
    assert "\x1b" not in brief(report)
    for file in ("results.csv", "verdicts.csv"):
        assert set(pd.read_csv(tmp_path / file)["ssl_method"]) == {f"'{name}", "l2tsvm"}


def test_a_table_in_markdown_and_latex():
    table = TextTable("85%", ["a_b", "_n_"], [[Cell("[x]|y"), Cell("-5", detail="a&b")]], "lr")
    assert as_markdown(table).splitlines()[2:] == [
        r"| a_b | \_n\_ |",
        "| :-- | --: |",
        r"| \[x\]\|y | -5 (a\&b) |",
    ]
    assert r"\caption{85\%.}" in as_latex(table)
    assert r"{[}x{]}\textbar{}y & $-$5 (a\&b) \\" in as_latex(table)
