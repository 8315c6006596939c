"""MLflow records where artifacts are by absolute path. This lets a SQLite store move with them."""

import os
import sqlite3
from pathlib import Path

from ssl_exp.tracking import sqlite_file
from ssl_exp.tracking.location import ARTIFACTS, local_path

PATH_COLUMNS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)


def follow_move(connection: sqlite3.Connection, database: Path) -> None:
    """If the database was moved or copied to where it is, make its paths lead there too."""
    folder = database.parent
    if not all(map(sqlite_file.is_writable, (folder, database))):
        return
    for former in _former_folders(connection, folder):
        with sqlite_file.transaction(connection):
            for table, column in PATH_COLUMNS:
                rows = connection.execute(f"SELECT {column}, rowid FROM {table}").fetchall()
                changes = [(_moved(uri or "", former, folder), rowid) for uri, rowid in rows]
                connection.executemany(
                    f"UPDATE {table} SET {column} = ? WHERE rowid = ?",
                    [change for change in changes if change[0]],
                )


def _former_folders(connection: sqlite3.Connection, folder: Path) -> set[Path]:
    """An experiment that its owner pointed at another place is no sign of a move."""
    query = "SELECT experiment_id, artifact_location FROM experiments"
    roots = {number: local_path(uri or "") for number, uri in connection.execute(query)}
    query = "SELECT experiment_id FROM experiment_tags WHERE key = ?"
    tagged = {number for (number,) in connection.execute(query, [sqlite_file.BESIDE_DATABASE])}

    def was_beside(number: int, root: Path) -> bool:
        # Release 0.1.0 set no tag. Its root is next to that of MLflow's own experiment, unless the
        # store was not in mlruns/; then the runs' files must have come along.
        if number in tagged or roots.get(0) == root.with_name("0"):
            return True
        runs = connection.execute("SELECT run_uuid FROM runs WHERE experiment_id = ?", [number])
        return any((folder / ARTIFACTS / run_id).is_dir() for (run_id,) in runs.fetchall())

    return {
        root.parent
        for number, root in roots.items()
        if root and root.name == ARTIFACTS and root.parent != folder and was_beside(number, root)
    }


def _moved(uri: str, former: Path, folder: Path) -> str | None:
    """None for what was never in the store, and for files that stayed behind."""
    path = local_path(uri)
    if path is None or not path.is_relative_to(former):
        return None
    # After a move into a subfolder of its own, today's paths are within the former folder too.
    if path.is_relative_to(folder / ARTIFACTS):
        return None
    new = folder / path.relative_to(former)
    stayed_behind = new != folder / ARTIFACTS and not new.exists() and os.access(path, os.F_OK)
    return None if stayed_behind else new.as_uri()
