"""The rows that MLflow's client would write for a run, written straight into its tables."""

import secrets
import sqlite3
import time
from collections.abc import Iterable
from typing import Any

from ssl_exp.tracking.record import LONGEST_NAME, MODEL, Dataset, Record, model_uri

READY = 2  # MLflow's LoggedModelStatus


def new_id() -> str:
    """Ids that rise with time share their index pages, so a commit has far fewer to write."""
    return f"{int(time.time()):08x}{secrets.token_hex(12)}"


class RowWriter:
    """Writes the rows of one experiment. The caller holds a transaction."""

    def __init__(self, connection: sqlite3.Connection, experiment: int) -> None:
        self._db, self._experiment = connection, experiment

    def run(self, run_id: str, record: Record, artifact_uri: str, parent: str | None) -> None:
        self._db.execute(
            "INSERT INTO runs (run_uuid, experiment_id, artifact_uri, name, status, start_time, "
            "end_time, source_type, source_name, entry_point_name, user_id, source_version, "
            "lifecycle_stage) VALUES (?, ?, ?, ?, ?, ?, ?, 'UNKNOWN', '', '', 'unknown', '', "
            "'active')",
            (
                *(run_id, self._experiment, artifact_uri, record.name[:LONGEST_NAME]),
                *(record.status, record.start_time, record.end_time),
            ),
        )
        self._insert("params (run_uuid, key, value)", [run_id], record.text_params())
        self.tags(run_id, record.text_tags(parent))
        self.metrics(run_id, record.points(), record.end_time)
        if record.dataset:
            self._link(("DATASET", self._dataset(record.dataset)), ("RUN", run_id))

    def tags(self, run_id: str, pairs: Iterable[tuple[str, str]]) -> None:
        statement = "INSERT OR REPLACE INTO tags (run_uuid, key, value) VALUES (?, ?, ?)"
        self._db.executemany(statement, [(run_id, *pair) for pair in pairs])

    def metrics(self, run_id: str, points: list[tuple[str, int, float]], when: int) -> None:
        latest = {point[0]: point for point in points}.values()
        for table, rows in (("metrics", points), ("latest_metrics", latest)):
            columns = "(run_uuid, timestamp, is_nan, key, step, value)"
            self._insert(f"{table} {columns}", [run_id, when, 0], rows)

    def model(self, run_id: str, record: Record, artifact_uri: str) -> None:
        model_id, when = f"m-{new_id()}", record.end_time
        self._insert(
            "logged_models (model_id, experiment_id, source_run_id, name, artifact_location, "
            "creation_timestamp_ms, last_updated_timestamp_ms, status, lifecycle_stage)",
            [model_id, self._experiment, run_id],
            [(record.model_name, artifact_uri, when, when, READY, "active")],
        )
        self._insert(
            "logged_model_metrics (model_id, experiment_id, run_id, metric_timestamp_ms, "
            "metric_name, metric_step, metric_value)",
            [model_id, self._experiment, run_id, when],
            record.points(),
        )
        self._link(("RUN_OUTPUT", run_id), ("MODEL_OUTPUT", model_id))
        self.tags(run_id, [(MODEL, model_uri(run_id))])

    def _dataset(self, dataset: Dataset) -> str:
        key = [self._experiment, dataset.name, dataset.digest]
        query = "SELECT dataset_uuid FROM datasets WHERE (experiment_id, name, digest) = (?, ?, ?)"
        if found := self._db.execute(query, key).fetchone():
            return found[0]
        columns = "(experiment_id, name, digest, dataset_uuid, dataset_source_type, dataset_source)"
        self._insert(f"datasets {columns}", key, [(new := new_id(), *dataset.source())])
        return new

    def _link(self, source: tuple[str, str], destination: tuple[str, str]) -> None:
        columns = "(input_uuid, source_type, source_id, destination_type, destination_id)"
        self._insert(f"inputs {columns}", [new_id()], [(*source, *destination)])

    def _insert(self, into: str, shared: list[Any], rows: Iterable[tuple[Any, ...]]) -> None:
        """Each row starts with the `shared` values."""
        marks = "?" + ", ?" * into.count(",")
        self._db.executemany(f"INSERT INTO {into} VALUES ({marks})", [(*shared, *r) for r in rows])
