"""Co-EM (Nigam and Ghani, 2000)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Features
from ssl_exp.methods.balance import ClassScores, balancing_offsets
from ssl_exp.methods.base import TransductiveClassifier
from ssl_exp.methods.generative.mixture import MODELS, new_model
from ssl_exp.methods.views import Views, check_views, disagreement, view_columns
from ssl_exp.settings import check_choice, check_number


@dataclass(eq=False, repr=False)
class CoEM(TransductiveClassifier):
    """Two generative models, each on its own columns, take turns to label all rows for the other.

    The labels are probabilities, shifted so that each class keeps its share. The result
    multiplies the two views' probabilities.

    Parameters
    ----------
    model : {"auto", "gaussian", "diagonal", "multinomial"}, default="auto"
        As in `ExpectationMaximization`, with one component for each class.
    views : two lists of column positions, or of names if X is a DataFrame, optional
        By default the columns are dealt out in turn, the most telling first.
    unlabeled_weight : float, default=0.1
        What an unlabeled row counts, where a labeled one counts 1.
    rounds : int, default=5
        How often each view learns from the other.

    Attributes
    ----------
    views_ : list of two ndarrays of column positions
    models_ : list of two fitted models
    offsets_ : ndarray of shape (n_classes, 1)
        The shift of the summed log probabilities that gives each class its share.
    diagnostics_ : dict
        `view_disagreement` is the share of the unlabeled rows on which the views end apart.

    Examples
    --------
    >>> X, y = [[0, 1], [1, 0], [2, 2], [7, 7], [8, 9], [9, 8]], [0, -1, -1, -1, -1, 1]
    >>> CoEM(views=[[0], [1]]).fit(X, y).transduction_
    array([0, 0, 0, 1, 1, 1])
    """

    model: str = "auto"
    views: Views = None
    unlabeled_weight: float = 0.1
    rounds: int = 5

    def check_params(self) -> None:
        check_choice("model", self.model, MODELS)
        check_views(self.views)
        check_number("unlabeled_weight", self.unlabeled_weight, at_least=0)
        check_number("rounds", self.rounds, whole=True, at_least=0)

    def _infer(self, X: Features, y: Codes) -> Distributions:
        n_classes, unlabeled = len(self.classes_), y == UNLABELED
        self.views_ = view_columns(self.views, X, y, getattr(self, "feature_names_in_", []))
        self.models_ = [new_model(self.model, X[:, view]) for view in self.views_]
        prepared = self._prepared(X)
        observed = (y == np.arange(n_classes)[:, None]).astype(np.float64)

        def learned(view: int, labels: Distributions) -> ClassScores:
            self.models_[view].maximize(prepared[view], labels)
            return self.models_[view].log_densities(prepared[view])

        def balanced(scores: ClassScores) -> ClassScores:
            return scores + balancing_offsets(scores, self.class_shares_)

        scores = [learned(view, observed) for view in (0, 1)]
        for view in (1, 0) * (self.rounds if unlabeled.any() else 0):
            guessed = softmax(balanced(scores[1 - view]), axis=0)
            scores[view] = learned(view, observed + self.unlabeled_weight * unlabeled * guessed)
        self.diagnostics_["view_disagreement"] = disagreement([*map(balanced, scores)], unlabeled)
        self.offsets_ = balancing_offsets(scores[0] + scores[1], self.class_shares_)
        return softmax(scores[0] + scores[1] + self.offsets_, axis=0).T

    def _extend(self, X: Features) -> Distributions:
        pairs = zip(self.models_, self._prepared(X), strict=True)
        scores = sum(model.log_densities(prepared) for model, prepared in pairs)
        return softmax(scores + self.offsets_, axis=0).T

    def _prepared(self, X: Features) -> list[Features]:
        pairs = zip(self.models_, self.views_, strict=True)
        return [model.prepare(X[:, view]) for model, view in pairs]
