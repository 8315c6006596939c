"""Paired tests between runs of the same seed."""

import pandas as pd

from ssl_exp.evaluation.jackknife import TAG, from_text, variance_of
from ssl_exp.report.names import AXES, without
from ssl_exp.report.statistics import paired_tests


def columns_of(whose: str) -> list[str]:
    """Those of a score and its jackknife: the run's ("test"), its baseline's or a control's."""
    return [f"metrics.{whose}_score", f"tags.{TAG}{whose}"]


def lead_tests(runs: pd.DataFrame, theirs: pd.DataFrame, family: pd.Series) -> pd.DataFrame:
    """`paired_tests` of each run's lead, by `config`; `family` is indexed by that.

    `theirs` has, for each of the `runs`, the `columns_of` the score to be beaten.
    """
    known = theirs.iloc[:, 0].notna().to_numpy()
    ours, theirs, runs = runs.loc[known, columns_of("test")], theirs[known], runs[known]
    config = runs["config"]
    changes = from_text(ours.iloc[:, 1].fillna("").tolist())
    changes = changes - from_text(theirs.iloc[:, 1].fillna("").tolist())
    pairs = runs[["labeled_share"]].assign(
        comparison=config,
        family=config.map(family),
        gain=ours.iloc[:, 0].to_numpy() - theirs.iloc[:, 0].to_numpy(),
        variance=variance_of(changes),
    )
    shared = _shared(pd.DataFrame(changes, runs.index), pairs["variance"], config)
    return paired_tests(pairs.assign(test_share=config.map(shared).fillna(runs["test_share"])))


def _shared(changes: pd.DataFrame, variance: pd.Series, config: pd.Series) -> pd.Series:
    """The share of the variance over test rows that survives averaging: a mean correlation.

    It is often far below the share of test rows that seeds have in common, since models that were
    given other labels err on other rows.
    """
    means, n_seeds = changes.groupby(config).mean(), config.value_counts()
    of_mean = variance_of(means.to_numpy()) / variance.groupby(config).mean()
    return ((n_seeds * of_mean - 1) / (n_seeds - 1).where(n_seeds > 1)).clip(0, 1)


def against(
    finished: pd.DataFrame, rival: pd.Series, family: pd.Series, whose: str = "test"
) -> pd.DataFrame:
    """The test of each configuration in `rival`'s index against the one that it names."""
    needed = ["config", "seed", "test_share", "labeled_share", *columns_of("test")]
    runs = finished.loc[finished["config"].isin(rival.index), needed]
    theirs = finished[["config", "seed", *columns_of(whose)]].set_index(["config", "seed"])
    return lead_tests(runs, theirs.reindex([runs["config"].map(rival), runs["seed"]]), family)


def with_tests(summary: pd.DataFrame, tests: pd.DataFrame) -> pd.DataFrame:
    """The rows that have one of these tests, with it in place of that against their baseline."""
    return summary.drop(columns=tests.columns).assign(shift=False).join(tests, how="inner")


def contrast(
    finished: pd.DataFrame, summary: pd.DataFrame, axis: str, reference: str
) -> pd.DataFrame:
    """Each configuration against its twin with the option `reference` on one axis, if it has one.

    Holm's correction applies across the comparisons that share all else but the method.
    """
    rest = without(AXES, axis)
    is_reference = summary[f"option.{axis}"] == reference
    twins = summary[is_reference].sort_values("runs").drop_duplicates(rest, keep="last")
    pairs = summary.loc[~is_reference, rest].reset_index()
    if axis == "outlier":  # The search for outliers goes with their removal.
        pairs["tune"] = pairs["tune"].replace("dbscan", "none")
    rival = pairs.merge(twins[rest].reset_index(names="twin")).set_index("config")["twin"]
    family = summary.groupby(without(rest, "ssl_method")).ngroup()
    return with_tests(summary, against(finished, rival, family))


def against_one(
    finished: pd.DataFrame, rows: pd.DataFrame, axis: str, chosen: str | None = None
) -> pd.DataFrame:
    """Each row against the one named `chosen` on an axis; by default, against the best mean.

    Rows are compared if they differ on that axis alone, and Holm's correction applies across them.
    """
    family = rows.groupby(without(AXES, axis)).ngroup()
    leaders = rows.sort_values("test_score", ascending=False, kind="stable")
    leaders = leaders if chosen is None else leaders[leaders[axis] == chosen]
    rival = family.map(leaders.index.to_series().groupby(family).first()).dropna().astype(int)
    return with_tests(rows, against(finished, rival[rival != rival.index], family))
