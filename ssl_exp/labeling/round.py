"""One state of the answers, and everything that follows from it."""

import functools
from collections.abc import Callable, Collection
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Rows
from ssl_exp.evaluation.estimates.assessment import Assessment
from ssl_exp.evaluation.estimates.estimate import Estimate, estimate, outlook
from ssl_exp.evaluation.estimates.simulation import Interval
from ssl_exp.evaluation.objective import as_metric
from ssl_exp.labeling.explain import column_importance
from ssl_exp.labeling.results import results_of
from ssl_exp.labeling.row_keys import AUDIT, RANDOM, STRATEGY
from ssl_exp.labeling.suspects import fit_without, halves_of, suspects_of
from ssl_exp.labeling.table_rows import Question
from ssl_exp.labeling.workbench import Workbench
from ssl_exp.learning.labels import Labels
from ssl_exp.learning.loop import Batch, Loop
from ssl_exp.learning.predictor import Predictor
from ssl_exp.learning.strategies import budget_in_rows
from ssl_exp.tuning.tuner import Tuner

T = TypeVar("T")


class Taught(NamedTuple):
    """The table's labels, and the `answers` to the rows of `batch`.

    `n_unanswered` rows were drawn at random but got no answer. On the rows `overruled`, the
    table's label stands against an answer.
    """

    classes: tuple[str, ...]
    of_table: Labels
    batch: Batch
    answers: Codes
    undecided: list[int]
    n_unanswered: int
    reviewed: list[int]
    overruled: list[int]


def _on_workbench(compute: Callable[["Round"], T]) -> "functools.cached_property[T]":
    @functools.wraps(compute)
    def computed(self: "Round") -> T:
        with self.workbench.in_use():
            return compute(self)

    return functools.cached_property(computed)


class Round:
    """Each result is computed when it is first asked for. Later answers do not change it."""

    def __init__(self, workbench: Workbench, taught: Taught, precision: float | None) -> None:
        self.workbench, self.taught, self.precision = workbench, taught, precision
        self.classes, self.metric = taught.classes, as_metric(workbench.recipe.metric)
        self.tuner = Tuner(workbench.recipe, workbench.studies)

    @_on_workbench
    def loop(self) -> Loop:
        workbench, taught = self.workbench, self.taught
        loop = Loop(workbench.encoded[1], taught.of_table, workbench.recipe, self.tuner)
        loop.teach(taught.batch, taught.answers)
        return loop

    @property
    def labels(self) -> Labels:
        return self.loop.labels

    def ask(self, budget: float, without: Collection[int] = ()) -> list[Question]:
        """The rows to label next, other than those `without`; fewer if there are no more."""
        askable = ~self.labels.labeled
        askable[[*self.taught.undecided, *without]] = False
        available = int(askable.sum())
        count = budget_in_rows(min(budget, available), available)
        turn = len(askable) - available
        with self.workbench.in_use():
            rows, chances = self.loop.query(count, askable, turn, self.beliefs)
        picks = np.where(chances == 0, STRATEGY, np.where(chances == 1, RANDOM, AUDIT))
        return list(map(Question, rows.tolist(), picks.tolist(), chances.tolist()))

    def beliefs(self, rows: Rows) -> tuple[Distributions, Codes]:
        """The best probabilities that there are, and the classes. Two classes need a label."""
        if (assessment := self.assessment) is not None and assessment.has_ground:
            with self.workbench.in_use():
                return assessment.final_probabilities(rows), assessment.final_classes(rows)
        return self.suggestions(rows)

    def suggestions(self, rows: Rows) -> tuple[Distributions, Codes]:
        """The classifier's own probabilities and classes, which need no estimate."""
        with self.workbench.in_use():
            return self.loop.predictions(rows)

    @_on_workbench
    def assessment(self) -> Assessment | None:
        """None until two classes have a label."""
        if not self.labels.can_be_learned:
            return None
        return Assessment(
            self.loop, self.workbench.table.is_random_sample, self.taught.n_unanswered
        )

    @_on_workbench
    def estimate(self) -> Estimate | None:
        return estimate(self.assessment) if self.assessment and self.assessment.has_ground else None

    @property
    def positive_is_common(self) -> bool:
        """Whether the class that is the rarer among the labels is clearly not so in the table."""
        if self.estimate is None:
            return False
        share, codes = self.estimate.shares[1], self.labels.codes
        return share.value > 0.5 and share.low > codes[codes != UNLABELED].mean()

    @_on_workbench
    def results(self) -> pd.DataFrame:
        """The columns that labeled.csv adds, for every row."""
        return results_of(self.loop, self.assessment, self.classes, self.precision)

    @_on_workbench
    def predictor(self) -> Predictor | None:
        if (assessment := self.assessment) is None:
            return None
        return Predictor(
            self.workbench.encoded[0],
            assessment.fitted.estimator,
            self.classes,
            assessment.calibration if assessment.has_ground else None,
            assessment.thresholds,
            gives_confidence=assessment.has_ground,
        )

    @_on_workbench
    def explanation(self) -> str:
        return self.loop.fit().learner.explanation(self.loop.training) if self.assessment else ""

    @_on_workbench
    def outlook(self) -> Interval | None:
        """What another hundred labels would likely add to the score."""
        if not (self.assessment and self.estimate and self.estimate.score):
            return None
        if self.labels.labeled.all() or not (halves := halves_of(self.loop)):
            return None
        return outlook(self.assessment, fit_without(self.loop, halves[0]))

    @_on_workbench
    def suspects(self) -> pd.DataFrame:
        """The labels likeliest to be wrong, the likeliest first, indexed by row."""
        return suspects_of(self.assessment, self.classes, self.taught.reviewed)

    @_on_workbench
    def importance(self) -> pd.Series:
        """The table's columns by their share of the influence on the predictions."""
        if self.assessment is None:
            return pd.Series(dtype=float)
        return column_importance(
            self.assessment.fitted, self.loop.train, self.workbench.recipe.seed
        )
