"""The stage that compares a run with the truth. Test labels come no further than this."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Rows, Scores
from ssl_exp.encoding.matrix import Matrix
from ssl_exp.evaluation.jackknife import leave_parts_out, variance_of
from ssl_exp.evaluation.metrics import calibration, hits_and_calls, label_metrics, ranking_metrics
from ssl_exp.evaluation.objective import as_metric
from ssl_exp.evaluation.oracle import Oracle
from ssl_exp.learning.classify import Fitted, training_codes
from ssl_exp.learning.labels import Labels
from ssl_exp.learning.learner import Learner
from ssl_exp.memo import fingerprint, shared
from ssl_exp.settings import Settings

Metrics = dict[str, float | None]
Series = dict[str, list[tuple[int, float]]]


@dataclass(frozen=True, eq=False)
class TestSet:
    """The rows that a run is scored on, with their labels.

    Attributes
    ----------
    parts : ndarray of shape (n_rows,), optional
        Each row's part in the jackknife.
    hidden : ndarray of shape (n_rows,), optional
        In a transductive run, the rows' positions among the training rows.
    """

    rows: Matrix
    truth: Codes
    parts: Codes | None = None
    hidden: Rows | None = None

    @functools.cached_property
    def key(self) -> str:
        return fingerprint(self.rows, self.truth, self.parts, self.hidden)

    def answers_of(self, fitted: Fitted) -> tuple[Codes, Distributions | None]:
        """The predicted classes, and a score for each class if the model gives any."""
        if self.hidden is None or fitted.inference is None:
            return fitted.predict(self.rows.X), fitted.scores(self.rows.X)
        return fitted.inference.codes[self.hidden], fitted.inference.distributions[self.hidden]


class Scored(NamedTuple):
    """Every figure of ours with, as `score`, the chosen metric; and that score's jackknife."""

    metrics: Metrics
    jackknife: Scores | None = None


@shared
def score_on_test(fitted: Fitted, test: TestSet, metric: Settings) -> Scored:
    chosen = as_metric(metric)
    predicted, scores = test.answers_of(fitted)
    metrics = label_metrics(test.truth, predicted, fitted.n_classes)
    if scores is not None:
        metrics |= ranking_metrics(test.truth, scores)
    is_transduction = test.hidden is not None and fitted.inference is not None
    if scores is None or not (chosen.is_ours or is_transduction):
        scores = fitted.probabilities(test.rows.X)
    score = metrics.get(chosen.name) if chosen.is_ours else None
    if score is None:
        score = chosen.score(test.truth, predicted, scores)
    if score is None or test.parts is None:
        return Scored(metrics | {"score": score})
    changes = leave_parts_out(chosen, test.truth, predicted, scores, test.parts) - score
    return Scored(metrics | {"score": score}, np.nan_to_num(changes))


def comparison(run: Scored, baseline: Scored, ceiling: Scored) -> Metrics:
    metrics = {f"test_{name}": value for name, value in run.metrics.items()}
    for name in ("score", "f1", "average_precision"):
        ours, theirs = run.metrics.get(name), baseline.metrics.get(name)
        metrics[f"baseline_{name}"] = theirs
        metrics[f"gain_{name}"] = None if ours is None or theirs is None else ours - theirs
    if run.jackknife is not None and baseline.jackknife is not None:
        metrics["gain_variance"] = float(variance_of(run.jackknife - baseline.jackknife))
    return metrics | {f"ceiling_{name}": ceiling.metrics.get(name) for name in ("score", "f1")}


def training_metrics(learner: Learner, labels: Labels, oracle: Oracle) -> Metrics:
    """How many labels the run had and inferred, and how good they were."""
    inference = learner.infer(labels)
    trained_on = training_codes(labels, inference)
    metrics: Metrics = {
        "train_label_f1": oracle.f1(trained_on, trained_on != UNLABELED),
        "n_labeled": int(labels.labeled.sum()),
        "n_outliers": int((~learner.kept).sum()),
        "n_abstained": 0,
        "n_train": len(labels.codes),
        "n_classes": labels.n_classes,
    }
    if inference is None:
        return metrics
    hidden = learner.kept & ~labels.labeled
    return {
        **inference.diagnostics,
        **metrics,
        "hidden_label_f1": oracle.f1(inference.codes, hidden),
        "n_abstained": int((hidden & (inference.codes == UNLABELED)).sum()),
    }


def calibration_series(fitted: Fitted, test: TestSet) -> Series:
    predicted = fitted.predict(test.rows.X)
    columns = np.searchsorted(fitted.estimator.classes_, predicted)
    confidence = fitted.estimator.predict_proba(test.rows.X)[np.arange(len(columns)), columns]
    return calibration(predicted == test.truth, confidence)


def precision_recall(fitted: Fitted, test: TestSet) -> tuple[Scores, Scores] | None:
    """Precision at evenly spaced recalls; with more than two classes, their mean."""
    _, scores = test.answers_of(fitted)
    present = [code for code in np.unique(test.truth) if fitted.n_classes > 2 or code == 1]
    if scores is None or not present:
        return None
    recall = np.linspace(0, 1, 501)
    precisions = []
    for code in present:
        hits, calls = hits_and_calls(test.truth == code, scores[:, code])
        precisions.append(
            (hits / calls)[np.searchsorted(hits / hits[-1], np.maximum(recall, 1e-12))]
        )
    return recall, np.mean(precisions, axis=0)
