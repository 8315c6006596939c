"""Scores and areas under learning curves, as tables of means over the seeds."""

import numpy as np
import pandas as pd

from ssl_exp.report.names import BASELINE, LABELS_ALONE
from ssl_exp.report.text_table import BEST, Cell, TextTable
from ssl_exp.report.verdict_tables import number

NOT_RUN = Cell("n/a", "muted")


def scores_by_seed(
    finished: pd.DataFrame, rows: pd.DataFrame, axis: str = "ssl_method"
) -> pd.DataFrame:
    """Each run's `line` (its name on `axis`), `column`, `seed`, `n_labeled` and `score`.

    A baseline that the methods share is a line too, whether or not it was run by itself.
    """
    metrics = {f"metrics.{name}": name for name in ("test_score", "baseline_score", "n_labeled")}
    runs = finished[["config", "seed", *metrics]].rename(columns=metrics).set_index("config")
    runs = rows[["column", "alone"]].assign(line=rows[axis]).join(runs, how="inner")
    # With queries, each run has its own labels, and so its own baseline.
    is_shared = runs["alone"].notna() & (rows["option.query"].iloc[0] == "none")
    alone = runs[is_shared | (runs["line"] == BASELINE)].drop_duplicates(["column", "seed"])
    both = [
        runs.assign(score=runs["test_score"])[runs["line"] != BASELINE],
        alone.assign(line=LABELS_ALONE, score=alone["baseline_score"]),
    ]
    return pd.concat(both, ignore_index=True)[["line", "column", "seed", "n_labeled", "score"]]


def mean_table(values: pd.DataFrame, corner: str, title: str, caption: str) -> TextTable:
    """Mean and deviation of `score` over the seeds, by `line` and `column`, the best line first."""
    cells = values.groupby(["line", "column"])["score"]
    means, deviations = (
        table.unstack()[values["column"].unique()] for table in (cells.mean(), cells.std())
    )

    def cell(line: str, column: str) -> Cell:
        mean, deviation = means.at[line, column], deviations.at[line, column]
        if np.isnan(mean):
            return NOT_RUN
        is_best = number(mean) == number(means[column].max())
        return Cell(f"{number(mean)} ± {number(deviation)}".removesuffix(" ± "), BEST * is_best)

    body = [[Cell(line), *(cell(line, column) for column in means)] for line in best_first(means)]
    seeds = " to ".join(map(str, sorted({cells.size().min(), cells.size().max()})))
    caption = f"{caption} Mean ± standard deviation; seeds: {seeds}. The best mean is bold."
    return TextTable(title, [corner, *means], body, "l" + "r" * means.shape[1], caption)


def best_first(means: pd.DataFrame) -> pd.Index:
    """The lines by mean rank over the columns, where one that was not run is last; then by mean."""
    ranks = means.rank(ascending=False, na_option="bottom").mean(axis=1)
    return means.index[np.lexsort((-means.mean(axis=1), ranks))]


def areas(points: pd.DataFrame) -> pd.DataFrame:
    """The mean height of each seed's curve of `score` over `n_labeled`, by `line` and `column`.

    A curve that does not span its column's whole range has no comparable area, and is left out.
    """
    keys = ["line", "column", "seed"]
    points = points.sort_values("n_labeled", kind="stable")
    curves = points.groupby(keys)
    widths = curves["n_labeled"].diff()
    pieces = points.assign(
        area=widths * (points["score"] + curves["score"].shift()) / 2, width=widths
    )
    sums = pieces.groupby(keys)[["area", "width"]].sum().reset_index()
    # A share of the rows is a slightly different number for each seed.
    sums = sums[sums["width"] > 0.95 * sums.groupby("column")["width"].transform("median")]
    return sums.assign(score=sums["area"] / sums["width"])


def area_table(points: pd.DataFrame, corner: str, place: str) -> TextTable | None:
    if (found := areas(points)).empty:
        return None
    ends = f"{points['n_labeled'].min():,.0f} to {points['n_labeled'].max():,.0f} labels"
    caption = f"{place}. The area from {ends}, by the trapezoid rule, over the width of that range."
    return mean_table(found, corner, "Area under the learning curve", caption)
