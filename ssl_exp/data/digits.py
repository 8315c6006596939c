"""scikit-learn's handwritten digits, which need no network."""

import numpy as np
from sklearn import datasets

from ssl_exp.data.groups import copy_groups
from ssl_exp.data.table import Table
from ssl_exp.encoding.unit_range import UnitRangeEncoder
from ssl_exp.errors import InputError


def load_digits(positive: int | None = None) -> Table:
    """All ten classes, or the digit `positive` against the rest."""
    features, digits = datasets.load_digits(return_X_y=True, as_frame=True)
    classes = tuple("0123456789")
    if positive is not None:
        if positive not in range(10):
            raise InputError(f"dataset.positive must be a digit from 0 to 9, not {positive!r}.")
        digits, classes = digits == positive, ("other", str(positive))
    codes = digits.to_numpy(np.intp)
    return Table(features, codes, classes, UnitRangeEncoder(), groups=copy_groups(features))
