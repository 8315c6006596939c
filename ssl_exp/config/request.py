"""From a command's overrides to its configs."""

import functools
import math
from dataclasses import dataclass, field
from typing import Any

from ssl_exp.config.composer import Composer, is_our_option
from ssl_exp.config.grammar import Axis, check_combinations, read_axes, read_axis
from ssl_exp.config.grid import Job, JobGrid
from ssl_exp.config.keys import check_all_are_read, unknown_key
from ssl_exp.config.overrides import Tree
from ssl_exp.config.resolve import Resolver
from ssl_exp.config.search_space import SearchSpace, search_spaces
from ssl_exp.errors import InputError

FILE_READER = "ssl_exp.data.file.load_file"


@dataclass(frozen=True)
class Request:
    """What was asked for. With `multirun=None`, it is a sweep if an override has several values.

    `table` is a DataFrame that stands in for the file of `dataset=file`.
    """

    overrides: tuple[str, ...]
    multirun: bool | None = False
    config_dir: str | None = None
    table: Any = field(default=None, compare=False)

    @functools.cached_property
    def jobs(self) -> list[Job]:
        """Every combination, resolved; of an Optuna sweep, a sample with each of its options."""
        resolver = Resolver()
        return [resolver.job(job) for job in self.unresolved]

    @functools.cached_property
    def unresolved(self) -> list[Job]:
        grids = [space.sample for space in self.searches] or self._grids
        check_combinations(
            sum(math.prod(len(a.settings) for a in g.axes) for g in grids), "The sweep"
        )
        jobs = [job for grid in grids for job in grid.jobs()]
        self._check_keys(grids, jobs)
        if self.table is not None:
            self._check_table(jobs)
        return jobs

    @functools.cached_property
    def searches(self) -> list[SearchSpace]:
        """What `hydra/sweeper=optuna` is to search; empty for any other command."""
        grid, is_sweep = self._typed
        if grid.first.choices.get("hydra/sweeper") != "optuna":
            return []
        if not is_sweep:
            if any(axis.key == "hydra/sweeper" for axis in grid.axes):
                raise InputError("hydra/sweeper=optuna is a sweep: add -m, and keys to search.")
            return []
        return search_spaces(grid.with_overlays_sweep())

    def common(self, key: str) -> Any:
        """The value of a key that cannot be swept."""
        first = self.jobs[0].config.get(key)
        if any(job.config.get(key) != first for job in self.jobs):
            raise InputError(f"{key} cannot be swept: give it one value.")
        return first

    def single(self) -> Tree:
        """The one config of a task that does not sweep."""
        if len(self.jobs) > 1 or self.searches:
            raise InputError(f"task={self.common('task')} takes one value for each key, and no -m.")
        return self.jobs[0].config

    @functools.cached_property
    def _typed(self) -> tuple[JobGrid, bool]:
        """The grid of the overrides alone, and whether the command is a sweep."""
        hydra = Composer(self.config_dir, self.overrides)
        axes = read_axes(self.overrides, hydra)
        if self.table is not None and not _chooses_a_file(JobGrid(hydra, _last_of_each(axes))):
            axes.insert(0, read_axis("dataset=file", hydra))
        grid = JobGrid(hydra, _last_of_each(axes))
        swept = [axis for axis in axes if axis.is_swept]
        if own := [axis.text for axis in swept if axis.key.startswith(("hydra.", "hydra/"))]:
            raise InputError(f"{own[0]}: Hydra's own settings cannot be swept.")
        mode = grid.first.hydra["mode"]
        if mode == "RUN" and self.multirun:
            raise InputError("-m asks for a sweep, but hydra.mode is RUN: leave one of them out.")
        if self.multirun or mode == "MULTIRUN" or (swept and self.multirun is None and not mode):
            return grid, True
        if swept:
            key, _, value = swept[0].text.partition("=")
            raise InputError(
                f"{swept[0].text} has several values. Add -m to run them all or, if it is one "
                f"value, quote it: \"{key}='{value}'\"."
            )
        # Without -m, Hydra applies every value in turn.
        return JobGrid(
            hydra, [a for a in axes if a in grid.axes or not _is_option(a, hydra)]
        ), False

    @property
    def _grids(self) -> list[JobGrid]:
        """One grid, or several if swept overlays each ask for a sweep of their own."""
        grid, is_sweep = self._typed
        if not is_sweep:
            return [grid]
        check_combinations(math.prod(len(axis.settings) for axis in grid.axes), "The sweep")
        swept = [axis for axis in grid.axes if axis.is_swept and grid.chooses_options(axis)]
        parts = list(grid.split([axis for axis in swept if not grid.is_local(axis)]))
        if all(part.overlays_sweep == grid.overlays_sweep for part in parts):
            parts = [grid]
        grids = [part.with_overlays_sweep() for part in parts]
        if intervals := [axis.text for part in grids for axis in part.axes if axis.is_interval]:
            raise InputError(f"{intervals[0]}: list the values, or add hydra/sweeper=optuna.")
        return grids

    def _check_keys(self, grids: list[JobGrid], jobs: list[Job]) -> None:
        settings = [axis.settings[0] for grid in grids for axis in grid.axes]
        applied = {setting.target for grid in grids for setting in grid.applied}
        for setting in settings:
            if setting.target not in applied:
                groups = {name: None for name in jobs[0].choices if "/" not in name}
                trees = [groups, *(job.config for job in jobs[:1000])]
                raise unknown_key(setting, trees, grids[0].hydra.options_with(setting.key))
        known = grids[0].first.tree
        added = [s.key for s in settings if s.adds and isinstance(known.get(s.key, {}), dict)]
        chosen = {pair for job in jobs for pair in job.choices.items() if "/" not in pair[0]}
        named = [f"{group}={option}" for group, option in chosen if (option or "")[:1].isalpha()]
        if added or not all(map(is_our_option, named)):
            check_all_are_read([job.config for job in jobs], added)

    def _check_table(self, jobs: list[Job]) -> None:
        for job in jobs:
            if not _reads_a_file(job.config):
                raise InputError(
                    f"table= stands in for a file, but dataset={job.choices.get('dataset')} "
                    "brings its own rows: leave one of them out."
                )
        if any(axis.key == "dataset.path" for axis in self._typed[0].axes):
            raise InputError("table= stands in for dataset.path: leave one of them out.")


def _last_of_each(axes: list[Axis]) -> list[Axis]:
    """The last override of a key wins. A dict is merged, so it stands beside its group's option."""
    kinds = ((a.settings[0].target, isinstance(a.settings[0].value, dict)) for a in axes)
    return list(dict(zip(kinds, axes, strict=True)).values())


def _is_option(axis: Axis, hydra: Composer) -> bool:
    setting = axis.settings[0]
    return bool(hydra.options(axis.key)) and not (setting.adds or isinstance(setting.value, dict))


def _chooses_a_file(grid: JobGrid) -> bool:
    """An overlay may choose a user's own option, whose columns to drop must not be lost."""
    options = [axis.settings[0].text for axis in grid.axes if grid.chooses_options(axis)]
    return not all(map(is_our_option, options)) and _reads_a_file(grid.first.tree)


def _reads_a_file(config: Tree) -> bool:
    dataset = config.get("dataset")
    return isinstance(dataset, dict) and dataset.get("_target_") == FILE_READER
