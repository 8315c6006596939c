"""A sweep as a whole: its distinct runs, checked, and in an order in which they share most."""

import functools
import itertools
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ssl_exp.arrays import UNLABELED
from ssl_exp.components import targets_in
from ssl_exp.config.recipe import NotApplicable, Recipe, Sampling
from ssl_exp.config.request import Job
from ssl_exp.data.table import Table, load_table
from ssl_exp.encoding.options import Settled, settle_encoder
from ssl_exp.errors import InputError
from ssl_exp.evaluation.split_file import read_splits, split_of_seed
from ssl_exp.evaluation.splits import groups_of, partition
from ssl_exp.memo import Memory, fingerprint
from ssl_exp.settings import Settings
from ssl_exp.sweep import checks
from ssl_exp.sweep.code import code_hash, foreign
from ssl_exp.sweep.params import params_of, unused_settings

_PARTS = (*checks.COMPONENTS, "splitter")


@dataclass(frozen=True, eq=False)
class Run:
    """`identity` covers the settings, the data's content and the code."""

    job: Job
    recipe: Recipe
    table: Table
    params: Settings
    foreign_targets: tuple[str, ...]
    code: str
    identity: str


def plan(
    jobs: list[Job],
    recipes: list[Recipe],
    frame: pd.DataFrame | None = None,
    notify: Callable[[str], None] = print,
) -> list[Run]:
    """The distinct runs, in the order asked for. Whatever is wrong with one is raised here.

    Runs whose options do not go together are left out with a notice, unless none would be left.
    """
    planner = Planner(frame)
    for recipe in recipes:
        planner.check(recipe)
    planner.match_targets([recipe.dataset for recipe in recipes])
    runs: dict[str, Run] = {}
    skipped: Counter[str] = Counter()
    for job, recipe in zip(jobs, recipes, strict=True):
        try:
            run = planner.run(job, recipe)
        except NotApplicable as reason:
            skipped[str(reason)] += 1
        else:
            runs.setdefault(run.identity, run)
    if not runs:
        raise InputError(next(iter(skipped)))
    for text, count in skipped.items():
        notify(f"Left out {count:,} run{'s' * (count > 1)}: {text}")
    for text in planner.notices:
        notify(text)
    return list(runs.values())


def in_groups(runs: list[Run]) -> list[list[Run]]:
    """Sorted stage by stage, so that neighbors share most; in a group, only classifiers differ."""

    def upstream(run: Run) -> tuple[str, ...]:
        recipe, sampling = run.recipe, run.recipe.sampling
        stages = (
            recipe.dataset,
            sampling.split,
            sampling.seed,
            recipe.encoder,
            recipe.tune,
            recipe.outlier,
            sampling,
        )
        return tuple(
            map(repr, (*stages, recipe.query, recipe.budget, recipe.rounds, recipe.ssl_method))
        )

    keyed = sorted(((upstream(run), run) for run in runs), key=lambda pair: pair[0])
    return [
        [run for _, run in group] for _, group in itertools.groupby(keyed, lambda pair: pair[0])
    ]


class Planner:
    """Does each check, load and digest once, however many runs need it."""

    def __init__(self, frame: pd.DataFrame | None) -> None:
        self.notices: dict[str, None] = {}
        self._frame = frame
        self._targets: dict[str, set[str]] = {}
        self._known: dict[str, Any] = {}
        self._memory = Memory(max_bytes=2**24)
        self._code_hash = functools.cache(code_hash)

    def check(self, recipe: Recipe) -> None:
        for part in _PARTS:
            settings = getattr(recipe, part)
            if repr(settings) not in self._targets:
                checks.check_component("dataset.split" if part == "splitter" else part, settings)
                self._targets[repr(settings)] = set(targets_in(settings))
        for group, space in recipe.spaces.items():
            self._once(checks.check_space, group, getattr(recipe, group), space)

    def match_targets(self, datasets: list[Settings]) -> None:
        """In a sweep over files and targets, let each file take the targets that it has.

        A file that has none of them, or a target that no file has, is still an error.
        """
        errors: dict[str, tuple[Settings, InputError]] = {}
        loaded: set[tuple[str, str]] = set()
        for dataset in {repr(dataset): dataset for dataset in datasets}.values():
            try:
                self._once(self._table, dataset)
            except InputError as error:
                errors[repr(dataset)] = dataset, error
            else:
                loaded |= {(key, _without(dataset, key)) for key in ("path", "target")}
        for dataset, problem in errors.values():
            if not all((key, _without(dataset, key)) in loaded for key in ("path", "target")):
                raise problem
            reason = f"{dataset['target']!r} is not the target of {dataset['path']}."
            self._known[repr(("_table", dataset))] = NotApplicable(reason)

    def run(self, job: Job, recipe: Recipe) -> Run:
        """Raises NotApplicable if the run's options do not go together."""
        checks.check_options(recipe)
        table, sampling = self._once(self._table, recipe.dataset), recipe.sampling
        targets = foreign(set().union(*(self._targets[repr(getattr(recipe, p))] for p in _PARTS)))
        encoder, notice = self._once(self._encoder, recipe.dataset, recipe.encoder)
        recipe = replace(recipe, encoder=encoder)
        if notice:  # the run is one of encoder=words, also in its params and its command
            self.notices[notice] = None
            overrides = (
                *(o for o in job.overrides if not o.startswith("encoder")),
                "encoder=words",
            )
            job = replace(job, choices=job.choices | {"encoder": "words"}, overrides=overrides)
        for group in ("ssl_method", "classifier"):
            if settings := getattr(recipe, group):
                option = f"{group}={job.choices.get(group)}"
                self._once(self._check_fit, option, settings, recipe.dataset, recipe.encoder)
        # Seed 0 stands for all, so that a run's params do not depend on the rest of its sweep.
        hidden_share = self._once(
            self._hidden_share, recipe.dataset, replace(sampling, seed=0), recipe.budget
        )
        params = params_of(job, recipe, hidden_share)
        if sampling.splits is not None:
            splits, params["dataset.splits_hash"] = self._once(self._splits, sampling.splits)
            sampling = replace(sampling, roles=split_of_seed(splits, sampling))
            recipe = replace(recipe, sampling=sampling)
        self.notices |= dict.fromkeys(unused_settings(job, recipe))
        code = self._code_hash(targets)
        identity = fingerprint(repr(sorted(params.items())), table, code)
        return Run(job, recipe, table, params, targets, code, identity)

    def _once(self, compute: Callable[..., Any], *arguments: Any) -> Any:
        key = repr((compute.__name__, *arguments))
        if key not in self._known:
            try:
                self._known[key] = compute(*arguments)
            except NotApplicable as reason:
                self._known[key] = reason
        if isinstance(self._known[key], NotApplicable):
            raise NotApplicable(str(self._known[key]))
        return self._known[key]

    def _table(self, dataset: Settings) -> Table:
        return load_table(dataset, self._frame)

    def _encoder(self, dataset: Settings, encoder: Settings) -> Settled:
        return settle_encoder(self._once(self._table, dataset).encoder, encoder)

    def _splits(self, path: str) -> tuple[list[str], str]:
        splits = read_splits(path)
        return splits, fingerprint(splits)[:8]

    def _check_fit(
        self, option: str, settings: Settings, dataset: Settings, encoder: Settings
    ) -> None:
        with self._memory.in_use():
            checks.check_fits_table(option, settings, self._once(self._table, dataset), encoder)

    def _hidden_share(self, dataset: Settings, sampling: Sampling, budget: float) -> float | None:
        """The share of labels hidden, once the labels and the budget are known to fit the table."""
        table = self._once(self._table, dataset)
        if sampling.splits is not None:
            sampling = replace(sampling, roles=self._once(self._splits, sampling.splits)[0][0])
        with self._memory.in_use():
            rows = partition(table, sampling)
        checks.check_sizes(table, rows, budget)
        groups = groups_of(table, sampling)
        if groups is not None and (both := np.isin(groups[rows.test], groups[rows.train]).sum()):
            self.notices[
                f"The split is used as given, although {both:,} of its {len(rows.test):,} test "
                "rows have a copy, or a row of their group, among the training rows."
            ] = None
        if sampling.labels is None:
            return sampling.fraction
        return round(1 - len(rows.observed) / int((table.codes[rows.train] != UNLABELED).sum()), 6)


def _without(dataset: Settings, key: str) -> str:
    return repr({**dataset, key: None})
