"""Verdicts as tables."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from ssl_exp.report.names import counted, describe, describe_slice
from ssl_exp.report.statistics import ALPHA, HELPS, HURTS, INCONCLUSIVE, NEGLIGIBLE, NO_VERDICT
from ssl_exp.report.text_table import Cell, TextTable
from ssl_exp.report.verdicts import MODEL_EFFECT, UNCHECKED

SHIFT = "threshold shift"
TONES = {
    HELPS: "good",
    UNCHECKED: "unsure",
    SHIFT: "unsure",
    MODEL_EFFECT: "neutral",
    NEGLIGIBLE: "neutral",
    INCONCLUSIVE: "open",
    HURTS: "bad",
    NO_VERDICT: "open",
}
_EVIDENCE = ["gain", "95% interval", "seeds won", "could detect"]
Row = dict[str, Any]


def outcomes(rows: pd.DataFrame) -> pd.Series:
    """The verdicts, with a shift of the threshold told apart from real help."""
    return rows["verdict"].mask(rows["shift"], SHIFT).dropna()


def number(value: float, form: str = ".3f") -> str:
    return "" if math.isnan(value) else format(value, "+z.3f" if form == "+" else form)


def interval(row: Row) -> str:
    return "" if math.isnan(row["low"]) else f"{row['low']:+z.3f} to {row['high']:+z.3f}"


def score_name(rows: pd.DataFrame) -> str:
    return rows["score_name"].iloc[0]


def verdict_table(context: pd.DataFrame) -> TextTable:
    """Every figure of one context: a row per amount of labels and method, the best first."""
    header = ["labels", "method", "verdict", score_name(context), "baseline", *_EVIDENCE]
    header += ["own gain", "AP gain"]
    rows = []
    for _, setting in context.groupby("amount", sort=False):
        for row in setting.sort_values("test_score", ascending=False).to_dict("records"):
            names = [Cell(setting["label_counts"].iloc[0]), Cell(row["ssl_method"], "name")]
            scores = [Cell(number(row["test_score"])), Cell(number(row["baseline_score"]))]
            if pd.isna(row["verdict"]):
                rows.append([*names, Cell("(baseline)", "muted"), *scores, *[Cell("")] * 6])
            else:
                more = [Cell(number(row[of], "+")) for of in ("own_gain", "gain_average_precision")]
                rows.append([*names, _verdict(row), *scores, *_evidence(row, context), *more])
    return TextTable(describe(context.iloc[0]), header, rows, "lllrrrrrrrr", grouped=True).trimmed()


def contrast_table(tests: pd.DataFrame, axes: Sequence[str], title: str) -> TextTable:
    """The result of `contrast` on a slice in which `axes` vary."""
    names = {"ssl_method": "method", "amount": "labels"}
    header = [*(names.get(axis, axis) for axis in axes), "verdict", *_EVIDENCE]
    rows = [
        [*(Cell(row[axis]) for axis in axes), _verdict(row), *_evidence(row, tests)]
        for row in tests.to_dict("records")
    ]
    place = describe_slice(tests, *axes)
    return TextTable(title, header, rows, "l" * len(axes) + "lrrrr", f"{place}.").trimmed()


def verdict_grid(context: pd.DataFrame) -> TextTable:
    """One context in brief: methods down, amounts of labels across."""
    columns = ["amount", "ssl_method", "verdict", "shift", "gain", "low", "high", "won", "seeds"]
    rows = context[[*columns, "detectable", "p_holm"]].to_dict("records")
    amounts = list(dict.fromkeys(row["amount"] for row in rows))
    cells: dict[str, dict[str, Cell]] = {}
    for row in rows:
        if not pd.isna(row["verdict"]):
            hint = f"{interval(row)}; {_won(row)} seeds won".removeprefix("; ")
            if smallest := _detectable(row):
                hint += f"; could detect {smallest}"
            cell = Cell(number(row["gain"], "+"), TONES[_word(row)], _word(row), hint)
            cells.setdefault(row["ssl_method"], {})[row["amount"]] = cell
    best_first = context.groupby("ssl_method")["gain"].mean().sort_values(ascending=False).index
    body = [
        [Cell(method, "name"), *(cells[method].get(amount, Cell("")) for amount in amounts)]
        for method in best_first
        if method in cells
    ]
    # With queries, an amount's name would hide the labels that they add.
    shown = "label_counts" if (context["n_queried"] > 0).any() else "amount"
    header = [f"gain in {score_name(context)}", *context.drop_duplicates("amount")[shown]]
    return TextTable(describe(context.iloc[0]), header, body, "l" + "c" * len(amounts))


def tally_table(summary: pd.DataFrame, axis: str) -> TextTable:
    """How often each verdict was given, for each name on an axis."""
    words = outcomes(summary)
    counts = pd.crosstab(summary.loc[words.index, axis], words)
    counts = counts[[word for word in TONES if word in counts]]
    rows = [
        [Cell(str(name), "name"), *(Cell(f"{n:,}", "" if n else "muted") for n in row)]
        for name, row in counts.iterrows()
    ]
    what = "method" if axis == "ssl_method" else axis
    title = f"Verdicts by {what}, over all {counted(len(words), 'comparison')}"
    return TextTable(title, [what, *counts], rows, "l" + "r" * counts.shape[1])


def _won(row: Row) -> str:
    return "" if math.isnan(row["seeds"]) else f"{row['won']:.0f} of {row['seeds']:.0f}"


def _evidence(row: Row, scale: pd.DataFrame) -> list[Cell]:
    drawn = None
    if interval(row):
        start, end = min(scale["low"].min(), -0.02), max(scale["high"].max(), 0.02)
        marks = (row["low"], row["gain"], row["high"], 0)
        drawn = tuple(round(100 * (x - start) / (end - start), 1) for x in marks)
    return [
        Cell(number(row["gain"], "+"), "name"),
        Cell(interval(row), f"bar-{TONES[_word(row)]}", interval=drawn),
        Cell(_won(row)),
        Cell(_detectable(row)),
    ]


def _word(row: Row) -> str:
    return SHIFT if row["shift"] else row["verdict"]


def _verdict(row: Row) -> Cell:
    return Cell(_word(row), f"badge {TONES[_word(row)]}")


def _detectable(row: Row) -> str:
    if row["verdict"] != INCONCLUSIVE or row["p_holm"] < ALPHA:
        return ""
    return number(row["detectable"]) if row["detectable"] < 1 else "nothing"
