"""One round's learning: a label for every row, the next batch, and how good the labels are."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ssl_exp.arrays import UNLABELED, Rows
from ssl_exp.data.table import Table
from ssl_exp.errors import first_line
from ssl_exp.labeling.batch import next_batch
from ssl_exp.labeling.estimate import Estimate, estimate
from ssl_exp.labeling.predictor import Predictor
from ssl_exp.memo import Memory
from ssl_exp.pipeline.prepare import fit_encoder
from ssl_exp.pipeline.rows import Labels
from ssl_exp.pipeline.run import explain, first_learner
from ssl_exp.pipeline.tuning.tuner import Tuner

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
        encoder, train = fit_encoder(table, np.arange(len(labels.codes)))
        learner, _ = first_learner(train, labels, tuner)
        learner, baseline = tuner.weights(learner, labels)
        fitted, inference = learner.fit(labels), learner.infer(labels)
        explanation = explain(learner, labels, fitted)
        batch, picked = next_batch(learner, labels, tuner.recipe, undecided)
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
