"""`hydra/sweeper=optuna`: the trials of a search on a sweep's workers, and its best run."""

import functools
import shlex
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from ssl_exp.components import BASELINE
from ssl_exp.config.pinning import spelled
from ssl_exp.config.recipe import NotApplicable, read_recipe
from ssl_exp.config.request import Job, Request
from ssl_exp.config.search_space import SearchSpace, scored_on
from ssl_exp.console import Console
from ssl_exp.errors import InputError
from ssl_exp.evaluation.objective import as_metric
from ssl_exp.memo import fingerprint
from ssl_exp.settings import Settings
from ssl_exp.sweep.dispatch import Dispatcher
from ssl_exp.sweep.driver import Execution, start_workers, studies_in
from ssl_exp.sweep.params import repeating_overrides
from ssl_exp.sweep.plan import Planner, Run, in_groups
from ssl_exp.sweep.records import add_searches, new_record
from ssl_exp.sweep.worker import VALIDATION, Order
from ssl_exp.tracking import record as tags
from ssl_exp.tracking.location import without_password
from ssl_exp.tracking.store import Store
from ssl_exp.tuning.study import Problem, Search, Studies, Trial

KIND = "optuna"


class Searches:
    """A command's searches, checked before any work.

    Attributes
    ----------
    samples : dict
        For each search, a run of each combination of its options.
    """

    def __init__(self, request: Request, console: Console) -> None:
        self._request, self._console = request, console
        self._planner = Planner(request.table)
        self._planner.match_targets([read_recipe(job.config).dataset for job in request.jobs])
        self.samples: dict[SearchSpace, list[Run]] = {}
        reasons = []
        for space in request.searches:
            for job in space.sample_jobs():
                try:
                    run = self._run(job)
                except NotApplicable as reason:
                    reasons.append(str(reason))
                else:
                    self.samples.setdefault(space, []).append(run)
                    _check_comparable(run, self.samples[space][0])
        if not self.samples:
            raise InputError(reasons[0])
        for line in (*reasons, *self._planner.notices):
            console.notice(line)
        if held := [text.partition("=")[0] for text in request.searches[0].held]:
            console.say(f"Each value of {' and '.join(held)} gets a search of its own.")

    @property
    def trial_counts(self) -> list[int]:
        """Of each search, with those that its baseline may need."""
        return [s.n_trials * (2 if _of_classifier(s.ranges) else 1) for s in self.samples]

    def best_runs(self, store: Store, how: Execution) -> list[Run]:
        """Carry out each search and store it. Its best config has not been run yet."""
        some = [runs[0] for space, runs in self.samples.items() for _ in range(space.n_trials)]
        first = next(iter(self.samples))
        total = sum(self.trial_counts)
        found = []
        with closing(start_workers(some * first.folds, first.n_jobs, how)) as workers:
            dispatcher = Dispatcher(workers, self._console.notice)
            with self._console.progress(total, "trials") as advance:
                for space in self.samples:
                    trials = _Trials(self.samples[space][0], space, dispatcher, self._console)
                    searches, run = self._search(space, trials, store, how.rerun, advance)
                    self._keep(space, searches, run, store, how.rerun)
                    found.append((space, searches[0], run))
        for space, search, run in found:
            self._console.say(f"{_summary(space, search)}\n  {self._command(run.job)}")
        folder = studies_in(store).folder
        self._console.say(f"To see the trials: optuna-dashboard {folder}/{found[-1][1].name}.log")
        return list({run.identity: run for *_, run in found}.values())

    def _search(
        self,
        space: SearchSpace,
        trials: "_Trials",
        store: Store,
        anew: bool,
        advance: Callable[[int], None],
    ) -> tuple[list[Search], Run]:
        """The searches and the best run, whose baseline gets as many trials as its method."""

        def search(problem: Problem, run_of: Callable[[Settings], Run]) -> Search:
            evaluate = functools.partial(trials.evaluate, run_of)
            studies = studies_in(store)
            return studies.search_in_batches(problem, evaluate, space.n_trials, anew, advance)

        problem = self._problem(space)
        found = search(problem, lambda params: self._run(space.job(params)))
        if found.best is None:
            reason = Counter(trial.error for trial in found.trials).most_common(1)[0][0]
            raise InputError(f"None of the {len(found.trials)} trials succeeded: {reason}")
        best, ranges = self._run(space.job(found.best.params)), _of_classifier(space.ranges)
        if not (ranges and best.recipe.ssl_method and best.recipe.classifier):
            advance(space.n_trials * bool(ranges))
            return [found], best

        held = {key: value for key, value in found.best.params.items() if key not in ranges}

        def alone(params: Settings) -> Run:
            job = space.job(held | params)
            return self._run(replace(job, config=job.config | {"ssl_method": {}}))

        inputs, start = (problem.inputs, held), _of_classifier(problem.start)
        baseline = search(
            replace(problem, kind="baseline", inputs=inputs, space=ranges, start=start), alone
        )
        if baseline.best is None:
            return [found, baseline], best
        own = alone(baseline.best.params).recipe.classifier
        if own != best.recipe.classifier:
            config = best.job.config | {
                "classifier": best.job.config["classifier"] | {BASELINE: own}
            }
            overrides = (*best.job.overrides, f"+classifier.{BASELINE}={spelled(own)}")
            best = self._run(replace(best.job, config=config, overrides=overrides))
        return [found, baseline], best

    def _run(self, job: Job) -> Run:
        recipe = read_recipe(job.config)
        if recipe.tune:
            raise InputError(
                "tune= inside hydra/sweeper=optuna would be scored on the labels that it was tuned "
                "on. Leave it out, and give its keys a range."
            )
        self._planner.check(recipe)
        return self._planner.run(job, recipe)

    def _problem(self, space: SearchSpace) -> Problem:
        first = self.samples[space][0]
        return Problem(
            KIND,
            f"validation_{as_metric(first.recipe.metric).name}",
            inputs=([run.identity for run in self.samples[space]], space.folds),
            space=space.ranges,
            start=space.configured(),
            seed=first.recipe.seed,
            at_once=space.n_jobs,
            applicable=space.applicable,
        )

    def _keep(
        self, space: SearchSpace, searches: list[Search], best: Run, store: Store, again: bool
    ) -> None:
        """Store the search as a run whose children are its trials, and those of its baseline."""
        search, trials = searches[0], [trial for each in searches for trial in each.trials]
        parts = [best.params["dataset"], f"search of {', '.join(space.ranges)}", *space.held]
        held = ("dataset", "metric", "fraction", "labels", "seed")
        params = {name: best.params[name] for name in held if name in best.params}
        record = new_record("search", " | ".join(parts), best.job, best.table, params)
        record.metrics = {
            search.objective: max(t.value for t in search.trials if t.value is not None)
        }
        record.tags[tags.IDENTITY] = fingerprint(search.name, [t.value for t in trials])
        record.tags[tags.NOTE] = f"{_summary(space, search)}\n\n    {self._command(best.job)}"
        add_searches(record, searches)
        for child, trial in zip(record.children, trials, strict=True):
            if trial.error:
                child.status, child.tags[tags.ERROR] = "FAILED", trial.error
        store.write([record], again)

    def _command(self, job: Job) -> str:
        """It leads to the same store, where it finds the run done."""
        folder = [f"--config-dir={self._request.config_dir}"] * bool(self._request.config_dir)
        kept = [text for text in job.overrides if text.startswith(("tracking", "hydra.searchpath"))]
        single = ["hydra.mode=RUN"] * self._request.searches[0].is_sweep_by_itself
        overrides = dict.fromkeys([*repeating_overrides(job), *map(without_password, kept)])
        return shlex.join(["ssl-exp", *folder, *overrides, *single])


class _Trials:
    """Scores a search's trials, each distinct run once."""

    def __init__(
        self, first: Run, space: SearchSpace, dispatcher: Dispatcher, console: Console
    ) -> None:
        self._first, self._space = first, space
        self._dispatcher, self._console = dispatcher, console
        self._scored: dict[str, Trial] = {}

    def evaluate(self, run_of: Callable[[Settings], Run], batch: list[Settings]) -> list[Trial]:
        keys, todo = [], {}
        for params in batch:
            try:
                run = run_of(params)
            except InputError as error:
                keys.append(repr(params))
                self._note(keys[-1], Trial(params, None, error=str(error)))
            else:
                _check_comparable(run, self._first)
                keys.append(run.identity)
                if run.identity not in self._scored:
                    todo[run.identity] = run
        for arrived in self._dispatcher.outcomes(in_groups([*todo.values()]), self._order_for):
            for run, outcome in arrived:
                for notice in outcome.notices:
                    self._console.notice(notice)
                value = outcome.metrics.pop(VALIDATION, None)
                self._note(run.identity, Trial({}, value, outcome.metrics, outcome.error))
        return [replace(self._scored[key], params=p) for key, p in zip(keys, batch, strict=True)]

    def _order_for(self, run: Run) -> Order:
        studies = Studies(code=run.code)
        return Order(run.recipe, run.foreign_targets, studies, folds=self._space.folds)

    def _note(self, key: str, trial: Trial) -> None:
        self._scored[key] = trial
        if trial.error:
            self._console.notice(f"A trial failed: {trial.error}")


def _of_classifier(by_key: Settings) -> Settings:
    return {key: value for key, value in by_key.items() if key.partition(".")[0] == "classifier"}


def _summary(space: SearchSpace, search: Search) -> str:
    labels = max(trial.figures.get("n_labeled", 0) for trial in search.trials)
    failed = sum(trial.value is None for trial in search.trials)
    return (
        f"{' '.join(space.held)}: " * bool(space.held)
        + f"{search.summary()} That is the best of {len(search.trials)} trials on "
        + f"{labels:,.0f} labels; the score to quote is the test score."
        + f" {failed} failed." * bool(failed)
    )


def _check_comparable(run: Run, first: Run) -> None:
    """With another split, one trial would be scored on rows that are another's test rows."""
    ours, theirs = scored_on(run.job.config), scored_on(first.job.config)
    changed = [key for key in ours | theirs if ours.get(key) != theirs.get(key)]
    if run.table is not first.table and fingerprint(run.table.codes, run.table.groups) != (
        fingerprint(first.table.codes, first.table.groups)
    ):
        changed.append("the table's rows or their groups")
    if changed:
        raise InputError(
            f"A searched key changes {changed[0]}, but trials must be scored on the same labels. "
            "Give that key one value."
        )
