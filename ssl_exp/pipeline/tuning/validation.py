"""Cross-validation on the observed labels, and the search that it judges."""

from dataclasses import replace

import numpy as np

from ssl_exp.arrays import UNLABELED, Codes
from ssl_exp.memo import shared
from ssl_exp.pipeline.learn import Learner
from ssl_exp.pipeline.metrics import f1
from ssl_exp.pipeline.recipe import Settings
from ssl_exp.pipeline.rows import Labels
from ssl_exp.pipeline.seeds import stage_seed
from ssl_exp.pipeline.tuning.space import Space, dotted, with_values
from ssl_exp.pipeline.tuning.study import Search, Studies, Trial

NO_FOLD = -1


def assign_folds(labels: Labels, n_folds: int, seed: int) -> Codes | None:
    """Each row's fold, stratified; None unless two classes have a label for every fold.

    Queried labels are no random sample, and a class's only label cannot be spared, so those rows
    are in NO_FOLD: always trained on, never scored.
    """
    sampled = labels.labeled & ~labels.queried
    counts = np.bincount(labels.codes[sampled], minlength=labels.n_classes)
    if np.count_nonzero(counts >= n_folds) < 2:
        return None
    rows = np.flatnonzero(sampled & (counts[labels.codes] > 1))
    rows = np.random.default_rng(stage_seed(seed, "folds")).permutation(rows)
    folds = np.full(len(sampled), NO_FOLD, dtype=np.intp)
    folds[rows[np.argsort(labels.codes[rows], kind="stable")]] = np.arange(len(rows)) % n_folds
    return folds


def out_of_fold(learner: Learner, labels: Labels, folds: Codes) -> Codes:
    """Each validation row's class, from a method and classifier that never saw its label."""
    predicted = np.full(len(folds), UNLABELED, dtype=np.intp)
    for fold in range(folds.max() + 1):
        held_out = folds == fold
        predicted[held_out] = learner.fit(labels, held_out).predict(learner.train.take(held_out))
    return predicted


def tuned(learner: Learner, params: Settings) -> Learner:
    return replace(
        learner,
        ssl_method=with_values(learner.ssl_method, "ssl_method", params),
        classifier=with_values(learner.classifier, "classifier", params),
    )


@shared
def search_weights(
    learner: Learner, labels: Labels, folds: Codes, space: Space, n_trials: int, studies: Studies
) -> Search:
    scored = folds != NO_FOLD

    def evaluate(params: Settings) -> Trial:
        try:
            predicted = out_of_fold(tuned(learner, params), labels, folds)
        except ValueError:  # such as more neighbors than a fold has labels
            return Trial(params, None)
        return Trial(params, f1(labels.codes[scored], predicted[scored], labels.n_classes))

    configured = dotted("ssl_method", learner.ssl_method) | dotted("classifier", learner.classifier)
    start = {name: configured[name] for name in space if name in configured}
    inputs = (learner, labels, folds)
    return studies.search(
        "c", "validation_f1", inputs, space, start, evaluate, n_trials, learner.seed
    )
