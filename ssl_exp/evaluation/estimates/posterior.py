"""The true class of a row, given what the model says of it: a Bayesian logistic regression.

It is learned from held-out labels, and applied to the unlabeled rows, whose predictions are all
known. That is what sharpens the estimates (prediction-powered inference).

A label that was drawn at random shows P(class | prediction). A table's own label may have been
sought out for its class, so it shows only what that class's predictions look like. The unlabeled
rows are a mixture of these, which reveals the class shares. Lancaster and Imbens (1996) give the
likelihood: each class has an unknown rate at which its rows came to be labeled.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import softmax

from ssl_exp.arrays import Codes, Distributions, Features, Mask, Scores

#: (n_draws, n_parameters)
Parameters = NDArray[np.float64]

#: The prior deviation of the log of a class's labeling rate: in effect, any rate is possible.
RATE_DEVIATION = 5.0
#: Counting this many labels fewer in each rate amounts to a Dirichlet prior on the class shares,
#: without which a class could as well be a thousand times rarer as ten times.
SHARE_PRIOR = 0.55
#: With more classes than this, the posterior is taken to be Gaussian.
MOST_CLASSES_RESAMPLED = 3
PROPOSALS_PER_DRAW = 3
NUMBERS_AT_ONCE = 1_000_000


class Prior(NamedTuple):
    means: Scores
    deviations: Scores


@dataclass(frozen=True)
class Sample:
    """The held-out labels and the rows without a label of the table's, one below the other.

    Attributes
    ----------
    design : sparse matrix of shape (n_rows * n_classes, n_parameters)
        Times the parameters, the log-odds of each class of each row.
    truth : ndarray of shape (n_rows, n_classes)
        A held-out row's weight, in the column of its class.
    frame : ndarray of shape (n_rows,)
        For how many rows each stands, among those from which labels were sought out.
    sought : ndarray of shape (n_rows,)
        The labels that may have been picked for their class.
    """

    design: Features
    truth: Distributions
    frame: Scores
    sought: Mask


def chances_of(design: Features, theta: Parameters, n_classes: int) -> NDArray[np.floating]:
    """Of shape (n_rows, n_classes, n_draws). Many draws get single precision, which is quicker."""
    kind = np.float32 if len(theta) > 1 else np.float64
    odds = (design.astype(kind) @ theta.T.astype(kind)).reshape(-1, n_classes, len(theta))
    np.exp(np.clip(odds, -40, 40, out=odds), out=odds)
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


def class_indicators(n_rows: int, n_classes: int) -> Features:
    """Columns of a design that are 1 in the lines of one class each."""
    return sparse.eye(n_classes, format="csr")[np.tile(np.arange(n_classes), n_rows)]


def in_chunks(theta: Parameters, design: Features) -> list[Parameters]:
    return np.array_split(
        theta, min(len(theta), 1 + len(theta) * design.shape[0] // NUMBERS_AT_ONCE)
    )


class Posterior:
    """Its mode by Fisher scoring, and draws from it.

    Attributes
    ----------
    mode : ndarray of shape (n_parameters,)
    covariance : ndarray of shape (n_parameters, n_parameters)
    """

    def __init__(self, sample: Sample, prior: Prior) -> None:
        self._sample, self._n_classes, size = sample, sample.truth.shape[1], len(prior.means)
        counts = sample.truth[sample.sought].sum(axis=0)
        self._sought = counts - np.minimum(SHARE_PRIOR, counts / 2)
        rates = np.log((self._sought.sum() + 1e-9) / (sample.frame.sum() + 1))
        self._means = np.append(prior.means, np.full(self._n_classes, rates))
        self._precisions = np.append(prior.deviations, [RATE_DEVIATION] * self._n_classes) ** -2.0
        of_class = class_indicators(len(sample.truth), self._n_classes)
        self._design_with_rates = sparse.hstack([sample.design, of_class], format="csr")
        point = self._means
        height = self._log_density(point[None])[0]
        # With many classes the information costs far more than the slope, and changes slowly.
        steps_each = 1 if self._n_classes <= MOST_CLASSES_RESAMPLED else 4
        for number in range(40):
            slope, find_information = self._slope_and_information(point)
            if number % steps_each == 0:
                information = find_information()
            step = np.linalg.solve(information, slope)
            if slope @ step < 0.003 * self._n_classes:
                break
            for length in 0.5 ** np.arange(12):
                if (higher := self._log_density((point + length * step)[None])[0]) > height:
                    break
            point, height = point + length * step, higher
        self.mode = point[:size]
        self.covariance = np.linalg.inv(find_information())[:size, :size]

    def draw(self, count: int, generator: np.random.Generator) -> Parameters:
        """A few labels of a rare class make it lopsided, which importance resampling allows for."""
        root = np.linalg.cholesky(self.covariance)
        if self._n_classes > MOST_CLASSES_RESAMPLED:
            return self.mode + generator.standard_normal((count, len(root))) @ root.T
        degrees = 8
        steps = generator.standard_normal((PROPOSALS_PER_DRAW * count, len(root)))
        steps /= np.sqrt(generator.chisquare(degrees, (len(steps), 1)) / degrees)
        proposals = self.mode + steps @ root.T
        chunks = in_chunks(proposals, self._sample.design)
        logs = np.concatenate([self._log_density(chunk, best_rates=True) for chunk in chunks])
        logs += (degrees + len(root)) / 2 * np.log1p((steps**2).sum(axis=1) / degrees)
        weights = softmax(logs)
        weights = np.minimum(weights, len(weights) ** -0.5)
        return proposals[generator.choice(len(weights), count, p=weights / weights.sum())]

    def _log_density(self, points: Parameters, best_rates: bool = False) -> Scores:
        """With `best_rates`, the points have no labeling rates, and get the likeliest ones."""
        sample = self._sample
        chances = chances_of(sample.design, points[:, : sample.design.shape[1]], self._n_classes)
        observed = np.nonzero(sample.truth)
        density = sample.truth[observed] @ np.log(chances[observed])
        size = points.shape[1]
        density -= (points - self._means[:size]) ** 2 @ self._precisions[:size] / 2
        if not self._sought.any():
            return density
        frame = sample.frame.astype(chances.dtype)

        def odds_of_a_label(rates: Parameters) -> Parameters:
            return np.einsum("ncd,cd->nd", chances, rates.astype(chances.dtype))

        if best_rates:
            rates = (self._sought[:, None] + 1e-9) / np.tensordot(frame, chances, 1)
            for _ in range(2 if self._sought.sum() < frame.sum() / 4 else 8):
                passed_over = frame[:, None] / (1 + odds_of_a_label(rates))
                rates = (self._sought[:, None] + 1e-9) / np.einsum(
                    "ncd,nd->cd", chances, passed_over
                )
        else:
            rates = np.exp(points[:, -self._n_classes :].T)
        labeling = frame @ np.log1p(odds_of_a_label(rates))
        return density + self._sought @ np.log(rates) - labeling

    def _slope_and_information(
        self, point: Scores
    ) -> tuple[Scores, Callable[[], NDArray[np.float64]]]:
        sample, n_classes = self._sample, self._n_classes
        n_rows, size = len(sample.truth), sample.design.shape[1]
        chances = chances_of(sample.design, point[None, :size], n_classes)[..., 0]
        design = self._design_with_rates
        starts = np.arange(0, n_rows * n_classes + 1, n_classes)

        def by_row(weights: np.ndarray) -> NDArray[np.float64]:
            summing = sparse.csr_matrix((weights.ravel(), np.arange(starts[-1]), starts))
            return (summing @ design).toarray()

        def square(weights: Distributions) -> NDArray[np.float64]:
            return (design.T @ design.multiply(weights.reshape(-1, 1))).toarray()

        expected = by_row(chances)
        expected[:, size:] = 0
        weights = sample.truth.sum(axis=1)
        slope = design.T @ sample.truth.ravel() - weights @ expected
        slope[size:] = self._sought
        drawn = weights * ~sample.sought
        labeled = chances * np.exp(point[size:]) * self._sought.any()
        labeled /= 1 + labeled.sum(axis=1, keepdims=True)
        total, frame = labeled.sum(axis=1, keepdims=True), sample.frame[:, None]
        mean = by_row(labeled) - total * expected
        slope -= sample.frame @ mean + self._precisions * (point - self._means)

        def information() -> NDArray[np.float64]:
            cross = (mean + total * expected / 2).T @ (frame * expected)
            found = square(labeled * frame) - cross - cross.T - mean.T @ (frame * mean)
            if drawn.any():
                direct = square(chances * drawn[:, None]) - expected.T @ (drawn[:, None] * expected)
                found[:size, :size] += direct[:size, :size]
            return found + np.diag(self._precisions)

        return slope, information


def weighted_truth(codes: Codes, weights: Scores, n_rows: int, n_classes: int) -> Distributions:
    """`Sample.truth` for a sample whose first rows have these classes."""
    truth = np.zeros((n_rows, n_classes))
    truth[np.arange(len(codes)), codes] = weights
    return truth
