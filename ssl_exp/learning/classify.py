"""The stage that fits the final classifier, and what can be asked of it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.utils import get_tags

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Features, Scores
from ssl_exp.components import build, locate, parameters_of
from ssl_exp.encoding.matrix import Matrix
from ssl_exp.errors import InputError
from ssl_exp.learning.infer import Inference
from ssl_exp.learning.labels import Labels
from ssl_exp.learning.probabilities import class_probabilities, decision_scores, margin_uncertainty
from ssl_exp.memo import fingerprint, shared
from ssl_exp.settings import Settings

#: Above this many weights, forming the Hessian costs more than the steps that it saves.
MOST_WEIGHTS_FOR_NEWTON = 300


@dataclass(frozen=True)
class Fitted:
    """A fitted classifier of class codes. `key` stands for everything that it was fitted on."""

    estimator: BaseEstimator
    n_classes: int
    key: str

    def predict(self, X: Features) -> Codes:
        return np.asarray(self.estimator.predict(X), dtype=np.intp)

    def probabilities(self, X: Features) -> Distributions:
        return class_probabilities(self.estimator, X, self.n_classes)

    def scores(self, X: Features) -> Distributions | None:
        """A column for each class, higher for likelier; None if the classifier only predicts."""
        if hasattr(self.estimator, "decision_function"):
            found = decision_scores(self.estimator, X)
        elif hasattr(self.estimator, "predict_proba"):
            found = self.estimator.predict_proba(X)
        else:
            return None
        scores = np.full((X.shape[0], self.n_classes), found.min() - 1.0)
        scores[:, self.estimator.classes_] = found
        return scores

    def uncertainty(self, train: Matrix) -> Scores:
        """Nearness of each training row to the classifier's decision, from 0 to 1."""
        if (
            hasattr(self.estimator, "uncertainty_")
            and len(self.estimator.uncertainty_) == train.X.shape[0]
        ):
            return self.estimator.uncertainty_
        scores = self.scores(train.X)
        if scores is None:
            raise InputError(
                f"{type(self.estimator).__name__} has neither decision_function nor predict_proba, "
                "so it cannot rank rows for a query. Choose an ssl_method, or query=representative."
            )
        return 1 / (2 - margin_uncertainty(scores))


def reads_unlabeled_rows(classifier: Settings) -> bool:
    """Whether `fit` takes every row, with the method's answers apart from the observed labels."""
    fit = getattr(locate(classifier["_target_"]), "fit", None)
    return fit is not None and "inferred" in parameters_of(fit)


def training_codes(labels: Labels, inference: Inference | None) -> Codes:
    return labels.codes if inference is None or inference.fell_back else inference.codes


def classify(
    train: Matrix, labels: Labels, inference: Inference | None, classifier: Settings, seed: int
) -> Fitted:
    """The classifier fitted on the observed labels and, if given, the inferred ones."""
    codes = training_codes(labels, inference)
    extra: dict[str, Any] = {}
    if reads_unlabeled_rows(classifier):
        inferred = None if inference is None or inference.fell_back else inference.distributions
        codes, extra = labels.codes, {"queried": labels.queried, "inferred": inferred}
        known = {"groups": labels.groups, "kinds": train.kinds or None}
        taken = parameters_of(locate(classifier["_target_"]).fit)  # type: ignore[attr-defined]
        extra |= {name: value for name, value in known.items() if name in taken}
    inputs = (train, codes, extra, classifier, seed)
    return Fitted(_fit(*inputs), labels.n_classes, fingerprint(*inputs))


@shared
def _fit(
    train: Matrix, codes: Codes, extra: dict[str, Any], classifier: Settings, seed: int
) -> BaseEstimator:
    estimator = build(classifier, seed)
    _require_dense_if_needed(estimator, train.X)
    if extra:
        return estimator.fit(train.X, codes, **extra)
    labeled = codes != UNLABELED
    X, y = train.take(labeled), codes[labeled]
    n_classes = int(np.count_nonzero(np.bincount(y)))
    if n_classes == 1:  # a vote that overwrites observed labels can leave one class
        estimator = DummyClassifier()
    return with_solver(estimator, X.shape[1], n_classes).fit(X, y)


def _require_dense_if_needed(estimator: BaseEstimator, X: Features) -> None:
    known = sparse.issparse(X) and hasattr(estimator, "__sklearn_tags__")
    if known and not get_tags(estimator).input_tags.sparse:
        raise InputError(
            f"{type(estimator).__name__} does not take sparse input, which text columns and LIBSVM "
            "files become. Choose another classifier, such as svm or forest."
        )


def with_solver(estimator: BaseEstimator, n_features: int, n_classes: int) -> BaseEstimator:
    """Give a logistic regression with `solver="auto"` the fastest solver that suits it."""
    if not (isinstance(estimator, LogisticRegression) and estimator.solver == "auto"):
        return estimator
    n_weights = n_features * (1 if n_classes == 2 else n_classes)
    if estimator.l1_ratio:
        estimator.solver = "liblinear" if n_classes == 2 and estimator.l1_ratio == 1 else "saga"
        # At the usual 1e-4 these two take three times as long, to move one prediction in 2,000.
        estimator.tol = 1e-3 if estimator.tol == LogisticRegression().tol else estimator.tol
    else:
        estimator.solver = "newton-cholesky" if n_weights <= MOST_WEIGHTS_FOR_NEWTON else "lbfgs"
    return estimator
