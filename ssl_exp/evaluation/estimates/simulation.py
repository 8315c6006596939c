"""Plausible truths for the unlabeled rows, from which every interval is read."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ssl_exp.arrays import Codes, Distributions, Scores
from ssl_exp.evaluation.estimates.evidence import Evidence, Predictions, design_of
from ssl_exp.evaluation.estimates.posterior import chances_of, in_chunks
from ssl_exp.evaluation.metrics import Confusion
from ssl_exp.evaluation.objective import Metric

LEVEL = 0.95
#: The final model has learned from a quarter more labels than the ones that were validated. Its
#: log-odds are taken to be this much steeper with 100 labels: the mean, and the deviation.
STEEPER = (0.05, 0.1)
#: The folds' errors are not independent (Bates, Hastie and Tibshirani, 2024), so the draws are
#: spread by this much more; and by the second where they also reveal the class shares.
OVERDISPERSION = (0.08, 0.22)


class Interval(NamedTuple):
    """An estimate, and the bounds of its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, draws: Scores) -> "Interval":
        return cls(*np.nanquantile(draws, [0.5, (1 - LEVEL) / 2, (1 + LEVEL) / 2]).tolist())


@dataclass(frozen=True)
class Population:
    """The rows that the estimates are about.

    Attributes
    ----------
    rows : Predictions
        Of a sample of them.
    size : int
    group_size : float
        How many of them share a class, on average, by being in one group.
    mates : ndarray of shape (n_rows, n_classes)
        The classes of the labeled rows in a row's group; all zero if it has none.
    agreement : ndarray
        Draws of the chance that a row has the class of such a mate, whatever the model says.
    undecided : float
        The share of the rows drawn for validation that the person could not or did not answer.
    label_counts : ndarray of shape (n_classes,)
    cross_validated : float
        The share of the validated labels that the final model has learned from.
    """

    rows: Predictions
    size: int
    group_size: float
    mates: Distributions
    agreement: Scores
    undecided: float
    label_counts: Codes
    cross_validated: float = 1.0


class Simulation:
    """Draws from the posterior, applied to the population.

    Attributes
    ----------
    probabilities : ndarray of shape (n_rows, n_classes)
        The mean over the draws, for a row that has no labeled mate.
    correct : ndarray of shape (n_draws, n_rows)
        The chance that `predicted` is right.
    confusion : ndarray of shape (n_draws, n_classes + n_unseen, n_classes + n_unseen)
        Counts of all rows of the population. The later classes are those that no label shows.
    """

    def __init__(
        self, evidence: Evidence, population: Population, predicted: Codes, seed: int
    ) -> None:
        """`predicted` are the classes that the user gets, which a row's mates may have changed."""
        self._generator, self._population = np.random.default_rng(seed), population
        self._predicted, n_classes = predicted, evidence.n_classes
        self._design = design_of(population.rows)
        self._theta = evidence.posterior().draw(600 if n_classes <= 10 else 200, self._generator)
        wider = OVERDISPERSION[0] * population.cross_validated
        wider += OVERDISPERSION[1] * evidence.sought.mean()
        wider *= 2 / n_classes  # the errors of many classes average out
        self._theta += wider * (self._theta - self._theta.mean(axis=0))
        rival = population.rows.rival
        total = np.zeros(population.rows.probabilities.shape)
        correct, ours, theirs = [], [], []
        for alone, chances in self._chances():
            total += alone.sum(axis=-1)
            correct.append(chances[np.arange(len(predicted)), predicted].T)
            ours.append(_expected_counts(chances, predicted))
            theirs.append(ours[-1] if rival is None else _expected_counts(chances, rival))
        self.probabilities, self.correct = total / len(self._theta), np.concatenate(correct)
        self.expected, self.expected_of_rival = np.concatenate(ours), np.concatenate(theirs)
        self.confusion = self._realized(self.expected)

    def scores(self, metric: Metric, ranked: Distributions) -> Scores:
        """A score for each draw. A metric of rankings judges `ranked`."""
        if not metric.ranks:
            return metric.of_confusion(self.confusion)
        found = [metric.score(truth, self._predicted, ranked) for truth in self.truths()]
        return np.array(found, dtype=float)

    def truths(self, count: int = 200) -> Iterator[Codes]:
        """A class for each of the population's sampled rows, `count` times."""
        for _, chances in self._chances(count):
            limits = self._generator.random((len(chances), 1, chances.shape[2]))
            yield from (chances.cumsum(axis=1)[:, :-1] < limits).sum(axis=1).T

    def _chances(self, count: int | None = None) -> Iterator[tuple[NDArray, NDArray]]:
        """Of shape (n_rows, n_classes, some draws): by the model alone, and all things counted."""
        population, generator = self._population, self._generator
        n_rows, n_classes = population.rows.probabilities.shape
        for theta in in_chunks(self._theta[:count], self._design):
            chances = alone = self._with_last_labels(chances_of(self._design, theta, n_classes))
            if population.mates.any():
                agreement = generator.choice(population.agreement, len(theta))
                own = 1 - population.mates.sum(axis=1)[:, None, None] * agreement
                chances = own * chances + population.mates[..., None] * agreement
            if population.undecided:
                # Rows without an answer may be like the others, or be just those that are wrong.
                wrong = chances + 1e-12
                wrong[np.arange(n_rows), self._predicted] = 0
                share = population.undecided * np.maximum(generator.uniform(-1, 1, len(theta)), 0)
                chances = (1 - share) * chances + share * wrong / wrong.sum(axis=1, keepdims=True)
            yield alone, chances

    def _with_last_labels(self, chances: NDArray) -> NDArray:
        """Steeper, with about the same class shares."""
        scale = (100 / max(self._population.label_counts.sum(), 30)) ** 0.5
        scale *= self._population.cross_validated
        powers = 1 + scale * self._generator.normal(*STEEPER, chances.shape[2])
        shares, steeper = chances.sum(axis=0), chances ** powers.astype(chances.dtype) + 1e-30
        for _ in range(2):
            steeper /= steeper.sum(axis=1, keepdims=True)
            steeper *= shares / steeper.sum(axis=0)
        return steeper / steeper.sum(axis=1, keepdims=True)

    def _realized(self, expected: Confusion) -> Confusion:
        """Whole rows: a small population strays from its expectation, too."""
        population = self._population
        expected = _with_unseen_classes(
            expected.astype(float), population.label_counts, self._generator
        )
        called = expected.sum(axis=1)
        scale = population.size / len(self._predicted)
        independent = np.ceil(called * scale / population.group_size - 1e-6).astype(int)
        shares = expected / np.maximum(called[:, None], 1e-300) * (1 - 1e-9)
        counts = self._generator.multinomial(independent, shares.transpose(0, 2, 1))
        return counts.transpose(0, 2, 1) * (called * scale / np.maximum(independent, 1))[:, None]


def _expected_counts(chances: NDArray[np.float64], predicted: Codes) -> Confusion:
    n_rows, n_classes, _ = chances.shape
    calls = sparse.csr_matrix(
        (np.ones(n_rows), (predicted, np.arange(n_rows))), (n_classes, n_rows)
    )
    return (
        (calls @ chances.reshape(n_rows, -1)).reshape(n_classes, n_classes, -1).transpose(2, 1, 0)
    )


def _with_unseen_classes(
    expected: Confusion, label_counts: Codes, generator: np.random.Generator
) -> Confusion:
    """Where classes have one label, others have none: Good and Turing's share, Chao's number."""
    n_draws, n_classes, _ = expected.shape
    once, twice = (np.count_nonzero(label_counts == count) for count in (1, 2))
    is_rare = label_counts.min() <= min(5, 0.03 * label_counts.sum())
    if n_classes == 2 or not (once or is_rare):
        return expected
    rate = generator.gamma(once + 0.5, size=n_draws)
    rarity = generator.gamma(once + 1, size=n_draws) / generator.gamma(twice + 2, size=n_draws) / 2
    counts = np.minimum(generator.poisson(rate * rarity), max(2, n_classes // 2))
    share = np.minimum(rate / label_counts.sum(), 0.9) * (counts > 0)
    present = np.arange(counts.max()) < counts[:, None]
    unseen = (present * (share / np.maximum(counts, 1))[:, None])[..., None] * expected.sum(axis=1)[
        :, None
    ]
    rows = np.concatenate([expected * (1 - share[:, None, None]), unseen], axis=1)
    return np.pad(rows, ((0, 0), (0, 0), (0, counts.max())))
