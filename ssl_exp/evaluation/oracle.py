"""The keeper of the hidden labels."""

import numpy as np

from ssl_exp.arrays import UNLABELED, Codes, Mask, Rows
from ssl_exp.evaluation.metrics import label_metrics
from ssl_exp.learning.labels import Labels


class Oracle:
    """The true labels of the training rows. Only querying and scoring are given one."""

    def __init__(self, truth: Codes, n_classes: int, groups: Codes | None = None) -> None:
        self._truth = truth
        self._n_classes = n_classes
        self._groups = groups
        self.knows: Mask = truth != UNLABELED

    def reveal(self, rows: Rows | Mask) -> Labels:
        """Labels in which only `rows` are observed."""
        codes = np.full(len(self._truth), UNLABELED, dtype=np.intp)
        codes[rows] = self._truth[rows]
        return Labels(codes, np.zeros(len(codes), bool), self._n_classes, self._groups)

    def answer(self, rows: Rows) -> Codes:
        return self._truth[rows]

    def f1(self, codes: Codes, rows: Mask) -> float | None:
        scored = rows & self.knows
        return label_metrics(self._truth[scored], codes[scored], self._n_classes)["f1"]
