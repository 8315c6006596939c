"""What a single run gets beyond its figures: its model, and a precision-recall plot."""

import tempfile
from pathlib import Path

from ssl_exp.evaluation.run import Result
from ssl_exp.evaluation.score import precision_recall
from ssl_exp.learning.predictor import Predictor
from ssl_exp.report.run_plots import precision_recall_png
from ssl_exp.sweep.params import run_name
from ssl_exp.sweep.plan import Run
from ssl_exp.tracking.model import save_predictor
from ssl_exp.tracking.record import MODEL
from ssl_exp.tracking.store import Store, write_files


def add_details(store: Store, run_id: str, run: Run, result: Result) -> str | None:
    """Returns the model's URI, unless the classifier cannot be saved."""
    curves = {}
    for name, prefix, fitted in (
        ("run", "test", result.fitted),
        ("labeled rows only", "baseline", result.baseline),
    ):
        area = result.metrics.get(f"{prefix}_average_precision")
        if area is not None and (curve := precision_recall(fitted, result.test)):
            curves[f"{name}: average precision {area:.3f}"] = curve
    files = (
        {"precision_recall.png": precision_recall_png(curves, run_name(run.params))}
        if curves
        else {}
    )
    predictor = Predictor(result.encoder, result.fitted.estimator, run.table.classes)
    return add_model(store, run_id, predictor, files)


def add_model(
    store: Store, run_id: str, predictor: Predictor, files: dict[str, bytes]
) -> str | None:
    """Add the model and `files` to a stored run. Returns its URI, unless it cannot be saved."""
    with store.guarded(), tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_files(folder, files)
        uri = f"runs:/{run_id}/model" if save_predictor(folder / "model", predictor) else None
        store.add_files(run_id, folder, {MODEL: uri} if uri else {})
    return uri
