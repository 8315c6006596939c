"""The plots that are stored with a run: precision against recall, and a search's trials."""

import io
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ssl_exp.arrays import Scores

RUN, BASELINE = "#1f6feb", "#6e7781"


def precision_recall_png(curves: dict[str, tuple[Scores, Scores]], title: str) -> bytes:
    """`curves` holds the recalls and precisions of the run and of its baseline, by legend text."""
    axes = _axes(title, "recall", "precision")
    for (name, curve), color, style in zip(
        curves.items(), (RUN, BASELINE), ("-", "--"), strict=False
    ):
        axes.plot(*curve, style, color=color, label=name)
    axes.set(xlim=(0, 1), ylim=(0, 1.02))
    axes.legend(loc="lower left", frameon=False)
    return _png(axes)


def history_png(values: Scores, objective: str) -> bytes:
    """`values` is NaN for an infeasible trial."""
    axes = _axes("Search history", "trial", objective)
    axes.plot(values, "o", color=BASELINE, markersize=4, label="trial")
    axes.step(
        range(len(values)), np.fmax.accumulate(values), where="post", color=RUN, label="best so far"
    )
    infeasible = np.flatnonzero(np.isnan(values))
    if len(infeasible):
        edge = axes.get_xaxis_transform()
        axes.plot(
            infeasible,
            np.full(len(infeasible), 0.02),
            "x",
            color="#cf222e",
            transform=edge,
            label="infeasible",
        )
    axes.legend(frameon=False)
    return _png(axes)


def contour_png(
    tried: dict[str, list[Any]], space: dict[str, Any], values: Scores, objective: str
) -> bytes:
    """The objective over the two settings that it depends on most; against the setting, if one."""
    positions = {name: _positions(column, space[name]) for name, column in tried.items()}
    feasible = ~np.isnan(values)
    names = sorted(
        positions, key=lambda name: -_dependence(positions[name][feasible], values[feasible])
    )[:2]
    axes = _axes(f"{objective} by setting", names[0], names[1] if len(names) > 1 else objective)
    x, y = positions[names[0]], positions[names[1]] if len(names) > 1 else values
    if len(names) > 1 and np.ptp(values[feasible]) > 0:
        axes.contourf(*_smoothed(x[feasible], y[feasible], values[feasible]), levels=12, alpha=0.5)
    dots = axes.scatter(x[feasible], y[feasible], c=values[feasible], edgecolors="white", zorder=3)
    axes.plot(x[~feasible], y[~feasible], "x", color="#cf222e")
    axes.plot(x[np.nanargmax(values)], y[np.nanargmax(values)], "o", ms=14, mfc="none", mec="black")
    axes.figure.colorbar(dots, label=objective)
    for axis, name in zip((axes.xaxis, axes.yaxis), names, strict=False):
        if choices := space[name].get("choices"):
            axis.set_ticks(
                range(len(choices)), [str(choice) for choice in choices], parse_math=False
            )
        elif space[name].get("log"):
            axis.set_major_formatter(lambda power, _: f"{10**power:.3g}")
    return _png(axes)


def _positions(column: list[Any], bounds: dict[str, Any]) -> Scores:
    if "choices" in bounds:
        return np.array([bounds["choices"].index(value) for value in column], float)
    return np.log10(column) if bounds.get("log") else np.array(column, float)


def _dependence(positions: Scores, values: Scores) -> float:
    """The spread of the objective's mean over thirds of a setting's values."""
    return float(
        np.std(
            [
                part.mean()
                for part in np.array_split(values[np.argsort(positions)], min(3, len(values)))
            ]
        )
    )


def _smoothed(x: Scores, y: Scores, values: Scores) -> tuple[Scores, Scores, Scores]:
    """A kernel average on a grid, since triangulation fails on collinear trials."""
    grids, weights = [], []
    for positions in (x, y):
        span = np.ptp(positions) or 1.0
        grids.append(np.linspace(positions.min() - span / 20, positions.max() + span / 20, 50))
        weights.append(np.exp(-(((grids[-1][:, None] - positions) / (span / 8)) ** 2)))
    return grids[0], grids[1], (weights[1] * values) @ weights[0].T / (weights[1] @ weights[0].T)


def _axes(title: str, x: str, y: str) -> Axes:
    axes = Figure(figsize=(6.4, 4.4)).add_axes((0.12, 0.12, 0.82, 0.8))
    axes.set_title(title, fontsize=10, parse_math=False)
    axes.set_xlabel(x, parse_math=False)
    axes.set_ylabel(y, parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _png(axes: Axes) -> bytes:
    buffer = io.BytesIO()
    axes.figure.savefig(buffer, format="png", dpi=110)  # type: ignore[union-attr]
    return buffer.getvalue()
