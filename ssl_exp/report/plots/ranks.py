"""The critical-difference diagram."""

import math

from matplotlib.figure import Figure

from ssl_exp.report.plots.style import ACCENT, INK, MUTED, panels
from ssl_exp.report.ranking import Ranking


def ranks_plot(ranking: Ranking) -> Figure:
    """Mean ranks on a line, with a bar over each stretch of methods that cannot be told apart."""
    ranks, bars = ranking.ranks, ranking.alike()
    count, half = len(ranks), math.ceil(len(ranks) / 2)
    top = 0.6 * len(bars) + 1
    figure, [axes] = panels(height=0.8 + 0.27 * (top + half))
    for place, (name, rank) in enumerate(ranks.items()):
        left = place < half
        y = top + (place if left else count - 1 - place)
        edge = 1 - 0.03 * count if left else 1.03 * count
        axes.plot([rank, rank, edge], [0, y, y], color=MUTED, linewidth=1, clip_on=False)
        text = f"{name}  {rank:.2f} " if left else f" {rank:.2f}  {name}"
        side = "right" if left else "left"
        axes.text(edge, y, text, ha=side, va="center", color=INK)
    for level, (first, last) in enumerate(bars, start=1):
        ends = [ranks[first], ranks[last]]
        axes.plot(
            ends, [0.6 * level] * 2, color=ACCENT, lw=4, solid_capstyle="round", clip_on=False
        )
    axes.set(xlim=(1, count), ylim=(top + half - 0.5, 0), xticks=range(1, count + 1), yticks=[])
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    axes.set_xlabel("mean rank (1 is best)")
    axes.spines[:].set_visible(False)
    axes.spines["top"].set_visible(True)
    axes.grid(False)
    return figure
