"""The estimators, a file for each."""

import functools
import importlib
import inspect
import pkgutil

from sklearn.base import BaseEstimator


@functools.cache
def all_estimators() -> dict[str, type[BaseEstimator]]:
    """Every public, concrete estimator class that a module of this package defines, by name."""
    found = {}
    for entry in pkgutil.walk_packages(__path__, f"{__name__}."):
        for name, member in vars(importlib.import_module(entry.name)).items():
            is_estimator = isinstance(member, type) and issubclass(member, BaseEstimator)
            if not is_estimator or inspect.isabstract(member) or name.startswith("_"):
                continue
            if member.__module__ == entry.name:
                found[name] = member
    return found
