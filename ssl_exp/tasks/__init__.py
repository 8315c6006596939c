"""A thin file for each value of `task`, with a `main` that takes the request."""

import importlib
from typing import Any

from ssl_exp.components import BASELINE
from ssl_exp.config.composer import CONFIG_DIR
from ssl_exp.config.keys import check_ranges
from ssl_exp.config.recipe import Recipe, read_recipe
from ssl_exp.config.request import Request
from ssl_exp.errors import InputError
from ssl_exp.settings import Settings, check_choice, check_flag, whole_number

#: The tasks that learn from one config. A sweep checks the same when it is planned.
LABELING = ("label", "annotate")
#: Settings that it would be harmful to ignore, and the tasks that heed them.
ONLY_FOR = {
    "answers": LABELING,
    "model": ("predict",),
    "dry_run": ("run", "label", "predict", "repeat"),
}
TASKS_WITH_TABLE = ("run", "label", "annotate", "predict", "repeat")


def perform(request: Request) -> Any:
    task = request.common("task")
    check_choice("task", task, [path.stem for path in (CONFIG_DIR / "task").glob("*.yaml")])
    _check_how_it_runs(request, task)
    for job in request.jobs:
        check_ranges(job.config)
        _check_baseline(job.config)
    if task != "run":
        recipe = read_recipe(request.single())
        if task in LABELING:
            check_components(recipe)
    return importlib.import_module(f"{__name__}.{task}").main(request)


def check_components(recipe: Recipe) -> None:
    """That each component takes its settings, and the values of its search ranges."""
    from ssl_exp.sweep.checks import COMPONENTS, check_component, check_space

    for group in COMPONENTS:
        check_component(group, getattr(recipe, group))
    for group, space in recipe.spaces.items():
        check_space(group, getattr(recipe, group), space)


def _check_baseline(config: Settings) -> None:
    for group in (g for g in config if isinstance(config[g], dict) and BASELINE in config[g]):
        own = config[group][BASELINE]
        if group != "classifier" or not isinstance(own, dict) or "_target_" not in own:
            raise InputError(
                f"{group}.{BASELINE} cannot be used. Give the baseline a whole classifier, as in "
                f"+classifier.{BASELINE}={{_target_:sklearn.svm.LinearSVC,C:3}}."
            )


def _check_how_it_runs(request: Request, task: str) -> None:
    for flag in ("rerun", "dry_run"):
        check_flag(flag, request.common(flag))
    if (workers := request.common("workers")) is not None:
        whole_number("workers", workers, least=1)
    tracking = request.common("tracking")
    if not isinstance(tracking, dict) or not {"uri", "experiment"} <= tracking.keys():
        raise InputError("tracking has two settings: write tracking.uri= or tracking.experiment=.")
    for key in ("output", "answers", "model", "scheduler"):
        if isinstance(request.common(key), dict | list):
            raise InputError(f"{key} takes one name. Quote one with brackets: \"{key}='[a]'\".")
    for key, tasks in ONLY_FOR.items():
        if request.common(key) and task not in tasks:
            raise InputError(f"{key}= is for task={tasks[0]}: add that, or leave {key}= out.")
    if request.table is not None:
        import pandas as pd

        if task not in TASKS_WITH_TABLE:
            raise InputError(f"task={task} takes no table=: leave it out.")
        if not isinstance(request.table, pd.DataFrame):
            raise InputError(
                f"table= takes a pandas DataFrame, not a {type(request.table).__name__}. "
                "For a file, write dataset=file dataset.path=FILE."
            )
