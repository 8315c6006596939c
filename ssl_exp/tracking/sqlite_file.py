"""MLflow's SQLite database as a file: creating it safely, and transactions on it."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path

from ssl_exp.tracking.location import ARTIFACTS, sqlite_uri

BUSY_SECONDS = 120
#: The schema that we write to directly, and the releases of MLflow that are known to have it.
REVISION, MLFLOW_RELEASES = "a8f7c2d654e9", ("3.19.0",)
#: The tag of an experiment whose artifacts belong beside the database, wherever that is.
BESIDE_DATABASE = "ssl_exp.artifacts_beside_database"
EMPTY_STORE = Path(__file__).with_name("empty_store.sql")


def exists(database: Path) -> bool:
    return database.is_file() and database.stat().st_size > 0


def is_writable(path: Path) -> bool:
    return os.access(path, os.W_OK)


def has_known_schema(connection: sqlite3.Connection) -> bool:
    return connection.execute("SELECT * FROM alembic_version").fetchall() == [(REVISION,)]


def create(database: Path) -> None:
    """Build the database under another name, and move it into place.

    MLflow's migrations fail if two processes run them at once, and a kill would leave them half
    done. They also take 3 s, which a copy of their result saves.
    """
    if exists(database):
        return
    from filelock import FileLock

    database.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(database.with_name(f".{database.name}.lock")):
        if exists(database):
            return
        is_known = version("mlflow") in MLFLOW_RELEASES
        script = EMPTY_STORE.read_text(encoding="utf-8") if is_known else empty_store_script()
        draft = database.with_name(f".{database.name}.draft")
        draft.unlink(missing_ok=True)
        with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
            connection.executescript(script)
            # MLflow's own experiment, Default, would keep its files in the working folder.
            root = (database.parent / ARTIFACTS).as_uri()
            connection.execute("UPDATE experiments SET artifact_location = ?", [root])
            tag_as_beside_database(connection, 0)
            connection.execute("PRAGMA journal_mode = WAL")
        draft.replace(database)


def tag_as_beside_database(connection: sqlite3.Connection, experiment: int | None) -> None:
    connection.execute(
        "INSERT INTO experiment_tags (key, value, experiment_id) VALUES (?, 'true', ?)",
        (BESIDE_DATABASE, experiment),
    )


def empty_store_script() -> str:
    """The database that the installed MLflow builds, as SQL. `EMPTY_STORE` is a copy of this."""
    from mlflow import MlflowClient

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        built = Path(folder, "mlflow.db")
        MlflowClient(sqlite_uri(built)).get_experiment("0")
        with closing(sqlite3.connect(built)) as connection:
            connection.execute(
                "UPDATE experiments SET artifact_location = '', creation_time = 0, "
                "last_update_time = 0"
            )
            return "".join(f"{' '.join(line.split())}\n" for line in connection.iterdump())


def connect(database: Path) -> sqlite3.Connection:
    # Even to read, write-ahead logging makes files beside the database.
    frozen = not is_writable(database.parent) and not Path(f"{database}-wal").exists()
    address = database.as_uri() + "?immutable=1" * frozen
    connection = sqlite3.connect(address, BUSY_SECONDS, isolation_level=None, uri=True)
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
