"""Any classifier as the rule: one fit in each cluster."""

from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone

from ssl_exp.arrays import Distributions
from ssl_exp.errors import InputError
from ssl_exp.learning.probabilities import class_probabilities
from ssl_exp.methods.base import TransductiveClassifier
from ssl_exp.methods.cluster_rules.layout import members
from ssl_exp.methods.cluster_rules.task import Task


def library_rule(task: Task, classifier: Any) -> Distributions:
    """One of this package's methods also sees the cluster's unlabeled rows."""
    n_classes = task.counts.shape[1]
    distributions = np.zeros((len(task.asked), n_classes))
    groups = members(task.clusters[task.taught]), members(task.clusters[task.asked])
    for i, (lessons, questions) in enumerate(filter(_has_rows, zip(*groups, strict=True))):
        taught, asked = task.taught[lessons], task.asked[questions]
        model = clone(classifier)
        try:
            with config_context(assume_finite=True, skip_parameter_validation=i > 0):
                if isinstance(model, TransductiveClassifier):
                    rows = np.concatenate([asked, taught])
                    model.fit(task.X[rows], task.y[rows])
                    known = model.label_distributions_ * ~model.abstained_[:, None]
                    distributions[np.ix_(questions, model.classes_)] = known[: len(asked)]
                else:
                    model.fit(task.X[taught], task.y[taught])
                    distributions[questions] = class_probabilities(model, task.X[asked], n_classes)
        except ValueError as error:
            raise InputError(
                f"The rule {type(model).__name__} failed in a cluster with {len(taught)} labels: "
                f"{error} Change its settings, or lower n_clusters."
            ) from error
    return distributions


def _has_rows(cluster: tuple[Any, Any]) -> bool:
    return len(cluster[0]) > 0
