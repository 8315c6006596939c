"""An MLflow experiment, as the rest of the package sees it."""

import functools
import json
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ssl_exp.errors import InputError, first_line
from ssl_exp.tracking.location import Location, locate_store, without_password
from ssl_exp.tracking.record import Record, Stored

if TYPE_CHECKING:
    import pandas as pd
    from mlflow import MlflowClient


class StoreError(InputError):
    """The store cannot be read or written."""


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

    @functools.cached_property
    def client(self) -> "MlflowClient":
        from mlflow import MlflowClient

        return MlflowClient(self.location.uri)

    @abstractmethod
    def finished(self, identities: Collection[str]) -> dict[str, Stored]:
        """The latest finished run of each of these identities that has one."""

    @abstractmethod
    def write(self, records: list[Record], again: bool = False) -> list[str]:
        """Store the records, and give their run ids.

        Unless `again`, a record whose identity is already finished is left out, for that run's id.
        """

    @abstractmethod
    def results(self) -> "pd.DataFrame":
        """A row for each run, with MLflow's `params.`, `metrics.` and `tags.` columns."""

    @abstractmethod
    def series(self, name: str) -> "pd.DataFrame":
        """The `run_id`, `step` and `value` of every point of a metric."""

    @abstractmethod
    def add_files(self, run_id: str, folder: Path, tags: dict[str, str] | None = None) -> None:
        """Add a folder's files to a run's artifacts, and then the tags that vouch for them."""

    def read_json(self, run_id: str, name: str) -> Any:
        with self.guarded(), tempfile.TemporaryDirectory() as folder:
            return json.loads(
                Path(self.client.download_artifacts(run_id, name, folder)).read_bytes()
            )

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Turn the failures of a disk, a database or a server into one clear error."""
        try:
            yield
        except ModuleNotFoundError as error:
            raise StoreError(
                f"The store {self.location} needs {error.name}: install it."
            ) from error
        except Exception as error:
            family = type(error).__module__.partition(".")[0]
            if not isinstance(error, OSError) and family not in ("sqlite3", "sqlalchemy", "mlflow"):
                raise
            reason = without_password(first_line(error))
            if "disk I/O error" in reason:
                reason += " (is the disk full?)"
            raise StoreError(
                f"The store {self.location} cannot be used: {reason}. The runs in it are kept; "
                "once that is put right, the same command does the rest."
            ) from error


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def open_store(tracking: dict[str, Any], create: bool = True) -> Store:
    """The experiment that the `tracking` settings name; unless `create`, it must exist."""
    from ssl_exp.tracking.client_store import ClientStore
    from ssl_exp.tracking.sqlite_store import SqliteStore

    location = locate_store(tracking)
    if location.database is not None:
        store = SqliteStore(location, location.database, create)
        if store.artifacts is not None:
            return store
    return ClientStore(location, create)
