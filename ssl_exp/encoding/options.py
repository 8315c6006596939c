"""The options of the `encoder` group."""

from sklearn.base import BaseEstimator, clone

from ssl_exp.components import build
from ssl_exp.settings import Settings


def new_encoder(default: BaseEstimator, settings: Settings, seed: int) -> BaseEstimator:
    """The unfitted encoder that `settings` ask for, where the data set's own is `default`."""
    return build(settings, seed) if settings else clone(default)
