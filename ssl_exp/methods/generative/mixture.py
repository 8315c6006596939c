"""A generative model bound to its training rows: the two steps of EM."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Features, Scores
from ssl_exp.errors import InputError
from ssl_exp.geometry.kmeans import kmeans
from ssl_exp.methods.generative.gaussian import GaussianMixtures
from ssl_exp.methods.generative.multinomial import Multinomials

Model: TypeAlias = GaussianMixtures | Multinomials

MODELS = ("auto", "gaussian", "diagonal", "multinomial")
MAX_FULL_COLUMNS = 100


def new_model(name: str, X: Features, n_classes: int, n_components: int) -> Model:
    if name == "multinomial" or (name == "auto" and sparse.issparse(X)):
        return Multinomials(X)
    if sparse.issparse(X):
        raise InputError(f'The model "{name}" does not take sparse input; "multinomial" does.')
    full = name == "gaussian" or (name == "auto" and X.shape[1] <= MAX_FULL_COLUMNS)
    return GaussianMixtures(X, n_classes, n_components, full)


def first_responsibilities(
    model: Model, prepared: Features, y: Codes, n_classes: int, seed: int
) -> Distributions:
    """From the labels alone: k-means shares each class's labeled rows among its components."""
    responsibilities = np.zeros((n_classes * model.n_components, len(y)))
    for code in range(n_classes):
        rows, component = np.flatnonzero(y == code), np.zeros(1, np.intp)
        if isinstance(model, GaussianMixtures) and model.n_components > 1 and len(model.varying):
            points = prepared[: len(model.varying), rows].T
            component = kmeans(points, model.n_components, seed)[0]
        responsibilities[code * model.n_components + component, rows] = 1
    return responsibilities


def log_joint(model: Model, prepared: Features, shares: Scores) -> NDArray[np.float64]:
    """log p(row, class, component), of shape (n_classes, n_components, n_rows)."""
    joint = model.log_densities(prepared).reshape(len(shares), model.n_components, -1)
    joint += np.log(shares)[:, None, None]
    return joint


def forbidden(y: Codes, n_classes: int) -> NDArray[np.float64]:
    """To add to a log joint: minus infinity wherever a label rules a class out."""
    allowed = (y == UNLABELED) | (y == np.arange(n_classes)[:, None, None])
    return np.where(allowed, 0.0, -np.inf)


def normalized(
    logs: NDArray[np.float64], axis: int | tuple[int, int]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Softmax and log-sum-exp in one pass."""
    peaks = logs.max(axis=axis, keepdims=True)
    shares = np.exp(logs - peaks)
    totals = shares.sum(axis=axis, keepdims=True)
    shares /= totals
    return shares, (peaks + np.log(totals)).squeeze(axis)
