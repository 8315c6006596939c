"""Expectation maximization over a generative model (Nigam, McCallum, Thrun and Mitchell, 2000)."""

import numpy as np
from sklearn.utils import check_random_state

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Features
from ssl_exp.methods.base import TransductiveClassifier
from ssl_exp.methods.generative.mixture import (
    MODELS,
    first_responsibilities,
    forbidden,
    log_joint,
    new_model,
    normalized,
)
from ssl_exp.methods.settings import check_choice, check_number


class ExpectationMaximization(TransductiveClassifier):
    """Fit a model of how each class generates rows, with the missing labels as hidden variables.

    It maximizes the log likelihood of the labeled rows, plus `unlabeled_weight` times that of
    the unlabeled ones, plus a log prior. The class probabilities stay at `class_shares_`.

    Parameters
    ----------
    model : {"auto", "gaussian", "diagonal", "multinomial"}, default="auto"
        Gaussian mixtures with full or diagonal covariances, or multinomial naive Bayes. "auto"
        is multinomial for sparse input, and otherwise full up to 100 columns.
    n_components : int, default=3
        Gaussians for each class.
    unlabeled_weight : float, default=0.1
        What an unlabeled row counts, where a labeled one counts 1.
    max_iter : int, default=30
    tol : float, default=1e-3
        Stop when a step raises the objective by less than this for each row.
    random_state : int, optional
        Seeds the first components.

    Attributes
    ----------
    model_ : GaussianMixtures or Multinomials
    objective_history_ : ndarray of shape (n_iter_,)
        It never falls. The first value is that of the model from the labels alone.
    n_iter_ : int
    """

    accepts_sparse = True

    def __init__(
        self,
        model: str = "auto",
        n_components: int = 3,
        unlabeled_weight: float = 0.1,
        max_iter: int = 30,
        tol: float = 1e-3,
        random_state: int | None = None,
    ) -> None:
        self.model = model
        self.n_components = n_components
        self.unlabeled_weight = unlabeled_weight
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def check_params(self) -> None:
        check_choice("model", self.model, MODELS)
        check_number("n_components", self.n_components, whole=True, at_least=1)
        check_number("unlabeled_weight", self.unlabeled_weight, at_least=0)
        check_number("max_iter", self.max_iter, whole=True, at_least=1)
        check_number("tol", self.tol, at_least=0)

    def _infer(self, X: Features, y: Codes) -> Distributions:
        n_classes = len(self.classes_)
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        self.model_ = model = new_model(self.model, X, n_classes, self.n_components)
        prepared, ruled_out = model.prepare(X), forbidden(y, n_classes)
        row_weights = np.where(y == UNLABELED, self.unlabeled_weight, 1.0)
        responsibilities = first_responsibilities(model, prepared, y, n_classes, seed)
        history: list[float] = []
        for _ in range(self.max_iter):
            model.maximize(prepared, responsibilities)
            joint = log_joint(model, prepared, self.class_shares_) + ruled_out
            posteriors, likelihoods = normalized(joint, (0, 1))
            history.append(float(row_weights @ likelihoods) + model.log_prior())
            if len(history) > 1 and history[-1] - history[-2] <= self.tol * row_weights.sum():
                break
            responsibilities = (posteriors * row_weights).reshape(-1, len(y))
        self.objective_history_, self.n_iter_ = np.array(history), len(history)
        self.diagnostics_.update(objective=history[-1], n_iterations=self.n_iter_)
        return posteriors.sum(axis=1).T

    def _extend(self, X: Features) -> Distributions:
        joint = log_joint(self.model_, self.model_.prepare(X), self.class_shares_)
        return normalized(joint, (0, 1))[0].sum(axis=1).T
