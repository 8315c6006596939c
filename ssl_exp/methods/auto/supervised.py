"""What the observed labels alone teach. The method, the run and its baseline all start here."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Features, Mask, Rows, Scores
from ssl_exp.geometry.propagation import one_hot
from ssl_exp.learning.calibration import Pool, StackedProbabilities
from ssl_exp.memo import fingerprint, shared
from ssl_exp.methods.auto.committee import Committee, Members, fit_members
from ssl_exp.methods.auto.sampling import (
    MOST_UNLABELED,
    at_most,
    held_out_folds,
    in_blocks,
    with_every_class,
)
from ssl_exp.methods.auto.stacking import HeldOut, exponents, mixture_weights, product
from ssl_exp.methods.auto.views import ViewLayout, Views, fit_layout, rows_of
from ssl_exp.methods.labels import class_shares

#: No member learns from more labels than this.
MOST_LABELS = 30_000
#: The prior exponent of each committee in their product, relative to the others, and its deviation.
VIEW_PRIORS = {"scaled": 1.0, "embedding": 1.0, "words": 0.4}
VIEW_DEVIATION = 0.4
TEMPERATURE_DEVIATION = 0.4
#: A member with less weight than this is dropped, since it costs time in every prediction.
LEAST_WEIGHT = 0.02


@dataclass(frozen=True)
class Supervised:
    """A committee for each kind of column, their product if several, and its calibration."""

    layout: ViewLayout
    committees: list[Committee]
    product: Pool | None
    calibration: Pool

    def average(self, views: Views) -> Distributions:
        """The probabilities before calibration."""
        return _joined([c.predict_proba(views) for c in self.committees], self.product)

    def average_of(self, X: Features) -> Distributions:
        return in_blocks(lambda block: self.average(self.layout.views(block)), X)

    def calibrated(self, average: Distributions) -> Distributions:
        return self.calibration.combine(average[..., None])


@dataclass(frozen=True)
class SupervisedFit:
    """A model, and its probabilities for the held-out labels and for a sample of the other rows.

    Attributes
    ----------
    held_out_average, out_of_fold : ndarray of shape (n_held_out, n_classes)
        Before and after calibration. A label's fold had no part in the members or their weights.
    sample : ndarray of shape (n_sampled,)
        Unlabeled rows.
    average : ndarray of shape (n_sampled, n_classes)
    """

    model: Supervised
    held_out: HeldOut
    held_out_average: Distributions
    out_of_fold: Distributions
    sample: Rows
    average: Distributions

    @property
    def key(self) -> str:
        return fingerprint(self.held_out_average, self.average, self.sample)

    def average_of(self, X: Features, rows: Rows) -> Distributions:
        return self.average if np.array_equal(rows, self.sample) else self.model.average_of(X[rows])


@shared
def fit_supervised(
    X: Features, y: Codes, queried: Mask, groups: Codes | None, kinds: tuple[str, ...], seed: int
) -> SupervisedFit:
    layout, labeled = fit_layout(X, kinds, seed), np.flatnonzero(y != UNLABELED)
    folds = held_out_folds(y, queried, seed, groups)
    held_out, n_classes = HeldOut.of(folds, y, queried), y.max() + 1
    members, found = _cross_validated(
        layout, X[labeled], y[labeled], [np.searchsorted(labeled, fold) for fold in folds], seed
    )
    truth, shares = one_hot(held_out.y, n_classes), class_shares(y, queried, n_classes)
    if n_classes > 2:
        for view in members:
            _fit_temperatures(members[view], found[view], truth)
    priors = np.array([VIEW_PRIORS[view] for view in members])

    def stack(used: Mask) -> tuple[list[Scores], Pool | None, Distributions]:
        weights = [mixture_weights(own[used], held_out.y[used]) for own in found.values()]
        averages = [own @ weight for own, weight in zip(found.values(), weights, strict=True)]
        pool = None
        if len(averages) > 1:
            each = np.stack(averages, axis=-1)[used]
            pool = product(each, truth[used], shares, priors / priors.sum(), VIEW_DEVIATION)
        return weights, pool, _joined(averages, pool)

    every = np.ones(len(truth), bool)
    weights, pool, average = stack(every)
    committees = [
        _committee(*pair, weight) for pair, weight in zip(members.items(), weights, strict=True)
    ]
    model = Supervised(layout, committees, pool, held_out.calibration(average, every, shares))
    cross_fitted = held_out.cross_fitted(lambda used: stack(used)[2], shares)
    sample = at_most(y == UNLABELED, MOST_UNLABELED, seed)
    average = model.average_of(X[sample]) if len(sample) else average[:0]
    return SupervisedFit(model, held_out, *cross_fitted, sample, average)


def _cross_validated(
    layout: ViewLayout, X: Features, y: Codes, folds: list[Rows], seed: int
) -> tuple[dict[str, Members], dict[str, StackedProbabilities]]:
    """By view: the members fitted on all labels, and what they say of each fold without it."""
    views, variances = layout.views(X), layout.scaling.variances if layout.scaling else np.zeros(0)
    n_labels = min(len(y), MOST_LABELS)

    def fitted(rows: Rows) -> dict[str, Members]:
        rows = rows[with_every_class(y[rows], MOST_LABELS, seed)]
        return fit_members(rows_of(views, rows), y[rows], variances, n_labels, seed)

    members = fitted(np.arange(len(y)))
    parts = {view: [np.empty((0, y.max() + 1, len(own)))] for view, own in members.items()}
    for fold in folds:
        rest = np.setdiff1d(np.arange(len(y)), fold)
        # A held-out row's class is rarer in the rest, which would count against every member.
        odds = np.bincount(y) / np.bincount(y[rest])
        for view, own in fitted(rest).items():
            each = [odds * in_blocks(m.predict_proba, views[view][fold]) for m in own.values()]
            found = np.stack(each, axis=-1)
            parts[view].append(found / found.sum(axis=1, keepdims=True))
    return members, {view: np.concatenate(own) for view, own in parts.items()}


def _fit_temperatures(members: Members, found: StackedProbabilities, truth: Distributions) -> None:
    """Sharpen or soften each linear member, and its held-out probabilities, in place."""
    for position, (name, member) in enumerate(members.items()):
        if hasattr(member, "sharpened"):
            logs = np.log(found[..., [position]] + 1e-300)
            (factor,) = exponents(logs, truth, np.zeros(1), 1.0, TEMPERATURE_DEVIATION)
            members[name] = member.sharpened(factor)
            found[..., position] = softmax(factor * logs[..., 0], axis=1)


def _committee(view: str, members: Members, weights: Scores) -> Committee:
    kept = weights >= LEAST_WEIGHT
    named = {
        name: member for (name, member), keep in zip(members.items(), kept, strict=True) if keep
    }
    return Committee(view, named, weights[kept] / weights[kept].sum())


def _joined(averages: list[Distributions], pool: Pool | None) -> Distributions:
    return averages[0] if pool is None else pool.combine(np.stack(averages, axis=-1))
