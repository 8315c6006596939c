"""A fitted encoder and classifier, from raw rows to labels."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from ssl_exp.arrays import Codes, Features, Scores
from ssl_exp.data.new_rows import read_new_rows
from ssl_exp.io.sheet import Form, Sheet
from ssl_exp.learning.decision import ROWS_AT_ONCE, decide, probabilities_and_classes
from ssl_exp.learning.probabilities import has_scores

DIGITS = 4


@dataclass(frozen=True)
class Predictor:
    """What a saved model holds. MLflow's pyfunc calls `predict`.

    Attributes
    ----------
    calibration : Pool, optional
        From the classifier's probabilities to those that held for the table.
    thresholds : ndarray of shape (n_classes,), optional
        They decide the class in place of the classifier's own rule.
    gives_confidence : bool
        False if nothing showed how often the classifier is right. Confidence is then blank.
    """

    encoder: BaseEstimator
    classifier: BaseEstimator
    classes: tuple[str, ...]
    calibration: Any = None
    thresholds: Scores | None = None
    gives_confidence: bool = True

    def predict(self, rows: Any, params: Any = None) -> pd.DataFrame:
        """`predicted_label` and `confidence` for a DataFrame, or a matrix if trained on LIBSVM."""
        answers = self.predict_encoded(self.encoder.transform(rows))
        return answers.set_axis(rows.index) if isinstance(rows, pd.DataFrame) else answers

    def predict_encoded(self, X: Features) -> pd.DataFrame:
        parts = [self._decided(X[i : i + ROWS_AT_ONCE]) for i in range(0, X.shape[0], ROWS_AT_ONCE)]
        codes, confidence = map(np.concatenate, zip(([], []), *parts, strict=True))
        labels = np.array(self.classes, dtype=object)[codes.astype(np.intp)]
        return pd.DataFrame({"predicted_label": labels, "confidence": confidence.round(DIGITS)})

    def _decided(self, X: Features) -> tuple[Codes, Scores]:
        probabilities, codes = probabilities_and_classes(self.classifier, X, len(self.classes))
        if self.thresholds is not None:
            codes = decide(probabilities, self.thresholds)
        if self.calibration is not None:
            probabilities = self.calibration.combine(probabilities[..., None])
        elif not (self.gives_confidence and has_scores(self.classifier)):
            probabilities[:] = np.nan
        return codes, probabilities[np.arange(len(codes)), codes].astype(float)

    def read(self, path: Path | pd.DataFrame, form: Form) -> tuple[Sheet, Any, list[str]]:
        """A file of new rows: as typed, as `predict` takes them, and notes on how it was read."""
        return read_new_rows(self.encoder, path, form)
