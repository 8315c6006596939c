"""Names for the arrays that pass between the layers."""

import math
from typing import Any, Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

UNLABELED: Final = -1

#: (n_rows, n_features): a float64 array, or a SciPy CSR matrix where sparse input is allowed.
Features: TypeAlias = Any
#: (n_rows,): each row's class index, or UNLABELED. With two classes, 1 is the positive one.
Codes: TypeAlias = NDArray[np.intp]
#: (n_rows, n_classes): non-negative weights of the classes.
Distributions: TypeAlias = NDArray[np.float64]
#: (n_rows,): a number for each row.
Scores: TypeAlias = NDArray[np.float64]
#: Positions of rows.
Rows: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]


def rounded_up(count: float) -> int:
    """Round up, without letting 0.07 * 100 = 7.000000000000001 become 8."""
    return math.ceil(round(count, 9))
