"""Asking a query strategy for rows."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from ssl_exp.arrays import Mask, Rows, rounded_up
from ssl_exp.components import bind, locate, parameters_of
from ssl_exp.encoding.matrix import Matrix
from ssl_exp.errors import InputError
from ssl_exp.learning import activeml
from ssl_exp.learning.labels import Labels
from ssl_exp.learning.learner import Learner
from ssl_exp.learning.outputs import normalized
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
    """`count` of the `candidates`. Only what the strategy asks for is fitted."""
    if activeml.is_activeml(query):
        models = activeml.models_needed(query, labels.n_classes)
        asked = {"model"} if models & activeml.CLASSIFIERS else set()
        needs_classes = bool(models - {"discriminator"} or query.get("_query_"))
    else:
        asked = set(parameters_of(locate(query["_target_"])) - query.keys())
        needs_classes = bool(asked & {"uncertainty", "probabilities", "model"})
    if needs_classes and not labels.can_be_learned:
        query, asked = WITHOUT_A_MODEL, set()
    offers: dict[str, Callable[[], Any]] = {
        "X_labeled": lambda: learner.train.X[labels.labeled],
        "y_labeled": lambda: labels.codes[labels.labeled],
        "uncertainty": lambda: learner.uncertainty(labels)[candidates],
        "probabilities": lambda: normalized(learner.probabilities(labels)[candidates]),
        "model": lambda: learner.fit(labels),
    }
    given = {name: offer() for name, offer in offers.items() if name in asked}
    seed = stage_seed(learner.seed, "query", turn)
    shown = labels if activeml.is_activeml(query) else None
    return _choose(learner.train, shown, candidates, given, query, count, seed)


@shared
def _choose(
    train: Matrix,
    labels: Labels | None,
    candidates: Mask,
    given: dict[str, Any],
    query: Settings,
    count: int,
    seed: int,
) -> Rows:
    """Only scikit-activeml gets `labels`, so that runs with other labels can share a choice."""
    if "model" in given:
        given = given | {"model": given["model"].estimator}
    if labels is not None:
        chosen = activeml.ask(query, train.X, labels, candidates, count, seed, given.get("model"))
    else:
        strategy = bind(query, seed)
        if _takes_seed(strategy.func):
            given = given | {"seed": seed}
        chosen = np.asarray(strategy(train.take(candidates), count, **given))
    pool = np.flatnonzero(candidates)
    inside = chosen.dtype.kind in "iu" and ((chosen >= 0) & (chosen < len(pool))).all()
    if not (inside and chosen.shape == np.unique(chosen).shape == (count,)):
        raise InputError(
            f"{query['_target_']} must return the positions of {count} different rows among the "
            f"{len(pool):,} candidates, not {np.array2string(chosen, threshold=8)}."
        )
    return pool[chosen]


def _takes_seed(strategy: Callable[..., Any]) -> bool:
    parameters = inspect.signature(strategy).parameters.values()
    return any(p.name == "seed" or p.kind is p.VAR_KEYWORD for p in parameters)
