"""Joins the transductive models to the committee, and tests whether that helps."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import softmax

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Features, Mask, Scores
from ssl_exp.geometry.propagation import one_hot
from ssl_exp.learning.calibration import Pool, StackedProbabilities
from ssl_exp.methods.auto.committee import MANY_COLUMNS
from ssl_exp.methods.auto.sampling import MOST_UNLABELED, at_most
from ssl_exp.methods.auto.stacking import exponents, mixture_weights, product
from ssl_exp.methods.auto.supervised import SupervisedFit
from ssl_exp.methods.auto.transductive import transductive_logs
from ssl_exp.methods.auto.views import ViewLayout

#: The gain in log-likelihood that useless models seldom reach by chance.
CLEAR_GAIN = 2.0
#: The gain that is asked for where one is the exception; where it is the rule, by number of labels.
NEEDED_IF_UNLIKELY = 3.0
NEEDED_IF_LIKELY = ((0, 100), (-2.5, CLEAR_GAIN))
#: The prior exponents of the committee and of the transductive models, and their deviation.
EXPONENTS, EXPONENT_DEVIATION = (0.3, 0.7), 0.3
TEMPERATURE_DEVIATION = 0.5
NOT_USED = "The method fell back to learning from the labeled rows alone"


class Comparison(NamedTuple):
    """Without enough gain, there are no probabilities.

    Attributes
    ----------
    gain : float
        In the log-likelihood of the held-out labels.
    inferred, out_of_fold : ndarray or None
        For the supervised fit's sample, and for its held-out labels.
    """

    gain: float
    explanation: str
    inferred: Distributions | None = None
    out_of_fold: Distributions | None = None


@dataclass(frozen=True)
class Stack:
    """A weighted average of the transductive models, and its product with the committee."""

    temperatures: Scores
    weights: Scores
    pool: Pool

    @classmethod
    def fit(
        cls, average: Distributions, logs: StackedProbabilities, y: Codes, shares: Scores
    ) -> Self:
        truth, lifts = one_hot(y, len(shares)), logs - np.log(shares)[:, None]
        temperatures = np.concatenate(
            [
                exponents(lifts[..., [model]], truth, np.log(shares), 1.0, TEMPERATURE_DEVIATION)
                for model in range(logs.shape[2])
            ]
        )
        each = _tempered(logs, temperatures, shares)
        weights = mixture_weights(each, y)
        both = np.stack([average, each @ weights], axis=-1)
        return cls(
            temperatures, weights, product(both, truth, shares, EXPONENTS, EXPONENT_DEVIATION)
        )

    def combine(self, average: Distributions, logs: StackedProbabilities) -> Distributions:
        mixed = _tempered(logs, self.temperatures, self.pool.shares) @ self.weights
        return self.pool.combine(np.stack([average, mixed], axis=-1))


def try_unlabeled_rows(
    X: Features, y: Codes, queried: Mask, fit: SupervisedFit, seed: int
) -> Comparison:
    """Compares the committee with and without the transductive models, on held-out labels."""
    held_out, layout = fit.held_out, fit.model.layout
    if len(fit.sample) < 2:
        return Comparison(0.0, f"{NOT_USED}: fewer than two rows are unlabeled.")
    shares = _steady_shares(y, queried)
    needed = _needed(layout, shares, len(held_out.y))
    if not len(held_out.y) and needed > 0:
        why = "a check of the unlabeled rows takes a class with two labels"
        return Comparison(0.0, f"{NOT_USED}: {why}.")
    names, logs, of_sample = _transduced(X, y, fit, shares, seed)
    average = fit.held_out_average

    def fitted(used: Mask) -> Stack:
        return Stack.fit(average[used], logs[used], held_out.y[used], shares)

    _, out_of_fold = held_out.cross_fitted(lambda used: fitted(used).combine(average, logs), shares)
    alone, together = held_out.losses(fit.out_of_fold), held_out.losses(out_of_fold)
    gain, figures = float(alone.sum() - together.sum()), "no label could be held out"
    if len(alone):
        figures = (
            f"on {len(alone):,} held-out labels, the log loss is {together.mean():.3f} with the "
            f"unlabeled rows and {alone.mean():.3f} without"
        )
    if gain < needed:
        return Comparison(gain, f"{NOT_USED}: {figures}, which is no clear gain.")

    every = np.ones(len(alone), bool)
    stack = fitted(every)
    calibration = held_out.calibration(stack.combine(average, logs), every, shares)
    inferred = calibration.combine(stack.combine(fit.average, of_sample)[..., None])
    how = f"The unlabeled rows were used, above all by {names[stack.weights.argmax()]}: {figures}."
    if gain < CLEAR_GAIN:
        how += " The labels are too few to show a gain, but on such columns there usually is one."
    return Comparison(gain, how, inferred, out_of_fold)


def _transduced(
    X: Features, y: Codes, fit: SupervisedFit, shares: Scores, seed: int
) -> tuple[list[str], StackedProbabilities, StackedProbabilities]:
    """The models' names, and their log-probabilities for the held-out labels and the sample."""
    held_out, one_of_each_class = fit.held_out, np.unique(y, return_index=True)[1]
    labeled = at_most(y != UNLABELED, MOST_UNLABELED, seed)
    rows = np.unique(np.concatenate([labeled, one_of_each_class, held_out.rows, fit.sample]))
    tested, sample = np.searchsorted(rows, held_out.rows), np.searchsorted(rows, fit.sample)
    # All the labels first, and then all but one fold's.
    label_sets = np.tile(y[rows], (1 + len(held_out.folds), 1))
    label_sets[1 + held_out.fold, tested] = UNLABELED
    views = fit.model.layout.views(X if len(rows) == len(y) else X[rows])
    names, of_tested, of_sample = [], [], []
    for name, by_label_set in transductive_logs(views, label_sets, shares, seed):
        names.append(name)
        of_sample.append(next(by_label_set)[sample])
        of_tested.append(np.zeros((len(tested), len(shares))))
        for own, logs in zip(held_out.folds, by_label_set, strict=True):
            of_tested[-1][own] = logs[tested[own]]
    return names, np.stack(of_tested, axis=-1), np.stack(of_sample, axis=-1)


def _needed(layout: ViewLayout, shares: Scores, n_labels: int) -> float:
    """Texts and measurements tend to cluster by class, so a few labels need only not deny it.

    But rows with categories cluster by those, and a rare class seldom shapes a few columns.
    """
    if scaling := layout.scaling:
        n_measured = len(scaling.curves)
        has_categories = n_measured < 0.75 * np.count_nonzero(scaling.variances)
        has_rare_class = shares.min() < 0.6 / len(shares)
        if has_categories or (has_rare_class and n_measured <= MANY_COLUMNS):
            return NEEDED_IF_UNLIKELY
    return float(np.interp(n_labels, *NEEDED_IF_LIKELY))


def _steady_shares(y: Codes, queried: Mask) -> Scores:
    """The labels' shares, moved toward equal ones as far as chance explains the difference.

    This is the James-Stein estimate. The transductive models take the shares at their word.
    """
    labeled = y != UNLABELED
    sampled = labeled & ~queried
    counts = np.bincount(y[sampled if sampled.any() else labeled], minlength=y.max() + 1)
    chi_squared = counts.var() * len(counts) / counts.mean()
    chance = min(1, (len(counts) - 1) / max(chi_squared, 1e-9))
    return (1 - chance) * counts / counts.sum() + chance / len(counts)


def _tempered(
    logs: StackedProbabilities, temperatures: Scores, shares: Scores
) -> StackedProbabilities:
    return softmax(logs * temperatures + np.log(shares)[:, None] * (1 - temperatures), axis=1)
