"""The one loop: fit, query, teach. An oracle drives it in a run, and a person in labeling."""

from typing import NamedTuple, Protocol

import numpy as np

from ssl_exp.arrays import Codes, Mask, Rows
from ssl_exp.config.recipe import Recipe
from ssl_exp.encoding.matrix import Matrix
from ssl_exp.learning.labels import Labels
from ssl_exp.learning.learner import Learner
from ssl_exp.learning.outliers import kept_rows
from ssl_exp.learning.strategies import choose_rows
from ssl_exp.seeds import stage_seed
from ssl_exp.settings import Settings


class Tuning(Protocol):
    """The searches that come before a fit. One that was not asked for changes nothing."""

    figures: dict[str, float]

    def outlier(self, train: Matrix) -> Settings: ...

    def clusters(self, learner: Learner, labels: Labels) -> Learner: ...

    def weights(self, learner: Learner, labels: Labels) -> tuple[Learner, Learner]: ...


class Fit(NamedTuple):
    """A tuned learner, and its baseline: the same classifier without the method."""

    learner: Learner
    baseline: Learner


class Batch(NamedTuple):
    """Rows to label, and which of them were drawn at random rather than picked by the strategy."""

    rows: Rows
    drawn: Mask


class Loop:
    """The training rows, the labels so far, and the recipe by which to learn from them.

    Attributes
    ----------
    labels : Labels
    outlier : dict
        The outlier step's settings, once tuned.
    kept : ndarray of shape (n_rows,)
        The rows that the outlier step left, and any that have been labeled since.
    """

    def __init__(self, train: Matrix, labels: Labels, recipe: Recipe, tuning: Tuning) -> None:
        self.train, self.labels, self.recipe, self._tuning = train, labels, recipe, tuning
        self.outlier = tuning.outlier(train)
        self.kept = kept_rows(train, labels, self.outlier, recipe.seed)
        self._fit: Fit | None = None

    def fit(self) -> Fit:
        """Tune on the labels so far. The learners fit their models when they are first asked."""
        if self._fit is None:
            learner = self._tuning.clusters(self._untuned(), self.labels)
            self._fit = Fit(*self._tuning.weights(learner, self.labels))
        return self._fit

    def query(self, count: int, askable: Mask, turn: int) -> Batch:
        """`count` of the `askable` rows that have no label.

        The random ones are drawn first, and stand at even steps in the batch, so that they are a
        fair sample even if only its top is answered.
        """
        candidates = askable & ~self.labels.labeled
        drawn = np.diff(np.floor(np.arange(count + 1) * self.recipe.random_share + 0.5)) > 0
        drawn |= count == candidates.sum()
        generator = np.random.default_rng(stage_seed(self.recipe.seed, "batch", turn))
        rows = np.empty(count, np.intp)
        rows[drawn] = generator.permutation(np.flatnonzero(candidates))[: drawn.sum()]
        if wanted := int((~drawn).sum()):
            candidates[rows[drawn]] = False
            if (candidates & self.kept).sum() >= wanted:
                candidates &= self.kept
            learner = self.fit().learner if self.labels.can_be_learned else self._untuned()
            query = self.recipe.query
            rows[~drawn] = choose_rows(learner, self.labels, candidates, query, wanted, turn)
        return Batch(rows, drawn)

    def teach(self, batch: Batch, answers: Codes) -> None:
        self.labels = self.labels.with_answers(batch.rows, answers, picked=~batch.drawn)
        self.kept = self.kept | self.labels.labeled
        self._fit = None

    def _untuned(self) -> Learner:
        recipe = self.recipe
        return Learner(
            self.train, self.kept, recipe.ssl_method, recipe.classifier, recipe.seed, recipe.metric
        )
