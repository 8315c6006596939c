"""A table of new rows, read as a fitted encoder needs it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.base import BaseEstimator

from ssl_exp.data.conventions import settle
from ssl_exp.data.file import read_features
from ssl_exp.encoding.custom import base_of
from ssl_exp.encoding.sparse import SparseEncoder
from ssl_exp.encoding.table import TableEncoder, select_columns
from ssl_exp.errors import InputError
from ssl_exp.io import libsvm
from ssl_exp.io.sheet import Form, Sheet, read_sheet


def read_new_rows(
    encoder: BaseEstimator, path: Path | pd.DataFrame, form: Form
) -> tuple[Sheet, Any, list[str]]:
    """The rows as typed, as the encoder takes them, and notes on how they were read.

    They may spell numbers and dates in another way than the rows that were trained on.
    """
    encoder = base_of(encoder)
    names = [str(name) for name in getattr(encoder, "feature_names_in_", ())]
    has_header = getattr(encoder, "target_position", None) is None
    sheet = read_sheet(path, form, names if has_header else (), expect_header=has_header)
    if sheet.is_sparse != isinstance(encoder, SparseEncoder):
        trained_on = "a table with columns" if sheet.is_sparse else "a LIBSVM file"
        given = "a DataFrame" if isinstance(path, pd.DataFrame) else path
        raise InputError(f"The model was trained on {trained_on}, and {given} is not one.")
    if sheet.is_sparse:
        matrix, _ = libsvm.to_matrix(sheet.cells[libsvm.PAIRS], encoder.first_index)
        return sheet, matrix, list(sheet.notes)
    if isinstance(encoder, TableEncoder):
        used = replace(sheet, cells=encoder.select(sheet.cells))
        features, unread = read_features(used, settle(used, encoder.readings, form))
        return sheet, features, [*sheet.notes, *unread, *encoder.unseen(features)]
    used = replace(sheet, cells=select_columns(sheet.cells, names))
    readings = {str(name): {"kind": "number"} for name in getattr(encoder, "numbers_", ())}
    numbers, unread = read_features(used, settle(used, readings, form))
    features = used.cells.reset_index(drop=True)
    features[list(numbers)] = numbers
    return sheet, features, [*sheet.notes, *unread]
