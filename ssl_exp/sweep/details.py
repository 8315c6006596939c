"""What a single run gets beyond its figures: its model, and a precision-recall plot."""

from ssl_exp.evaluation.run import Result
from ssl_exp.evaluation.score import precision_recall
from ssl_exp.learning.predictor import Predictor
from ssl_exp.report.run_plots import precision_recall_png
from ssl_exp.sweep.plan import Run
from ssl_exp.tracking.model import model_files
from ssl_exp.tracking.record import Record


def add_model_and_plot(record: Record, run: Run, result: Result) -> None:
    curves = {}
    for name, prefix, fitted in (
        ("run", "test", result.fitted),
        ("labeled rows only", "baseline", result.baseline),
    ):
        area = result.metrics.get(f"{prefix}_average_precision")
        if area is not None and (curve := precision_recall(fitted, result.test)):
            curves[f"{name}: average precision {area:.3f}"] = curve
    if curves:
        record.files["precision_recall.png"] = precision_recall_png(curves, record.name)
    predictor = Predictor(result.encoder, result.fitted.estimator, run.table.classes)
    record.model = model_files(predictor)
