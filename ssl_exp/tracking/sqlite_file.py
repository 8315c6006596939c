"""MLflow's SQLite database as a file: creating it safely, and transactions on it."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock

from ssl_exp.tracking.location import sqlite_uri

BUSY_SECONDS = 120


def exists(database: Path) -> bool:
    return database.is_file() and database.stat().st_size > 0


def create(database: Path) -> None:
    """Have MLflow build the database elsewhere, then move it into place.

    Its migrations fail if two processes run them at once, and a kill would leave them half done.
    """
    if exists(database):
        return
    database.parent.mkdir(parents=True, exist_ok=True)
    with (
        FileLock(database.with_name(f".{database.name}.lock")),
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
    ):
        if exists(database):
            return
        from mlflow import MlflowClient

        built, draft = Path(folder, "mlflow.db"), database.with_name(f".{database.name}.draft")
        MlflowClient(sqlite_uri(built)).get_experiment("0")
        draft.unlink(missing_ok=True)
        with closing(sqlite3.connect(built)) as source, closing(sqlite3.connect(draft)) as copy:
            source.backup(copy)
            copy.execute("PRAGMA journal_mode = WAL")
        draft.replace(database)


def connect(database: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(database, timeout=BUSY_SECONDS, isolation_level=None)
    if connection.execute("PRAGMA journal_mode").fetchone() == ("wal",):
        # A power cut can then lose the last few runs, which the next command repeats, and no more.
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA wal_autocheckpoint = 8000")
    connection.execute("PRAGMA cache_size = -65536")
    return connection


@contextmanager
def transaction(connection: sqlite3.Connection, mode: str = "IMMEDIATE") -> Iterator[None]:
    connection.execute(f"BEGIN {mode}")
    with connection:
        yield
