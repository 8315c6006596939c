"""The figures that a person is shown: the score, the gain, the class shares and the outlook."""

from dataclasses import dataclass

import numpy as np

from ssl_exp.arrays import Codes, Distributions, Rows
from ssl_exp.evaluation import metrics
from ssl_exp.evaluation.estimates.assessment import Assessment
from ssl_exp.evaluation.estimates.evidence import Predictions, log_probabilities
from ssl_exp.evaluation.estimates.simulation import Interval
from ssl_exp.learning.classify import Fitted
from ssl_exp.learning.decision import decide, probabilities_and_classes
from ssl_exp.learning.validation import cross_validated

#: Among this many classes or fewer, whether one of them is real decides a mean over the classes.
FEW_CLASSES = 4
MORE_LABELS = 100
#: The error that more labels can remove is taken to fall as this power of their number.
LEARNING_RATE = 0.5


@dataclass(frozen=True)
class Estimate:
    """Of the unlabeled rows' predictions, except for `shares`, which are those of all rows.

    `score` is None if it hinges on `lone_classes`, which have one label each. `baseline` is the
    classifier without the method.
    """

    score: Interval | None
    baseline: Interval | None
    gain: Interval | None
    shares: list[Interval]
    precisions: list[Interval | None]
    recalls: list[Interval | None]
    confusion: np.ndarray
    lone_classes: list[int]


def estimate(assessment: Assessment) -> Estimate:
    labels, simulation, metric = assessment.loop.labels, assessment.simulation, assessment.metric
    n_classes = labels.n_classes
    counts = np.bincount(labels.codes[labels.labeled], minlength=n_classes)
    confusion = simulation.confusion
    actual, called = confusion.sum(axis=2)[:, :n_classes], confusion.sum(axis=1)[:, :n_classes]
    hits = np.diagonal(confusion, axis1=1, axis2=2)[:, :n_classes]
    shares = (counts + actual * (~labels.labeled).sum() / len(assessment.unlabeled)) / len(
        labels.codes
    )

    lone = np.flatnonzero(counts == 1).tolist() if n_classes <= FEW_CLASSES else []
    score = baseline = gain = None
    if not lone or metric.function in (metrics.accuracy, metrics.mcc):
        draws = simulation.scores(metric, assessment.final_probabilities(assessment.sample))
        if not np.isnan(draws).all():
            score, gains = Interval.of(draws), _gains(assessment)
            gain = Interval.of(gains)
            spread = Interval.of(draws - gain.value)
            baseline = Interval(*np.clip(spread, *_range_of(draws)).tolist())
    return Estimate(
        score,
        baseline,
        gain,
        shares=[Interval.of(column) for column in shares.T],
        precisions=_ratios(hits, called),
        recalls=_ratios(hits, actual),
        confusion=confusion.mean(axis=0)[:n_classes, :n_classes],
        lone_classes=lone,
    )


def _range_of(draws: np.ndarray) -> tuple[float, float]:
    is_share = np.nanmin(draws) >= 0 and np.nanmax(draws) <= 1
    return (0, 1) if is_share else (-np.inf, np.inf)


def _ratios(parts: np.ndarray, wholes: np.ndarray) -> list[Interval | None]:
    pairs = zip(parts.T, wholes.T, strict=True)
    return [Interval.of(p[w > 0] / w[w > 0]) if (w > 0).mean() > 0.5 else None for p, w in pairs]


def _gains(assessment: Assessment) -> np.ndarray:
    """Draws of the score less the baseline's. The prior favors neither: it reads their mean."""
    loop, ours = assessment.loop, assessment.predictions
    fitted = loop.fit().baseline.fit(loop.training)
    if fitted.key == assessment.fitted.key:
        return np.zeros(1)
    held_out = cross_validated(loop.fit().baseline, loop.training)
    rows = np.unique([*assessment.sample, *assessment.frame, *assessment.validated])
    theirs, rival = ours.probabilities.copy(), ours.predicted.copy()
    theirs[rows], rival[rows] = _predictions(assessment, fitted, rows)
    theirs[held_out.rows] = held_out.probabilities
    rival[held_out.rows] = _decided(assessment, held_out.probabilities, held_out.predicted)
    ranked = [probabilities[assessment.sample] for probabilities in (ours.probabilities, theirs)]
    rows = np.union1d(rows, held_out.rows)
    mean = np.exp(
        (log_probabilities(theirs[rows]) + log_probabilities(ours.probabilities[rows])) / 2
    )
    theirs[rows] = mean / mean.sum(axis=1, keepdims=True)

    paired, metric = (
        assessment.simulate(Predictions(theirs, ours.predicted, rival)),
        assessment.metric,
    )
    if not metric.ranks:
        return metric.of_confusion(paired.expected) - metric.of_confusion(paired.expected_of_rival)
    scores = [[metric.score(t, t, scores) for scores in ranked] for t in paired.truths()]
    return np.array(scores, dtype=float) @ [1, -1]


def outlook(assessment: Assessment, on_half: Fitted) -> Interval | None:
    """What `MORE_LABELS` would add to the score, from what the second half of the labels added."""
    rows, metric = assessment.sample, assessment.metric
    ours = assessment.predictions.take(rows)
    theirs, rival = _predictions(assessment, on_half, rows)
    scores = [
        (metric.score(t, ours.predicted, ours.probabilities), metric.score(t, rival, theirs))
        for t in assessment.simulation.truths(10)
    ]
    gains = np.array(scores, dtype=float) @ [1, -1]
    if np.isnan(gains).all():
        return None
    n_labels = assessment.loop.training.labeled.sum()
    shrinkage = 1 - float(n_labels / (n_labels + MORE_LABELS)) ** LEARNING_RATE
    likely = max(float(np.nanmean(gains)), 0) * shrinkage / (2**LEARNING_RATE - 1)
    luck = (
        0.5 * shrinkage * float(np.nanstd(assessment.simulation.scores(metric, ours.probabilities)))
    )
    return Interval(likely, -2 * luck, 2 * likely + 2 * luck)


def _predictions(assessment: Assessment, fitted: Fitted, rows: Rows) -> tuple[Distributions, Codes]:
    X = assessment.loop.train.X[rows]
    probabilities, predicted = probabilities_and_classes(fitted.estimator, X, fitted.n_classes)
    return probabilities, _decided(assessment, probabilities, predicted)


def _decided(assessment: Assessment, probabilities: Distributions, predicted: Codes) -> Codes:
    """Another model's classes, with the same correction of the class shares."""
    thresholds = assessment.thresholds
    return predicted if thresholds is None else decide(probabilities, thresholds)
