"""The stage in which a semi-supervised method labels the unlabeled rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Mask, Scores
from ssl_exp.errors import InputError, did_you_mean
from ssl_exp.memo import shared
from ssl_exp.methods.base import ABSTENTION_UNCERTAINTY, margin_uncertainty
from ssl_exp.pipeline.components import build, parameters_of
from ssl_exp.pipeline.recipe import Settings
from ssl_exp.pipeline.rows import Labels, Matrix


@dataclass(frozen=True)
class Inference:
    """A method's answer for every training row.

    A row that was dropped, or on which the method abstains, is UNLABELED in `codes` and all zero
    in `distributions`. `fell_back` says that the method advises against using its labels.
    """

    codes: Codes
    distributions: Distributions
    uncertainty: Scores
    diagnostics: dict[str, float]
    explanation: str
    fell_back: bool

    def without(self, rows: Mask) -> "Inference":
        return replace(
            self,
            codes=np.where(rows, UNLABELED, self.codes),
            distributions=np.where(rows[:, None], 0.0, self.distributions),
        )


@shared
def infer(train: Matrix, kept: Mask, labels: Labels, ssl_method: Settings, seed: int) -> Inference:
    method = build(_with_view_positions(ssl_method, train), seed)
    takes_queried = "queried" in parameters_of(type(method).fit)
    extra = {"queried": labels.queried[kept]} if takes_queried else {}
    method.fit(train.take(kept), labels.codes[kept], **extra)

    codes = np.full(len(kept), UNLABELED, dtype=np.intp)
    codes[kept] = method.transduction_
    distributions = np.zeros((len(kept), labels.n_classes))
    for column, code in enumerate(method.classes_):
        distributions[kept, code] = method.label_distributions_[:, column]
    distributions[codes == UNLABELED] = 0
    uncertainty = np.full(len(kept), ABSTENTION_UNCERTAINTY)
    if hasattr(method, "uncertainty_"):
        uncertainty[kept] = method.uncertainty_
    else:
        uncertainty[kept] = margin_uncertainty(method.label_distributions_)
    return Inference(
        codes,
        distributions,
        uncertainty,
        diagnostics=getattr(method, "diagnostics_", {}),
        explanation=getattr(method, "explanation_", ""),
        fell_back=getattr(method, "fell_back_", False),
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
