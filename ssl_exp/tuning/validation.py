"""The search that is judged by cross-validation on the observed labels."""

from dataclasses import replace

import numpy as np

from ssl_exp.arrays import Rows
from ssl_exp.errors import InputError
from ssl_exp.evaluation.objective import as_metric
from ssl_exp.learning.labels import Labels
from ssl_exp.learning.learner import Learner
from ssl_exp.learning.validation import folds_of, out_of_fold
from ssl_exp.memo import shared
from ssl_exp.settings import Settings
from ssl_exp.tuning.space import Space, dotted, with_values
from ssl_exp.tuning.study import Problem, Search, Studies, Trial


def tuned(learner: Learner, params: Settings) -> Learner:
    return replace(
        learner,
        ssl_method=with_values(learner.ssl_method, "ssl_method", params),
        classifier=with_values(learner.classifier, "classifier", params),
    )


def validation_folds(labels: Labels, n_folds: int, seed: int) -> list[Rows]:
    """Raises an InputError, which says what is lacking, if there are too few labels."""
    if np.count_nonzero(np.bincount(labels.codes[labels.sampled]) >= n_folds) < 2:
        raise InputError(f"two classes need {n_folds} labels each that were not queried")
    if len(folds := folds_of(labels, n_folds, seed)) < 2:
        raise InputError("the labels lie in too few groups to make two folds")
    return folds


def validation_score(learner: Learner, labels: Labels, folds: list[Rows]) -> float | None:
    """The learner's metric, on the pooled predictions of the folds."""
    found = out_of_fold(learner, labels, folds)
    truth = labels.codes[found.rows]
    return as_metric(learner.metric).score(truth, found.predicted, found.probabilities)


@shared
def search_weights(
    learner: Learner,
    labels: Labels,
    folds: list[Rows],
    space: Space,
    n_trials: int,
    studies: Studies,
) -> Search:
    def evaluate(params: Settings) -> Trial:
        try:
            return Trial(params, validation_score(tuned(learner, params), labels, folds))
        except ValueError:  # such as more neighbors than a fold has labels
            return Trial(params, None)

    configured = dotted("ssl_method", learner.ssl_method) | dotted("classifier", learner.classifier)
    start = {name: configured[name] for name in space if name in configured}
    objective = f"validation_{as_metric(learner.metric).name}"
    problem = Problem("c", objective, (learner, labels, folds), space, start, learner.seed)
    return studies.search(problem, evaluate, n_trials)
