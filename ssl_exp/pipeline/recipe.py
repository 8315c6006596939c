"""Everything that decides a run's result, checked and in one normal form.

This module imports nothing heavy, so that a wrong setting is reported at once.
"""

import math
from dataclasses import dataclass
from typing import Any, TypeGuard

from ssl_exp.errors import InputError
from ssl_exp.settings import check_choice

Settings = dict[str, Any]

SPLITS = ("random", "ordered")
HIDINGS = ("stratified", "random", "biased")
SEARCHES = ("dbscan", "birch", "c")


@dataclass(frozen=True)
class Sampling:
    """How the table is split, and which labels are hidden."""

    seed: int
    split: str
    hide: str
    hide_along: str | None
    fraction: float | None
    labels: int | None


@dataclass(frozen=True)
class Recipe:
    """A run. Each component is a `_target_` with its settings, or empty for `none`.

    `spaces` holds the search spaces of the components that the run tunes, by group.
    """

    dataset: Settings
    sampling: Sampling
    outlier: Settings
    query: Settings
    budget: float
    rounds: int
    ssl_method: Settings
    classifier: Settings
    tune: Settings
    spaces: dict[str, Settings]

    @property
    def seed(self) -> int:
        return self.sampling.seed


def read_recipe(config: Settings) -> Recipe:
    """The recipe in a resolved config; an InputError if a setting is out of range."""
    query = _component(config, "query", "rounds")
    budget = _budget(config.get("budget"))
    rounds = whole_number("query.rounds", config["query"].get("rounds", 1), least=1)
    tune = _tuning(config.get("tune") or {})
    tuned = {"outlier": "dbscan", "ssl_method": "c", "classifier": "c"}
    recipe = Recipe(
        dataset=_component(config, "dataset", "split", "hide", "hide_along"),
        sampling=_sampling(config),
        outlier=_component(config, "outlier"),
        query=query,
        budget=budget if query else 0,
        rounds=rounds if query else 1,
        ssl_method=_component(config, "ssl_method"),
        classifier=_component(config, "classifier"),
        tune=tune,
        spaces={
            group: config[group]["search"]
            for group, search in tuned.items()
            if search in tune.get("searches", ()) and config[group].get("search")
        },
    )
    for group in ("dataset", "classifier"):
        if not getattr(recipe, group):
            raise InputError(f"The {group} option needs a _target_.")
    return recipe


def whole_number(name: str, value: Any, least: int) -> int:
    if not _is_number(value) or value != int(value) or value < least:
        raise InputError(f"{name} must be a whole number from {least} up, not {value!r}.")
    return int(value)


def _component(config: Settings, group: str, *not_for_target: str) -> Settings:
    option = config.get(group)
    if not isinstance(option, dict):
        raise InputError(f"The config has no {group}; choose one with {group}=<option>.")
    if option.get("_target_") is None:
        return {}
    for key, value in option.items():
        if value == "???":
            raise InputError(f"{group}.{key} must be given: add {group}.{key}=<value>.")
    return {k: v for k, v in option.items() if k not in ("search", "hints", *not_for_target)}


def _sampling(config: Settings) -> Sampling:
    dataset, fraction, labels = config["dataset"], config.get("fraction"), config.get("labels")
    if not _is_number(fraction) or not 0 <= fraction < 1:
        raise InputError(
            "fraction is the share of training labels to hide: it must be at least 0 and below 1, "
            f"not {fraction!r}. To keep a number of labels, use labels=<number>."
        )
    seed = whole_number("seed", config.get("seed"), least=0)
    if seed >= 2**32:
        raise InputError(f"seed must be below {2**32}, not {seed}.")
    split, hide = dataset.get("split", SPLITS[0]), dataset.get("hide", HIDINGS[0])
    check_choice("dataset.hide", hide, HIDINGS)
    check_choice("dataset.split", split, SPLITS)
    return Sampling(
        seed=seed,
        split=split,
        hide=hide,
        hide_along=dataset.get("hide_along") if hide == "biased" else None,
        fraction=float(fraction) if labels is None else None,
        labels=None if labels is None else whole_number("labels", labels, least=2),
    )


def _budget(value: Any) -> float:
    if not _is_number(value) or value < 0 or (value > 1 and value != int(value)):
        raise InputError(
            "budget must be a share of the unlabeled rows below 1, or a whole number of rows, "
            f"not {value!r}."
        )
    return value if 0 < value < 1 else int(value)


def _tuning(tune: Settings) -> Settings:
    if not tune.get("searches"):
        return {}
    for search in tune["searches"]:
        check_choice("tune.searches", search, SEARCHES)
    whole_number("tune.trials", tune.get("trials"), least=1)
    if "c" in tune["searches"]:
        whole_number("tune.folds", tune.get("folds"), least=2)
    cap = tune.get("max_noise")
    if "dbscan" in tune["searches"] and not (_is_number(cap) and 0 <= cap <= 1):
        raise InputError(f"tune.max_noise must be a share from 0 to 1, not {cap!r}.")
    return tune


def _is_number(value: Any) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)
