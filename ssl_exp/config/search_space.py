"""What `hydra/sweeper=optuna` searches: the swept keys as ranges, and each trial's config."""

import math
from dataclasses import replace
from typing import Any

from ssl_exp.config.grammar import Axis, check_combinations
from ssl_exp.config.grid import Job, JobGrid
from ssl_exp.config.overrides import Assignment, Tree, leaves
from ssl_exp.config.resolve import Resolver
from ssl_exp.errors import InputError
from ssl_exp.settings import Settings, whole_number

#: Scores are comparable only if these agree, since they decide the labels or the measure.
SCORED_ON = ("dataset", "seed", "fraction", "labels", "metric")
#: These act after the search. A trial's own queries would spend labels beyond the budget.
QUERIES = ("query", "budget")
#: These choose a table's columns, and leave its rows alone.
COLUMN_KEYS = ("dataset.drop", "dataset.keep", "dataset.text")
_HOW_IT_RUNS = ("task", "tune", "tracking", "workers", "scheduler", "rerun", "dry_run", "output")


def search_spaces(grid: JobGrid) -> list["SearchSpace"]:
    """A search for each combination of the swept keys that cannot be searched."""
    held = [axis for axis in grid.axes if axis.is_swept and not _is_searchable(axis.key)]
    for axis in held:
        if axis.is_interval:
            raise InputError(
                f"{axis.text}: {axis.key} cannot be searched, since trials are compared on the "
                "same labels. List its values, and each gets a search of its own."
            )
    check_combinations(math.prod(len(axis.settings) for axis in held), "The sweep")
    return [SearchSpace(part, [axis.key for axis in held]) for part in grid.split(held)]


class SearchSpace:
    """One search.

    Attributes
    ----------
    ranges : dict
        Each searched key's `{low, high, log, step}` or `{choices}`.
    sample : JobGrid
        Every combination of the searched options, with one value of each other searched key.
    held : list of str
        The overrides that set this search apart from the command's other searches.
    """

    def __init__(self, grid: JobGrid, held_keys: list[str]) -> None:
        self._grid, self._resolver = grid, Resolver()
        self._searched = {axis.key: axis for axis in grid.axes if axis.is_swept}
        if not self._searched:
            raise InputError(
                "hydra/sweeper=optuna has nothing to search: give a setting of the encoder, the "
                'method or the classifier a range, as in "classifier.C=tag(log,interval(0.01,10))".'
            )
        if len(self._searched) < sum(axis.is_swept for axis in grid.axes):
            raise InputError("A key has two ranges to search: give it one.")
        sweeper = grid.first.hydra["sweeper"]
        self.n_trials, self.n_jobs, self.folds = (
            whole_number(f"hydra.sweeper.{name}", sweeper[name], least)
            for name, least in (("n_trials", 1), ("n_jobs", 1), ("folds", 2))
        )
        if sweeper["direction"] != "maximize":
            raise InputError("hydra.sweeper.direction is maximize: metric= says what is better.")
        self.is_sweep_by_itself = grid.first.hydra["mode"] == "MULTIRUN"
        self.held = [axis.text for axis in grid.axes if axis.key in held_keys]
        self.ranges: dict[str, Settings] = {
            key: axis.bounds or {"choices": list(dict.fromkeys(map(_label, axis.settings)))}
            for key, axis in self._searched.items()
        }
        self.sample = JobGrid(grid.hydra, [self._sampled(axis) for axis in grid.axes])

    def sample_jobs(self) -> list[Job]:
        return [self._resolver.job(job) for job in self.sample.jobs()]

    def job(self, params: Settings) -> Job:
        """The resolved config with these values, and the configured ones for keys left out."""
        return self._resolver.job(self._unresolved(params))

    def applicable(self, params: Settings) -> Settings:
        """Without the keys that the chosen options lack, such as a tree's `classifier.C`."""
        applied = {text.partition("=")[0] for text in self._unresolved(params).overrides}
        return {k: v for k, v in params.items() if self._searched[k].settings[0].target in applied}

    def configured(self) -> Settings:
        """The values that the searched keys would have without the search."""
        defaults, options = self._unresolved({}).choices, {}
        for key, axis in self._searched.items():
            if self._grid.chooses_options(axis):
                choices = self.ranges[key]["choices"]
                options[key] = defaults[key] if defaults.get(key) in choices else choices[0]
        try:
            values = dict(leaves(self.job(options).config))
        except InputError:  # an interpolation reads a searched key that has no value of its own
            values = {}
        return {key: values[key] for key in self.ranges if key in values} | options

    def _unresolved(self, params: Settings) -> Job:
        settings = [
            _setting_for(axis, params[axis.key]) if axis.is_swept else axis.settings[0]
            for axis in self._grid.axes
            if not axis.is_swept or axis.key in params
        ]
        return self._grid.job(settings)

    def _sampled(self, axis: Axis) -> Axis:
        """Values that bring their own code or columns are all kept."""
        if self._grid.chooses_options(axis) or axis.key.endswith(("_target_", *COLUMN_KEYS)):
            return axis
        return Axis(axis.text, [axis.settings[len(axis.settings) // 2]])


def scored_on(config: Tree) -> Settings:
    found = leaves({name: config.get(name) for name in SCORED_ON})
    return {key: value for key, value in found if key not in COLUMN_KEYS}


def _is_searchable(key: str) -> bool:
    return key in COLUMN_KEYS or key.partition(".")[0] not in (*SCORED_ON, *QUERIES, *_HOW_IT_RUNS)


def _label(setting: Assignment) -> Any:
    """Optuna stores only plain values, so a list or a dict goes by its text."""
    is_plain = not isinstance(setting.value, list | dict)
    return setting.value if is_plain else setting.text.partition("=")[2]


def _setting_for(axis: Axis, value: Any) -> Assignment:
    first = axis.settings[0]
    if axis.bounds is None:
        return next(setting for setting in axis.settings if _label(setting) == value)
    value = value if axis.is_interval else round(value, 12)
    return replace(first, value=value, text=f"{first.target}={value}")
