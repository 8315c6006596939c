"""The stage in which a semi-supervised method labels the unlabeled rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.pipeline import Pipeline

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Features, Mask, Scores
from ssl_exp.components import build, parameters_of
from ssl_exp.encoding.matrix import Matrix
from ssl_exp.errors import InputError, did_you_mean
from ssl_exp.learning.labels import Labels
from ssl_exp.learning.outputs import check_finite
from ssl_exp.learning.probabilities import (
    ABSTENTION_UNCERTAINTY,
    class_probabilities,
    has_scores,
    margin_uncertainty,
)
from ssl_exp.memo import shared
from ssl_exp.settings import Settings


@dataclass(frozen=True)
class Inference:
    """A method's answer for every training row.

    A row that was dropped, or on which the method abstains, is UNLABELED in `codes` and all zero
    in `distributions`. `fell_back` says that the method advises against using its labels.
    `out_of_fold` is the method's `out_of_fold_` as a sparse array, if it cross-validates itself.
    `method` is the fitted method, which predicts class codes; it holds the training rows, so it is
    kept only on request.
    """

    codes: Codes
    distributions: Distributions
    uncertainty: Scores
    diagnostics: dict[str, float]
    explanation: str
    fell_back: bool
    out_of_fold: Features | None = None
    method: Any = None

    def without(self, rows: Mask) -> "Inference":
        return replace(
            self,
            codes=np.where(rows, UNLABELED, self.codes),
            distributions=np.where(rows[:, None], 0.0, self.distributions),
        )


@shared
def infer(
    train: Matrix,
    kept: Mask,
    labels: Labels,
    ssl_method: Settings,
    seed: int,
    keep_method: bool = False,
) -> Inference:
    X = train.take(kept)
    whole = build(_with_view_positions(ssl_method, train), seed)
    step, method = whole.steps[-1] if isinstance(whole, Pipeline) else ("", whole)
    known = {
        "queried": labels.queried[kept],
        "groups": None if labels.groups is None else labels.groups[kept],
        "kinds": None if step else train.kinds or None,
    }
    taken = parameters_of(type(method).fit)
    extra = {name: known[name] for name in known if name in taken}
    extra |= build(ssl_method.get("_fit_", {}), seed)
    prefix = f"{step}__" if step else ""
    whole.fit(X, labels.codes[kept], **{prefix + name: value for name, value in extra.items()})
    inferred, found = _answers(whole, method, X, labels.codes[kept], labels.n_classes)

    codes = np.full(len(kept), UNLABELED, dtype=np.intp)
    codes[kept] = inferred
    if not getattr(method, "overwrite_labels", False):  # another library's method may change them
        codes[labels.labeled] = labels.codes[labels.labeled]
    distributions = found  # with many rows and classes, a copy takes much memory
    if not kept.all() or (codes == UNLABELED).any():
        distributions = np.zeros((len(kept), labels.n_classes))
        distributions[kept] = found
        distributions[codes == UNLABELED] = 0
    uncertainty = np.empty(len(kept))
    uncertainty[kept] = (
        method.uncertainty_ if hasattr(method, "uncertainty_") else margin_uncertainty(found)
    )
    uncertainty[codes == UNLABELED] = ABSTENTION_UNCERTAINTY
    out_of_fold = None
    if (own := getattr(method, "out_of_fold_", None)) is not None:
        own = sparse.coo_array(own)
        places = np.flatnonzero(kept)[own.row], method.classes_[own.col]
        out_of_fold = sparse.csr_array((own.data, places), distributions.shape)
    return Inference(
        codes,
        distributions,
        uncertainty,
        diagnostics=getattr(method, "diagnostics_", {}),
        explanation=getattr(method, "explanation_", ""),
        fell_back=getattr(method, "fell_back_", False),
        out_of_fold=out_of_fold,
        method=whole if keep_method else None,
    )


def _answers(
    whole: Any, method: Any, X: Features, y: Codes, n_classes: int
) -> tuple[Codes, Distributions]:
    """The classes and probabilities of the training rows, from whatever a fitted method offers."""
    name, classes = type(method).__name__, np.flatnonzero(np.bincount(y[y != UNLABELED]))
    if not hasattr(method, "classes_"):
        method.classes_ = classes
    if hasattr(method, "transduction_"):
        codes, allowed = np.asarray(method.transduction_), np.append(classes, UNLABELED)
    elif hasattr(method, "predict"):
        codes, allowed = np.asarray(whole.predict(X)), classes
    else:
        raise InputError(f"{name} cannot be an ssl_method: it has no predict method.")
    if UNLABELED in method.classes_ or (UNLABELED in codes and UNLABELED not in allowed):
        raise InputError(
            f"{name} is not semi-supervised: it took -1, which marks an unlabeled row, for a "
            "class. To let it learn from the unlabeled rows, make it the estimator of "
            "ssl_method=selftrain or ssl_method=tritrain."
        )
    if codes.shape != y.shape or not np.isin(codes, allowed, kind="sort").all():
        raise InputError(
            f"{name} must give each of the {len(y):,} rows one of the classes that it was fitted "
            f"on, not {np.array2string(codes, threshold=8)}."
        )
    if hasattr(method, "label_distributions_"):
        found = np.ascontiguousarray(method.label_distributions_, np.float64)
        if not np.array_equal(method.classes_, np.arange(n_classes)):
            found = np.zeros((len(y), n_classes))
            found[:, method.classes_] = method.label_distributions_
    elif has_scores(whole) and set(method.classes_) == set(classes):
        found = class_probabilities(whole, X, n_classes)
    else:
        found = np.equal.outer(codes, np.arange(n_classes)).astype(np.float64)
    check_finite(method, found, getattr(method, "uncertainty_", 0))
    # scikit-learn's graph methods give the first class to a row that no label reaches.
    return np.where(found @ np.ones(n_classes) > 0, codes, UNLABELED), found


def _with_view_positions(ssl_method: Settings, train: Matrix) -> Settings:
    """Co-training's views, with each column name replaced by the columns that encode it."""
    if not isinstance(ssl_method.get("views"), list):
        return ssl_method

    def positions(column: Any) -> list[int]:
        if not isinstance(column, str):
            return [column]
        found = [index for index, name in enumerate(train.source_columns) if name == column]
        if not found:
            hint = did_you_mean(column, train.source_columns)
            raise InputError(f"ssl_method.views: no column {column!r} is in use.{hint}")
        return found

    views = [[i for column in view for i in positions(column)] for view in ssl_method["views"]]
    return {**ssl_method, "views": views}
