"""The plots that are stored with a run: precision against recall, and a search's trials."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ssl_exp.arrays import Scores
from ssl_exp.report.plots.style import ACCENT, BAD, MUTED, as_png, panels


@as_png
def precision_recall_png(curves: dict[str, tuple[Scores, Scores]], title: str) -> Figure:
    """`curves` holds the recalls and precisions of the run and of its baseline, by legend text."""
    figure, axes = _panel(title, "recall", "precision")
    for (name, curve), color, style in zip(
        curves.items(), (ACCENT, MUTED), ("-", "--"), strict=False
    ):
        axes.plot(*curve, style, color=color, label=name)
    axes.set(xlim=(0, 1), ylim=(0, 1.02))
    axes.legend(loc="lower left")
    return figure


@as_png
def history_png(values: Scores, objective: str) -> Figure:
    """`values` is NaN for an infeasible trial."""
    figure, axes = _panel("Search history", "trial", objective)
    axes.plot(values, "o", color=MUTED, markersize=4, label="trial")
    axes.step(
        range(len(values)),
        np.fmax.accumulate(values),
        where="post",
        color=ACCENT,
        label="best so far",
    )
    if len(failed := np.flatnonzero(np.isnan(values))):
        low, edge = np.full(len(failed), 0.02), axes.get_xaxis_transform()
        axes.plot(failed, low, "x", color=BAD, transform=edge, label="infeasible")
    axes.legend()
    return figure


@as_png
def contour_png(
    tried: dict[str, list[Any]], space: dict[str, Any], values: Scores, objective: str
) -> Figure:
    """The objective over the two settings that it depends on most; against the setting, if one."""
    positions = {name: _positions(column, space[name]) for name, column in tried.items()}
    feasible = ~np.isnan(values)
    names = sorted(
        positions, key=lambda name: -_dependence(positions[name][feasible], values[feasible])
    )[:2]
    figure, axes = _panel(
        f"{objective} by setting", names[0], names[1] if len(names) > 1 else objective
    )
    x, y = positions[names[0]], positions[names[1]] if len(names) > 1 else values
    if len(names) > 1 and np.ptp(values[feasible]) > 0:
        axes.contourf(*_smoothed(x[feasible], y[feasible], values[feasible]), levels=12, alpha=0.5)
    rising = np.argsort(values)[: feasible.sum()]  # of trials at one point, the best is on top
    dots = axes.scatter(x[rising], y[rising], c=values[rising], edgecolors="white", zorder=3)
    axes.plot(x[~feasible], y[~feasible], "x", color=BAD)
    axes.plot(x[np.nanargmax(values)], y[np.nanargmax(values)], "o", ms=14, mfc="none", mec="black")
    figure.colorbar(dots, label=objective)
    for axis, name in zip((axes.xaxis, axes.yaxis), names, strict=False):
        if choices := space[name].get("choices"):
            axis.set_ticks(range(len(choices)), [str(choice) for choice in choices])
        elif space[name].get("log"):
            axis.set_major_formatter(lambda power, _: f"{10**power:.3g}")
    return figure


def _positions(column: list[Any], bounds: dict[str, Any]) -> Scores:
    if "choices" in bounds:
        return np.array([bounds["choices"].index(value) for value in column], float)
    return np.log10(column) if bounds.get("log") else np.array(column, float)


def _dependence(positions: Scores, values: Scores) -> float:
    """The spread of the objective's mean over thirds of a setting's values."""
    thirds = np.array_split(values[np.argsort(positions)], min(3, len(values)))
    return float(np.std([part.mean() for part in thirds]))


def _smoothed(x: Scores, y: Scores, values: Scores) -> tuple[Scores, Scores, Scores]:
    """A kernel average on a grid, since triangulation fails on collinear trials."""
    grids, weights = [], []
    for positions in (x, y):
        span = np.ptp(positions) or 1.0
        grids.append(np.linspace(positions.min() - span / 20, positions.max() + span / 20, 50))
        weights.append(np.exp(-(((grids[-1][:, None] - positions) / (span / 8)) ** 2)))
    return grids[0], grids[1], (weights[1] * values) @ weights[0].T / (weights[1] @ weights[0].T)


def _panel(title: str, x: str, y: str) -> tuple[Figure, Axes]:
    figure, [axes] = panels(height=3.6, width=5.4)
    axes.set(xlabel=x, ylabel=y)
    axes.set_title(title, wrap=True)
    return figure, axes
