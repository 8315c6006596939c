"""How well each row fits its cluster."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from ssl_exp.report.plots.style import ACCENT, INK, legend, panels


def silhouette_plot(clusters: Sequence[Sequence[float]], mean: float) -> Figure:
    """Each cluster's silhouettes as a blade, the largest cluster first."""
    figure, [axes] = panels(height=3.2)
    blades = [np.sort(cluster)[::-1] for cluster in sorted(clusters, key=len, reverse=True)]
    values = np.concatenate(blades)
    shade = np.repeat(np.arange(len(blades)) % 2, [len(blade) for blade in blades])
    # A few thousand evenly spaced rows are more than the picture has pixels for.
    rows = np.arange(0, len(values), 1 + len(values) // 5000)
    for which, color in enumerate([ACCENT, "#8db6e6"]):
        heights = np.where(shade[rows] == which, values[rows], 0)
        axes.fill_between(rows, heights, step="post", color=color, linewidth=0)
    axes.axhline(mean, color=INK, linestyle="--", linewidth=1.2, label=f"mean {mean:.3f}")
    axes.set(xlabel="clustered rows, cluster by cluster", ylabel="silhouette")
    axes.set(xlim=(0, len(values)), ylim=(min(0, values.min()), 1))
    legend(figure)
    return figure
