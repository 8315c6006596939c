"""How a run is described to people: its params, its name and the overrides that repeat it."""

from typing import Any

from ssl_exp.config.recipe import Recipe
from ssl_exp.config.request import Job
from ssl_exp.settings import Settings

GROUPS = ("dataset", "encoder", "outlier", "ssl_method", "query", "classifier", "metric", "tune")
#: Keys that say where and how a command runs, and change no result.
OPERATIONAL = ("tracking", "workers", "scheduler", "rerun", "dry_run", "output", "task", "hydra")


def flattened(prefix: str, settings: Settings) -> Settings:
    flat: Settings = {}
    for name, value in settings.items():
        if isinstance(value, dict) and value:
            flat |= flattened(f"{prefix}.{name}", value)
        else:
            flat[f"{prefix}.{name}"] = value
    return flat


def params_of(job: Job, recipe: Recipe, fraction: float | None) -> dict[str, Any]:
    """The options' names, the numbers, and every setting that the run uses under a dotted name."""
    sampling = recipe.sampling
    params: Settings = {group: job.choices.get(group) or "none" for group in GROUPS}
    params["budget"] = recipe.budget
    optional = {
        "fraction": fraction,
        "seed": recipe.seed,
        "labels": sampling.labels,
        "experiment": job.choices.get("experiment"),
        "dataset.split": recipe.splitter.get("_target_", sampling.split),
        "dataset.test_share": sampling.test_share,
        "dataset.splits": sampling.splits,
        "dataset.grouped": None if sampling.grouped else False,
        "ceiling": None if recipe.ceiling else False,
        "dataset.hide": sampling.hide,
        "dataset.hide_along": sampling.hide_along,
        "query.rounds": recipe.rounds if recipe.query else None,
        "query.random_share": recipe.random_share or None,
    }
    params |= {name: value for name, value in optional.items() if value is not None}
    for group in GROUPS:
        params |= flattened(group, getattr(recipe, group))
    params |= flattened("dataset.split", recipe.splitter)
    params.pop("dataset.split._target_", None)
    for group, space in recipe.spaces.items():
        params |= flattened(f"{group}.search", space)
    return params


def run_name(params: Settings) -> str:
    """Such as `bank | l2tsvm > svm | 85% hidden | informative 0.02 | seed 0`."""
    labels = "given labels"
    if "labels" in params:
        labels = f"{params['labels']} labels"
    elif params.get("fraction") is not None:
        labels = f"{100 * params['fraction']:g}% hidden"
    parts = [params["dataset"], f"{params['ssl_method']} > {params['classifier']}", labels]
    if params["outlier"] != "none":
        parts.append(params["outlier"])
    if params["query"] != "none":
        parts.append(f"{params['query']} {params['budget']}")
    if params["tune"] != "none":
        parts.append(f"tune {params['tune']}")
    return " | ".join([*parts, f"seed {params['seed']}"])


def unused_settings(job: Job, recipe: Recipe) -> list[str]:
    """A notice for each typed setting that the run's protocol has no use for."""
    sampling = recipe.sampling
    if sampling.test_share is not None:
        return []
    decides = "dataset.split"
    unused = {"dataset.test_share"}
    if sampling.split == "given":
        decides = "dataset.test_path" if sampling.splits is None else "dataset.splits"
        unused.add("dataset.split")
    if sampling.splits is not None:
        unused |= {"fraction", "dataset.hide"} if sampling.labels is None else {"fraction"}
    typed = {text.lstrip("+").partition("=")[0] for text in job.overrides}
    return [f"{key} is not used here: {decides} settles it." for key in sorted(unused & typed)]


def repeating_overrides(job: Job) -> list[str]:
    return [text for text in job.overrides if not text.lstrip("+~").startswith(OPERATIONAL)]
