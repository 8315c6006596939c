"""A sweep as a whole: its distinct runs, checked, and in an order in which they share most."""

import functools
import itertools
from dataclasses import dataclass

import pandas as pd

from ssl_exp.arrays import UNLABELED
from ssl_exp.components import targets_in
from ssl_exp.config.recipe import Recipe
from ssl_exp.config.request import Job
from ssl_exp.data.table import Table, load_table
from ssl_exp.evaluation.splits import partition
from ssl_exp.memo import fingerprint
from ssl_exp.settings import Settings
from ssl_exp.sweep.checks import COMPONENTS, check_budget, check_component, check_space
from ssl_exp.sweep.code import code_hash, foreign
from ssl_exp.sweep.params import params_of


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


def plan(jobs: list[Job], recipes: list[Recipe], frame: pd.DataFrame | None = None) -> list[Run]:
    """The distinct runs, in the order asked for. Whatever is wrong with one is raised here."""
    planner = _Planner(frame)
    for recipe in recipes:
        planner.check(recipe)
    runs: dict[str, Run] = {}
    for job, recipe in zip(jobs, recipes, strict=True):
        run = planner.run(job, recipe)
        runs.setdefault(run.identity, run)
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


class _Planner:
    """Does each check, load and digest once, however many runs need it."""

    def __init__(self, frame: pd.DataFrame | None) -> None:
        self._frame = frame
        self._targets: dict[str, set[str]] = {}
        self._checked_spaces: set[str] = set()
        self._tables: dict[str, Table] = {}
        self._hidden_shares: dict[tuple[object, ...], float] = {}
        self._code_hash = functools.cache(code_hash)

    def check(self, recipe: Recipe) -> None:
        for group in COMPONENTS:
            settings = getattr(recipe, group)
            if repr(settings) not in self._targets:
                check_component(group, settings)
                self._targets[repr(settings)] = set(targets_in(settings))
        for group, space in recipe.spaces.items():
            settings = getattr(recipe, group)
            if repr((settings, space)) not in self._checked_spaces:
                check_space(group, settings, space)
                self._checked_spaces.add(repr((settings, space)))

    def run(self, job: Job, recipe: Recipe) -> Run:
        name = repr(recipe.dataset)
        if name not in self._tables:
            self._tables[name] = load_table(recipe.dataset, self._frame)
        table = self._tables[name]
        params = params_of(job, recipe, self._fraction(table, recipe))
        used = (self._targets[repr(getattr(recipe, group))] for group in COMPONENTS)
        targets = foreign(set().union(*used))
        code = self._code_hash(targets)
        identity = fingerprint(repr(sorted(params.items())), table, code)
        return Run(job, recipe, table, params, targets, code, identity)

    def _fraction(self, table: Table, recipe: Recipe) -> float:
        """The share of labels hidden, once the labels and the budget are known to fit the table."""
        sampling = recipe.sampling
        sizes = (table.key, recipe.budget, *(vars(sampling) | {"seed": None}).values())
        if sizes not in self._hidden_shares:
            rows = partition(table, sampling)
            check_budget(table, rows, recipe.budget)
            known = int((table.codes[rows.train] != UNLABELED).sum())
            self._hidden_shares[sizes] = round(1 - len(rows.observed) / known, 6)
        return self._hidden_shares[sizes] if sampling.fraction is None else sampling.fraction
