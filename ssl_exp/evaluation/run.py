"""One run: the loop, driven by an oracle and scored on the test rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from sklearn.base import BaseEstimator

from ssl_exp.config.recipe import Recipe
from ssl_exp.data.table import Table
from ssl_exp.encoding.matrix import Matrix
from ssl_exp.errors import InputError
from ssl_exp.evaluation import jackknife
from ssl_exp.evaluation.controls import score_control, try_to_infer
from ssl_exp.evaluation.oracle import Oracle
from ssl_exp.evaluation.prepare import Encoded, encode
from ssl_exp.evaluation.score import (
    Metrics,
    Scored,
    Series,
    TestSet,
    calibration_series,
    comparison,
    score_on_test,
    training_metrics,
)
from ssl_exp.evaluation.splits import Partition, groups_of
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
    tags: dict[str, str]
    explanation: str
    tuner: Tuning
    encoder: BaseEstimator
    outlier: Settings
    learner: Learner
    labels: Labels
    fitted: Fitted
    baseline: Fitted
    test: TestSet


class Start(NamedTuple):
    loop: Loop
    oracle: Oracle
    encoded: Encoded


def start_loop(table: Table, rows: Partition, recipe: Recipe, tuning: Tuning) -> Start:
    """The run's loop before any query. It knows neither test rows nor hidden labels."""
    encoded = encode(table, rows.train, rows.test, recipe.encoder)
    groups = groups_of(table, recipe.sampling)
    oracle = Oracle(
        table.codes[rows.train], len(table.classes), None if groups is None else groups[rows.train]
    )
    return Start(Loop(encoded.train, oracle.reveal(rows.observed), recipe, tuning), oracle, encoded)


def run(table: Table, rows: Partition, recipe: Recipe, tuning: Tuning) -> Result:
    loop, oracle, encoded = start_loop(table, rows, recipe, tuning)
    series: Series = {}
    for n_queried in _rounds(loop, oracle):
        if recipe.rounds > 1 and loop.labels.labeled.any():
            test = _test_set(table, rows, encoded, loop.labels)
            found = score_on_test(loop.fit().learner.fit(loop.labels), test, recipe.metric).metrics
            for name in ("score", "f1"):
                if (value := found[name]) is not None:
                    series.setdefault(f"round_test_{name}", []).append((n_queried, value))

    (learner, supervised), labels = loop.fit(), loop.labels
    if not recipe.classifier:  # the baseline is the method itself, so it has the method's tuning
        supervised = learner.baseline
    plain_test = _test_set(table, rows, encoded, labels)
    tested = rows.test if plain_test.hidden is None else rows.train[plain_test.hidden]
    parts = jackknife.parts_of(len(table.codes), groups_of(table, recipe.sampling))
    test = replace(plain_test, parts=parts[tested])

    def scored(fitted: Fitted | None, test: TestSet) -> Scored:
        return Scored({}) if fitted is None else score_on_test(fitted, test, recipe.metric)

    fitted, baseline = learner.fit(labels), _reference(supervised, labels)
    # With every label, a transductive run would be scored on what it was trained on.
    has_ceiling = recipe.ceiling and len(rows.test)
    ceiling = _reference(supervised, oracle.reveal(oracle.knows)) if has_ceiling else None
    ours, theirs = scored(fitted, test), scored(baseline, test)
    metrics: Metrics = {
        **training_metrics(learner, labels, oracle),
        **comparison(ours, theirs, scored(ceiling, plain_test)),
        **tuning.figures,
        "n_queried": n_queried,
        "n_test": len(tested),
        "n_known": int(oracle.knows.sum()) + len(rows.test),
    }
    scores = {"test": ours, "baseline": theirs}
    if name := recipe.control or "":
        scores[name] = score_control(name, learner, labels, test, recipe.metric, ours, theirs)
        metrics[f"{name}_score"] = scores[name].metrics.get("score")
    if reads_unlabeled_rows(recipe.classifier) and labels.can_be_learned:
        series |= calibration_series(fitted, test)
    tags = {
        jackknife.TAG + name: jackknife.as_text(score.jackknife)
        for name, score in scores.items()
        if score.jackknife is not None
    }
    return Result(
        metrics={name: float(value) for name, value in metrics.items() if value is not None},
        series=series,
        tags=tags,
        explanation=learner.explanation(labels, fitted),
        tuner=tuning,
        encoder=encoded.encoder,
        outlier=loop.outlier,
        learner=learner,
        labels=labels,
        fitted=fitted,
        baseline=baseline or fitted,
        test=test,
    )


def _test_set(table: Table, rows: Partition, encoded: Encoded, labels: Labels) -> TestSet:
    """The test rows; without any, the training rows whose label is still hidden."""
    if len(rows.test):
        return TestSet(encoded.test, table.codes[rows.test])
    truth = table.codes[rows.train]
    hidden = np.flatnonzero((truth != labels.codes) & ~labels.labeled)
    if not len(hidden):
        raise InputError("There are no test rows, and the queries leave no hidden label to score.")
    return TestSet(Matrix(encoded.train.X[hidden]), truth[hidden], hidden=hidden)


def _reference(supervised: Learner, labels: Labels) -> Fitted | None:
    """None if the reference is a method that cannot do without unlabeled rows."""
    if supervised.labeled_only and labels.can_be_learned and not try_to_infer(supervised, labels):
        return None
    return supervised.fit(labels)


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
