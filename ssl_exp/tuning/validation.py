"""The search that is judged by cross-validation on the observed labels."""

from dataclasses import replace

from ssl_exp.arrays import Rows
from ssl_exp.evaluation.objective import as_metric
from ssl_exp.learning.labels import Labels
from ssl_exp.learning.learner import Learner
from ssl_exp.learning.validation import out_of_fold
from ssl_exp.memo import shared
from ssl_exp.settings import Settings
from ssl_exp.tuning.space import Space, dotted, with_values
from ssl_exp.tuning.study import Search, Studies, Trial


def tuned(learner: Learner, params: Settings) -> Learner:
    return replace(
        learner,
        ssl_method=with_values(learner.ssl_method, "ssl_method", params),
        classifier=with_values(learner.classifier, "classifier", params),
    )


@shared
def search_weights(
    learner: Learner,
    labels: Labels,
    folds: list[Rows],
    space: Space,
    n_trials: int,
    studies: Studies,
) -> Search:
    metric = as_metric(learner.metric)

    def evaluate(params: Settings) -> Trial:
        try:
            found = out_of_fold(tuned(learner, params), labels, folds)
        except ValueError:  # such as more neighbors than a fold has labels
            return Trial(params, None)
        return Trial(params, metric.score(labels.codes[found.rows], *found[1:]))

    configured = dotted("ssl_method", learner.ssl_method) | dotted("classifier", learner.classifier)
    start = {name: configured[name] for name in space if name in configured}
    inputs = (learner, labels, folds)
    return studies.search(
        "c", f"validation_{metric.name}", inputs, space, start, evaluate, n_trials, learner.seed
    )
