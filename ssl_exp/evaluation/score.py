"""The stage that compares a run with the truth. Test labels come no further than this."""

import functools
from dataclasses import dataclass

import numpy as np

from ssl_exp.arrays import UNLABELED, Codes, Scores
from ssl_exp.encoding.matrix import Matrix
from ssl_exp.evaluation.metrics import calibration, hits_and_calls, label_metrics, ranking_metrics
from ssl_exp.evaluation.objective import as_metric
from ssl_exp.evaluation.oracle import Oracle
from ssl_exp.learning.classify import Fitted, training_codes
from ssl_exp.learning.labels import Labels
from ssl_exp.learning.learner import Learner
from ssl_exp.memo import fingerprint, shared
from ssl_exp.settings import Settings

Figures = dict[str, float | None]
Series = dict[str, list[tuple[int, float]]]


@dataclass(frozen=True, eq=False)
class TestSet:
    """The test rows with their labels."""

    rows: Matrix
    truth: Codes

    @functools.cached_property
    def key(self) -> str:
        return fingerprint(self.rows, self.truth)


@shared
def figures_on_test(fitted: Fitted, test: TestSet, metric: Settings) -> Figures:
    """Every figure of ours and, as `score`, that of `metric`."""
    X, chosen = test.rows.X, as_metric(metric)
    predicted, scores = fitted.predict(X), fitted.scores(X)
    figures = label_metrics(test.truth, predicted, fitted.n_classes)
    if scores is not None:
        figures |= ranking_metrics(test.truth, scores)
    if chosen.is_ours:
        return figures | {"score": figures.get(chosen.name)}
    return figures | {"score": chosen.score(test.truth, predicted, fitted.probabilities(X))}


def comparison(run: Figures, baseline: Figures, ceiling: Figures) -> Figures:
    figures = {f"test_{name}": value for name, value in run.items()}
    for name in ("score", "f1", "average_precision"):
        ours, theirs = run.get(name), baseline.get(name)
        figures[f"baseline_{name}"] = theirs
        figures[f"gain_{name}"] = None if ours is None or theirs is None else ours - theirs
    return figures | {f"ceiling_{name}": ceiling[name] for name in ("score", "f1")}


def label_figures(learner: Learner, labels: Labels, oracle: Oracle) -> Figures:
    """How many labels the run had and inferred, and how good they were."""
    inference = learner.infer(labels)
    trained_on = training_codes(labels, inference)
    figures: Figures = {
        "train_label_f1": oracle.f1(trained_on, trained_on != UNLABELED),
        "n_labeled": int(labels.labeled.sum()),
        "n_outliers": int((~learner.kept).sum()),
        "n_abstained": 0,
        "n_train": len(labels.codes),
        "n_classes": labels.n_classes,
    }
    if inference is None:
        return figures
    hidden = learner.kept & ~labels.labeled
    return {
        **inference.diagnostics,
        **figures,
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
    scores = fitted.scores(test.rows.X)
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
