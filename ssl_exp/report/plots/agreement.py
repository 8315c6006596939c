"""Measured figures against published ones."""

import pandas as pd
from matplotlib.figure import Figure

from ssl_exp.report.plots.style import LINE, MUTED, legend, looks, panels


def agreement_plot(figures: pd.DataFrame, close: float) -> Figure:
    figures = figures[figures["metric"].str.endswith("f1")].dropna(subset="measured")
    styles = looks(figures["ssl_method"])
    metrics = figures.groupby("metric")
    figure, all_axes = panels(metrics.ngroups, height=4.1)
    for axes, (metric, rows) in zip(all_axes, metrics, strict=True):
        both = rows[["published", "measured"]].to_numpy()
        ends = pd.Series([both.min() - 0.04, both.max() + 0.04])
        axes.fill_between(ends, ends - close, ends + close, color=LINE, linewidth=0)
        axes.plot(ends, ends, color=MUTED, linewidth=0.8)
        for method, own in rows.groupby("ssl_method"):
            points = own["published"], own["measured"]
            axes.plot(*points, label=method, ls="", markersize=3.6, alpha=0.75, **styles[method])
        title = "test F1" if metric == "test_f1" else "F1 of the training labels"
        axes.set(xlim=ends, ylim=ends, xlabel="published", ylabel="measured", title=title)
    legend(figure, beside=True)
    return figure
