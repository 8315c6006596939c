"""From a `_target_` and its settings to the object.

Hydra's `instantiate` would read a resolved `${...}` in a user's file name as an interpolation
again, and costs more than some of the fits.
"""

import functools
import inspect
import pkgutil
from collections.abc import Callable, Iterator
from typing import Any

from ssl_exp.errors import InputError
from ssl_exp.settings import Settings

#: In a classifier's settings: another classifier, for the baseline.
BASELINE = "_baseline_"
#: Hydra's, and two that hold further arguments for a method's `fit` and a strategy's `query`.
SPECIAL_KEYS = ("_target_", "_args_", "_partial_", "_convert_", "_recursive_", "_fit_", "_query_")


def locate(name: str) -> Callable[..., Any]:
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"_target_ {name!r} cannot be imported: {error}.") from error


@functools.lru_cache(maxsize=256)
def parameters_of(function: Callable[..., Any]) -> frozenset[str]:
    return frozenset(inspect.signature(function).parameters)


def bind(settings: Settings, seed: int) -> functools.partial[Any]:
    """The target with its settings filled in, and `seed` as its `random_state` if that is unset."""
    target = locate(settings["_target_"])
    keywords = {
        key: build(value, seed)
        for key, value in settings.items()
        if key not in (*SPECIAL_KEYS, BASELINE) and not _is_of_a_part(key)
    }
    if keywords.get("random_state") is None and _takes_random_state(target):
        keywords["random_state"] = seed
    return functools.partial(target, *build(settings.get("_args_", []), seed), **keywords)


def build(value: Any, seed: int) -> Any:
    """`value`, with every `_target_` in it called."""
    if isinstance(value, list):
        return [build(item, seed) for item in value]
    if not isinstance(value, dict):
        return value
    if "_target_" not in value:
        return {key: build(item, seed) for key, item in value.items()}
    if value.get("_partial_"):
        return bind(value, seed)
    built = bind(value, seed)()
    inner = {key: build(item, seed) for key, item in value.items() if _is_of_a_part(key)}
    return built.set_params(**inner) if inner else built


def targets_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        if value.get("_target_"):
            yield value["_target_"]
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from targets_in(item)


def _is_of_a_part(key: str) -> bool:
    """scikit-learn names the setting of a nested estimator `part__setting`."""
    return "__" in key


def _takes_random_state(target: Callable[..., Any]) -> bool:
    try:
        return "random_state" in parameters_of(target)
    except ValueError:  # built-in types have no signature
        return False
