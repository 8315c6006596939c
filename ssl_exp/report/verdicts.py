"""A row per configuration: its means over the seeds, and its verdict."""

import pandas as pd

from ssl_exp.report.names import AXES, BASELINE, SETTING, without
from ssl_exp.report.runs import METRICS
from ssl_exp.report.statistics import HELPS, MARGIN, judge

_USUAL_OVERLAP = 3 / 7


def summarize(finished: pd.DataFrame) -> pd.DataFrame:
    """Means and verdicts, indexed by configuration, from the most labels to the fewest.

    Beside the axes, the metrics and the columns of `judge`, a row has `runs`, `f1_spread`,
    `latest` (start time), `overrides`, `fixed_test`, `shift` (a gain in F1 alone), the
    `best_classifier` on the same labels alone with its `best_baseline_f1`, and the bare option's
    name under `option.<axis>`. The baseline's rows have no verdict.
    """
    seeds = finished.groupby("config")
    last = finished.drop_duplicates("config", keep="last").set_index("config")
    means = seeds[[f"metrics.{name}" for name in METRICS]].mean().set_axis(METRICS, axis=1)
    summary = last[AXES].join(means)
    summary["runs"] = seeds.size()
    summary["f1_spread"] = seeds["metrics.test_f1"].std()
    summary["latest"] = last["start_time"]
    summary["overrides"] = last["tags.ssl_exp.overrides"]
    summary["fraction"] = pd.to_numeric(last.get("params.fraction"))
    for axis in ("dataset", "outlier", "query", "ssl_method", "classifier"):
        summary[f"option.{axis}"] = last[f"params.{axis}"]
    summary["fixed_test"] = last.get("params.dataset.split") == "ordered"
    overlap = (summary["n_test"] / summary["n_train"]).fillna(_USUAL_OVERLAP)
    summary["overlap"] = overlap.mask(summary["fixed_test"], 0.0)

    tested = finished[finished["params.ssl_method"] != BASELINE]
    setting = summary.groupby(SETTING).ngroup()
    summary = summary.join(
        judge(tested["metrics.gain_f1"], tested["config"], summary["overlap"], setting)
    )
    ranks_no_better = summary["gain_average_precision"] < (summary["gain"] / 2).clip(upper=MARGIN)
    summary["shift"] = (summary["verdict"] == HELPS) & ranks_no_better
    rivals = summary.sort_values("baseline_f1", na_position="first").groupby(
        without(SETTING, "classifier")
    )
    summary["best_classifier"] = rivals["classifier"].transform("last")
    summary["best_baseline_f1"] = rivals["baseline_f1"].transform("last")
    return summary.sort_values(["dataset", "fraction", "amount", "ssl_method", "classifier"])


def contrast(
    finished: pd.DataFrame, summary: pd.DataFrame, axis: str, reference: str
) -> pd.DataFrame:
    """Test F1 against that of the same seed with the option `reference` on one axis.

    Returns the columns of `judge` with the axes, for each configuration that has such a twin.
    Holm's correction applies across the comparisons that share all else but the method.
    """
    rest = without(AXES, axis)
    is_reference = summary[f"option.{axis}"] == reference
    twins = summary[is_reference].sort_values("runs").drop_duplicates(rest, keep="last")
    pairs = summary.loc[~is_reference, rest].reset_index()
    if axis == "outlier":  # The search for outliers goes with their removal.
        pairs["tune"] = pairs["tune"].replace("dbscan", "none")
    pairs = pairs.merge(twins[rest].reset_index(names="twin"))[["config", "twin"]]
    scores = finished[["config", "seed", "metrics.test_f1"]]
    theirs = scores.set_axis(["twin", "seed", "reference"], axis=1)
    seeds = pairs.merge(scores).merge(theirs)
    family = summary.groupby(without(rest, "ssl_method")).ngroup()
    differences = seeds["metrics.test_f1"] - seeds["reference"]
    tests = judge(differences, seeds["config"], summary["overlap"], family)
    kept = summary.drop(columns=tests.columns).assign(shift=False)
    return kept.join(tests, how="inner")
