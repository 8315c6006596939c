"""The stage in which a semi-supervised method labels the unlabeled rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Mask, Scores
from ssl_exp.components import build, parameters_of
from ssl_exp.encoding.matrix import Matrix
from ssl_exp.errors import InputError, did_you_mean
from ssl_exp.learning.labels import Labels
from ssl_exp.learning.probabilities import ABSTENTION_UNCERTAINTY, margin_uncertainty
from ssl_exp.memo import shared
from ssl_exp.settings import Settings


@dataclass(frozen=True)
class Inference:
    """A method's answer for every training row.

    A row that was dropped, or on which the method abstains, is UNLABELED in `codes` and all zero
    in `distributions`. `fell_back` says that the method advises against using its labels.
    `out_of_fold` is the method's `out_of_fold_`, if it cross-validates itself. `method` is
    the fitted method, which predicts class codes; it holds the training rows, so it is kept only
    on request.
    """

    codes: Codes
    distributions: Distributions
    uncertainty: Scores
    diagnostics: dict[str, float]
    explanation: str
    fell_back: bool
    out_of_fold: Distributions | None = None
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
    extra = {f"{step}__{name}" if step else name: known[name] for name in known if name in taken}
    whole.fit(X, labels.codes[kept], **extra)
    if not hasattr(method, "transduction_"):
        raise InputError(
            f"{type(method).__name__} cannot be an ssl_method: once fitted, it has no "
            "transduction_. Use it as the classifier, or as the estimator of ssl_method=selftrain."
        )
    found = (
        method.label_distributions_
        if hasattr(method, "label_distributions_")
        else whole.predict_proba(X)
    )

    codes = np.full(len(kept), UNLABELED, dtype=np.intp)
    codes[kept] = method.transduction_
    if not getattr(method, "overwrite_labels", False):  # another library's method may change them
        codes[labels.labeled] = labels.codes[labels.labeled]
    distributions = np.zeros((len(kept), labels.n_classes))
    for column, code in enumerate(method.classes_):
        distributions[kept, code] = found[:, column]
    distributions[codes == UNLABELED] = 0
    uncertainty = np.full(len(kept), ABSTENTION_UNCERTAINTY)
    uncertainty[kept] = (
        method.uncertainty_ if hasattr(method, "uncertainty_") else margin_uncertainty(found)
    )
    out_of_fold = None
    if hasattr(method, "out_of_fold_"):
        out_of_fold = np.zeros(distributions.shape)
        out_of_fold[np.ix_(kept, method.classes_)] = method.out_of_fold_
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
