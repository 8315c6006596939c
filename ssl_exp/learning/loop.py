"""The one loop: fit, query, teach. An oracle drives it in a run, and a person in labeling."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np

from ssl_exp.arrays import Codes, Distributions, Mask, Rows, Scores
from ssl_exp.config.recipe import Recipe
from ssl_exp.encoding.matrix import Matrix
from ssl_exp.learning.audit import audit
from ssl_exp.learning.decision import probabilities_and_classes
from ssl_exp.learning.labels import Labels
from ssl_exp.learning.learner import Learner
from ssl_exp.learning.outliers import kept_rows
from ssl_exp.learning.strategies import choose_rows
from ssl_exp.learning.validation import validates_itself
from ssl_exp.seeds import stage_seed
from ssl_exp.settings import Settings

AUDIT = f"{audit.__module__}.{audit.__name__}"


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
    """Rows to label, with their `Labels.chances`: 0 for a row that the strategy picked."""

    rows: Rows
    chances: Scores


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
        self.train, self.recipe, self._tuning = train, recipe, tuning
        self.outlier = tuning.outlier(train)
        self.kept = kept_rows(train, labels, self.outlier, recipe.seed)
        self._fit: Fit | None = None
        self.labels = self._with_audits_validating(labels)

    @property
    def is_audit(self) -> bool:
        return self.recipe.query.get("_target_") == AUDIT

    @functools.cached_property
    def training(self) -> Labels:
        """The labels to learn from. An audit is to measure the model that it was drawn for."""
        labels = self.labels
        if not self.is_audit or labels.chances is None:
            return labels
        others = labels.without(labels.drawn & (labels.chances != 1))
        return others if others.can_be_learned else labels

    def fit(self) -> Fit:
        """Tune on the labels so far. The learners fit their models when they are first asked."""
        if self._fit is None:
            learner = self._tuning.clusters(self._untuned(), self.training)
            self._fit = Fit(*self._tuning.weights(learner, self.training))
        return self._fit

    def query(
        self,
        count: int,
        askable: Mask,
        turn: int,
        beliefs: Callable[[Rows], tuple[Distributions, Codes]] | None = None,
    ) -> Batch:
        """`count` of the `askable` rows that have no label.

        The random ones are drawn first, and stand at even steps in the batch, so that they are a
        fair sample even if only its top is answered. An audit goes by `beliefs`, some rows'
        probabilities and classes, if better ones than the classifier's are known.
        """
        candidates = askable & ~self.labels.labeled
        seed = stage_seed(self.recipe.seed, "batch", turn)
        if self.is_audit and self.labels.can_be_learned and 0 < count < candidates.sum():
            pool = np.flatnonzero(candidates)
            chosen, chances = audit(*(beliefs or self.predictions)(pool), count, seed=seed)
            return Batch(pool[chosen], chances)
        drawn = np.diff(np.floor(np.arange(count + 1) * self.recipe.random_share + 0.5)) > 0
        drawn |= self.is_audit or count == candidates.sum()
        generator = np.random.default_rng(seed)
        rows = np.empty(count, np.intp)
        rows[drawn] = generator.permutation(np.flatnonzero(candidates))[: drawn.sum()]
        if wanted := int((~drawn).sum()):
            candidates[rows[drawn]] = False
            if (candidates & self.kept).sum() >= wanted:
                candidates &= self.kept
            learner = self.fit().learner if self.labels.can_be_learned else self._untuned()
            query = self.recipe.query
            rows[~drawn] = choose_rows(learner, self.labels, candidates, query, wanted, turn)
        return Batch(rows, drawn.astype(float))

    def teach(self, batch: Batch, answers: Codes) -> None:
        taught = self.labels.with_answers(batch.rows, answers, batch.chances)
        self.labels = self._with_audits_validating(taught)
        self.kept = self.kept | self.labels.labeled
        self._fit = None
        vars(self).pop("training", None)

    def predictions(self, rows: Rows) -> tuple[Distributions, Codes]:
        """The classifier's probabilities and classes for some training rows."""
        model = self.fit().learner.fit(self.training).estimator
        return probabilities_and_classes(model, self.train.X[rows], self.labels.n_classes)

    def _with_audits_validating(self, labels: Labels) -> Labels:
        """An audit's rows would distort a method's class shares, but calibrate as well as any."""
        if labels.chances is None or not validates_itself(self._untuned()):
            return labels
        return replace(labels, queried=labels.queried & ~labels.drawn)

    def _untuned(self) -> Learner:
        recipe = self.recipe
        return Learner(
            self.train, self.kept, recipe.ssl_method, recipe.classifier, recipe.seed, recipe.metric
        )
