"""Asking a query strategy for rows."""

import numpy as np

from ssl_exp.arrays import Mask, Rows, Scores, rounded_up
from ssl_exp.components import bind, locate, parameters_of
from ssl_exp.encoding.matrix import Matrix
from ssl_exp.errors import InputError
from ssl_exp.learning.labels import Labels
from ssl_exp.learning.learner import Learner
from ssl_exp.memo import shared
from ssl_exp.seeds import stage_seed
from ssl_exp.settings import Settings

#: What stands in for a strategy that needs a model, until two classes have a label.
WITHOUT_A_MODEL: Settings = {"_target_": "ssl_exp.queries.representative.representative"}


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
    if needs_uncertainty and not labels.can_be_learned:
        query, needs_uncertainty = WITHOUT_A_MODEL, False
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
