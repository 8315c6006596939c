"""A label for every row, with where it comes from and how far it can be trusted."""

import numpy as np
import pandas as pd

from ssl_exp.arrays import UNLABELED, Mask, Rows
from ssl_exp.data.results import ACCEPTED, CONFIDENCE, LABEL, PROBABILITY, SOURCE
from ssl_exp.evaluation.estimates.acceptance import acceptance_limits
from ssl_exp.evaluation.estimates.assessment import Assessment
from ssl_exp.learning.decision import ROWS_AT_ONCE
from ssl_exp.learning.loop import Loop
from ssl_exp.learning.predictor import DIGITS

GIVEN, INFERRED, ABSTAINED = "given", "inferred", "abstained"
#: With more classes, their probabilities get no columns.
MOST_PROBABILITIES = 10


def results_of(
    loop: Loop, assessment: Assessment | None, classes: tuple[str, ...], precision: float | None
) -> pd.DataFrame:
    """Confidence and probabilities are blank where nothing shows that they hold."""
    codes, given = loop.labels.codes.copy(), loop.labels.labeled
    shown = classes if len(classes) <= MOST_PROBABILITIES else ()
    confidence = np.where(given, 1.0, np.nan)
    probabilities = np.where(given[:, None], codes[:, None] == np.arange(len(shown)), np.nan)
    inferred = np.flatnonzero(~given & ~_abstained(loop)) if assessment else codes[:0]
    for start in range(0, len(inferred), ROWS_AT_ONCE):
        assert assessment is not None
        rows = inferred[start : start + ROWS_AT_ONCE]
        codes[rows] = assessment.final_classes(rows)
        if assessment.has_ground:
            found = assessment.final_probabilities(rows)
            confidence[rows] = found[np.arange(len(rows)), codes[rows]]
            probabilities[rows] = found[:, : len(shown)]
    results = pd.DataFrame(
        {
            LABEL: np.array([*classes, ""], dtype=object)[codes],
            CONFIDENCE: confidence.round(DIGITS),
            SOURCE: np.where(given, GIVEN, np.where(codes == UNLABELED, ABSTAINED, INFERRED)),
        }
    )
    if precision is not None:
        accepted = np.zeros(len(codes), bool)
        if assessment and assessment.has_ground and len(inferred):
            limits = _limits(assessment, assessment.sample, precision)
            accepted[inferred] = confidence[inferred] >= limits[codes[inferred]]
        results[ACCEPTED] = accepted
    names = [PROBABILITY + name for name in shown]
    return results.join(pd.DataFrame(probabilities.round(DIGITS), columns=names))


def _abstained(loop: Loop) -> Mask:
    inference = loop.fit().learner.infer(loop.training)
    if inference is None or inference.fell_back:
        return ~loop.kept
    return ~loop.kept | (inference.codes == UNLABELED)


def _limits(assessment: Assessment, rows: Rows, precision: float) -> np.ndarray:
    """For each class, the least confidence that is accepted."""
    predicted, probabilities = assessment.final_classes(rows), assessment.final_probabilities(rows)
    confidence = probabilities[np.arange(len(rows)), predicted]
    rows_each = len(assessment.unlabeled) / len(rows) / assessment.group_size
    correct = assessment.simulation.correct
    found = acceptance_limits(correct, predicted, confidence, rows_each, precision, assessment.seed)
    return np.array([found.get(code, np.inf) for code in range(probabilities.shape[1])])
