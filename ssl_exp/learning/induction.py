"""A method's answers for training rows that it was not fitted on."""

import warnings
from dataclasses import replace

import numpy as np

from ssl_exp.arrays import Mask
from ssl_exp.encoding.matrix import Matrix
from ssl_exp.errors import InputError
from ssl_exp.learning.infer import Inference, infer
from ssl_exp.learning.labels import Labels
from ssl_exp.learning.probabilities import class_probabilities, margin_uncertainty
from ssl_exp.memo import shared
from ssl_exp.settings import Settings

#: A method that refuses to be fitted without unlabeled rows is given this many.
TOKEN_ROWS = 5


def extended(inference: Inference, train: Matrix, rows: Mask) -> Inference:
    """With the method's predictions for `rows`, as if they were new rows."""
    if not rows.any():
        return inference
    method, X = inference.method, train.take(rows)
    if not hasattr(method, "predict"):
        raise InputError(f"{type(method).__name__} has no predict, so it cannot label new rows.")
    codes, distributions = inference.codes.copy(), inference.distributions.copy()
    uncertainty = inference.uncertainty.copy()
    codes[rows] = method.predict(X)
    distributions[rows] = class_probabilities(method, X, distributions.shape[1])
    uncertainty[rows] = margin_uncertainty(distributions[rows])
    return replace(inference, codes=codes, distributions=distributions, uncertainty=uncertainty)


@shared
def infer_from_labeled_rows(
    train: Matrix, kept: Mask, labels: Labels, ssl_method: Settings, seed: int
) -> Inference:
    """The method fitted without the unlabeled rows, and then asked about the `kept` ones."""
    seen = labels.labeled.copy()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # such as that there are no unlabeled rows
        try:
            inference = infer(train, seen, labels, ssl_method, seed, keep_method=True)
        except Exception:  # other libraries fail on this in many ways
            others = np.random.default_rng(seed).permutation(np.flatnonzero(kept & ~seen))
            seen[others[:TOKEN_ROWS]] = True
            inference = infer(train, seen, labels, ssl_method, seed, keep_method=True)
    return extended(replace(inference, fell_back=False), train, kept & ~seen)
