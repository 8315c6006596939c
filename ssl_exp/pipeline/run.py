"""One run: the stages in order."""

from dataclasses import dataclass

from sklearn.base import BaseEstimator

from ssl_exp.data.split import Partition
from ssl_exp.data.table import Table
from ssl_exp.pipeline.classify import Fitted, reads_unlabeled_rows
from ssl_exp.pipeline.learn import Learner
from ssl_exp.pipeline.oracle import Oracle
from ssl_exp.pipeline.outliers import kept_rows
from ssl_exp.pipeline.prepare import encode
from ssl_exp.pipeline.query import query_rounds
from ssl_exp.pipeline.recipe import Recipe, Settings
from ssl_exp.pipeline.rows import Labels, Matrix
from ssl_exp.pipeline.score import (
    Exam,
    Figures,
    Series,
    calibration_series,
    comparison,
    examine,
    label_figures,
)
from ssl_exp.pipeline.tuning.study import Studies
from ssl_exp.pipeline.tuning.tuner import Tuner


@dataclass
class Result:
    """What a run found, and the objects from which its model and plots can be made."""

    metrics: dict[str, float]
    series: Series
    explanation: str
    tuner: Tuner
    encoder: BaseEstimator
    outlier: Settings
    learner: Learner
    fitted: Fitted
    baseline: Fitted
    exam: Exam


def first_learner(train: Matrix, labels: Labels, tuner: Tuner) -> tuple[Learner, Settings]:
    """The learner that queries, with the outliers dropped, and the settings that dropped them."""
    recipe = tuner.recipe
    outlier = tuner.outlier(train)
    kept = kept_rows(train, labels, outlier, recipe.seed)
    learner = Learner(train, kept, recipe.ssl_method, recipe.classifier, recipe.seed)
    return tuner.clusters(learner, labels), outlier


def explain(learner: Learner, labels: Labels, fitted: Fitted) -> str:
    """What the method and the classifier say that they chose, if they choose."""
    inference = learner.infer(labels)
    parts = [
        inference.explanation if inference else "",
        getattr(fitted.estimator, "explanation_", ""),
    ]
    return " ".join(filter(None, parts))


def run(table: Table, rows: Partition, recipe: Recipe, studies: Studies | None = None) -> Result:
    encoded = encode(table, rows.train, rows.test)
    oracle = Oracle(table.codes[rows.train], len(table.classes))
    exam = Exam(encoded.test, table.codes[rows.test])
    tuner = Tuner(recipe, studies or Studies())

    observed = oracle.reveal(rows.observed)
    learner, outlier = first_learner(encoded.train, observed, tuner)
    series: Series = {}
    for labels in query_rounds(learner, observed, oracle, recipe):
        if recipe.rounds > 1 and (f1 := examine(learner.fit(labels), exam)["f1"]) is not None:
            series.setdefault("round_test_f1", []).append((int(labels.queried.sum()), f1))
    learner, supervised = tuner.weights(learner, labels)

    fitted, baseline = learner.fit(labels), supervised.fit(labels)
    ceiling = supervised.fit(oracle.reveal(oracle.knows))
    figures: Figures = {
        **label_figures(learner, labels, oracle),
        **comparison(examine(fitted, exam), examine(baseline, exam), examine(ceiling, exam)),
        **tuner.figures,
        "n_test": len(rows.test),
    }
    if reads_unlabeled_rows(recipe.classifier):
        series |= calibration_series(fitted, exam)
    return Result(
        metrics={name: float(value) for name, value in figures.items() if value is not None},
        series=series,
        explanation=explain(learner, labels, fitted),
        tuner=tuner,
        encoder=encoded.encoder,
        outlier=outlier,
        learner=learner,
        fitted=fitted,
        baseline=baseline,
        exam=exam,
    )
