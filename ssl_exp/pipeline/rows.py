"""The encoded rows and the labels that the learning stages may see."""

import functools
from dataclasses import dataclass

import numpy as np

from ssl_exp.arrays import UNLABELED, Codes, Features, Mask, Rows
from ssl_exp.memo import fingerprint


@dataclass(frozen=True, eq=False)
class Matrix:
    """Encoded rows, and the table's column behind each of their columns, if that is known."""

    X: Features
    source_columns: tuple[str, ...] = ()

    @functools.cached_property
    def key(self) -> str:
        return fingerprint(self.X, self.source_columns)

    def take(self, rows: Mask) -> Features:
        return self.X if rows.all() else self.X[rows]


@dataclass(frozen=True)
class Labels:
    """The observed labels of the training rows, and which of them a query chose."""

    codes: Codes
    queried: Mask
    n_classes: int

    @property
    def labeled(self) -> Mask:
        return self.codes != UNLABELED

    def with_answers(self, rows: Rows, answers: Codes) -> "Labels":
        codes, queried = self.codes.copy(), self.queried.copy()
        codes[rows], queried[rows] = answers, True
        return Labels(codes, queried, self.n_classes)

    def without(self, rows: Mask) -> "Labels":
        return Labels(np.where(rows, UNLABELED, self.codes), self.queried & ~rows, self.n_classes)
