"""The rows to label next."""

import numpy as np

from ssl_exp.arrays import Rows
from ssl_exp.labeling.row_keys import RANDOM, STRATEGY
from ssl_exp.pipeline.learn import Learner
from ssl_exp.pipeline.query import budget_in_rows, choose_rows
from ssl_exp.pipeline.recipe import Recipe
from ssl_exp.pipeline.rows import Labels
from ssl_exp.pipeline.seeds import stage_seed

RANDOM_EVERY = 5
RANDOM_QUERY = "ssl_exp.queries.random."


def next_batch(
    learner: Learner, labels: Labels, recipe: Recipe, undecided: list[int]
) -> tuple[Rows, list[str]]:
    """The rows, and how each was picked.

    The random ones are drawn first, from all unlabeled rows, and stand at even steps in the batch,
    so that they are a fair sample even if only its top is answered.
    """
    candidates = ~labels.labeled
    candidates[undecided] = False
    unlabeled = np.flatnonzero(candidates)
    count = budget_in_rows(min(recipe.budget, len(unlabeled)), len(unlabeled))
    turn = int(labels.labeled.sum())
    is_random = np.arange(count) % RANDOM_EVERY == RANDOM_EVERY // 2
    if recipe.query.get("_target_", "").startswith(RANDOM_QUERY) or count == len(unlabeled):
        is_random[:] = True
    generator = np.random.default_rng(stage_seed(learner.seed, "batch", turn))
    rows = np.empty(count, np.intp)
    rows[is_random] = generator.choice(unlabeled, is_random.sum(), replace=False)

    if wanted := int((~is_random).sum()):
        candidates[rows[is_random]] = False
        if (candidates & learner.kept).sum() >= wanted:
            candidates &= learner.kept
        rows[~is_random] = choose_rows(learner, labels, candidates, recipe.query, wanted, turn)
    return rows, [RANDOM if drawn else STRATEGY for drawn in is_random]
