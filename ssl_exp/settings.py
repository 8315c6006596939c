"""Checks of a setting's value, for estimators and commands alike. They import nothing heavy."""

import math
import operator
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any, TypeGuard

from ssl_exp.errors import InputError, did_you_mean

#: A section of a resolved config.
Settings = dict[str, Any]

_BOUNDS = {
    "above": operator.gt,
    "at_least": operator.ge,
    "below": operator.lt,
    "at_most": operator.le,
}


def is_number(value: Any) -> TypeGuard[float]:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def check_number(
    name: str, value: Any, whole: bool = False, optional: bool = False, **bounds: float
) -> None:
    """Require a finite number within the bounds `above`, `at_least`, `below` and `at_most`."""
    if optional and value is None:
        return
    fits = is_number(value) and (not whole or isinstance(value, Integral))
    if fits and all(_BOUNDS[b](value, bounds[b]) for b in bounds):
        return
    limits = " and ".join(f"{word.replace('_', ' ')} {bound:g}" for word, bound in bounds.items())
    kind = "a whole number" if whole else "a number"
    raise InputError(f"{name} must be {kind}, {limits}, not {value!r}.")


def whole_number(name: str, value: Any, least: int) -> int:
    """A command's setting as an integer. It may be written as a float, such as 1e3."""
    if not is_number(value) or value != int(value) or value < least:
        raise InputError(f"{name} must be a whole number from {least} up, not {value!r}.")
    return int(value)


def check_budget(value: Any) -> float:
    if not is_number(value) or value < 0 or (value > 1 and value != int(value)):
        raise InputError(
            "budget must be a share of the unlabeled rows below 1, or a whole number of rows, "
            f"not {value!r}."
        )
    return value if 0 < value < 1 else int(value)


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
