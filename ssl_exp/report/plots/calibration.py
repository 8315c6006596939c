"""Whether a confidence means what it says."""

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from ssl_exp.report.plots.style import ACCENT, MUTED, as_png, panels


def calibration_figure(confidence: ArrayLike, accuracy: ArrayLike, count: ArrayLike) -> Figure:
    """The share of rows that were right against the confidence that they were given.

    Parameters
    ----------
    confidence, accuracy, count : array-like of shape (n_bins,)
        Each bin's mean confidence, share of right predictions and number of rows.
        Empty bins are left out.
    """
    bins = np.array([confidence, accuracy, count], dtype=float)
    stated, right, rows = bins[:, bins[2] > 0]
    figure, (curve, bars) = panels(2, height=3.5, width=8.4)
    low = max(0.0, min(stated.min(initial=0.5), right.min(initial=0.5)) - 0.05)
    curve.plot([low, 1], [low, 1], "--", color=MUTED, linewidth=1, label="as stated")
    curve.plot(stated, right, "o-", color=ACCENT, label="measured", clip_on=False)
    curve.set(xlim=(low, 1), ylim=(low, 1), xlabel="confidence", ylabel="share that was right")
    curve.legend(loc="upper left")
    bars.bar(stated, rows / rows.sum(), width=0.025, color=ACCENT, clip_on=False)
    bars.set(xlim=(low, 1.02), xlabel="confidence", ylabel="share of the rows")
    return figure


calibration_plot = as_png(calibration_figure)
