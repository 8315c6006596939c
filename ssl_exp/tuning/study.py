"""A seeded Optuna search that resumes from its stored trials."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ssl_exp.memo import fingerprint
from ssl_exp.seeds import stage_seed
from ssl_exp.settings import Settings
from ssl_exp.tuning.space import Space, contains, distribution

if TYPE_CHECKING:
    import optuna

#: For the small spaces of `tune=`, where Optuna's defaults spend too many trials far from the best.
FEW_TRIALS: Settings = {"n_startup_trials": 6, "multivariate": False}
#: Random draws in search of values that have not been tried.
MOST_DRAWS = 50


@dataclass(frozen=True)
class Trial:
    """`value` is None for an infeasible trial, and for one that failed with an `error`.

    `figures` are whatever else was measured.
    """

    params: Settings
    value: float | None
    figures: dict[str, float] = field(default_factory=dict)
    error: str | None = None


@dataclass(frozen=True)
class Search:
    kind: str
    name: str
    objective: str
    space: Space
    trials: list[Trial]

    @property
    def best(self) -> Trial | None:
        """The earliest of the best, so that the configured values win a tie."""
        feasible = [trial for trial in self.trials if trial.value is not None]
        return max(feasible, key=lambda trial: trial.value or 0.0, default=None)

    def summary(self) -> str:
        if self.best is None:
            return f"The {self.kind} search had no feasible trial, and changes no setting."
        values = ", ".join(
            f"{name}={value:.4g}" if isinstance(value, float) else f"{name}={value}"
            for name, value in self.best.params.items()
        )
        return f"The {self.kind} search chose {values} ({self.objective} {self.best.value:.3f})."


@dataclass(frozen=True)
class Problem:
    """What to maximize.

    Attributes
    ----------
    inputs : object
        Everything that a trial's value depends on, beside its params.
    start : dict
        The first trial's values, where they lie in `space`.
    at_once : int
        Trials that are proposed together, from the same earlier ones.
    applicable : callable, optional
        Leaves out the params that the others make meaningless. With it, the search also
        avoids values that it has tried.
    """

    kind: str
    objective: str
    inputs: Any
    space: Space
    start: Settings
    seed: int
    at_once: int = 1
    applicable: Callable[[Settings], Settings] | None = None

    def propose(self, known: list[Trial], pending: list[Settings]) -> Settings:
        """The next trial's params. A sampler for each makes a resumed search equal a whole one."""
        import optuna

        tried = [*(trial.params for trial in known), *pending]
        number = len(tried)
        seed = stage_seed(self.seed, self.kind, number)
        ranges = {key: distribution(key, bounds) for key, bounds in sorted(self.space.items())}
        options = FEW_TRIALS if self.applicable is None else {}
        sampler = optuna.samplers.TPESampler(seed=seed, **options)
        study = optuna.create_study(direction="maximize", sampler=sampler)
        earlier = known[: number - number % self.at_once]
        study.add_trials(_to_optuna(trial, self.space) for trial in earlier)
        # Counted as bad until they are known, so that a batch does not crowd in one place.
        under_way = tried[len(earlier) :]
        study.add_trials(_to_optuna(Trial(params, None), self.space) for params in under_way)
        if not number:
            study.enqueue_trial({k: v for k, v in self.start.items() if contains(self.space[k], v)})
        params = study.ask(ranges).params
        if self.applicable is None:
            return params
        study.sampler = optuna.samplers.RandomSampler(seed)
        for _ in range(MOST_DRAWS):
            if (params := self.applicable(params)) not in tried:
                return params
            params = study.ask(ranges).params
        return self.applicable(params)


@dataclass(frozen=True)
class Studies:
    """Where studies are kept, a journal file each; nowhere without a `folder`.

    `code` is part of a study's name, so that changed code never gets old trials.
    """

    folder: str | None = None
    code: str = ""

    def search(
        self, problem: Problem, evaluate: Callable[[Settings], Trial], n_trials: int
    ) -> Search:
        return self.search_in_batches(problem, lambda batch: [*map(evaluate, batch)], n_trials)

    def search_in_batches(
        self,
        problem: Problem,
        evaluate: Callable[[list[Settings]], list[Trial]],
        n_trials: int,
        anew: bool = False,
        on_progress: Callable[[int], None] = lambda _: None,
    ) -> Search:
        """Stored trials are kept, unless `anew`, or one of them that failed now succeeds."""
        decisive = (problem.inputs, problem.space, problem.start, problem.seed, problem.at_once)
        name = f"{problem.kind}-{fingerprint(*decisive, self.code)[:16]}"
        with self._open(name, problem.objective) as open_study:
            stored = open_study(anew)
            trials = [_from_optuna(trial) for trial in stored.trials[:n_trials]]
            if any(not trial.error for trial in evaluate([t.params for t in trials if t.error])):
                stored, trials = open_study(True), []
            on_progress(len(trials))
            while len(trials) < n_trials:
                batch: list[Settings] = []
                room = problem.at_once - len(trials) % problem.at_once
                for _ in range(min(room, n_trials - len(trials))):
                    batch.append(problem.propose(trials, batch))
                trials += evaluate(batch)
                stored.add_trials(_to_optuna(t, problem.space) for t in trials[-len(batch) :])
                on_progress(len(batch))
        return Search(problem.kind, name, problem.objective, problem.space, trials)

    def keep(self, search: Search) -> None:
        """Store the trials of a search that ran on a machine without this folder."""
        with self._open(search.name, search.objective) as open_study:
            stored = open_study(False)
            missing = search.trials[len(stored.trials) :]
            stored.add_trials(_to_optuna(trial, search.space) for trial in missing)

    @contextmanager
    def _open(self, name: str, objective: str) -> Iterator[Callable[[bool], "optuna.Study"]]:
        """A function that gives the study, which it first empties if told to."""
        import optuna
        from filelock import FileLock
        from optuna.storages.journal import JournalFileBackend, JournalStorage

        def open_study(emptied: bool) -> optuna.Study:
            path = Path(str(self.folder), f"{name}.log")
            with path.open("a+b") as journal:
                # A kill or a full disk can leave half a record, which the next would be glued to.
                journal.seek(0)
                journal.truncate(0 if emptied else journal.read().rfind(b"\n") + 1)
            storage = JournalStorage(JournalFileBackend(str(path), lock_obj=lock))  # type: ignore[arg-type]
            study = optuna.create_study(
                storage=storage, study_name=name, direction="maximize", load_if_exists=True
            )
            if not study.user_attrs:
                study.set_user_attr("objective", objective)
            return study

        verbosity = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        try:
            if self.folder is None:
                yield lambda _: optuna.create_study(direction="maximize")
                return
            # Held for the whole search: a second worker that needs it waits, then reads it. Unlike
            # Optuna's own lock, it ends with a killed process.
            with FileLock(Path(self.folder, ".locks", name)) as lock:
                yield open_study
        finally:
            optuna.logging.set_verbosity(verbosity)


def _to_optuna(trial: Trial, space: Space) -> "optuna.trial.FrozenTrial":
    """Optuna's sampler steers away from pruned trials, and would ignore failed ones."""
    from optuna.trial import TrialState, create_trial

    return create_trial(
        state=TrialState.PRUNED if trial.value is None else TrialState.COMPLETE,
        value=trial.value,
        params=trial.params,
        distributions={key: distribution(key, space[key]) for key in trial.params},
        user_attrs=trial.figures | ({"error": trial.error} if trial.error else {}),
    )


def _from_optuna(trial: "optuna.trial.FrozenTrial") -> Trial:
    figures = dict(trial.user_attrs)
    return Trial(trial.params, trial.value, figures, figures.pop("error", None))
