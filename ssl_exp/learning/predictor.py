"""A fitted encoder and classifier, from raw rows to labels."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from ssl_exp.arrays import Features
from ssl_exp.data.conventions import settle
from ssl_exp.data.file import read_features
from ssl_exp.encoding.sparse import SparseEncoder
from ssl_exp.encoding.table import TableEncoder, select_columns
from ssl_exp.errors import InputError
from ssl_exp.io import libsvm
from ssl_exp.io.sheet import Form, Sheet, read_sheet
from ssl_exp.learning.confidence import Curve, confidence_of, judge

DIGITS = 4


@dataclass(frozen=True)
class Predictor:
    """What a saved model holds. MLflow's pyfunc calls `predict`."""

    encoder: BaseEstimator
    classifier: BaseEstimator
    classes: tuple[str, ...]
    curve: Curve | None = None

    @property
    def is_sparse(self) -> bool:
        return isinstance(self.encoder, SparseEncoder)

    def predict(self, rows: Any, params: Any = None) -> pd.DataFrame:
        """`predicted_label` and `confidence` for a DataFrame, or a matrix if trained on LIBSVM."""
        answers = self.predict_encoded(self.encoder.transform(rows))
        return answers.set_axis(rows.index) if isinstance(rows, pd.DataFrame) else answers

    def predict_encoded(self, X: Features) -> pd.DataFrame:
        codes, sureness = judge(self.classifier, X)
        return pd.DataFrame(
            {
                "predicted_label": np.array(self.classes, dtype=object)[codes],
                "confidence": confidence_of(codes, sureness, self.curve).round(DIGITS),
            }
        )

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
