"""report.html: what a round's labels are worth, and what to do next."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ssl_exp.evaluation.estimate import LEVEL, Estimate
from ssl_exp.labeling import summary
from ssl_exp.labeling.outcome import ABSTAINED, GIVEN, INFERRED, Outcome
from ssl_exp.labeling.row_keys import RANDOM
from ssl_exp.report.page import TEMPLATES, render
from ssl_exp.report.plots.calibration import calibration_plot
from ssl_exp.report.plots.style import ACCENT, MUTED, as_png, panels

TEMPLATE = TEMPLATES / "label.html"
ROWS_IN_A_BIN = 15


def label_page(outcome: Outcome, **context: Any) -> str:
    """`context` has the `file`, its `target`, the `notes`, the run's `params` and its `model`."""
    estimate, classes = outcome.estimate, outcome.predictor.classes
    return render(
        TEMPLATE,
        outcome=outcome,
        estimate=estimate,
        summary=summary,
        f1_name=summary.f1_name(classes),
        level=f"{LEVEL:.0%}",
        counts={source: outcome.count(source) for source in (GIVEN, INFERRED, ABSTAINED)},
        classes=_class_rows(outcome),
        n_random=outcome.picked.count(RANDOM),
        interval_plot=estimate and _interval_plot(estimate),
        calibration_plot=estimate and _calibration_plot(estimate),
        **context,
    )


def _class_rows(outcome: Outcome) -> list[dict[str, Any]]:
    counts = outcome.results.value_counts(["label_source", "predicted_label"])
    rows = []
    for code, name in enumerate(outcome.predictor.classes):
        row = {
            "name": name,
            **{source: counts.get((source, name), 0) for source in (GIVEN, INFERRED)},
        }
        if (estimate := outcome.estimate) is not None:
            actual, called = estimate.truth == code, estimate.predicted == code
            row |= {"hits": (actual & called).sum(), "actual": actual.sum(), "called": called.sum()}
        rows.append(row)
    return rows


@as_png
def _interval_plot(estimate: Estimate) -> Figure:
    figure, (axes,) = panels(1, height=1.6, width=8.4)
    for height, (value, low, high), color in (
        (1, estimate.f1, ACCENT),
        (0, estimate.baseline_f1, MUTED),
    ):
        axes.plot([low, high], [height] * 2, color=color, linewidth=3, clip_on=False)
        axes.plot(value, height, "o", color=color, markersize=9, clip_on=False)
    axes.set_yticks([1, 0], ["these labels", "labeled rows alone"])
    axes.set(xlim=(0, 1), ylim=(-0.6, 1.6), xlabel="expected F1")
    return figure


def _calibration_plot(estimate: Estimate) -> bytes | None:
    """Bins are tenths, joined until each has enough rows to say something."""
    confidence = estimate.confidence
    if np.isnan(confidence).any():
        return None
    edges = [0.0]
    for edge in np.arange(1, 10) / 10:
        below = (edges[-1] <= confidence) & (confidence < edge)
        if min(below.sum(), (confidence >= edge).sum()) >= ROWS_IN_A_BIN:
            edges.append(edge)
    bins = np.digitize(confidence, edges[1:])
    counts = np.bincount(bins)
    stated, right = (
        np.bincount(bins, values) / counts for values in (confidence, estimate.correct)
    )
    return calibration_plot(stated, right, counts)
