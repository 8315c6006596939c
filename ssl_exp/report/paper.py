"""The tables that a paper wants: methods by data sets, and one method against each rival."""

import numpy as np
import pandas as pd

from ssl_exp.errors import InputError, did_you_mean
from ssl_exp.report.comparisons import against_one
from ssl_exp.report.names import BASELINE, LABELS_ALONE, describe_slice
from ssl_exp.report.statistics import ALPHA
from ssl_exp.report.text_table import BEST, Cell, TextTable
from ssl_exp.report.verdict_tables import number

FREE = ("dataset", "ssl_method", "amount")
_NOT_RUN = Cell("n/a", "muted")


def with_columns(rows: pd.DataFrame) -> list[pd.DataFrame]:
    """The rows of each table, with the `column` that each belongs to.

    Data sets go across, in a table for each amount of labels. With one data set, amounts do.
    """
    if rows["dataset"].nunique() == 1:
        return [rows.assign(column=rows.groupby("amount")["label_counts"].transform("first"))]
    rows = rows.assign(column=rows["dataset"])
    if (rows.groupby("dataset")["amount"].nunique() == 1).all():
        return [rows]
    return [part for _, part in rows.groupby("amount", sort=False)][::-1]


def scores_by_seed(finished: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """`line` (the method), `column`, `seed`, `n_labeled` and `score`, also of a shared baseline."""
    metrics = {f"metrics.{name}": name for name in ("test_score", "baseline_score", "n_labeled")}
    runs = finished[["config", "seed", *metrics]].rename(columns=metrics)
    runs = rows[["ssl_method", "column", "alone"]].join(runs.set_index("config"), how="inner")
    methods = runs[runs["ssl_method"] != BASELINE]
    # With queries, each method has its own labels, and so its own baseline.
    is_shared = runs["alone"].notna() & (rows["option.query"].iloc[0] == "none")
    alone = runs[is_shared | (runs["ssl_method"] == BASELINE)].drop_duplicates(["column", "seed"])
    both = [
        methods.assign(line=methods["ssl_method"], score=methods["test_score"]),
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
            return _NOT_RUN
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


def score_table(finished: pd.DataFrame, rows: pd.DataFrame) -> TextTable:
    title = f"Test {rows['score_name'].iloc[0]} of each method"
    return mean_table(scores_by_seed(finished, rows), "method", title, f"{_place(rows)}.")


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


def chosen_method(rows: pd.DataFrame, typed: str | None) -> str:
    """The method that `compare=` names; by default, the one with the best mean rank."""
    names = list(rows["ssl_method"].unique())
    if typed is None:
        means = rows.pivot(index="ssl_method", columns=["dataset", "amount"], values="test_score")
        return min(best_first(means), key=lambda name: name == BASELINE)
    variants = rows.loc[rows["option.ssl_method"] == typed, "ssl_method"].unique()
    if typed in names or len(variants) == 1:
        return typed if typed in names else variants[0]
    raise InputError(
        f"compare must be one of the methods in the report's main table ({', '.join(names)}), "
        f"not {typed!r}.{did_you_mean(typed, names)}"
    )


def rival_tests(finished: pd.DataFrame, rows: pd.DataFrame, chosen: str) -> pd.DataFrame:
    """A row for each rival in each setting, where `gain` is the chosen method's lead over it."""
    tests = against_one(finished, rows, "ssl_method", chosen)
    return tests.assign(gain=-tests["gain"], low=-tests["high"], high=-tests["low"], method=chosen)


def rival_table(tests: pd.DataFrame) -> TextTable:
    clear = tests["p_holm"] < ALPHA
    tests = tests.assign(better=clear & (tests["gain"] > 0), worse=clear & (tests["gain"] < 0))
    columns, chosen = list(tests["column"].unique()), tests["method"].iloc[0]
    body = []
    for rival in tests.groupby("ssl_method")["gain"].mean().sort_values().index:
        own = tests[tests["ssl_method"] == rival]
        cells = {
            row.column: Cell(
                number(row.gain, "+") + "*" * (row.better or row.worse),
                "good" * row.better + "bad" * row.worse,
                f"p = {row.p_holm:.2g}" if len(columns) <= 3 and pd.notna(row.p_holm) else "",
            )
            for row in own.itertuples()
        }
        better, worse = own["better"].sum(), own["worse"].sum()
        counts = Cell(f"{better} / {len(own) - better - worse} / {worse}")
        name = Cell(LABELS_ALONE if rival == BASELINE else rival)
        body.append([name, *(cells.get(column, _NOT_RUN) for column in columns), counts])
    caption = (
        f"{_place(tests)}. The lead of {chosen} in {tests['score_name'].iloc[0]}, paired by seed. "
        f"A star marks p < {ALPHA} after Holm's correction within the column."
    )
    header = ["rival", *columns, "won / tied / lost"]
    aligned = "l" + "r" * (len(columns) + 1)
    return TextTable(f"{chosen} against each rival", header, body, aligned, caption)


def _place(rows: pd.DataFrame) -> str:
    varied = [axis for axis in FREE if axis == "ssl_method" or rows[axis].nunique() > 1]
    return describe_slice(rows, *varied)
