"""Any classifier as the rule: one fit in each cluster."""

from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone

from ssl_exp.arrays import Distributions
from ssl_exp.errors import InputError
from ssl_exp.geometry.points import members_of
from ssl_exp.learning.probabilities import class_probabilities
from ssl_exp.methods.base import TransductiveClassifier
from ssl_exp.methods.cluster_rules.layout import MixedClusters


def library_rule(mixed: MixedClusters, classifier: Any) -> Distributions:
    """One of this package's methods also sees the cluster's unlabeled rows."""
    X, y, n_classes = mixed.X, mixed.y, mixed.counts.shape[1]
    distributions = np.zeros((len(mixed.unlabeled), n_classes))
    groups = members_of(mixed.clusters[mixed.labeled]), members_of(mixed.clusters[mixed.unlabeled])
    pairs = (pair for pair in zip(*groups, strict=True) if len(pair[0]))
    for i, (known, places) in enumerate(pairs):
        labeled, unlabeled = mixed.labeled[known], mixed.unlabeled[places]
        model = clone(classifier)
        try:
            with config_context(assume_finite=True, skip_parameter_validation=i > 0):
                if isinstance(model, TransductiveClassifier):
                    rows = np.concatenate([unlabeled, labeled])
                    model.fit(X[rows], y[rows])
                    found = model.label_distributions_ * ~model.abstained_[:, None]
                    distributions[np.ix_(places, model.classes_)] = found[: len(unlabeled)]
                else:
                    model.fit(X[labeled], y[labeled])
                    distributions[places] = class_probabilities(model, X[unlabeled], n_classes)
        except ValueError as error:
            raise InputError(
                f"The rule {type(model).__name__} failed in a cluster with {len(labeled)} labels: "
                f"{error} Change its settings, or lower n_clusters."
            ) from error
    return distributions
