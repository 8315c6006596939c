"""The choice of a generative model, and of the components that make up each class."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Features, Rows, Scores
from ssl_exp.errors import InputError
from ssl_exp.geometry.kmeans import kmeans
from ssl_exp.methods.generative.gaussian import Gaussians
from ssl_exp.methods.generative.multinomial import Multinomials

Model: TypeAlias = Gaussians | Multinomials

MODELS = ("auto", "gaussian", "diagonal", "multinomial")
MAX_FULL_COLUMNS = 100
MEAN_COMPONENTS = 4
LABELS_PER_COMPONENT = 4


def new_model(name: str, X: Features) -> Model:
    if name == "multinomial" or (name == "auto" and sparse.issparse(X)):
        return Multinomials(X)
    if sparse.issparse(X):
        raise InputError(f'The model "{name}" does not take sparse input; "multinomial" does.')
    return Gaussians(X, name == "gaussian" or (name == "auto" and X.shape[1] <= MAX_FULL_COLUMNS))


def default_components(y: Codes, shares: Scores) -> Rows:
    """More for a commoner class, which tends to be the more varied, as far as its labels allow."""
    wanted = np.round(MEAN_COMPONENTS * len(shares) * shares).astype(np.intp)
    return np.maximum(np.minimum(wanted, np.bincount(y[y != UNLABELED]) // LABELS_PER_COMPONENT), 1)


def first_components(
    model: Model, prepared: Features, y: Codes, n_components: Rows, seed: int
) -> tuple[Codes, Distributions]:
    """Each component's class, and its rows: k-means shares out the labeled rows of each class."""
    classes: list[int] = []
    components = np.full(len(y), -1)
    for code, wanted in enumerate(n_components.tolist()):
        rows, parts = np.flatnonzero(y == code), np.zeros(1, np.intp)
        if isinstance(model, Gaussians) and wanted > 1 and len(model.varying):
            parts = kmeans(prepared[: len(model.varying), rows].T, wanted, seed)[0]
        components[rows] = len(classes) + parts
        classes += [code] * (parts.max() + 1)
    return np.array(classes), (components == np.arange(len(classes))[:, None]).astype(np.float64)


def softmax_and_sum(logs: NDArray[np.float64]) -> tuple[NDArray[np.float64], Scores]:
    """Softmax and log-sum-exp over the first axis, in one pass."""
    peaks = logs.max(axis=0)
    shares = np.exp(logs - peaks)
    totals = shares.sum(axis=0)
    shares /= totals
    return shares, peaks + np.log(totals)
