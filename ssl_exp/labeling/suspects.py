"""The labels that a model which never saw them finds least likely."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ssl_exp.arrays import Mask
from ssl_exp.evaluation.estimates.assessment import Assessment
from ssl_exp.learning.classify import Fitted
from ssl_exp.learning.loop import Loop
from ssl_exp.learning.predictor import DIGITS
from ssl_exp.learning.validation import folds_of_all

COLUMNS = ("current_label", "suggested_label", "probability_of_current")
#: So many are listed in any case; beyond them, only labels that are not the likeliest class.
FEWEST, MOST = 20, 500
MOST_UNLABELED = 6_000


def halves_of(loop: Loop) -> list[Mask]:
    """All the labels in two halves, but for a class's only one."""
    labels = loop.training
    rows = np.arange(len(labels.codes))
    return [np.isin(rows, fold) for fold in folds_of_all(labels, 2, loop.recipe.seed)]


def fit_without(loop: Loop, half: Mask) -> Fitted:
    """Of a large table, on a sample of the unlabeled rows."""
    learner, labels = loop.fit().learner, loop.training
    if (step := int((~labels.labeled).sum()) // MOST_UNLABELED) > 1:
        rows = labels.labeled | (np.arange(len(half)) % step == 0)
        train = replace(learner.train, X=learner.train.X[rows])
        learner = replace(learner, train=train, kept=learner.kept[rows])
        labels, half = labels.take(rows), half[rows]
    return learner.fit(labels, half)


def suspects_of(
    assessment: Assessment | None, classes: tuple[str, ...], reviewed: list[int]
) -> pd.DataFrame:
    if assessment is None:
        return pd.DataFrame(columns=list(COLUMNS))
    loop, held_out = assessment.loop, assessment.held_out
    parts = [(held_out.rows, held_out.probabilities)]
    for half in halves_of(loop):
        if len(rows := np.setdiff1d(np.flatnonzero(half), held_out.rows)):
            fitted = fit_without(loop, half)
            parts.append((rows, fitted.probabilities(loop.train.X[rows])))
    rows, probabilities = map(np.concatenate, zip(*parts, strict=True))
    codes = loop.labels.codes[rows]
    own = probabilities[np.arange(len(rows)), codes]
    probabilities[np.arange(len(rows)), codes] = -1
    rival = probabilities.max(axis=1)
    order = np.argsort(own / (own + rival + 1e-12), kind="stable")
    order = order[~np.isin(rows[order], reviewed)]
    order = order[: np.clip((own < rival)[order].sum(), FEWEST, MOST)]
    names = np.array(classes, dtype=object)
    columns = (names[codes], names[probabilities.argmax(axis=1)], own.round(DIGITS))
    return pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)), index=rows).iloc[order]
