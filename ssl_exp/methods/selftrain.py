"""Self-training that keeps the class shares."""

from typing import Any

from ssl_exp.arrays import Codes, Distributions, Features
from ssl_exp.methods.teaching import TeachingClassifier


class SelfTraining(TeachingClassifier):
    """Refit a classifier on its own surest labels, more of them in each round.

    The classifier's decision is shifted until each class takes its share of the rows, and each
    class then gives the same portion of its rows, so a rare class is never crowded out. Every
    round chooses afresh, so an early mistake can be undone.

    Parameters
    ----------
    estimator : classifier, optional
        Any scikit-learn classifier. By default, logistic regression with C = 3 and balanced classes.
    unlabeled_weight : float, default=0.1
        What an inferred label counts, where an observed one counts 1, for a classifier whose
        `fit` takes `sample_weight`.
    rounds : int, default=4
        The last round takes all unlabeled rows. With 0, only the decision is shifted.
    random_state : int, optional
        Breaks ties, and seeds a classifier that has no seed.

    Attributes
    ----------
    estimators_ : list of one fitted classifier
        Its classes are positions in `classes_`.
    offsets_ : ndarray of shape (n_classes, 1)
        The shift of its log probabilities.
    """

    def __init__(
        self,
        estimator: Any = None,
        unlabeled_weight: float = 0.1,
        rounds: int = 4,
        random_state: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.unlabeled_weight = unlabeled_weight
        self.rounds = rounds
        self.random_state = random_state

    def _views_of(self, X: Features) -> list[Features]:
        return [X]

    def _infer(self, X: Features, y: Codes) -> Distributions:
        return self._teach(X, y)[0]
