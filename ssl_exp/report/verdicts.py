"""A row per configuration: its means over the seeds, and its verdict."""

import numpy as np
import pandas as pd

from ssl_exp.report.comparisons import against, columns_of, lead_tests
from ssl_exp.report.names import AXES, BASELINE, SETTING, label_counts, score_name, without
from ssl_exp.report.runs import METRICS
from ssl_exp.report.statistics import ALPHA, HELPS, INCONCLUSIVE, MARGIN, NO_VERDICT

#: The method gains as much when it is fitted on the labeled rows alone.
MODEL_EFFECT = "model effect"
#: A clear gain over the baseline, whose controls have not been run.
UNCHECKED = "unchecked gain"
#: Metrics that a mere shift of the decision threshold can raise.
_OF_A_THRESHOLD = ("F1", "accuracy", "balanced accuracy", "MCC", "precision", "recall")


def summarize(finished: pd.DataFrame) -> pd.DataFrame:
    """Means and verdicts, indexed by configuration, from the most labels to the fewest.

    Beside the axes, the metrics and the columns of `paired_tests`, a row has:

    - `runs`, `deviation` (of the score), `latest` (start time), `overrides` and `fixed_test`;
    - `score_name`, `label_counts`, and the bare option's name under `option.<axis>`;
    - `alone`, the baseline's score if all methods share it, as they do if there is a classifier;
    - `own_gain`, over the method on the labeled rows alone, and `shift` (of the threshold);
    - the best `simpler` classifier on the labels alone, its `simpler_score`, and `beats_simpler`;
    - `lacks`, the control that its verdict or recommendation turns on and that was not run.

    The baseline's rows have no verdict.
    """
    summary = _means(finished)
    setting = summary.groupby(SETTING).ngroup()
    runs = finished[finished["params.ssl_method"] != BASELINE]
    tests = lead_tests(runs, runs[columns_of("baseline")], setting)
    summary = summary.join(tests)
    has_method = summary["option.ssl_method"] != BASELINE
    summary["verdict"] = summary["verdict"].astype("str").fillna(NO_VERDICT).where(has_method)

    runs = runs[runs["config"].isin(tests.index[tests["verdict"] == HELPS])]
    own, over_auto = (
        lead_tests(runs, runs[columns_of(control)], setting).reindex(summary.index)
        for control in ("labeled_only", "auto")
    )
    summary["own_gain"] = own["gain"]
    controlled = np.select(
        [own["p"].isna(), own["verdict"] == HELPS, own["gain"] < summary["gain"] / 2],
        [UNCHECKED, HELPS, MODEL_EFFECT],
        INCONCLUSIVE,
    )
    summary["verdict"] = summary["verdict"].mask(summary["verdict"] == HELPS, controlled)
    summary["shift"] = (
        summary["verdict"].isin([HELPS, UNCHECKED])
        & summary["score_name"].str.removeprefix("macro ").isin(_OF_A_THRESHOLD)
        & (summary["gain_average_precision"] < (summary["gain"] / 2).clip(upper=MARGIN))
    )
    summary = summary.join(_simpler(finished, runs, summary, over_auto, setting))
    is_best = summary["test_score"] == summary.groupby(setting)["test_score"].transform("max")
    may_be_used = (summary["verdict"] == HELPS) & is_best & (summary["simpler"] == "auto")
    summary["lacks"] = np.select(
        [summary["shift"], summary["verdict"] == UNCHECKED, may_be_used & over_auto["p"].isna()],
        ["", "labeled_only", "auto"],
        "",
    )
    return summary.sort_values(["dataset", "fraction", "amount", "ssl_method", "classifier"])


def _means(finished: pd.DataFrame) -> pd.DataFrame:
    seeds = finished.groupby("config")
    last = finished.drop_duplicates("config", keep="last").set_index("config")
    means = seeds[[f"metrics.{name}" for name in METRICS]].mean().set_axis(METRICS, axis=1)
    summary = last[[*AXES, "fixed_test"]].join(means)
    summary["runs"] = seeds.size()
    summary["deviation"] = seeds["metrics.test_score"].std()
    summary["latest"] = last["start_time"]
    summary["overrides"] = last["tags.ssl_exp.overrides"]
    summary["fraction"] = pd.to_numeric(last["params.fraction"])
    for axis in ("dataset", "outlier", "query", "ssl_method", "classifier"):
        summary[f"option.{axis}"] = last[f"params.{axis}"]
    summary["alone"] = summary["baseline_score"].where(summary["option.classifier"] != "none")
    metric = (
        last[["params.metric._target_", "params.metric.greater_is_better"]]
        .astype(object)
        .fillna("")
    )
    names = pd.Series([score_name(*pair) for pair in metric.to_numpy()], last.index)
    summary["score_name"] = names.mask((names == "F1") & (summary["n_classes"] > 2), "macro F1")
    counts = summary[["amount", "n_labeled", "n_queried"]].to_numpy()
    summary["label_counts"] = [label_counts(*row) for row in counts]
    return summary


def _simpler(
    finished: pd.DataFrame,
    gaining: pd.DataFrame,
    summary: pd.DataFrame,
    over_auto: pd.DataFrame,
    setting: pd.Series,
) -> pd.DataFrame:
    """The better of the automatic classifier and the best classifier that was run, each alone."""
    rivals = summary.dropna(subset="alone").sort_values("alone")
    alike = summary.groupby(without(SETTING, "classifier")).ngroup()
    rival = alike.map(rivals.index.to_series().groupby(alike).last())
    best = summary[["classifier", "alone"]].reindex(rival).set_axis(summary.index)
    over_best = against(finished, rival[rival.index.isin(gaining["config"])], setting, "baseline")

    def beats(tests: pd.DataFrame) -> pd.Series:
        return ((tests["gain"] > 0) & (tests["p_holm"] < ALPHA)).reindex(
            summary.index, fill_value=False
        )

    is_other = best["classifier"].notna() & (best["classifier"] != summary["classifier"])
    beats_other = ~is_other | beats(over_best)
    # The one to name is one that was not beaten; of two such, the better.
    other_leads = ~beats_other & (beats(over_auto) | ~(summary["auto_score"] > best["alone"]))
    return pd.DataFrame(
        {
            "simpler": best["classifier"].where(other_leads, "auto"),
            "simpler_score": best["alone"].where(other_leads, summary["auto_score"]),
            "beats_simpler": beats_other & beats(over_auto),
        }
    )
