"""Which part of a large grid to show first."""

from collections.abc import Sequence

import pandas as pd

from ssl_exp.report.names import AXES, CONTEXT, without

_ROWS_AT_A_GLANCE = 40


def by_prominence(summary: pd.DataFrame) -> list[pd.DataFrame]:
    """The summary cut into contexts, the one that best answers the question first.

    That is one with verdicts, from the newest code, with the fewest optional steps and the most
    comparisons. Among equals it has the strongest baseline, since a gain over a weak classifier
    is no reason to use the unlabeled rows.
    """
    rows = summary.assign(
        judged=summary["p"].notna(),
        tested=summary["verdict"].notna(),
        newest=summary.groupby("code")["latest"].transform("max"),
        plain=(summary[["option.outlier", "option.query", "tune"]] == "none").sum(axis=1),
        context=summary.groupby(CONTEXT).ngroup(),
    )
    merits = rows.groupby("context").agg(
        judged=("judged", "max"),
        tested=("tested", "max"),
        newest=("newest", "max"),
        plain=("plain", "max"),
        size=("plain", "size"),
        baseline=("baseline_score", "median"),
    )
    contexts = dict(list(summary.groupby(rows["context"])))
    return [contexts[key] for key in merits.sort_values(list(merits), ascending=False).index]


def leaders(contexts: list[pd.DataFrame]) -> list[pd.DataFrame]:
    """The first context of each data set."""
    first: dict[str, pd.DataFrame] = {}
    for context in contexts:
        first.setdefault(context["dataset"].iloc[0], context)
    return list(first.values())


def up_front(contexts: list[pd.DataFrame]) -> list[pd.DataFrame]:
    """Every context if they can be taken in at a glance, or else one per data set."""
    few = len(contexts) <= 4 and sum(map(len, contexts)) <= _ROWS_AT_A_GLANCE
    return contexts if few else leaders(contexts)


def nearest_slice(
    rows: pd.DataFrame, leader: pd.DataFrame, free: Sequence[str], varied: str | None = None
) -> pd.DataFrame:
    """Rows that differ on the `free` axes alone; none if no such slice varies on `varied`.

    The slice shares as much as it can with the leading context, then is the largest, and then has
    the fewest labels. It is of the leader's data set unless that axis is free.
    """
    lead = leader.iloc[0]
    if "dataset" not in free:
        rows = rows[rows["dataset"] == lead["dataset"]]
    fixed = without(AXES, *free)
    if varied:
        rows = rows[rows.groupby(fixed)[varied].transform("nunique") > 1]
    if rows.empty:
        return rows
    shared = [axis for axis in fixed if axis in CONTEXT]
    slices = rows.groupby(fixed).ngroup()
    merits = pd.DataFrame(
        {
            "alike": (rows[shared] == lead[shared]).sum(axis=1),
            "size": slices.map(slices.value_counts()),
            "fraction": rows["fraction"].fillna(0),
        }
    )
    return rows[slices == slices[merits.sort_values(list(merits)).index[-1]]]
