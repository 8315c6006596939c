"""From the store's table to the runs that count."""

from dataclasses import dataclass

import pandas as pd

from ssl_exp.config.recipe import TEST_SHARE
from ssl_exp.errors import InputError
from ssl_exp.report.names import name_axes

_TAGS = ["kind", "identity", "data_hash", "code_hash", "version", "error", "overrides"]
_TAGS += ["package_hash", "silhouette"]
_TAGS += [f"jackknife.{whose}" for whose in ("test", "baseline", "labeled_only", "auto")]
_PARAMS = ["fraction", "metric", "metric._target_", "metric.greater_is_better"]
_PARAMS += ["dataset.split"]
_SCORED = ("test", "baseline", "ceiling", "gain")
METRICS = [f"{of}_{name}" for name in ("score", "f1") for of in _SCORED]
METRICS += ["labeled_only_score", "auto_score"]
METRICS += ["gain_variance", "gain_average_precision", "test_precision", "test_recall"]
METRICS += ["train_label_f1", "n_labeled", "n_queried", "n_train", "n_test", "n_known", "n_classes"]
METRICS += ["seconds"]


@dataclass(frozen=True)
class Runs:
    """An experiment's runs.

    Attributes
    ----------
    finished, failed : DataFrame
        A row per run, with its name on each axis, `seed`, and `config`: a number that runs share
        if they differ in the seed alone. A failed run has its `error`, and a finished one its
        `test_share`, `labeled_share` and `fixed_test`. The store's columns keep their prefixes.
    repeats : int
        How many finished runs were left out because a later one repeats them.
    """

    finished: pd.DataFrame
    failed: pd.DataFrame
    repeats: int

    def plain_table(self) -> pd.DataFrame:
        """The finished runs with their parameters and metrics under their own names."""
        params = sorted(self.finished.filter(regex=r"^params\."), key=lambda c: (c.count("."), c))
        metrics = sorted(self.finished.filter(regex=r"^metrics\."))
        tags = [f"tags.ssl_exp.{tag}" for tag in ("data_hash", "code_hash", "version")]
        table = self.finished[["run_id", *params, *metrics, *tags]].dropna(axis=1, how="all")
        table.columns = table.columns.str.replace(
            r"^(params|metrics|tags\.ssl_exp)\.", "", regex=True
        )
        return table


def select_runs(results: pd.DataFrame) -> Runs:
    """Keep the latest finished copy of each run, and the failures that nothing has made good."""
    tags = [f"tags.ssl_exp.{tag}" for tag in _TAGS]
    wanted = [
        *tags,
        *(f"params.{name}" for name in _PARAMS),
        *(f"metrics.{name}" for name in METRICS),
    ]
    runs = results.reindex(columns=results.columns.union(wanted, sort=False))
    runs = runs.astype(dict.fromkeys(tags, str))
    runs = runs[runs["tags.ssl_exp.kind"] == "run"]
    if runs.empty:
        raise InputError(
            "There are no runs to report on. Make some first, with the same tracking settings: "
            'ssl-exp -m ssl_method=l2tsvm,labelprop "seed=range(10)"'
        )
    runs = runs.sort_values("start_time", kind="stable", ignore_index=True).copy()
    first_release = runs["params.metric"].isna()  # it knew no other metric than F1
    for of in _SCORED:
        runs.loc[first_release, f"metrics.{of}_score"] = runs[f"metrics.{of}_f1"]
    params = runs.filter(regex=r"^params\.(?!best\.|seed$|ceiling$)").dropna(axis=1, how="all")
    settings = params.fillna("").astype(str).rename(columns=lambda c: c.removeprefix("params."))
    hashes = pd.DataFrame(
        {of: runs[f"tags.ssl_exp.{of}_hash"].fillna("") for of in ("data", "code", "package")}
    )
    hashes["package"] = hashes["package"].mask(hashes["package"] == "", hashes["code"])
    runs["seed"] = pd.to_numeric(runs["params.seed"])
    runs["request"] = settings.groupby(list(settings), sort=False).ngroup()
    runs["config"] = runs.groupby(["request", hashes["data"], hashes["code"]], sort=False).ngroup()

    ended = runs["status"] == "FINISHED"
    done = ended & runs["metrics.test_score"].notna()
    unexplained = ended.map({True: "Its test score is undefined.", False: "It did not finish."})
    runs["error"] = runs["tags.ssl_exp.error"].fillna(unexplained)
    finished = runs[done].drop_duplicates(["config", "seed"], keep="last")
    identity = runs["tags.ssl_exp.identity"].fillna(runs["run_id"])
    retried = runs.duplicated(["request", "seed"], keep="last") | identity.isin(identity[done])
    failed = runs[~done & ~retried]
    if finished.empty:
        error = failed["error"].iloc[-1]
        raise InputError(f"No run has a score, so there is nothing to report. The last: {error}")

    first = pd.concat([finished, failed]).drop_duplicates("config").index
    names = name_axes(settings.loc[first], hashes.loc[first])
    names.index = runs.loc[first, "config"]
    repeats = int(done.sum()) - len(finished)
    finished = finished.join(_overlaps(finished)).join(names, on="config")
    return Runs(finished, failed.join(names, on="config"), repeats)


def _overlaps(runs: pd.DataFrame) -> pd.DataFrame:
    """How much seeds have in common. The share of test rows is for runs without a jackknife."""
    n_test, is_fixed = runs["metrics.n_test"], runs["params.dataset.split"] == "ordered"
    n_known = runs["metrics.n_known"].fillna(runs["metrics.n_train"] + n_test)
    return pd.DataFrame(
        {
            # On fixed test rows, the variance between seeds says nothing of that over test rows.
            "test_share": (n_test / n_known).fillna(TEST_SHARE).mask(is_fixed, 0.0),
            "labeled_share": (runs["metrics.n_labeled"] / n_known).fillna(0),
            "fixed_test": is_fixed,
        }
    )
