"""The labels that the learning stages may see."""

import functools
from dataclasses import dataclass, replace

import numpy as np

from ssl_exp.arrays import UNLABELED, Codes, Mask, Rows, Scores
from ssl_exp.memo import fingerprint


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
    chances : ndarray of shape (n_rows,), optional
        For a row that the loop drew at random, its probability of being drawn over that of an
        even draw. It is 0 for every other row.
    """

    codes: Codes
    queried: Mask
    n_classes: int
    groups: Codes | None = None
    chances: Scores | None = None

    @functools.cached_property
    def key(self) -> str:
        return fingerprint(self.codes, self.queried, self.n_classes, self.groups, self.chances)

    @functools.cached_property
    def labeled(self) -> Mask:
        return self.codes != UNLABELED

    @property
    def sampled(self) -> Mask:
        return self.labeled & ~self.queried

    @property
    def drawn(self) -> Mask:
        return self.labeled & (self.chances is not None and self.chances > 0)

    @property
    def picked(self) -> Mask:
        """The labels that can validate nothing, since their rows' chances are unknown."""
        return self.queried & ~self.drawn

    @property
    def given(self) -> Mask:
        """The labels that were there before any query."""
        return self.sampled & ~self.drawn

    @functools.cached_property
    def can_be_learned(self) -> bool:
        return int(np.count_nonzero(np.bincount(self.codes + 1)[1:])) > 1

    def with_answers(self, rows: Rows, answers: Codes, chances: Scores) -> "Labels":
        """A row whose chance is not that of an even draw counts as queried."""
        codes, queried = self.codes.copy(), self.queried.copy()
        all_chances = np.zeros(len(codes)) if self.chances is None else self.chances.copy()
        codes[rows], queried[rows], all_chances[rows] = answers, chances != 1, chances
        kept = all_chances if all_chances.any() else None
        return replace(self, codes=codes, queried=queried, chances=kept)

    def without(self, rows: Mask) -> "Labels":
        codes = np.where(rows, UNLABELED, self.codes)
        return replace(self, codes=codes, queried=self.queried & ~rows)

    def take(self, rows: Mask) -> "Labels":
        groups, chances = (
            None if part is None else part[rows] for part in (self.groups, self.chances)
        )
        return Labels(self.codes[rows], self.queried[rows], self.n_classes, groups, chances)  # type: ignore[arg-type]
