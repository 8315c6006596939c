"""Search spaces as the YAML files write them.

A setting's range is `{low, high, log}`, whole numbers if both bounds are, or `{choices: [...]}`.
"""

from typing import TYPE_CHECKING, Any

from ssl_exp.errors import InputError
from ssl_exp.settings import Settings, is_number

if TYPE_CHECKING:
    from optuna.distributions import BaseDistribution

#: Ranges by dotted name, such as `classifier.C`.
Space = dict[str, Settings]


def dotted(group: str, values: Settings) -> Settings:
    return {f"{group}.{name}": value for name, value in values.items()}


def with_values(settings: Settings, group: str, values: Settings) -> Settings:
    """`settings`, with those of the dotted `values` that belong to `group`."""
    for name, value in values.items():
        head, _, rest = name.partition(".")
        if head == group:
            inner, nested, _ = rest.partition(".")
            new = with_values(settings[inner], inner, {rest: value}) if nested else value
            settings = {**settings, inner: new}
    return settings


def with_bounds(bounds: Settings, low: float, high: float) -> Settings:
    """`bounds`, with a null `low` or `high` filled in."""
    if "choices" in bounds:
        return bounds
    given_low, given_high = bounds.get("low"), bounds.get("high")
    kind = type(low)
    if given_low is None:
        given_low = low if given_high is None else min(low, given_high)
    if given_high is None:
        given_high = max(high, given_low)
    return {**bounds, "low": kind(given_low), "high": kind(given_high)}


def contains(bounds: Settings, value: Any) -> bool:
    if "choices" in bounds:
        return value in bounds["choices"]
    if not is_number(value) or not bounds["low"] <= value <= bounds["high"]:
        return False
    step = bounds.get("step") or (1 if _is_whole(bounds) else None)
    return step is None or round((value - bounds["low"]) / step, 9).is_integer()


def distribution(name: str, bounds: Settings) -> "BaseDistribution":
    from optuna import distributions

    try:
        if "choices" in bounds:
            return distributions.CategoricalDistribution(**bounds)
        if _is_whole(bounds):
            return distributions.IntDistribution(**bounds)
        return distributions.FloatDistribution(**bounds)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"The search range of {name} must be {{low, high, log}} or {{choices: [...]}}, "
            f"not {bounds}: {error}"
        ) from error


def _is_whole(bounds: Settings) -> bool:
    return isinstance(bounds["low"], int) and isinstance(bounds["high"], int)
