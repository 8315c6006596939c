"""Figures in a colored grid: method by classifier, and the effect of outlier removal."""

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from ssl_exp.report.names import BASELINE
from ssl_exp.report.plots.labels import reference_rows
from ssl_exp.report.plots.style import WIDTH, as_png, panels
from ssl_exp.report.statistics import HELPS, HURTS

_LOSS_TO_GAIN = LinearSegmentedColormap.from_list("gain", ["#eb9a78", "#f8f9fa", "#62bfa2"])


@as_png
def classifiers_plot(rows: pd.DataFrame) -> Figure:
    """F1 of each method and classifier, colored by its gain over that classifier's baseline."""
    methods = rows[rows["ssl_method"] != BASELINE]
    alone = reference_rows(rows, "classifier")
    alone = alone.assign(
        ssl_method="labels alone", test_f1=alone["baseline_f1"], gain=0.0, verdict=""
    )
    cells = pd.concat([alone, methods.sort_values("test_f1", ascending=False)])
    return _heat(cells, "classifier", cells["test_f1"].map("{:.3f}".format))


@as_png
def outliers_plot(tests: pd.DataFrame) -> Figure:
    """The paired change in F1 from dropping outliers, by method and amount of labels."""
    return _heat(tests, "amount", tests["gain"].map("{:+z.3f}".format))


def _heat(cells: pd.DataFrame, across: str, texts: pd.Series) -> Figure:
    down, methods = pd.factorize(cells["ssl_method"])
    along, names = pd.factorize(cells[across])
    gains = np.full((len(methods), len(names)), np.nan)
    gains[down, along] = cells["gain"]
    width = min(WIDTH, 2.4 + 1.5 * len(names))
    figure, [axes] = panels(height=0.6 + 0.32 * len(methods), width=width)
    reach = max(0.1, cells["gain"].abs().max())
    axes.pcolormesh(gains, cmap=_LOSS_TO_GAIN, vmin=-reach, vmax=reach, edgecolor="white", lw=1.5)
    for x, y, text, verdict in zip(along, down, texts, cells["verdict"], strict=True):
        clear = verdict in (HELPS, HURTS)
        weight = "bold" if clear else "normal"
        axes.text(
            x + 0.5,
            y + 0.5,
            text + "*" * clear,
            ha="center",
            va="center",
            weight=weight,
            in_layout=False,
        )
    axes.set_xticks(np.arange(len(names)) + 0.5, names)
    axes.set_yticks(np.arange(len(methods)) + 0.5, methods)
    axes.invert_yaxis()
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    axes.grid(False)
    return figure
