"""The stage that spends the labeling budget."""

from collections.abc import Iterator

import numpy as np

from ssl_exp.arrays import Mask, Rows, Scores
from ssl_exp.data.split import rounded_up
from ssl_exp.errors import InputError
from ssl_exp.memo import shared
from ssl_exp.pipeline.components import bind, locate, parameters_of
from ssl_exp.pipeline.learn import Learner
from ssl_exp.pipeline.oracle import Oracle
from ssl_exp.pipeline.recipe import Recipe, Settings
from ssl_exp.pipeline.rows import Labels, Matrix
from ssl_exp.pipeline.seeds import stage_seed


def budget_in_rows(budget: float, n_unlabeled: int, n_outliers: int = 0) -> int:
    count = rounded_up(budget * n_unlabeled) if budget < 1 else int(budget)
    if count > n_unlabeled:
        raise InputError(
            f"budget={count} is more than the {n_unlabeled:,} unlabeled rows that can be queried."
            + (f" The outlier step dropped {n_outliers:,} others." if n_outliers else "")
        )
    return count


def choose_rows(
    learner: Learner, labels: Labels, candidates: Mask, query: Settings, count: int, turn: int = 0
) -> Rows:
    """`count` of the `candidates`. Nothing is fitted for a strategy that needs no uncertainty."""
    needs_uncertainty = "uncertainty" in parameters_of(locate(query["_target_"]))
    uncertainty = learner.uncertainty(labels) if needs_uncertainty else None
    seed = stage_seed(learner.seed, "query", turn)
    return _choose(learner.train, candidates, uncertainty, query, count, seed)


@shared
def _choose(
    train: Matrix,
    candidates: Mask,
    uncertainty: Scores | None,
    query: Settings,
    count: int,
    seed: int,
) -> Rows:
    extra = {} if uncertainty is None else {"uncertainty": uncertainty[candidates]}
    chosen = bind(query, seed)(train.take(candidates), count, seed=seed, **extra)
    if len(np.unique(chosen)) != count:
        raise InputError(f"{query['_target_']} must return {count} different rows.")
    return np.flatnonzero(candidates)[chosen]


def query_rounds(
    learner: Learner, labels: Labels, oracle: Oracle, recipe: Recipe
) -> Iterator[Labels]:
    """The labels at the start, and after each round."""
    yield labels
    askable = learner.kept & oracle.knows
    total = budget_in_rows(
        recipe.budget, int((askable & ~labels.labeled).sum()), int((oracle.knows & ~askable).sum())
    )
    rounds = min(recipe.rounds, total)
    for turn in range(rounds):
        count = total // rounds + (turn < total % rounds)
        rows = choose_rows(learner, labels, askable & ~labels.labeled, recipe.query, count, turn)
        labels = labels.with_answers(rows, oracle.answer(rows))
        yield labels
