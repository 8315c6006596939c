"""Partly labeled targets: from what users pass to class indices, and back."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from ssl_exp.arrays import UNLABELED, Codes, Mask, Scores
from ssl_exp.errors import InputError


def as_target(y: ArrayLike) -> tuple[NDArray[Any], Mask]:
    """`y` as a vector, and which of its rows are labeled."""
    values = np.asarray(y)
    if values.dtype.kind in "US" and not isinstance(y, np.ndarray):
        values = np.asarray(y, dtype=object)
    values = column_or_1d(values, warn=True)
    labeled = ~pd.isna(values)
    if np.ma.isMaskedArray(y):
        labeled &= ~np.ma.getmaskarray(y).ravel()
    given = values[labeled]
    if values.dtype.kind in "OU":  # Beside text classes, NumPy and pandas turn a marker into text.
        labeled[labeled] = (given != UNLABELED) & (given != "-1") & (given != "nan") & (given != "")
    else:
        labeled[labeled] = given != UNLABELED
    return values, labeled


def encode_labels(y: ArrayLike) -> tuple[NDArray[Any], Codes]:
    """The sorted classes, and each row's index into them; -1, NaN and None mean unlabeled."""
    values, labeled = as_target(y)
    given = values[labeled]
    if not len(given):
        raise InputError("y has no labeled row: every value is -1, NaN or None.")
    if given.dtype == object and not any(isinstance(value, str) for value in given):
        given = np.array(given.tolist())
    if given.dtype.kind not in "iub":
        check_classification_targets(given)
    classes, indices = np.unique(given, return_inverse=True)
    if len(classes) < 2:
        message = f"The labeled rows hold only one class, {classes.tolist()[0]!r}; two are needed."
        if not labeled.all():
            message += " -1 marks an unlabeled row: if your classes are -1 and +1, use 0 and 1."
        raise InputError(message)
    codes = np.full(len(values), UNLABELED, dtype=np.intp)
    codes[labeled] = indices
    return classes, codes


def decode_labels(classes: NDArray[Any], codes: Codes) -> NDArray[Any]:
    """Each row's class, and -1 where it has none."""
    missing = codes == UNLABELED
    if not missing.any():
        return classes[codes]
    labels = classes.astype(classes.dtype if classes.dtype.kind in "if" else object)[codes]
    labels[missing] = UNLABELED
    return labels


def class_shares(y: Codes, queried: Mask, n_classes: int) -> Scores:
    """The share of each class, from the labels that were not queried.

    Queried labels are no random sample. A class that only they show counts as half a row.
    """
    labeled = y != UNLABELED
    sampled = labeled & ~queried
    counts = np.bincount(y[sampled if sampled.any() else labeled], minlength=n_classes)
    weights = np.maximum(counts, 0.5)
    return weights / weights.sum()


def unlabeled_shares(shares: Scores, y: Codes, queried: Mask) -> Scores:
    """The share of each class among the unlabeled rows: the table's, less what queries took out.

    `shares` is only an estimate, so no class is taken to have lost more than nine tenths.
    """
    taken = np.bincount(y[queried & (y != UNLABELED)], minlength=len(shares))
    if not taken.any():
        return shares
    expected = shares * (np.count_nonzero(y == UNLABELED) + taken.sum())
    left = np.maximum(expected - taken, expected / 10)
    return left / left.sum()
