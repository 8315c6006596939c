"""What a worker does with a group of runs, wherever it is."""

import functools
import sys
import threading
import traceback
import warnings
from dataclasses import dataclass, field
from typing import Any

from threadpoolctl import ThreadpoolController

from ssl_exp.config.recipe import Recipe
from ssl_exp.data.table import Table
from ssl_exp.errors import InputError, first_line
from ssl_exp.evaluation.run import Result, run, start_loop
from ssl_exp.evaluation.score import Series
from ssl_exp.evaluation.splits import partition
from ssl_exp.memo import Memory
from ssl_exp.sweep.code import code_hash
from ssl_exp.tuning.silhouettes import silhouette_profile
from ssl_exp.tuning.study import Search, Studies
from ssl_exp.tuning.tuner import Tuner
from ssl_exp.tuning.validation import validation_folds, validation_score

VALIDATION = "validation_score"


@dataclass(frozen=True)
class Order:
    """With `folds`, the recipe is not run, but cross-validated on its observed labels."""

    recipe: Recipe
    foreign_targets: tuple[str, ...]
    studies: Studies
    with_silhouette: bool = False
    with_result: bool = False
    folds: int | None = None


@dataclass
class Outcome:
    """A run's figures, or why it has none."""

    metrics: dict[str, float] = field(default_factory=dict)
    series: Series = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)
    searches: list[Search] = field(default_factory=list)
    explanation: str = ""
    notices: list[str] = field(default_factory=list)
    silhouette: dict[str, Any] | None = None
    result: Result | None = None
    error: str | None = None
    traceback: str | None = None


class Worker:
    """Keeps the latest table and stage results between groups."""

    def __init__(self) -> None:
        self._memory = Memory()
        self._table: Table | None = None
        self._busy = threading.Lock()

    def work(
        self, orders: list[Order], table: Table | None, table_key: str
    ) -> list[Outcome] | None:
        """None if `table` was left out and is not the one at hand; the driver then sends it."""
        # One thread always: sums taken in another order would change results.
        with self._busy, _thread_pools(len(sys.modules)).limit(limits=1):
            self._table = table or self._table
            if self._table is None or self._table.key != table_key:
                return None
            return [self._attempt(order, self._table) for order in orders]

    def _attempt(self, order: Order, table: Table) -> Outcome:
        try:
            with warnings.catch_warnings(record=True) as caught:
                outcome = (self._validate if order.folds else self._carry_out)(order, table)
        except InputError as error:
            return Outcome(error=str(error))
        except Exception as error:
            return Outcome(
                error=f"{type(error).__name__}: {error}", traceback=traceback.format_exc()
            )
        outcome.notices += [first_line(warning.message) for warning in caught]
        return outcome

    def _carry_out(self, order: Order, table: Table) -> Outcome:
        tuner = Tuner(order.recipe, order.studies)
        with self._memory.in_use() as meter:
            result = run(table, partition(table, order.recipe.sampling), order.recipe, tuner)
        with self._memory.in_use():
            silhouette = silhouette_profile(result) if order.with_silhouette else None
        return Outcome(
            metrics=result.metrics | {"seconds": meter.seconds},
            series=result.series,
            tags=result.tags,
            searches=tuner.searches,
            explanation=result.explanation,
            notices=tuner.notices,
            silhouette=silhouette,
            result=result if order.with_result else None,
        )

    def _validate(self, order: Order, table: Table) -> Outcome:
        recipe = order.recipe
        with self._memory.in_use() as meter:
            rows = partition(table, recipe.sampling)
            loop = start_loop(table, rows, recipe, Tuner(recipe, order.studies)).loop
            folds = validation_folds(loop.labels, order.folds or 0, recipe.seed)
            score = validation_score(loop.fit().learner, loop.labels, folds)
        if score is None:
            return Outcome(error="The metric is not defined on the held-out labels.")
        n_labeled = float(loop.labels.labeled.sum())
        return Outcome({VALIDATION: score, "n_labeled": n_labeled, "seconds": meter.seconds})


@functools.lru_cache(maxsize=1)
def _thread_pools(n_modules: int) -> ThreadpoolController:
    """Finding them takes as long as a small fit, and only an import can bring a new one."""
    return ThreadpoolController()


_worker = Worker()


def work(orders: list[Order], table: Table | None, table_key: str) -> list[Outcome] | None:
    """The entry point in another process, whose installation may differ from the driver's."""
    if any(code_hash(order.foreign_targets) != order.studies.code for order in orders):
        reason = "The worker's code differs from the driver's: install the same versions on both."
        return [Outcome(error=reason) for _ in orders]
    return _worker.work(orders, table, table_key)
