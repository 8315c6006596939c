"""An MLflow experiment, as the rest of the package sees it."""

import json
import os
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Collection
from contextlib import AbstractContextManager, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ssl_exp.errors import InputError
from ssl_exp.tracking import sqlite_file
from ssl_exp.tracking.artifacts import fetch
from ssl_exp.tracking.client import guarded
from ssl_exp.tracking.location import Location, locate_store
from ssl_exp.tracking.record import Record, Stored

if TYPE_CHECKING:
    import pandas as pd


class NoSuchExperiment(InputError):
    def __init__(self, location: Location, others: Collection[str] = ()) -> None:
        known = f" It has: {', '.join(sorted(others))}." if others else ""
        super().__init__(f"There is no experiment {location.experiment!r} in {location}.{known}")


class DeletedExperiment(InputError):
    def __init__(self, location: Location) -> None:
        super().__init__(
            f"The experiment {location.experiment!r} was deleted. Restore it with `mlflow "
            "experiments restore`, or choose another name with tracking.experiment=<name>."
        )


class Store(ABC):
    experiment_id: str

    def __init__(self, location: Location) -> None:
        self.location = location

    @abstractmethod
    def finished(self, identities: Collection[str]) -> dict[str, Stored]:
        """The latest finished run of each of these identities that has one."""

    @abstractmethod
    def write(self, records: list[Record], again: bool = False) -> list[str]:
        """Store the records, and give their run ids. No run is FINISHED before it is whole.

        Unless `again`, a record whose identity is already finished is left out, for that run's id.
        If that run has no model and the record has one, the run gets the record's model and files.
        """

    @abstractmethod
    def add_metrics(
        self,
        metrics_by_run_id: dict[str, dict[str, float]],
        tags_by_run_id: dict[str, dict[str, str]] | None = None,
    ) -> None:
        """Give stored runs metrics that they do not have yet, and set tags that go with them."""

    @abstractmethod
    def results(self) -> "pd.DataFrame":
        """A row for each run, with MLflow's `params.`, `metrics.` and `tags.` columns."""

    @abstractmethod
    def series(self, name: str) -> "pd.DataFrame":
        """The `run_id`, `step` and `value` of every point of a metric."""

    def read_json(self, run_id: str, name: str) -> Any:
        with self.guarded(), tempfile.TemporaryDirectory() as scratch:
            return json.loads(fetch(self.location, f"runs:/{run_id}/{name}", scratch).read_bytes())

    def guarded(self) -> AbstractContextManager[None]:
        return guarded(self.location)


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def open_store(tracking: dict[str, Any], create: bool = True) -> Store:
    """The experiment that the `tracking` settings name; unless `create`, it must exist."""
    from ssl_exp.tracking.client_store import ClientStore
    from ssl_exp.tracking.sqlite_store import SqliteStore

    location = locate_store(tracking)
    if (database := location.database) is None:
        return ClientStore(location, create)
    with guarded(location):
        if create:
            sqlite_file.create(database)
        elif not sqlite_file.exists(database):
            raise NoSuchExperiment(location)
        with closing(sqlite_file.connect(database)) as connection:
            is_known = sqlite_file.has_known_schema(connection)
    if is_known and os.environ.get("MLFLOW_WORKSPACE", "default") == "default":
        store = SqliteStore(location, database, create)
        if store.artifacts is not None:
            return store
    return ClientStore(location, create)
