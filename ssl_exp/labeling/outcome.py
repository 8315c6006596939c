"""One round's learning: a label for every row, the next batch, and how good the labels are."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ssl_exp.arrays import UNLABELED, Rows
from ssl_exp.data.table import Table, fit_encoder
from ssl_exp.errors import first_line
from ssl_exp.evaluation.estimate import Estimate, estimate
from ssl_exp.labeling.row_keys import RANDOM, STRATEGY
from ssl_exp.learning.labels import Labels
from ssl_exp.learning.loop import Loop
from ssl_exp.learning.predictor import Predictor
from ssl_exp.learning.strategies import budget_in_rows
from ssl_exp.memo import Memory
from ssl_exp.tuning.tuner import Tuner

GIVEN, INFERRED, ABSTAINED = "given", "inferred", "abstained"


@dataclass(frozen=True)
class Outcome:
    """`results` has `predicted_label`, `confidence` and `label_source` for each row."""

    labels: Labels
    predictor: Predictor
    results: pd.DataFrame
    batch: Rows
    picked: list[str]
    estimate: Estimate | None
    explanation: str
    notices: list[str]

    def count(self, source: str) -> int:
        return int((self.results["label_source"] == source).sum())


def learn(
    table: Table, labels: Labels, classes: tuple[str, ...], tuner: Tuner, undecided: list[int]
) -> Outcome:
    with threadpool_limits(1), Memory().in_use(), warnings.catch_warnings(record=True) as caught:
        encoder, train = fit_encoder(table, np.arange(len(labels.codes)), tuner.recipe.encoder)
        loop = Loop(train, labels, tuner.recipe, tuner)
        learner, baseline = loop.fit()
        fitted, inference = learner.fit(labels), learner.infer(labels)
        explanation = learner.explanation(labels)
        askable = ~labels.labeled
        askable[undecided] = False
        count = budget_in_rows(min(tuner.recipe.budget, askable.sum()), int(askable.sum()))
        batch, drawn = loop.query(count, askable, turn=int(labels.labeled.sum()))
        picked = [RANDOM if is_drawn else STRATEGY for is_drawn in drawn]
        expected = estimate(learner, baseline, labels)
        curve = expected.curve if expected else None
        predictor = Predictor(encoder, fitted.estimator, classes, curve)
        results = predictor.predict_encoded(train.X).assign(label_source=INFERRED)

    abstained = ~learner.kept
    if inference is not None and not inference.fell_back:
        abstained |= inference.codes == UNLABELED
    results.loc[abstained] = ("", np.nan, ABSTAINED)
    results.loc[labels.labeled, ["confidence", "label_source"]] = (1.0, GIVEN)
    results.loc[labels.labeled, "predicted_label"] = np.array(classes)[labels.codes[labels.labeled]]
    warned = (first_line(warning.message) for warning in caught)
    notices = [*tuner.notices, *dict.fromkeys(warned)]
    return Outcome(labels, predictor, results, batch, picked, expected, explanation, notices)
