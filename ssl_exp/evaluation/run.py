"""One run: the loop, driven by an oracle and scored on the test rows."""

from collections.abc import Iterator
from dataclasses import dataclass

from sklearn.base import BaseEstimator

from ssl_exp.config.recipe import Recipe
from ssl_exp.data.table import Table
from ssl_exp.evaluation.oracle import Oracle
from ssl_exp.evaluation.prepare import encode
from ssl_exp.evaluation.score import (
    Figures,
    Series,
    TestSet,
    calibration_series,
    comparison,
    figures_on_test,
    label_figures,
)
from ssl_exp.evaluation.splits import Partition
from ssl_exp.learning.classify import Fitted, reads_unlabeled_rows
from ssl_exp.learning.labels import Labels
from ssl_exp.learning.learner import Learner
from ssl_exp.learning.loop import Loop, Tuning
from ssl_exp.learning.strategies import budget_in_rows
from ssl_exp.settings import Settings


@dataclass
class Result:
    """What a run found, and the objects from which its model and plots can be made."""

    metrics: dict[str, float]
    series: Series
    explanation: str
    tuner: Tuning
    encoder: BaseEstimator
    outlier: Settings
    learner: Learner
    labels: Labels
    fitted: Fitted
    baseline: Fitted
    test: TestSet


def run(table: Table, rows: Partition, recipe: Recipe, tuning: Tuning) -> Result:
    encoded = encode(table, rows.train, rows.test, recipe.encoder)
    groups = None if table.groups is None else table.groups[rows.train]
    oracle = Oracle(table.codes[rows.train], len(table.classes), groups)
    test = TestSet(encoded.test, table.codes[rows.test])
    loop = Loop(encoded.train, oracle.reveal(rows.observed), recipe, tuning)

    series: Series = {}
    for n_queried in _rounds(loop, oracle):
        if recipe.rounds > 1 and loop.labels.can_be_learned:
            found = figures_on_test(loop.fit().learner.fit(loop.labels), test, recipe.metric)
            for name in ("score", "f1"):
                if (value := found[name]) is not None:
                    series.setdefault(f"round_test_{name}", []).append((n_queried, value))

    (learner, supervised), labels = loop.fit(), loop.labels
    fitted, baseline = learner.fit(labels), supervised.fit(labels)
    ceiling = supervised.fit(oracle.reveal(oracle.knows))
    scored = (figures_on_test(model, test, recipe.metric) for model in (fitted, baseline, ceiling))
    figures: Figures = {
        **label_figures(learner, labels, oracle),
        **comparison(*scored),
        **tuning.figures,
        "n_queried": n_queried,
        "n_test": len(rows.test),
    }
    if reads_unlabeled_rows(recipe.classifier):
        series |= calibration_series(fitted, test)
    return Result(
        metrics={name: float(value) for name, value in figures.items() if value is not None},
        series=series,
        explanation=learner.explanation(labels),
        tuner=tuning,
        encoder=encoded.encoder,
        outlier=loop.outlier,
        learner=learner,
        labels=labels,
        fitted=fitted,
        baseline=baseline,
        test=test,
    )


def _rounds(loop: Loop, oracle: Oracle) -> Iterator[int]:
    """Spend the budget, yielding the number of rows queried at the start and after each round."""
    yield (spent := 0)
    askable = loop.kept & oracle.knows
    n_unlabeled, n_outliers = (
        (askable & ~loop.labels.labeled).sum(),
        (oracle.knows & ~askable).sum(),
    )
    total = budget_in_rows(loop.recipe.budget, int(n_unlabeled), int(n_outliers))
    rounds = min(loop.recipe.rounds, total)
    for turn in range(rounds):
        batch = loop.query(total // rounds + (turn < total % rounds), askable, turn)
        loop.teach(batch, oracle.answer(batch.rows))
        yield (spent := spent + len(batch.rows))
