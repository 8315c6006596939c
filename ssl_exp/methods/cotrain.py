"""Co-training (Blum and Mitchell, 1998)."""

from typing import Any

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Features
from ssl_exp.methods.selftrain import SelfTraining
from ssl_exp.methods.views import Views, check_views, disagreement, view_columns


class CoTraining(SelfTraining):
    """Two classifiers, each on its own columns, add their surest labels to one training set.

    Labels are taken in proportion to the class shares, afresh and more of them in each round;
    one that the other view outweighs is left out. The result multiplies the views' probabilities.

    Parameters
    ----------
    estimator : classifier, optional
        Any scikit-learn classifier. By default, logistic regression (C = 3, balanced classes).
    views : two lists of column positions, or of names if X is a DataFrame, optional
        By default the columns are dealt out in turn, the most telling first.
    unlabeled_weight : float, default=0.1
        What an inferred label counts, where an observed one counts 1, for a classifier whose
        `fit` takes `sample_weight`.
    rounds : int, default=4
        In the last round, each view labels half of the unlabeled rows.
    random_state : int, optional
        Breaks ties, and seeds a classifier that has no seed.

    Attributes
    ----------
    views_ : list of two ndarrays of column positions
    estimators_ : list of two fitted classifiers
    offsets_ : ndarray of shape (n_classes, 1)
        The shift of the summed log probabilities that gives each class its share.
    diagnostics_ : dict
        `view_disagreement` is the share of the unlabeled rows on which the views end apart.

    Examples
    --------
    >>> X, y = [[0, 1], [1, 0], [2, 2], [7, 7], [8, 9], [9, 8]], [0, -1, -1, -1, -1, 1]
    >>> CoTraining(views=[[0], [1]]).fit(X, y).transduction_
    array([0, 0, 0, 1, 1, 1])
    """

    def __init__(
        self,
        estimator: Any = None,
        views: Views = None,
        unlabeled_weight: float = 0.1,
        rounds: int = 4,
        random_state: int | None = None,
    ) -> None:
        super().__init__(estimator, unlabeled_weight, rounds, random_state)
        self.views = views

    def check_params(self) -> None:
        super().check_params()
        check_views(self.views)

    def _views_of(self, X: Features) -> list[Features]:
        return [X[:, columns] for columns in self.views_]

    def _infer(self, X: Features, y: Codes) -> Distributions:
        self.views_ = view_columns(self.views, X, y, getattr(self, "feature_names_in_", []))
        distributions, scores = self._pseudo_label(X, y)
        self.diagnostics_["view_disagreement"] = disagreement(scores, y == UNLABELED)
        return distributions
