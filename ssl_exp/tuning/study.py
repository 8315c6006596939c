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

#: With a few dozen trials, Optuna's defaults spend too many of them far from the best so far.
FEW_TRIALS: Settings = {"n_startup_trials": 6, "multivariate": False}


@dataclass(frozen=True)
class Trial:
    """`value` is None for an infeasible trial. `figures` are whatever else was measured."""

    params: Settings
    value: float | None
    figures: dict[str, float] = field(default_factory=dict)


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
class Studies:
    """Where studies are kept, a journal file each; nowhere without a `folder`.

    `code` is part of a study's name, so that changed code never gets old trials.
    """

    folder: str | None = None
    code: str = ""

    def search(
        self,
        kind: str,
        objective: str,
        inputs: Any,
        space: Space,
        start: Settings,
        evaluate: Callable[[Settings], Trial],
        n_trials: int,
        seed: int,
    ) -> Search:
        """Maximize `evaluate`, which depends on `inputs` alone, beginning with `start`."""
        import optuna

        name = f"{kind}-{fingerprint(inputs, space, start, seed, self.code)[:16]}"
        ranges = {key: distribution(key, bounds) for key, bounds in sorted(space.items())}
        with self._open(name, objective) as stored:
            trials = [_from_optuna(trial) for trial in stored.trials[:n_trials]]
            while len(trials) < n_trials:
                # A sampler for each trial makes a resumed search equal an uninterrupted one.
                sampler = optuna.samplers.TPESampler(
                    seed=stage_seed(seed, kind, len(trials)), **FEW_TRIALS
                )
                scratch = optuna.create_study(direction="maximize", sampler=sampler)
                scratch.add_trials(stored.trials)
                if not trials:
                    scratch.enqueue_trial({k: v for k, v in start.items() if contains(space[k], v)})
                trials.append(evaluate(scratch.ask(ranges).params))
                stored.add_trial(_to_optuna(trials[-1], space))
        return Search(kind, name, objective, space, trials)

    def keep(self, search: Search) -> None:
        """Store the trials of a search that ran on a machine without this folder."""
        with self._open(search.name, search.objective) as stored:
            missing = search.trials[len(stored.trials) :]
            stored.add_trials(_to_optuna(trial, search.space) for trial in missing)

    @contextmanager
    def _open(self, name: str, objective: str) -> Iterator["optuna.Study"]:
        import optuna
        from filelock import FileLock
        from optuna.storages.journal import JournalFileBackend, JournalStorage

        verbosity = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        try:
            if self.folder is None:
                yield optuna.create_study(direction="maximize")
                return
            path = Path(self.folder, f"{name}.log")
            # Held for the whole search: a second worker that needs it waits, then reads it. Unlike
            # Optuna's own lock, it ends with a killed process.
            with FileLock(Path(self.folder, ".locks", name)) as lock:
                _drop_torn_line(path)
                storage = JournalStorage(JournalFileBackend(str(path), lock_obj=lock))  # type: ignore[arg-type]
                study = optuna.create_study(
                    storage=storage, study_name=name, direction="maximize", load_if_exists=True
                )
                if not study.user_attrs:
                    study.set_user_attr("objective", objective)
                yield study
        finally:
            optuna.logging.set_verbosity(verbosity)


def _drop_torn_line(path: Path) -> None:
    """A kill or a full disk can leave half a record, which the next one would be glued to."""
    with path.open("a+b") as journal:
        journal.seek(0)
        journal.truncate(journal.read().rfind(b"\n") + 1)


def _to_optuna(trial: Trial, space: Space) -> "optuna.trial.FrozenTrial":
    from optuna.trial import TrialState, create_trial

    return create_trial(
        state=TrialState.PRUNED if trial.value is None else TrialState.COMPLETE,
        value=trial.value,
        params=trial.params,
        distributions={key: distribution(key, bounds) for key, bounds in space.items()},
        user_attrs=trial.figures,
    )


def _from_optuna(trial: "optuna.trial.FrozenTrial") -> Trial:
    return Trial(trial.params, trial.value, trial.user_attrs)
