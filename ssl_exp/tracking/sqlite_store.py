"""A SQLite store, read and written in bulk through MLflow's own tables.

MLflow's client takes three transactions and 10 ms to write a run, and over a millisecond to read
one. Here a group of runs is one transaction, so no run is ever seen half written or RUNNING. A test
holds the rows equal to those that the client writes.
"""

import json
import time
import weakref
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ssl_exp.tracking import sqlite_file
from ssl_exp.tracking.location import ARTIFACTS, Location, local_path
from ssl_exp.tracking.record import IDENTITY, MODEL, MODEL_FOLDER, Record, Stored
from ssl_exp.tracking.relocation import follow_move
from ssl_exp.tracking.sqlite_rows import RowWriter, new_id
from ssl_exp.tracking.store import DeletedExperiment, NoSuchExperiment, Store, write_files

if TYPE_CHECKING:
    import pandas as pd

_ACTIVE = "r.experiment_id = :experiment AND r.lifecycle_stage = 'active'"
_FINISHED_SINCE = f"""
    SELECT r.rowid, t.value, r.run_uuid FROM runs r CROSS JOIN tags t
    WHERE r.rowid > :since AND {_ACTIVE} AND r.status = 'FINISHED'
      AND t.key = '{IDENTITY}' AND t.run_uuid = r.run_uuid
    ORDER BY r.rowid"""
_AS_JSON = "SELECT json_group_object(key, {value}) FROM {table} WHERE run_uuid = r.run_uuid"
#: Prefix, table, value and type. Metrics go as text, because JSON would round them to 15 digits.
_PARTS = (
    ("params.", "params", "value", object),
    ("metrics.", "latest_metrics", "iif(is_nan, 'nan', printf('%!.17g', value))", float),
    ("tags.", "tags", "value", object),
)


class SqliteStore(Store):
    def __init__(self, location: Location, database: Path, create: bool) -> None:
        super().__init__(location)
        self._run_ids: dict[str, str] = {}
        self._last_seen = 0
        with self.guarded():
            self._db = sqlite_file.connect(database)
            weakref.finalize(self, self._db.close)
            follow_move(self._db, database)
            self.experiment_id, self._artifact_root = self._experiment(create)
        self._rows = RowWriter(self._db, int(self.experiment_id))
        #: None if they are not on this machine.
        self.artifacts = local_path(self._artifact_root)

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
            return [self._write(r, known.get(r.tags.get(IDENTITY, ""))) for r in records]

    def add_metrics(
        self,
        metrics_by_run_id: dict[str, dict[str, float]],
        tags_by_run_id: dict[str, dict[str, str]] | None = None,
    ) -> None:
        query = "SELECT key FROM latest_metrics WHERE run_uuid = ?"
        with self.guarded(), sqlite_file.transaction(self._db):
            for run_id, metrics in metrics_by_run_id.items():
                present = {name for (name,) in self._db.execute(query, [run_id])}
                new = Record("", metrics={k: v for k, v in metrics.items() if k not in present})
                self._rows.metrics(run_id, new.points(), new.end_time)
            for run_id, tags in (tags_by_run_id or {}).items():
                self._rows.tags(run_id, tags.items())

    def results(self) -> "pd.DataFrame":
        import pandas as pd

        runs = f"FROM runs r WHERE {_ACTIVE} ORDER BY rowid"
        with self.guarded(), sqlite_file.transaction(self._db, "DEFERRED"):
            found = self._select(f"SELECT run_uuid, status, start_time {runs}")
            parts = [pd.DataFrame(found, columns=["run_id", "status", "start_time"])]
            for prefix, table, value, dtype in _PARTS:
                own = _AS_JSON.format(value=value, table=table)
                rows = [json.loads(row) for (row,) in self._select(f"SELECT ({own}) {runs}")]
                parts.append(pd.DataFrame(rows, dtype=object).astype(dtype).add_prefix(prefix))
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
        query = """
            SELECT name, experiment_id, artifact_location, lifecycle_stage FROM experiments
            WHERE workspace = 'default'"""
        found = {row[0]: row[1:] for row in self._db.execute(query)}
        if name not in found:
            if not create:
                raise NoSuchExperiment(self.location, found.keys() - {"Default"})
            self._create_experiment()
            return self._experiment(create=False)
        number, artifacts, stage = found[name]
        if stage != "active":
            raise DeletedExperiment(self.location)
        return str(number), artifacts.rstrip("/")

    def _create_experiment(self) -> None:
        root, now = (self.location.folder / ARTIFACTS).as_uri(), int(time.time() * 1000)
        with sqlite_file.transaction(self._db):
            added = self._db.execute(
                "INSERT OR IGNORE INTO experiments (name, artifact_location, lifecycle_stage, "
                "creation_time, last_update_time) VALUES (?, ?, 'active', ?, ?)",
                (self.location.experiment, root, now, now),
            )
            if added.rowcount:  # or another command was first
                sqlite_file.tag_as_beside_database(self._db, added.lastrowid)

    def _catch_up(self) -> None:
        """Learn of the runs that were finished since the last look, by any process."""
        for rowid, identity, run_id in self._select(_FINISHED_SINCE, since=self._last_seen):
            self._run_ids[identity], self._last_seen = run_id, rowid

    def _write(self, record: Record, finished: str | None) -> str:
        if finished is None:
            return self._insert(record)
        query = "SELECT 1 FROM tags WHERE key = ? AND run_uuid = ?"
        if not record.model or self._db.execute(query, [MODEL, finished]).fetchone():
            return finished
        query = "SELECT artifact_uri FROM runs WHERE run_uuid = ?"
        if self._db.execute(query, [finished]).fetchone() != (self._artifact_uri(finished),):
            return self._insert(record)  # that run's files stayed behind when the store was moved
        self._add_files(finished, record)
        return finished

    def _insert(self, record: Record, parent: str | None = None) -> str:
        run_id = new_id()
        self._rows.run(run_id, record, self._artifact_uri(run_id), parent)
        self._add_files(run_id, record)
        for child in record.children:
            self._insert(child, parent=run_id)
        return run_id

    def _add_files(self, run_id: str, record: Record) -> None:
        assert self.artifacts is not None
        write_files(self.artifacts / run_id / ARTIFACTS, record.artifacts())
        if record.model:
            self._rows.model(run_id, record, f"{self._artifact_uri(run_id)}/{MODEL_FOLDER}")

    def _artifact_uri(self, run_id: str) -> str:
        return f"{self._artifact_root}/{run_id}/{ARTIFACTS}"
