"""The labels that the learning stages may see."""

from dataclasses import dataclass, replace

import numpy as np

from ssl_exp.arrays import UNLABELED, Codes, Mask, Rows


@dataclass(frozen=True)
class Labels:
    """The observed labels of the training rows, and how each came about.

    Attributes
    ----------
    codes : ndarray of shape (n_rows,)
    queried : ndarray of shape (n_rows,)
        Labels that a strategy picked. They are trained on, but left out of validation.
    n_classes : int
    groups : ndarray of shape (n_rows,), optional
        Rows with the same number are held out together.
    """

    codes: Codes
    queried: Mask
    n_classes: int
    groups: Codes | None = None

    @property
    def labeled(self) -> Mask:
        return self.codes != UNLABELED

    @property
    def sampled(self) -> Mask:
        return self.labeled & ~self.queried

    @property
    def can_be_learned(self) -> bool:
        return len(np.unique(self.codes[self.labeled])) > 1

    def with_answers(self, rows: Rows, answers: Codes, picked: Mask | bool = True) -> "Labels":
        codes, queried = self.codes.copy(), self.queried.copy()
        codes[rows], queried[rows] = answers, picked
        return replace(self, codes=codes, queried=queried)

    def without(self, rows: Mask) -> "Labels":
        codes = np.where(rows, UNLABELED, self.codes)
        return replace(self, codes=codes, queried=self.queried & ~rows)
