"""The method that uses the unlabeled rows only where held-out labels show that they help."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Features, Scores
from ssl_exp.evaluation.objective import as_metric
from ssl_exp.learning.decision import decide, nearness
from ssl_exp.methods.auto.model import Model
from ssl_exp.methods.auto.sampling import as_seed
from ssl_exp.methods.auto.supervised import learn
from ssl_exp.methods.auto.trial import try_unlabeled_rows
from ssl_exp.methods.base import TransductiveClassifier


class AutoMethod(TransductiveClassifier):
    """Label rows with a calibrated committee, and use the unlabeled rows only if that pays.

    Labels are spread between neighbors, or for text by EM over the words. The result joins the
    committee of `AutoClassifier` if it makes held-out labels clearly likelier. Classes are decided
    by the thresholds with the best expected F1, so a rare class need not be the likeliest.

    Parameters
    ----------
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    fell_back_ : bool
        Whether the answers come from the labeled rows alone.
    explanation_ : str
        What was decided, and why.
    diagnostics_ : dict
        `fell_back` as 0 or 1, and `evidence`, the gain in log-likelihood of the held-out labels.
    """

    accepts_sparse: ClassVar[bool] = True

    aims_at_metric: ClassVar[bool] = True

    def __init__(self, random_state: int | None = 0, metric: str = "f1") -> None:
        self.random_state = random_state
        self.metric = metric

    def _infer(self, X: Features, y: Codes) -> Distributions:
        seed = as_seed(self.random_state)
        lesson = learn(X, y, self.queried_, self.groups_, seed)
        trial = try_unlabeled_rows(X, y, lesson, seed)
        self.fell_back_, self.explanation_ = trial.inferred is None, trial.explanation
        self.diagnostics_.update(fell_back=float(self.fell_back_), evidence=trial.evidence)
        self.model_, probabilities = Model.fit(
            X, y, lesson, trial.inferred, as_metric(self.metric), seed
        )
        self.thresholds_ = self.model_.thresholds
        self.out_of_fold_ = lesson.out_of_fold if trial.out_of_fold is None else trial.out_of_fold
        return probabilities

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class that stands highest over its threshold."""
        decided = decide(self.predict_proba(X), self.model_.thresholds)
        return self.classes_[decided]

    def _extend(self, X: Features) -> Distributions:
        return self.model_.predict_proba(X)

    def _decide(self, distributions: Distributions, y: Codes) -> Codes:
        return np.where(y == UNLABELED, decide(distributions, self.model_.thresholds), y)

    def _uncertainty(self, distributions: Distributions) -> Scores:
        return nearness(distributions, self.model_.thresholds)
