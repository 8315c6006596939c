"""The method that uses the unlabeled rows only where held-out labels show that they help."""

from typing import ClassVar

import numpy as np

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Features, Scores
from ssl_exp.methods.auto.decision import decide, f1_thresholds, nearness
from ssl_exp.methods.auto.pooling import Pool
from ssl_exp.methods.auto.sampling import as_seed, at_most, in_blocks
from ssl_exp.methods.auto.spreading import spread_labels
from ssl_exp.methods.auto.supervised import Lesson, learn, representative
from ssl_exp.methods.base import TransductiveClassifier

#: The graph holds at most this many unlabeled rows, and as many labeled ones.
GRAPH_ROWS = 6000
#: The graphs must make the held-out labels this many times likelier, as a natural logarithm.
LEAST_EVIDENCE = 3.0


class AutoMethod(TransductiveClassifier):
    """Label rows with a calibrated committee, joined by neighbor graphs if they prove useful."""

    accepts_sparse: ClassVar[bool] = True

    def __init__(self, random_state: int | None = 0) -> None:
        self.random_state = random_state

    def _infer(self, X: Features, y: Codes) -> Distributions:
        seed = as_seed(self.random_state)
        lesson = learn(X, y, self.queried_, seed)
        self.supervised_ = lesson.model
        probabilities = self._with_graphs(X, y, lesson, seed)
        self.fell_back_ = probabilities is None
        if probabilities is None:
            probabilities = lesson.model.calibrated(lesson.average)
        population = probabilities[representative(y, self.queried_, lesson.held_out)]
        self.thresholds_ = f1_thresholds(population)
        return probabilities

    def _with_graphs(
        self, X: Features, y: Codes, lesson: Lesson, seed: int
    ) -> Distributions | None:
        unlabeled, held_out = np.flatnonzero(y == UNLABELED), lesson.held_out
        self.explanation_ = "The unlabeled rows were not used."
        if not len(unlabeled) or not len(held_out):
            return None
        labeled = np.union1d(at_most(np.flatnonzero(y != UNLABELED), GRAPH_ROWS, seed), held_out)
        rows = np.union1d(labeled, at_most(unlabeled, GRAPH_ROWS, seed))
        folds = [np.searchsorted(rows, fold) for fold in lesson.folds]
        scaling = lesson.model.committee.scaling
        self.spreads_ = [
            spread_labels(view(X[rows]).astype(float), y[rows], folds, self.class_shares_)
            for view in (scaling.evened, scaling.ranged)
        ]
        opinions = np.stack([lesson.average[rows], *(s.opinion for s in self.spreads_)], axis=-1)
        judged = opinions[np.concatenate(folds)]
        self.pool_ = Pool.fit(judged, y[held_out], self.class_shares_)
        truth = np.arange(len(held_out)), y[held_out]
        alone = lesson.model.calibrated(lesson.average[held_out])
        evidence = np.log(self.pool_.combine(judged)[truth] / alone[truth]).sum()
        self.diagnostics_["evidence"] = evidence
        if evidence < LEAST_EVIDENCE:
            return None
        self.explanation_ = "The unlabeled rows were used."
        probabilities = np.empty(lesson.average.shape)
        probabilities[rows] = self.pool_.combine(opinions)
        others = np.setdiff1d(np.arange(len(y)), rows)
        if len(others):
            probabilities[others] = in_blocks(self._joined, X[others])
        return probabilities

    def _joined(self, X: Features) -> Distributions:
        scaling = self.supervised_.committee.scaling
        views = (scaling.evened, scaling.ranged)
        spread = [
            s.extend(view(X).astype(float)) for s, view in zip(self.spreads_, views, strict=False)
        ]
        return self.pool_.combine(np.stack([self.supervised_.average(X), *spread], axis=-1))

    def _extend(self, X: Features) -> Distributions:
        return self.supervised_.predict_proba(X) if self.fell_back_ else in_blocks(self._joined, X)

    def _decide(self, distributions: Distributions, y: Codes) -> Codes:
        return np.where(y == UNLABELED, decide(distributions, self.thresholds_), y)

    def _uncertainty(self, distributions: Distributions) -> Scores:
        return nearness(distributions, self.thresholds_)
