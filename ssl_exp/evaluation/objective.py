"""The metric that a run aims at: one of ours, or a user's function."""

import functools
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ssl_exp.arrays import Codes, Distributions, Scores
from ssl_exp.components import bind, parameters_of
from ssl_exp.evaluation import metrics
from ssl_exp.evaluation.metrics import OF_CONFUSION, OF_SCORES, Confusion, confusion_of, defined
from ssl_exp.settings import Settings, check_choice

#: A user's function gets probabilities, not classes, if it has a parameter of one of these names.
PROBABILITY_PARAMETERS = frozenset({"y_score", "y_prob", "y_proba"})
#: A confusion matrix is spelled out as about this many rows for a user's function.
SPELLED_ROWS = 2_000


@dataclass(frozen=True)
class Metric:
    """Higher is better.

    Attributes
    ----------
    function : callable
        Ours, or a user's `function(y_true, y_pred)` of class codes, as in `sklearn.metrics`.
    ranks : bool
        Whether it judges the classes' scores rather than the predicted class.
    sign : int
        -1 for a loss.
    """

    name: str
    function: Callable[..., Any]
    ranks: bool
    sign: int = 1

    @property
    def is_ours(self) -> bool:
        return self.function in (*OF_CONFUSION.values(), *OF_SCORES.values())

    def score(self, truth: Codes, predicted: Codes, scores: Distributions) -> float | None:
        """`scores` has a column for each class. A user's function is given probabilities."""
        if not len(truth):
            return None
        if not self.is_ours:
            columns = scores[:, 1] if scores.shape[1] == 2 else scores
            return defined(self.sign * self.function(truth, columns if self.ranks else predicted))
        if self.ranks:
            return self.function(truth, scores)
        return defined(self.function(confusion_of(truth, predicted, scores.shape[1])))

    def of_confusion(self, confusion: Confusion) -> Scores:
        """The score of each matrix, for a metric that does not rank."""
        if self.is_ours:
            return self.function(confusion)
        if confusion.ndim > 2:
            return np.array([self.of_confusion(matrix) for matrix in confusion])
        counts = np.rint(confusion.ravel() * SPELLED_ROWS / confusion.sum()).astype(int)
        truth, predicted = np.divmod(np.repeat(np.arange(len(counts)), counts), confusion.shape[1])
        return self.sign * self.function(truth, predicted)


def as_metric(metric: Settings | str | Callable[..., Any]) -> Metric:
    """From one of our names, a function, or the `metric` group's settings, also as JSON."""
    if callable(metric):
        plain = getattr(metric, "func", metric)
        ranks = not PROBABILITY_PARAMETERS.isdisjoint(parameters_of(plain))
        return Metric(getattr(plain, "__name__", "score"), metric, ranks)
    return _from_text(metric if isinstance(metric, str) else json.dumps(metric))


@functools.lru_cache(maxsize=64)
def _from_text(text: str) -> Metric:
    settings = json.loads(text) if text.startswith("{") else {"_target_": text}
    name = settings["_target_"].removeprefix(f"{metrics.__name__}.")
    if "." not in name:
        check_choice("metric", name, [*OF_CONFUSION, *OF_SCORES])
        return Metric(name, getattr(metrics, name), ranks=name in OF_SCORES)
    sign = 1 if settings.pop("greater_is_better", True) else -1
    found = as_metric(bind(settings, seed=0))
    return Metric(("" if sign > 0 else "neg_") + found.name, found.function, found.ranks, sign)
