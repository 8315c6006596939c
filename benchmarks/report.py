"""The report: its time on the thesis's grid."""

import itertools
import json
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.harness import Row, cpu_seconds
from ssl_exp.evaluation.jackknife import PARTS, as_text
from ssl_exp.report.files import write_report
from ssl_exp.report.report import Report
from ssl_exp.report.terminal import brief

TRAIN, TEST = 21_341, 9_147
# The paired gain in F1 on the bank data has a standard deviation of 0.01 to 0.015 across seeds.
BANK_NOISE = 0.0125
METHODS = ["none", "l2tsvm", "labelprop", "harmonic", "ctl_vote", "ctl_vote_weighted"]
METHODS += ["ctl_labelprop", "ctl_logreg", "ctl_perceptron", "ctl_svm", "ctl_tree"]
_DEFAULTS = {"dataset": "bank", "outlier": "none", "ssl_method": "l2tsvm", "query": "none"}
_DEFAULTS |= {"budget": "0", "classifier": "svm", "fraction": "0.85", "tune": "none"}
_DEFAULTS |= {"metric": "f1"}


class MadeUpStore:
    """Stands in for the store, with tables of runs that `made_up_runs` gives."""

    def __init__(self, *runs: pd.DataFrame, **series: pd.DataFrame) -> None:
        self.runs = pd.concat(runs, ignore_index=True)
        self.runs["run_id"] = [f"{number:032x}" for number in self.runs.index]
        self.runs["start_time"] = self.runs.index
        self.named_series = series
        self.artifacts: dict[tuple[str, str], Any] = {}

    def results(self) -> pd.DataFrame:
        return self.runs

    def series(self, name: str) -> pd.DataFrame:
        return self.named_series.get(name, pd.DataFrame(columns=["run_id", "step", "value"]))

    def read_json(self, run_id: str, name: str) -> Any:
        return self.artifacts[run_id, name]


def made_up_runs(
    grid: dict[str, list[Any]], seeds: Any = range(10), gain: float | None = None
) -> pd.DataFrame:
    """A run for each point of a grid, with the true gain given, or the method's own."""
    grid = {
        key: [str(value) for value in values] for key, values in {**grid, "seed": seeds}.items()
    }
    typed = pd.DataFrame(itertools.product(*grid.values()), columns=list(grid))
    overrides = [
        json.dumps([f"{k}={v}" for k, v in row.items()]) for row in typed.to_dict("records")
    ]
    params = typed.assign(**{key: value for key, value in _DEFAULTS.items() if key not in grid})
    rng = np.random.default_rng(len(params))
    hidden, budget = params["fraction"].astype(float), params["budget"].astype(float)
    queried = np.ceil(budget.where(budget >= 1, budget * hidden * TRAIN))
    labeled = params.get("labels", (1 - hidden) * TRAIN).astype(float).round() + queried
    baseline = 0.59 - 2 / np.sqrt(labeled) + rng.normal(0, BANK_NOISE, len(params))
    place = params["ssl_method"].map(lambda name: METHODS.index(name) if name in METHODS else 1)
    true_gain = (0.09 - 0.025 * place) * hidden if gain is None else gain
    gains = (true_gain + rng.normal(0, BANK_NOISE, len(params))) * (place > 0)
    scores = {"test": baseline + gains, "baseline": baseline, "gain": gains, "ceiling": 0.6}
    metrics = {f"{of}_{name}": scores[of] for of in scores for name in ("score", "f1")}
    metrics |= {"gain_average_precision": gains, "train_label_f1": 1 - hidden / 2}
    metrics |= {"labeled_only_score": baseline, "auto_score": baseline}
    metrics["gain_variance"] = BANK_NOISE**2
    metrics |= {"test_precision": baseline, "test_recall": baseline, "seconds": 0.2 * (1 + place)}
    metrics |= {"n_labeled": labeled, "n_queried": queried, "n_train": TRAIN, "n_test": TEST}
    tags = {"kind": "run", "data_hash": "d" * 16, "code_hash": "c" * 16, "overrides": overrides}
    own_luck = np.random.default_rng(zlib.crc32(overrides[0].encode()))
    changes = own_luck.normal(0, BANK_NOISE / np.sqrt(PARTS), (len(params), PARTS))
    tags["jackknife.test"] = [as_text(row) for row in changes]
    tags |= {
        f"jackknife.{of}": as_text(0 * changes[0]) for of in ("baseline", "labeled_only", "auto")
    }
    return params.add_prefix("params.").assign(
        status="FINISHED",
        **{f"metrics.{name}": values for name, values in metrics.items()},
        **{f"tags.ssl_exp.{name}": values for name, values in tags.items()},
    )


def thesis_grid() -> MadeUpStore:
    grid: dict[str, list[Any]] = {
        "experiment": ["thesis"],
        "fraction": [0.05, 0.15, 0.4, 0.6, 0.85],
        "outlier": ["none", "dbscan"],
        "ssl_method": METHODS,
        "classifier": ["svm", "logreg", "perceptron", "tree"],
    }
    queries: dict[str, list[Any]] = {"query": ["informative", "representative", "hybrid"]}
    queries["budget"] = [0.02, 0.05, 0.1, 0.2]
    runs = pd.concat([made_up_runs(grid), made_up_runs(grid | queries, seeds=range(5))])
    options = ["dataset", "outlier", "ssl_method", "query", "classifier"]
    settings = {f"params.{o}.key{n}": runs[f"params.{o}"] for o in options for n in range(6)}
    return MadeUpStore(runs.assign(**settings))


def measure() -> Iterator[Row]:
    store = thesis_grid()
    with tempfile.TemporaryDirectory() as folder:

        def whole_report() -> None:
            report = Report(store, "thesis")
            brief(report)
            write_report(report, Path(folder))

        seconds = cpu_seconds(whole_report, repeats=2)
        megabytes = (Path(folder) / "report.html").stat().st_size / 1e6
    measured = f"{seconds:.1f} s; a page of {megabytes:.1f} MB"
    what = f"report on {len(store.runs):,} made-up runs, once read"
    yield Row(what, "", measured, "10 s", seconds <= 10)
