"""Paired tests between runs of the same seed."""

import pandas as pd

from ssl_exp.evaluation.jackknife import from_text, variance_of
from ssl_exp.report.names import AXES, without
from ssl_exp.report.statistics import paired_tests


def gain_tests(
    runs: pd.DataFrame, gain: pd.Series, variance: pd.Series | float, family: pd.Series
) -> pd.DataFrame:
    """`paired_tests` of a gain for each of `runs`, by `config`. `family` is indexed by that."""
    pairs = runs[["labeled_share"]].assign(
        comparison=runs["config"], family=runs["config"].map(family), gain=gain, variance=variance
    )
    # On fixed test rows, the variance between seeds says nothing of that over test rows.
    on_fixed_rows = pairs["variance"].notna().astype(float)
    pairs["test_share"] = runs["test_share"].mask(runs["fixed_test"], on_fixed_rows)
    return paired_tests(pairs)


def against(finished: pd.DataFrame, rival: pd.Series, family: pd.Series) -> pd.DataFrame:
    """The test of each configuration in `rival`'s index against the one that it names."""
    columns = ["config", "seed", "metrics.test_score", "tags.ssl_exp.jackknife"]
    theirs = finished[columns].set_axis(["rival", "seed", "their_score", "their_jackknife"], axis=1)
    runs = finished[[*columns, "test_share", "labeled_share", "fixed_test"]]
    runs = runs.join(rival.rename("rival"), on="config", how="inner").merge(theirs)
    ours, others = (
        from_text(runs[name].fillna("").tolist()) for name in (columns[3], "their_jackknife")
    )
    gain = runs["metrics.test_score"] - runs["their_score"]
    return gain_tests(runs, gain, pd.Series(variance_of(ours - others)), family)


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
