"""The method that uses the unlabeled rows unless held-out labels show that they do not help."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Features, Scores
from ssl_exp.evaluation.objective import as_metric
from ssl_exp.learning.decision import decide, nearness
from ssl_exp.methods.auto.evidence import try_unlabeled_rows
from ssl_exp.methods.auto.model import fit_model
from ssl_exp.methods.auto.sampling import as_seed, in_blocks
from ssl_exp.methods.auto.supervised import fit_supervised
from ssl_exp.methods.auto.views import kinds_of
from ssl_exp.methods.base import TransductiveClassifier


class AutoMethod(TransductiveClassifier):
    """Label rows with a calibrated committee, and use the unlabeled rows where that pays.

    Neighbor graphs, clusters and principal components are learned from all rows. Models of them
    join the committee of `AutoClassifier`, weighted by their record on held-out labels.

    Parameters
    ----------
    random_state : int, RandomState or None, default=0
    metric : str or callable, default="f1"
        What the thresholds aim at, as for `AutoClassifier`.

    Attributes
    ----------
    fell_back_ : bool
        Whether the answers come from the labeled rows alone.
    thresholds_ : ndarray of shape (n_classes,)
        A row gets the class whose probability is the largest multiple of its threshold.
    out_of_fold_ : ndarray of shape (n_rows, n_classes)
        For a label that was held out, the probabilities that were formed without it; other rows
        are zero. Queried labels are among them, but are no random sample.
    explanation_ : str
        What was decided, and why.
    diagnostics_ : dict
        `fell_back` as 0 or 1, and `evidence`, the gain in log-likelihood of the held-out labels.

    Examples
    --------
    >>> X = [[0.0], [0.2], [0.4], [5.0], [5.2], [5.4]]
    >>> AutoMethod().fit(X, [0, -1, -1, 1, -1, -1]).transduction_.tolist()
    [0, 0, 0, 1, 1, 1]
    """

    aims_at_metric: ClassVar[bool] = True

    def __init__(self, random_state: int | None = 0, metric: Any = "f1") -> None:
        self.random_state = random_state
        self.metric = metric

    def _infer(self, X: Features, y: Codes) -> Distributions:
        seed, metric = as_seed(self.random_state), as_metric(self.metric)
        fit = fit_supervised(X, y, self.queried_, self.groups_, kinds_of(X, self.kinds_), seed)
        found = try_unlabeled_rows(X, y, self.queried_, fit, seed)
        self.fell_back_, self.explanation_ = found.inferred is None, found.explanation
        self.diagnostics_.update(fell_back=float(self.fell_back_), evidence=found.gain)
        inferred = None if found.inferred is None else (fit.sample, found.inferred)
        out_of_fold = fit.out_of_fold if found.out_of_fold is None else found.out_of_fold
        self._out_of_fold = fit.held_out.by_row(out_of_fold, len(y))
        self.model_, of_sample = fit_model(X, fit, inferred, metric, seed)
        self.thresholds_ = self.model_.thresholds
        if len(fit.sample) < np.count_nonzero(y == UNLABELED):
            return self.model_.predict_proba(X)
        probabilities = np.zeros(self._out_of_fold.shape)
        probabilities[fit.sample] = of_sample
        return probabilities

    @property
    def out_of_fold_(self) -> Distributions:
        return self._out_of_fold.toarray()

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class that stands highest over its threshold."""
        decided = decide(self.predict_proba(X), self.thresholds_)
        return self.classes_[decided]

    def _extend(self, X: Features) -> Distributions:
        return self.model_.predict_proba(X)

    def _decide(self, distributions: Distributions, y: Codes) -> Codes:
        decided = in_blocks(lambda block: decide(block, self.thresholds_), distributions)
        return np.where(y == UNLABELED, decided, y)

    def _uncertainty(self, distributions: Distributions) -> Scores:
        return in_blocks(lambda block: nearness(block, self.thresholds_), distributions)
