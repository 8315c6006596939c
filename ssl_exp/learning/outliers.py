"""The stage that drops unlabeled outliers."""

import numpy as np

from ssl_exp.arrays import Features, Mask
from ssl_exp.components import bind
from ssl_exp.encoding.matrix import Matrix
from ssl_exp.geometry.density import default_eps, noise_flags, screened_noise_flags
from ssl_exp.learning.labels import Labels
from ssl_exp.memo import shared
from ssl_exp.settings import Settings, check_number, whole_number


def dbscan_radius(X: Features, eps: float | None, min_samples: int) -> float:
    return default_eps(X, min_samples) if eps is None else eps


def check_dbscan(eps: float | None = None, min_samples: int = 10) -> None:
    whole_number("outlier.min_samples", min_samples, least=1)
    check_number("outlier.eps", eps, optional=True, above=0)


def dbscan_noise(X: Features, eps: float | None = None, min_samples: int = 10) -> Mask:
    if eps is not None:
        return screened_noise_flags(X, eps, min_samples)
    return noise_flags(X, default_eps(X, min_samples), min_samples)


def is_dbscan(outlier: Settings) -> bool:
    return outlier.get("_target_") == f"{__name__}.{dbscan_noise.__name__}"


def kept_rows(train: Matrix, labels: Labels, outlier: Settings, seed: int) -> Mask:
    """Every labeled row, and the unlabeled ones that are not outliers."""
    if not outlier:
        return np.ones(len(labels.codes), bool)
    return labels.labeled | ~_flags(train, outlier, seed)


@shared
def _flags(train: Matrix, outlier: Settings, seed: int) -> Mask:
    """The target is a function that flags rows, or one of scikit-learn's outlier detectors."""
    call = bind(outlier, seed)
    if hasattr(call.func, "fit_predict"):
        return call().fit_predict(train.X) == -1
    return np.asarray(call(train.X), bool)
