"""scikit-activeml's pool strategies, which are objects with a `query` method."""

import inspect
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone

from ssl_exp.arrays import Codes, Distributions, Features, Mask, Rows
from ssl_exp.components import build, locate, parameters_of
from ssl_exp.errors import InputError
from ssl_exp.learning.labels import Labels
from ssl_exp.learning.probabilities import class_probabilities
from ssl_exp.settings import Settings

#: The parameters of `query` that take the run's classifier, unless the user gives them a model.
CLASSIFIERS = {"clf", "estimator"}
#: The others take a random forest of this size.
N_TREES = 30
MODELS = CLASSIFIERS | {"ensemble", "discriminator"}
#: scikit-activeml takes dense rows only. This many cells are 800 MB.
MOST_DENSE_CELLS = 10**8


def is_activeml(query: Settings) -> bool:
    return hasattr(locate(query["_target_"]), "query")


def models_needed(query: Settings, n_classes: int) -> set[str]:
    """The models that `query` takes, and that the user has not given it."""
    taken = inspect.signature(_strategy(query, n_classes, 0).query).parameters
    return (MODELS & taken.keys()) - query.get("_query_", {}).keys()


def ask(
    query: Settings,
    X: Features,
    labels: Labels,
    candidates: Mask,
    count: int,
    seed: int,
    classifier: BaseEstimator | None,
) -> Rows:
    """Positions among the candidates. The strategy sees those and the labeled rows."""
    from sklearn.ensemble import RandomForestClassifier

    shown = candidates | labels.labeled
    rows, is_sparse = X[shown], sparse.issparse(X)
    if is_sparse and rows.shape[0] * rows.shape[1] > MOST_DENSE_CELLS:
        raise InputError(
            f"{query['_target_']} takes dense rows only, and {rows.shape[0]:,} rows of "
            f"{rows.shape[1]:,} sparse columns are too many to make dense. Try query=diverse."
        )
    strategy = _strategy(query, labels.n_classes, seed)
    arguments = build(query.get("_query_", {}), seed)
    for name in models_needed(query, labels.n_classes):
        if name in CLASSIFIERS:
            model = _WithProbabilities(classifier, labels.n_classes, is_sparse)
            arguments[name] = _wrapped(model, labels.n_classes, strategy)
            # A strategy that looks ahead must know what the model was fitted on, so it refits.
            looks_ahead = "ignore_partial_fit" in inspect.signature(strategy.query).parameters
            arguments.setdefault(f"fit_{name}", looks_ahead)
        else:
            forest = RandomForestClassifier(N_TREES, random_state=seed)
            n_classes = labels.n_classes if name == "ensemble" else 2
            arguments[name] = _wrapped(forest, n_classes, strategy)
    y = np.where(labels.labeled, labels.codes, strategy.missing_label)[shown]
    rows = rows.toarray() if is_sparse else rows
    chosen = strategy.query(rows, y, batch_size=count, **arguments)
    return np.where(candidates[shown], np.cumsum(candidates[shown]) - 1, -1)[chosen]


def _strategy(query: Settings, n_classes: int, seed: int) -> Any:
    takes_classes = "classes" in parameters_of(locate(query["_target_"]))
    classes = {"classes": list(range(n_classes))} if takes_classes else {}
    return build(classes | query, seed)


def _wrapped(model: BaseEstimator, n_classes: int, strategy: Any) -> Any:
    from skactiveml.classifier import SklearnClassifier

    return SklearnClassifier(
        model,
        classes=np.arange(n_classes),
        missing_label=strategy.missing_label,
        random_state=strategy.random_state,
    )


class _WithProbabilities(ClassifierMixin, BaseEstimator):
    """A fitted classifier with `predict_proba`, which strategies that look ahead may refit."""

    def __init__(self, classifier: Any, n_classes: int, is_sparse: bool) -> None:
        self.classifier, self.n_classes, self.is_sparse = classifier, n_classes, is_sparse
        self.classes_, self.n_features_in_ = np.arange(n_classes), None

    def fit(self, X: Features, y: Codes, sample_weight: None = None) -> Self:
        self.classifier = clone(self.classifier).fit(self._as_trained(X), y.astype(np.intp))
        return self

    def predict(self, X: Features) -> Codes:
        return self.classifier.predict(self._as_trained(X))

    def predict_proba(self, X: Features) -> Distributions:
        return class_probabilities(self.classifier, self._as_trained(X), self.n_classes)

    def _as_trained(self, X: Features) -> Features:
        return sparse.csr_matrix(X) if self.is_sparse else X
