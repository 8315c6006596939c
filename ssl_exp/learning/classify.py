"""The stage that fits the final classifier, and what can be asked of it."""

import functools
import json
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC
from sklearn.utils import get_tags

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Features, Scores
from ssl_exp.components import build, parameters_of
from ssl_exp.encoding.matrix import Matrix
from ssl_exp.errors import InputError
from ssl_exp.learning.infer import Inference
from ssl_exp.learning.labels import Labels
from ssl_exp.learning.outputs import check_finite
from ssl_exp.learning.probabilities import class_probabilities, decision_scores, margin_uncertainty
from ssl_exp.memo import fingerprint, shared
from ssl_exp.settings import Settings

#: Above this many weights, forming the Hessian costs more than the steps that it saves.
MOST_WEIGHTS_FOR_NEWTON = 300
FEWEST_ROWS_FOR_THE_DUAL = 1000
#: What is fitted while the labels are all of one class.
CONSTANT: Settings = {"_target_": "sklearn.dummy.DummyClassifier"}


@dataclass(frozen=True)
class Fitted:
    """A fitted classifier of class codes. `key` stands for everything that it was fitted on.

    With `classifier=none` the estimator is the method, and `inference` has its answers for the
    training rows.
    """

    estimator: BaseEstimator
    n_classes: int
    key: str
    inference: Inference | None = None

    def predict(self, X: Features) -> Codes:
        return np.asarray(self._sound(self.estimator.predict(X)), dtype=np.intp)

    def probabilities(self, X: Features) -> Distributions:
        return self._sound(class_probabilities(self.estimator, X, self.n_classes))

    def scores(self, X: Features) -> Distributions | None:
        """A column for each class, higher for likelier; None if the classifier only predicts."""
        if hasattr(self.estimator, "decision_function"):
            found = decision_scores(self.estimator, X)
        elif hasattr(self.estimator, "predict_proba"):
            found = self.estimator.predict_proba(X)
        else:
            return None
        scores = np.full((X.shape[0], self.n_classes), self._sound(found).min() - 1.0)
        scores[:, self.estimator.classes_] = found
        return scores

    def uncertainty(self, train: Matrix) -> Scores:
        """Nearness of each training row to the classifier's decision, from 0 to 1."""
        if len(own := getattr(last_step(self.estimator), "uncertainty_", ())) == train.X.shape[0]:
            return np.asarray(own)
        scores = self.scores(train.X)
        if scores is None:
            raise InputError(
                f"{type(self.estimator).__name__} has neither decision_function nor predict_proba, "
                "so it cannot rank rows for a query. Choose an ssl_method, or query=representative."
            )
        return 1 / (2 - margin_uncertainty(scores))

    def _sound(self, outputs: Any) -> Any:
        check_finite(self.estimator, outputs)
        return outputs


def last_step(estimator: Any) -> Any:
    return last_step(estimator[-1]) if isinstance(estimator, Pipeline) else estimator


def last_step_class(settings: Settings) -> tuple[str, Any]:
    """The estimator's class; of a Pipeline, its last step's, with the prefix of its parameters."""
    return _last_step_class(json.dumps(settings))


@functools.lru_cache(maxsize=256)
def _last_step_class(settings: str) -> tuple[str, Any]:
    prefix, estimator = "", build(json.loads(settings), seed=0)
    while isinstance(estimator, Pipeline):
        name, estimator = estimator.steps[-1]
        prefix += f"{name}__"
    return prefix, type(estimator)


def reads_unlabeled_rows(classifier: Settings) -> bool:
    """Whether `fit` takes every row, with the method's answers apart from the observed labels."""
    return bool(classifier) and "inferred" in parameters_of(last_step_class(classifier)[1].fit)


def training_codes(labels: Labels, inference: Inference | None) -> Codes:
    return labels.codes if inference is None or inference.fell_back else inference.codes


def classify(
    train: Matrix, labels: Labels, inference: Inference | None, classifier: Settings, seed: int
) -> Fitted:
    """The classifier fitted on the observed labels and, if given, the inferred ones."""
    codes = training_codes(labels, inference)
    extra: dict[str, Any] = {}
    if not labels.can_be_learned:
        classifier = CONSTANT
    elif reads_unlabeled_rows(classifier):
        prefix, last = last_step_class(classifier)
        used = None if inference is None or inference.fell_back else inference
        known = {
            "queried": labels.queried,
            "inferred": used and used.distributions,
            "out_of_fold": used and used.out_of_fold,
            "groups": labels.groups,
            "kinds": None if prefix else train.kinds or None,  # earlier steps change the columns
        }
        taken = parameters_of(last.fit)
        codes, extra = labels.codes, {prefix + name: known[name] for name in known if name in taken}
    inputs = (train, codes, extra, classifier, seed)
    keyed = _Keyed(fingerprint(*inputs), inputs)
    return Fitted(_fit(keyed), labels.n_classes, keyed.key)


@dataclass(frozen=True)
class _Keyed:
    """The inputs of a fit with their digest, which is then taken only once."""

    key: str
    inputs: tuple[Matrix, Codes, dict[str, Any], Settings, int]


@shared
def _fit(keyed: _Keyed) -> BaseEstimator:
    train, codes, extra, classifier, seed = keyed.inputs
    estimator = build(classifier, seed)
    if sparse.issparse(train.X) and not takes_sparse(estimator):
        raise InputError(needs_dense(type(estimator).__name__))
    if extra:
        return estimator.fit(train.X, codes, **extra)
    labeled = codes != UNLABELED
    X, y = train.take(labeled), codes[labeled]
    n_classes = int(np.count_nonzero(np.bincount(y)))
    if n_classes == 1:  # a vote that overwrites observed labels can leave one class
        estimator = DummyClassifier()
    if isinstance(estimator, LinearSVC) and _suits_the_dual(estimator, X, train.kinds):
        estimator.set_params(dual=True, tol=100 * estimator.tol)  # the dual's tolerance is absolute
    with_solver(estimator, X.shape[1], n_classes).fit(X, y)
    last = last_step(estimator)
    # NaN compares as false, so such a model would quietly give every row the first class.
    weights = (getattr(last, name, 0) for name in ("coef_", "intercept_"))
    check_finite(last, *(part for part in weights if not sparse.issparse(part)))
    return estimator


def _suits_the_dual(svm: LinearSVC, X: Features, kinds: tuple[str, ...]) -> bool:
    """On many texts of about unit length, liblinear's dual solver is several times faster."""
    is_text = bool(kinds) and set(kinds) <= {"words", "embedding"}
    is_free = svm.dual == "auto" and svm.penalty == "l2" and svm.C <= 1
    return is_text and is_free and X.shape[0] > FEWEST_ROWS_FOR_THE_DUAL and abs(X).max() <= 2


def takes_sparse(estimator: Any) -> bool:
    """True unless the estimator says otherwise. A Pipeline may make its input dense."""
    says = hasattr(estimator, "__sklearn_tags__") and not isinstance(estimator, Pipeline)
    return not says or get_tags(estimator).input_tags.sparse


def needs_dense(name: str) -> str:
    return (
        f"{name} does not take sparse input, which the words of a text column and LIBSVM files "
        "become."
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
