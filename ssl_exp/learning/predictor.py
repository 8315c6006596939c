"""A fitted encoder and classifier, from raw rows to labels."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from ssl_exp.arrays import Codes, Features, Scores
from ssl_exp.data.conventions import settle
from ssl_exp.data.file import read_features
from ssl_exp.encoding.sparse import SparseEncoder
from ssl_exp.encoding.table import TableEncoder, select_columns
from ssl_exp.errors import InputError
from ssl_exp.io import libsvm
from ssl_exp.io.sheet import Form, Sheet, read_sheet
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

    @property
    def is_sparse(self) -> bool:
        return isinstance(self.encoder, SparseEncoder)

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

    def read(self, path: Path, form: Form) -> tuple[Sheet, Any, list[str]]:
        """A file of new rows: as typed, as `predict` takes them, and notes on how it was read."""
        names = [str(name) for name in getattr(self.encoder, "feature_names_in_", ())]
        by_position = getattr(self.encoder, "target_position", None) is not None
        sheet = read_sheet(path, form, () if by_position else names)
        if sheet.is_sparse != self.is_sparse:
            trained_on = "a LIBSVM file" if self.is_sparse else "a table with columns"
            raise InputError(f"The model was trained on {trained_on}, and {path} is not one.")
        if self.is_sparse:
            matrix, _ = libsvm.to_matrix(sheet.cells[libsvm.PAIRS], self.encoder.first_index)
            return sheet, matrix, list(sheet.notes)
        if not isinstance(self.encoder, TableEncoder):
            return sheet, select_columns(sheet.cells, names), list(sheet.notes)
        # The new file may spell numbers and dates in another way than the one trained on.
        used = replace(sheet, cells=self.encoder.select(sheet.cells))
        features, unread = read_features(used, settle(used, self.encoder.readings, form))
        return sheet, features, [*sheet.notes, *unread, *self.encoder.unseen(features)]
