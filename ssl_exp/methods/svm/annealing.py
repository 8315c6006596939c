"""The two-class transductive problem: Newton steps and label switches under a rising weight."""

import numpy as np

from ssl_exp.arrays import Features, Mask, Scores
from ssl_exp.methods.svm.newton import MAX_GRAM_COLUMNS, ConjugateNewton, GramNewton

FIRST_WEIGHT = 1e-5
#: A level ends when a round lowers the objective by less than this share of it.
LEVEL_TOLERANCE = 1e-3
FINAL_TOLERANCE = 1e-7
MAX_ROUNDS = 500
MAX_HALVINGS = 30


def top_scores(scores: Scores, count: int) -> Mask:
    """The `count` highest scores; of equal ones, the first."""
    if count == 0:
        return np.zeros(len(scores), bool)
    lowest = np.partition(scores, -count)[-count]
    top = scores >= lowest
    surplus = np.count_nonzero(top) - count
    if surplus:
        top[np.flatnonzero(scores == lowest)[-surplus:]] = False
    return top


class Annealing:
    """One class against the rest. `X` holds the labeled rows first, and a column of ones."""

    def __init__(self, X: Features, positive: Mask, n_positive: int, lam: float) -> None:
        self.X, self.n_labeled, self.n_positive, self.lam = X, len(positive), n_positive, lam
        solver = GramNewton if X.shape[1] <= MAX_GRAM_COLUMNS else ConjugateNewton
        self.newton = solver(X, self.n_labeled, lam)
        self.weights = np.zeros(X.shape[1])
        self.scores = np.zeros(X.shape[0])
        self.signs = np.zeros(X.shape[0], np.int8)
        self.signs[: self.n_labeled] = np.where(positive, 1, -1)
        self.costs = np.array([1 / self.n_labeled, 0.0])
        self.slack = np.ones(X.shape[0])

    def run(self, lam_unlabeled: float, growth: float) -> None:
        n_unlabeled = len(self.scores) - self.n_labeled
        transductive = n_unlabeled > 0 and lam_unlabeled > 0
        self._descend(LEVEL_TOLERANCE if transductive else FINAL_TOLERANCE, switching=False)
        self._switch()
        if not transductive:
            return
        weight = FIRST_WEIGHT
        while weight < lam_unlabeled:
            self.costs[1] = weight / n_unlabeled
            self._descend(LEVEL_TOLERANCE)
            weight *= growth
        self.costs[1] = lam_unlabeled / n_unlabeled
        self._descend(FINAL_TOLERANCE)

    @property
    def objective(self) -> float:
        return self._objective(self.weights, self.slack)

    def _descend(self, tolerance: float, switching: bool = True) -> None:
        after = self.objective
        for _ in range(MAX_ROUNDS):
            before = after
            whole_step = self._step(before)
            if switching:
                self._switch()
            after = self.objective
            # A shortened step gains little even far from the minimum.
            if before - after <= (tolerance if whole_step else FINAL_TOLERANCE) * after:
                break

    def _step(self, objective: float) -> bool:
        """Move along the Newton direction, halved until it leads downhill; say if it was whole."""
        pulls = self.signs * (self.slack > 0)
        step = self.newton.direction(self.weights, self.scores, pulls, self.costs)
        change = self.X @ step
        for halvings in range(MAX_HALVINGS):
            weights, scores = self.weights + step, self.scores + change
            slack = self._slack(scores)
            if self._objective(weights, slack) <= objective * (1 + 1e-12):
                self.weights, self.scores, self.slack = weights, scores, slack
                return halvings == 0
            step, change = step / 2, change / 2
        return False

    def _switch(self) -> None:
        """Switch every improving pair of labels at once: the top scores become the positives."""
        top = top_scores(self.scores[self.n_labeled :], self.n_positive)
        signs = 2 * top.view(np.int8) - 1
        switched = self.n_labeled + np.flatnonzero(signs != self.signs[self.n_labeled :])
        self.signs[self.n_labeled :] = signs
        self.slack[switched] = np.maximum(1 - self.signs[switched] * self.scores[switched], 0)

    def _slack(self, scores: Scores) -> Scores:
        return np.maximum(1 - self.signs * scores, 0)

    def _objective(self, weights: Scores, slack: Scores) -> float:
        labeled, unlabeled = slack[: self.n_labeled], slack[self.n_labeled :]
        loss = self.costs[0] * (labeled @ labeled) + self.costs[1] * (unlabeled @ unlabeled)
        return float(self.lam * (weights @ weights) + loss) / 2
