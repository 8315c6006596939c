"""F1 against the rows queried, for each strategy and for random picks."""

import pandas as pd
from matplotlib.figure import Figure

from ssl_exp.report.names import BASELINE
from ssl_exp.report.plots.style import INK, MUTED, as_png, grid, legend, looks, title


@as_png
def queries_plot(points: pd.DataFrame, score: str) -> Figure:
    """A panel per `ssl_method` and a line per `line`, through `n_queried` and `test_f1`."""
    methods = points.sort_values("n_queried").groupby("ssl_method")
    figure, all_axes = grid(methods.ngroups)
    by_chance = points.loc[points["option.query"] == "random", "line"].unique()
    styles = looks(set(points["line"]) - set(by_chance))
    for name, look in looks(by_chance).items():
        styles[name] = look | {"color": INK, "linestyle": "--"}
    for axes, (method, rows) in zip(all_axes, methods, strict=True):
        for name, line in rows.groupby("line"):
            every = 1 + len(line) // 25
            axes.plot(
                line["n_queried"], line["test_f1"], label=name, markevery=every, **styles[name]
            )
        title(axes, "the labels alone" if method == BASELINE else method)
        axes.locator_params(axis="x", nbins=3 if len(all_axes) > 2 else 8, integer=True)
    figure.supxlabel("rows queried", color=MUTED)
    figure.supylabel(f"test {score}", color=MUTED)
    legend(figure)
    return figure
