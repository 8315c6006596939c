"""The fitted model that the method and the classifier both predict with."""

from dataclasses import dataclass

import numpy as np

from ssl_exp.arrays import Distributions, Features, Rows, Scores
from ssl_exp.evaluation.objective import Metric
from ssl_exp.evaluation.thresholds import best_thresholds
from ssl_exp.memo import shared
from ssl_exp.methods.auto.distillation import Distilled
from ssl_exp.methods.auto.sampling import in_blocks
from ssl_exp.methods.auto.supervised import Supervised, SupervisedFit


@dataclass(frozen=True)
class Model:
    """What the labels taught, what a method added to it if anything, and the thresholds."""

    supervised: Supervised
    distilled: Distilled | None
    thresholds: Scores

    def predict_proba(self, X: Features) -> Distributions:
        return in_blocks(self._of_block, X)

    def _of_block(self, X: Features) -> Distributions:
        views = self.supervised.layout.views(X)
        if self.distilled is None:
            return self.supervised.calibrated(self.supervised.average(views))
        return self.distilled.predict_proba(views, self.supervised.average)

    def describe(self, n_held_out: int, metric: Metric) -> str:
        committees, product = self.supervised.committees, self.supervised.product
        exponents = np.ones(1) if product is None else product.exponents[0] + 1e-9
        weights = {
            name: weight * exponent / exponents.sum()
            for committee, exponent in zip(committees, exponents, strict=True)
            for name, weight in zip(committee.members, committee.weights, strict=True)
        }
        best = sorted(weights, key=lambda name: -weights[name])[:2]
        named = " and ".join(f"{name} ({weights[name]:.0%})" for name in best)
        weighting = (
            f"; {named} did best on {n_held_out:,} held-out labels"
            if n_held_out
            else ", and is not calibrated, since no label could be held out"
        )
        size = "has one model" if len(weights) == 1 else f"combines {len(weights)} models"
        follows = "" if self.distilled is None else " It then follows the inferred labels."
        aim = "F1" if metric.ranks or metric.name == "f1" else metric.name
        decision = (
            f"A row is called positive from a probability of {self.thresholds[1]:.2f}, which "
            f"gives the best expected {aim}."
            if len(self.thresholds) == 2
            else f"Each class has the threshold that gives the best expected {aim}."
        )
        return f"The classifier {size}{weighting}.{follows} {decision}"


def fit_model(
    X: Features,
    fit: SupervisedFit,
    inferred: tuple[Rows, Distributions] | None,
    metric: Metric,
    seed: int,
) -> tuple[Model, Distributions]:
    """The model, and its probabilities for `fit.sample`. `inferred` are some rows and theirs."""
    supervised, distilled = fit.model, None
    probabilities = supervised.calibrated(fit.average)
    if inferred is not None and len(inferred[0]) > 1:
        # Rounded, the method's own copy equals the classifier's, so they share one fit.
        rows, told = inferred[0], inferred[1].astype(np.float32)
        distilled = _distilled(fit, X, rows, told, seed)
        probabilities = inferred[1]
        if not np.array_equal(rows, fit.sample):
            probabilities = Model(supervised, distilled, np.zeros(0)).predict_proba(X[fit.sample])
    # Probabilities stand for those of new rows only if their own labels had no part in them.
    typical = np.concatenate([probabilities, fit.out_of_fold])
    typical = typical if len(typical) else np.eye(typical.shape[1])
    return Model(supervised, distilled, best_thresholds(typical, metric)), probabilities


@shared
def _distilled(
    fit: SupervisedFit, X: Features, rows: Rows, inferred: Features, seed: int
) -> Distilled:
    return Distilled.fit(fit.model.layout.views(X[rows]), fit.average_of(X, rows), inferred, seed)
