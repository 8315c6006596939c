"""Cross-validation of a semi-supervised estimator in scikit-learn."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import BaseCrossValidator

from ssl_exp.arrays import Rows
from ssl_exp.errors import InputError
from ssl_exp.learning.folds import assign_folds
from ssl_exp.methods.labels import encode_labels
from ssl_exp.settings import check_number


class LabeledKFold(BaseCrossValidator):
    """Stratified folds that test on labeled rows only, and train on all other rows.

    scikit-learn's own splitters put unlabeled rows into the test folds, where -1 is then scored as
    a class. Here no fold takes the last label of a class, and with `groups`, the group of a test
    row is left out of training whole.

    Parameters
    ----------
    n_splits : int, default=5
    random_state : int, default=0

    Examples
    --------
    >>> y = [0, 1, 0, 1, -1, -1]
    >>> [(len(train), len(test)) for train, test in LabeledKFold(2).split(y, y)]
    [(4, 2), (4, 2)]
    """

    __metadata_request__split: ClassVar = {"groups": True}

    def __init__(self, n_splits: int = 5, random_state: int = 0) -> None:
        check_number("n_splits", n_splits, whole=True, at_least=2)
        check_number("random_state", random_state, whole=True, at_least=0)
        self.n_splits = n_splits
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

    def split(
        self, X: Any, y: ArrayLike, groups: ArrayLike | None = None
    ) -> Iterator[tuple[Rows, Rows]]:
        """The positions of each fold's training rows and test rows."""
        _, codes = encode_labels(y)
        names = np.arange(len(codes)) if groups is None else groups
        group = np.unique(names, return_inverse=True)[1]
        queried = np.zeros(len(codes), bool)
        folds = assign_folds(codes, queried, self.n_splits, self.random_state, group)
        if len(folds) < self.n_splits:
            raise InputError(
                f"The labels allow only {len(folds)} folds, not {self.n_splits}. "
                "Lower n_splits, or label more rows."
            )
        for test in folds:
            yield np.flatnonzero(~np.isin(group, group[test])), test
