"""A SQLite store, read and written in bulk through MLflow's own tables.

MLflow's client takes three transactions and 10 ms to write a run, and over a millisecond to read
one. Here a group of runs is one transaction, so no run is ever seen half written or RUNNING. A test
holds the rows equal to those that the client writes.
"""

import json
import time
import uuid
import weakref
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlparse
from urllib.request import url2pathname

from ssl_exp.tracking import sqlite_file
from ssl_exp.tracking.location import Location
from ssl_exp.tracking.record import IDENTITY, LONGEST_NAME, MODEL, Record, Stored
from ssl_exp.tracking.store import DeletedExperiment, NoSuchExperiment, Store, write_files

if TYPE_CHECKING:
    import pandas as pd

_ACTIVE = "r.experiment_id = :experiment AND r.lifecycle_stage = 'active'"
_FINISHED_SINCE = f"""
    SELECT r.rowid, t.value, r.run_uuid FROM runs r CROSS JOIN tags t
    WHERE r.rowid > :since AND {_ACTIVE} AND r.status = 'FINISHED'
      AND t.key = '{IDENTITY}' AND t.run_uuid = r.run_uuid
    ORDER BY r.rowid"""
_INSERT_RUN = """
    INSERT INTO runs (
        run_uuid, name, status, start_time, end_time, artifact_uri, experiment_id,
        source_type, source_name, entry_point_name, user_id, source_version, lifecycle_stage
    ) VALUES (?, ?, ?, ?, ?, ?, ?, 'UNKNOWN', '', '', 'unknown', '', 'active')"""


class SqliteStore(Store):
    def __init__(self, location: Location, database: Path, create: bool) -> None:
        super().__init__(location)
        self._run_ids: dict[str, str] = {}
        self._last_seen = 0
        with self.guarded():
            if create:
                sqlite_file.create(database)
            elif not sqlite_file.exists(database):
                raise NoSuchExperiment(location)
            self._db = sqlite_file.connect(database)
            weakref.finalize(self, self._db.close)
            self.experiment_id, self._artifact_root = self._experiment(create)
        #: None if they are not on this machine.
        self.artifacts = _local_path(self._artifact_root)

    def finished(self, identities: Collection[str]) -> dict[str, Stored]:
        with self.guarded():
            self._catch_up()
            models = dict(
                self._db.execute("SELECT run_uuid, value FROM tags WHERE key = ?", [MODEL])
            )
            metrics = "SELECT key, value FROM latest_metrics WHERE run_uuid = ?"
            return {
                identity: Stored(
                    run_id, dict(self._db.execute(metrics, [run_id])), models.get(run_id)
                )
                for identity in identities
                if (run_id := self._run_ids.get(identity))
            }

    def write(self, records: list[Record], again: bool = False) -> list[str]:
        with self.guarded(), sqlite_file.transaction(self._db):
            self._catch_up()
            known = {} if again else self._run_ids
            return [known.get(r.tags.get(IDENTITY, "")) or self._insert(r) for r in records]

    def add_files(self, run_id: str, folder: Path, tags: dict[str, str] | None = None) -> None:
        assert self.artifacts is not None
        with self.guarded():
            target = self.artifacts / run_id / "artifacts"
            for file in filter(Path.is_file, folder.rglob("*")):
                write_files(target, {file.relative_to(folder).as_posix(): file.read_bytes()})
            self._db.executemany(
                "INSERT OR REPLACE INTO tags (key, value, run_uuid) VALUES (?, ?, ?)",
                [(*pair, run_id) for pair in (tags or {}).items()],
            )

    def results(self) -> "pd.DataFrame":
        import pandas as pd

        query = f"SELECT run_uuid, status, start_time FROM runs r WHERE {_ACTIVE} ORDER BY rowid"
        with self.guarded(), sqlite_file.transaction(self._db, "DEFERRED"):
            runs = pd.DataFrame(self._select(query), columns=["run_id", "status", "start_time"])
            parts = [runs]
            for prefix, table in (
                ("params", "params"),
                ("metrics", "latest_metrics"),
                ("tags", "tags"),
            ):
                # JSON would round the metrics to 15 digits.
                value = (
                    "iif(is_nan, 'nan', printf('%!.17g', value))"
                    if prefix == "metrics"
                    else "value"
                )
                by_run = f"""
                    SELECT json_group_object(key, {value}) FROM {table}
                    WHERE run_uuid = r.run_uuid"""
                found = self._select(
                    f"SELECT ({by_run}) FROM runs r WHERE {_ACTIVE} ORDER BY rowid"
                )
                part = pd.DataFrame([json.loads(row) for (row,) in found], dtype=object)
                parts.append(
                    part.astype(float if prefix == "metrics" else object).add_prefix(f"{prefix}.")
                )
        return pd.concat(parts, axis=1)

    def series(self, name: str) -> "pd.DataFrame":
        import pandas as pd

        query = f"""
            SELECT m.run_uuid, m.step, m.value FROM metrics m JOIN runs r USING (run_uuid)
            WHERE m.key = :name AND {_ACTIVE} ORDER BY r.rowid, m.step"""
        with self.guarded():
            return pd.DataFrame(self._select(query, name=name), columns=["run_id", "step", "value"])

    def _select(self, query: str, **values: Any) -> list[Any]:
        return self._db.execute(query, {"experiment": int(self.experiment_id), **values}).fetchall()

    def _experiment(self, create: bool) -> tuple[str, str]:
        name = self.location.experiment
        query = "SELECT name, experiment_id, artifact_location, lifecycle_stage FROM experiments"
        found = {row[0]: row[1:] for row in self._db.execute(query)}
        if name not in found:
            if not create:
                raise NoSuchExperiment(self.location, found.keys() - {"Default"})
            self._db.execute(
                "INSERT OR IGNORE INTO experiments (name, artifact_location, lifecycle_stage, "
                "creation_time, last_update_time) VALUES (?, ?, 'active', ?, ?)",
                (
                    name,
                    (self.location.folder / "artifacts").as_uri(),
                    *[int(time.time() * 1000)] * 2,
                ),
            )
            return self._experiment(create=False)
        number, artifacts, stage = found[name]
        if stage != "active":
            raise DeletedExperiment(self.location)
        return str(number), artifacts.rstrip("/")

    def _catch_up(self) -> None:
        """Learn of the runs that were finished since the last look, by any process."""
        for rowid, identity, run_id in self._select(_FINISHED_SINCE, since=self._last_seen):
            self._run_ids[identity], self._last_seen = run_id, rowid

    def _insert(self, record: Record, parent: str | None = None) -> str:
        assert self.artifacts is not None
        run_id, now = uuid.uuid4().hex, record.end_time
        write_files(self.artifacts / run_id / "artifacts", record.files)
        self._db.execute(
            _INSERT_RUN,
            (
                run_id,
                record.name[:LONGEST_NAME],
                record.status,
                record.start_time,
                now,
                f"{self._artifact_root}/{run_id}/artifacts",
                int(self.experiment_id),
            ),
        )
        for table, pairs in (("params", record.text_params()), ("tags", record.text_tags(parent))):
            self._db.executemany(
                f"INSERT INTO {table} (key, value, run_uuid) VALUES (?, ?, ?)",
                [(*pair, run_id) for pair in pairs],
            )
        points = record.points()
        latest = {point[0]: point for point in points}.values()
        for table, rows in (("metrics", points), ("latest_metrics", latest)):
            self._db.executemany(
                f"INSERT INTO {table} (key, step, value, timestamp, is_nan, run_uuid) "
                "VALUES (?, ?, ?, ?, 0, ?)",
                [(*point, now, run_id) for point in rows],
            )
        for child in record.children:
            self._insert(child, parent=run_id)
        return run_id


def _local_path(uri: str) -> Path | None:
    if uri.startswith("file:"):
        return Path(url2pathname(urlparse(uri).path))
    return Path(uri) if Path(uri).is_absolute() else None
