"""Expectation maximization over a generative model (Nigam, McCallum, Thrun and Mitchell, 2000)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax
from sklearn.utils import check_random_state

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Features, Rows
from ssl_exp.methods.balance import ClassScores, balancing_offsets
from ssl_exp.methods.base import TransductiveClassifier
from ssl_exp.methods.generative import mixture
from ssl_exp.settings import check_choice, check_flag, check_number

#: Gaussians are fitted to a sample of this many unlabeled rows, weighted to stand for all.
MOST_UNLABELED_ROWS = 50_000


@dataclass(eq=False, repr=False)
class ExpectationMaximization(TransductiveClassifier):
    """Fit a model of how each class generates rows, with the missing labels as hidden variables.

    It maximizes the log likelihood of the labeled rows, plus `unlabeled_weight` times that of
    the unlabeled ones, plus a log prior. The class probabilities stay at `class_shares_`.

    Parameters
    ----------
    model : {"auto", "gaussian", "diagonal", "multinomial"}, default="auto"
        Gaussian mixtures with full or diagonal covariances, or multinomial naive Bayes. "auto"
        is multinomial for sparse input, and otherwise full up to 100 columns.
    n_components : int, optional
        Gaussians for each class. By default about four a class, shared out by `class_shares_`,
        and at most one for every four labels.
    unlabeled_weight : float, default=0.1
        What an unlabeled row counts, where a labeled one counts 1.
    keep_shares : bool, default=True
        Shift the final decision until each class wins its share of the rows. Without it, the
        probabilities are the model's own.
    max_iter : int, default=30
    tol : float, default=1e-3
        Stop when a step raises the objective by less than this for each row.
    random_state : int, optional
        Seeds the first components.

    Attributes
    ----------
    model_ : Gaussians or Multinomials
    component_classes_, weights_ : ndarrays of shape (n_components in all,)
        Each component's position in `classes_`, and its probability.
    offsets_ : ndarray of shape (n_classes, 1)
        The shift of the log probabilities.
    objective_history_ : ndarray of shape (n_iter_,)
        It never falls. The first value is that of the model from the labels alone.
    n_iter_ : int

    Examples
    --------
    >>> X, y = [[0], [1], [2], [7], [8], [9]], [0, -1, -1, -1, -1, 1]
    >>> ExpectationMaximization().fit(X, y).transduction_
    array([0, 0, 0, 1, 1, 1])
    """

    model: str = "auto"
    n_components: int | None = None
    unlabeled_weight: float = 0.1
    keep_shares: bool = True
    max_iter: int = 30
    tol: float = 0.001
    random_state: int | None = None

    def check_params(self) -> None:
        check_choice("model", self.model, mixture.MODELS)
        check_number("n_components", self.n_components, whole=True, optional=True, at_least=1)
        check_number("unlabeled_weight", self.unlabeled_weight, at_least=0)
        check_flag("keep_shares", self.keep_shares)
        check_number("max_iter", self.max_iter, whole=True, at_least=1)
        check_number("tol", self.tol, at_least=0)

    def _infer(self, X: Features, y: Codes) -> Distributions:
        random = check_random_state(self.random_state)
        seed = random.randint(2**31 - 1)
        self.model_ = model = mixture.new_model(self.model, X)
        rows: Rows | slice = slice(None)
        weight, pool = self.unlabeled_weight, np.flatnonzero(y == UNLABELED)
        if sampled := isinstance(model, mixture.Gaussians) and len(pool) > MOST_UNLABELED_ROWS:
            rows = np.delete(np.arange(len(y)), random.permutation(pool)[MOST_UNLABELED_ROWS:])
            weight *= len(pool) / MOST_UNLABELED_ROWS
        prepared, y = model.prepare(X[rows]), y[rows]
        unlabeled = y == UNLABELED
        counts = mixture.default_components(y, self.class_shares_)
        if self.n_components is not None:
            counts[:] = self.n_components
        owners, responsibilities = mixture.first_components(model, prepared, y, counts, seed)
        ruled_out = np.where(unlabeled | (y == owners[:, None]), 0.0, -np.inf)
        row_weights = np.where(unlabeled, weight, 1.0)
        history: list[float] = []
        for _ in range(self.max_iter):
            model.maximize(prepared, responsibilities)
            sizes = responsibilities.sum(axis=1) + 1
            within_class = sizes / np.bincount(owners, sizes)[owners]
            self.weights_ = within_class * self.class_shares_[owners]
            joint = self._log_joint(prepared)
            responsibilities, likelihoods = mixture.softmax_and_sum(joint + ruled_out)
            responsibilities *= row_weights
            prior = model.log_prior() + np.log(within_class).sum()
            history.append(float(row_weights @ likelihoods + prior))
            if len(history) > 1 and history[-1] - history[-2] <= self.tol * row_weights.sum():
                break
        self.component_classes_ = owners
        self.objective_history_, self.n_iter_ = np.array(history), len(history)
        self.diagnostics_.update(objective=history[-1], n_iterations=self.n_iter_)

        scores = self._by_class(self._log_joint(model.prepare(X)) if sampled else joint)
        self.offsets_ = np.zeros((len(scores), 1))
        if self.keep_shares:
            self.offsets_ = balancing_offsets(scores, self.class_shares_)
        return softmax(scores + self.offsets_, axis=0).T

    def _extend(self, X: Features) -> Distributions:
        scores = self._by_class(self._log_joint(self.model_.prepare(X)))
        return softmax(scores + self.offsets_, axis=0).T

    def _log_joint(self, prepared: Features) -> ClassScores:
        return self.model_.log_densities(prepared) + np.log(self.weights_)[:, None]

    def _by_class(self, joint: ClassScores) -> ClassScores:
        parts = (joint[self.component_classes_ == code] for code in range(len(self.classes_)))
        return np.array([mixture.softmax_and_sum(part)[1] for part in parts])
