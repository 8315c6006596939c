"""Checks of a setting's value, for estimators and commands alike. They import nothing heavy."""

import math
import operator
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

from ssl_exp.errors import InputError, did_you_mean

_BOUNDS = {
    "above": operator.gt,
    "at_least": operator.ge,
    "below": operator.lt,
    "at_most": operator.le,
}


def check_number(
    name: str, value: Any, whole: bool = False, optional: bool = False, **bounds: float
) -> None:
    """Require a finite number within the bounds `above`, `at_least`, `below` and `at_most`."""
    if optional and value is None:
        return
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if is_number and math.isfinite(value) and all(_BOUNDS[b](value, bounds[b]) for b in bounds):
        return
    limits = " and ".join(f"{word.replace('_', ' ')} {bound:g}" for word, bound in bounds.items())
    kind = "a whole number" if whole else "a number"
    raise InputError(f"{name} must be {kind}, {limits}, not {value!r}.")


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(
            f"{name} must be one of {', '.join(choices)}, not {value!r}."
            + did_you_mean(str(value), choices)
        )


def check_flag(name: str, value: Any) -> None:
    if value not in (True, False):
        raise InputError(f"{name} must be true or false, not {value!r}.")


def check_classifier(name: str, value: Any) -> None:
    if isinstance(value, type) or not (hasattr(value, "fit") and hasattr(value, "predict")):
        raise InputError(
            f"{name} must be a scikit-learn classifier, such as LogisticRegression(), not "
            f"{value!r}. In YAML, name its class under `_target_`."
        )
