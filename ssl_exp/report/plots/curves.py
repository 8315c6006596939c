"""Learning curves: the score against the number of labels, with a band of one deviation."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ssl_exp.report.names import LABELS_ALONE
from ssl_exp.report.plots.style import ACCENT, INK, MUTED, grid, legend, looks, panels, title

CEILING = "every label"
REFERENCE: dict[str, Any] = {"color": INK, "linestyle": "--", "linewidth": 1.3}
_REFERENCES = {LABELS_ALONE: REFERENCE, CEILING: REFERENCE | {"color": MUTED, "linestyle": ":"}}
_MOST_LINES = 4


def labels_plot(curves: pd.DataFrame, score: str) -> Figure:
    """A `line` for each method and reference; with many methods, a panel for each."""
    is_reference = curves["line"].isin(list(_REFERENCES))
    methods = curves.loc[~is_reference, "line"].unique()
    if curves.groupby("line").size().max() == 1:
        return _one_amount(curves, score)
    if len(methods) <= _MOST_LINES:
        return curves_plot(curves.assign(panel=""), score, _REFERENCES, log=True)
    parts = [curves[is_reference | (curves["line"] == name)].assign(panel=name) for name in methods]
    styles = _REFERENCES | {
        name: {"color": ACCENT, "marker": "o", "label": None} for name in methods
    }
    return curves_plot(pd.concat(parts), score, styles, log=True)


def curves_plot(
    curves: pd.DataFrame, score: str, styles: dict[str, dict[str, Any]], log: bool = False
) -> Figure:
    """`curves` has a `panel`, a `line`, `n_labeled`, and the score's `mean` and `deviation`."""
    by_panel = curves.sort_values("n_labeled").groupby("panel")
    figure, all_axes = grid(by_panel.ngroups)
    styles = looks(set(curves["line"]) - set(styles)) | styles
    most_ticks = 3 if len(all_axes) > 2 else 8
    for axes, (panel, rows) in zip(all_axes, by_panel, strict=True):
        for name, line in rows.groupby("line"):
            x, mean, deviation = line["n_labeled"], line["mean"], line["deviation"].fillna(0)
            look = {"label": name, "markevery": 1 + len(line) // 25} | styles[name]
            axes.plot(x, mean, **look)
            band = (mean - deviation, mean + deviation)
            axes.fill_between(x, *band, color=look["color"], alpha=0.12, linewidth=0)
        title(axes, panel)
        if log:
            _logarithmic(axes, sorted(curves["n_labeled"].round().unique()), most_ticks)
        else:
            axes.locator_params(axis="x", nbins=most_ticks, integer=True)
    figure.supxlabel("labeled rows" + ", queried ones included" * (not log), color=MUTED)
    figure.supylabel(f"test {score}", color=MUTED)
    legend(figure)
    return figure


def _logarithmic(axes: Axes, counts: list[float], most_ticks: int) -> None:
    axes.set_xscale("log")
    axes.minorticks_off()
    room, ticks = (counts[-1] / counts[0]) ** (0.9 / most_ticks), counts[:1]
    for count in counts[1:]:
        if count > ticks[-1] * room:
            ticks.append(count)
    axes.set_xticks(ticks, [f"{count:,.0f}" for count in ticks])


def _one_amount(curves: pd.DataFrame, score: str) -> Figure:
    rows = curves[curves["line"] != CEILING].sort_values("mean")
    figure, [axes] = panels(height=1.3 + 0.3 * len(rows))
    deviation = rows["deviation"].fillna(0)
    axes.errorbar(rows["mean"], rows["line"].tolist(), xerr=deviation, fmt="o", color=ACCENT)
    for row in curves[curves["line"].isin(list(_REFERENCES))].itertuples():
        axes.axvline(row.mean, label=row.line, **_REFERENCES[row.line])
    labels = f"{rows['n_labeled'].median():,.0f} labeled rows"
    axes.set(xlabel=f"test {score} with {labels}", ylim=(-0.6, len(rows) - 0.4))
    legend(figure)
    return figure
