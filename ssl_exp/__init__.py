"""Find out whether the unlabeled rows of a table help, and which rows to label next.

Everything is imported on first use, so that the command line starts quickly and an estimator
brings in neither Hydra nor MLflow.
"""

import importlib
from typing import Any

__version__ = "0.2.0"
_HOMES = {"run": "api", "Labeler": "labeler", "LabeledKFold": "methods.splitter"}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
    if name[:1].isupper():
        from ssl_exp.methods import all_estimators

        if name in all_estimators():
            return all_estimators()[name]
    raise AttributeError(f"module 'ssl_exp' has no attribute {name!r}")


def __dir__() -> list[str]:
    from ssl_exp.methods import all_estimators

    return ["__version__", *_HOMES, *all_estimators()]
