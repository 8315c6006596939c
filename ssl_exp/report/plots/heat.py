"""Figures in a colored grid: method by classifier, and the effect of outlier removal."""

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from ssl_exp.report.names import BASELINE, LABELS_ALONE
from ssl_exp.report.plots.style import WIDTH, panels
from ssl_exp.report.statistics import HELPS, HURTS

_LOSS_TO_GAIN = LinearSegmentedColormap.from_list("gain", ["#eb9a78", "#f8f9fa", "#62bfa2"])


def classifiers_plot(rows: pd.DataFrame) -> Figure:
    """The score of each method and classifier, colored by its gain over the baseline."""
    methods = rows[rows["ssl_method"] != BASELINE]
    alone = (
        rows.dropna(subset="alone").sort_values("runs").drop_duplicates("classifier", keep="last")
    )
    alone = alone.assign(ssl_method=LABELS_ALONE, test_score=alone["alone"], gain=0.0, verdict="")
    cells = pd.concat([alone, methods.sort_values("test_score", ascending=False)])
    return _heat(cells, "classifier", cells["test_score"].map("{:.3f}".format))


def outliers_plot(tests: pd.DataFrame) -> Figure:
    """The paired change in score from dropping outliers, by method and amount of labels."""
    return _heat(tests, "amount", tests["gain"].map("{:+z.3f}".format))


def _heat(cells: pd.DataFrame, across: str, texts: pd.Series) -> Figure:
    down, methods = pd.factorize(cells["ssl_method"])
    along, names = pd.factorize(cells[across], sort=across == "classifier")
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
