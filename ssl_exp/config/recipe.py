"""Everything that decides a run's result, checked and in one normal form.

This module imports nothing heavy, so that a wrong setting is reported at once.
"""

from dataclasses import dataclass

from ssl_exp.errors import InputError
from ssl_exp.settings import (
    Settings,
    check_budget,
    check_choice,
    check_number,
    is_number,
    whole_number,
)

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
    encoder: Settings
    metric: Settings
    outlier: Settings
    query: Settings
    budget: float
    rounds: int
    random_share: float
    ssl_method: Settings
    classifier: Settings
    tune: Settings
    spaces: dict[str, Settings]

    @property
    def seed(self) -> int:
        return self.sampling.seed


def read_recipe(config: Settings) -> Recipe:
    """The recipe in a resolved config; an InputError if a setting is out of range."""
    query = _component(config, "query", "rounds", "random_share")
    budget = check_budget(config.get("budget"))
    rounds = whole_number("query.rounds", config["query"].get("rounds", 1), least=1)
    random_share = config["query"].get("random_share", 0)
    check_number("query.random_share", random_share, at_least=0, at_most=1)
    tune = _tuning(config.get("tune") or {})
    tuned = {"outlier": "dbscan", "ssl_method": "c", "classifier": "c"}
    recipe = Recipe(
        dataset=_component(config, "dataset", "split", "hide", "hide_along"),
        sampling=_sampling(config),
        encoder=_component(config, "encoder"),
        metric=_component(config, "metric"),
        outlier=_component(config, "outlier"),
        query=query,
        budget=budget if query else 0,
        rounds=rounds if query else 1,
        random_share=random_share if query else 0,
        ssl_method=_component(config, "ssl_method"),
        classifier=_component(config, "classifier"),
        tune=tune,
        spaces={
            group: config[group]["search"]
            for group, search in tuned.items()
            if search in tune.get("searches", ()) and config[group].get("search")
        },
    )
    for group in ("dataset", "metric", "classifier"):
        if not getattr(recipe, group):
            raise InputError(f"The {group} option needs a _target_.")
    return recipe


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
    if not is_number(fraction) or not 0 <= fraction < 1:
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


def _tuning(tune: Settings) -> Settings:
    if not tune.get("searches"):
        return {}
    for search in tune["searches"]:
        check_choice("tune.searches", search, SEARCHES)
    whole_number("tune.trials", tune.get("trials"), least=1)
    if "c" in tune["searches"]:
        whole_number("tune.folds", tune.get("folds"), least=2)
    if "dbscan" in tune["searches"]:
        check_number("tune.max_noise", tune.get("max_noise"), at_least=0, at_most=1)
    return tune
