"""Everything that decides a run's result, checked and in one normal form.

This module imports nothing heavy, so that a wrong setting is reported at once.
"""

from dataclasses import dataclass, field

from ssl_exp.errors import InputError
from ssl_exp.settings import (
    Settings,
    check_budget,
    check_choice,
    check_flag,
    check_number,
    is_number,
    whole_number,
)

SPLITS = ("random", "ordered", "transductive")
HIDINGS = ("stratified", "random", "biased")
SEARCHES = ("dbscan", "birch", "c")
TEST_SHARE = 0.3
#: Keys of `dataset` that are for the split, and not for the data set's loader.
SAMPLING_KEYS = ("split", "test_share", "splits", "grouped", "hide", "hide_along")
FURTHER_FILES = ("test_path", "unlabeled_path")


class NotApplicable(InputError):
    """Options that do not go together. A sweep skips such a run, and says so."""


@dataclass(frozen=True)
class Sampling:
    """How the table is split, and which labels are hidden.

    Attributes
    ----------
    split : str or dict
        One of SPLITS, a splitter's `_target_` with its settings, or "given" by a file.
    fraction, labels : optional
        One of them is set; neither if a file of splits says which rows are labeled.
    splits : str, optional
        The path of that file.
    roles : str, optional
        The seed's column of that file, a letter for each row, so that workers need no file.
    grouped : bool
        Whether the table's groups stay together.
    """

    seed: int
    split: str | Settings
    hide: str
    hide_along: str | None
    fraction: float | None
    labels: int | None
    test_share: float | None = TEST_SHARE
    splits: str | None = None
    roles: str | None = field(default=None, repr=False)
    grouped: bool = True


@dataclass(frozen=True)
class Recipe:
    """A run. Each component is a `_target_` with its settings, or empty for `none`.

    `spaces` holds the search spaces of the components that the run tunes, by group. `control`
    names one of the verdict's controls, for the run to score as well.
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
    ceiling: bool = True
    control: str | None = None

    @property
    def seed(self) -> int:
        return self.sampling.seed

    @property
    def splitter(self) -> Settings:
        return self.sampling.split if isinstance(self.sampling.split, dict) else {}


def read_recipe(config: Settings) -> Recipe:
    """The recipe in a resolved config; an InputError if a setting is out of range."""
    query = _component(config, "query", "rounds", "random_share")
    budget = check_budget(config.get("budget"))
    rounds = whole_number("query.rounds", config["query"].get("rounds", 1), least=1)
    random_share = config["query"].get("random_share", 0)
    check_number("query.random_share", random_share, at_least=0, at_most=1)
    tune = _tuning(config.get("tune") or {})
    check_flag("ceiling", config.get("ceiling", True))
    tuned = {"outlier": "dbscan", "ssl_method": "c", "classifier": "c"}
    recipe = Recipe(
        dataset=_dataset(config),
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
        ceiling=config.get("ceiling", True),
        spaces={
            group: config[group]["search"]
            for group, search in tuned.items()
            if search in tune.get("searches", ()) and config[group].get("search")
        },
    )
    if not recipe.classifier and config.get("task", "run") != "run":
        raise InputError(f"classifier=none is for task=run: task={config['task']} needs one.")
    for group in ("dataset", "metric"):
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


def _dataset(config: Settings) -> Settings:
    dataset = _component(config, "dataset", *SAMPLING_KEYS)
    for key in (*FURTHER_FILES, "splits"):
        if config["dataset"].get(key) is None:
            dataset.pop(key, None)
        elif config.get("task", "run") != "run":
            raise InputError(f"dataset.{key} is for task=run, not for task={config['task']}.")
    return dataset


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
    hide, splits = dataset.get("hide", HIDINGS[0]), dataset.get("splits")
    check_choice("dataset.hide", hide, HIDINGS)
    check_flag("dataset.grouped", dataset.get("grouped", True))
    split, test_share = _split(dataset)
    if splits is not None and labels is None:
        hide = HIDINGS[0]
    return Sampling(
        seed=seed,
        split=split,
        hide=hide,
        hide_along=dataset.get("hide_along") if hide == "biased" else None,
        fraction=float(fraction) if labels is None and splits is None else None,
        labels=None if labels is None else whole_number("labels", labels, least=0),
        test_share=test_share,
        splits=None if splits is None else str(splits),
        grouped=dataset.get("grouped", True),
    )


def _split(dataset: Settings) -> tuple[str | Settings, float | None]:
    """The kind of split, and the share of test rows if it takes one."""
    split, share = dataset.get("split", SPLITS[0]), dataset.get("test_share", TEST_SHARE)
    if not (isinstance(split, dict) and "_target_" in split):
        check_choice("dataset.split", split, SPLITS)
    check_number("dataset.test_share", share, above=0, below=1)
    if dataset.get("splits") is not None or dataset.get("test_path") is not None:
        return "given", None
    return split, share if split in ("random", "ordered") else None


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
