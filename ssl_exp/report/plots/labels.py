"""F1 against the number of labels, between the baseline and the ceiling."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ssl_exp.report.names import BASELINE
from ssl_exp.report.plots.style import (
    ACCENT,
    INK,
    MUTED,
    as_png,
    grid,
    legend,
    looks,
    panels,
    title,
)

BASELINE_LOOK: dict[str, Any] = {
    "color": INK,
    "linestyle": "--",
    "linewidth": 1.3,
    "label": "baseline: the labels alone",
}
_CEILING: dict[str, Any] = {
    "color": MUTED,
    "linestyle": ":",
    "linewidth": 1.3,
    "label": "ceiling: every label",
}
_MOST_LINES = 4


@as_png
def labels_plot(context: pd.DataFrame, score: str) -> Figure:
    methods = context[context["ssl_method"] != BASELINE]
    references = reference_rows(context)
    if len(references) == 1:
        return _one_amount(context if methods.empty else methods, references.iloc[0], score)
    lines = dict(list(methods.sort_values("n_labeled").groupby("ssl_method")))
    if len(lines) <= _MOST_LINES:
        figure, [axes] = panels()
        span = references["n_labeled"].max() / references["n_labeled"].min()
        for position, (name, look) in enumerate(looks(lines).items()):
            aside = span ** (0.008 * (position - (len(lines) - 1) / 2))
            _curve(axes, lines[name], aside, label=name, **look)
        _frame(axes, references)
    else:
        figure, all_axes = grid(len(lines))
        for axes, (name, rows) in zip(all_axes, lines.items(), strict=True):
            _curve(axes, rows, color=ACCENT, marker="o")
            _frame(axes, rows, most_ticks=3)
            title(axes, name)
    figure.supxlabel("labeled rows", color=MUTED)
    figure.supylabel(f"test {score}", color=MUTED)
    legend(figure)
    return figure


def reference_rows(context: pd.DataFrame, axis: str = "amount") -> pd.DataFrame:
    """For each name on an axis, the row whose baseline and ceiling stand for all its methods."""
    rows = context.assign(own=context["ssl_method"] == BASELINE).sort_values(["runs", "own"])
    return rows.drop_duplicates(axis, keep="last").sort_values(["n_labeled", axis])


def _curve(axes: Axes, rows: pd.DataFrame, aside: float = 1, **look: Any) -> None:
    """`aside` moves the points a little, so that the bars of several curves do not overlap."""
    labels, f1, spread = rows["n_labeled"] * aside, rows["test_f1"], rows["f1_spread"]
    axes.plot(labels, f1, **look)
    axes.vlines(labels, f1 - spread, f1 + spread, color=look["color"], alpha=0.35, linewidth=1.4)


def _frame(axes: Axes, rows: pd.DataFrame, most_ticks: int = 8) -> None:
    axes.plot(rows["n_labeled"], rows["baseline_f1"], **BASELINE_LOOK)
    if rows["ceiling_f1"].notna().any():
        axes.plot(rows["n_labeled"], rows["ceiling_f1"], **_CEILING)
    axes.set_xscale("log")
    axes.minorticks_off()
    labels = rows["n_labeled"].round().tolist()
    room = (labels[-1] / labels[0]) ** (0.9 / most_ticks)
    ticks = labels[:1]
    for count in labels[1:]:
        if count > ticks[-1] * room:
            ticks.append(count)
    axes.set_xticks(ticks, [f"{count:,.0f}" for count in ticks])


def _one_amount(rows: pd.DataFrame, reference: pd.Series, score: str) -> Figure:
    rows = rows.sort_values("test_f1")
    figure, [axes] = panels(height=1.3 + 0.3 * len(rows))
    spread = rows["f1_spread"].fillna(0)
    axes.errorbar(rows["test_f1"], rows["ssl_method"].tolist(), xerr=spread, fmt="o", color=ACCENT)
    axes.axvline(reference["baseline_f1"], **BASELINE_LOOK)
    if pd.notna(reference["ceiling_f1"]):
        axes.axvline(reference["ceiling_f1"], **_CEILING)
    axes.set(
        xlabel=f"test {score} with {reference['n_labeled']:,.0f} labeled rows",
        ylim=(-0.6, len(rows) - 0.4),
    )
    legend(figure)
    return figure
