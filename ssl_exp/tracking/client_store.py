"""Any store that MLflow's client reaches, such as a tracking server."""

import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ssl_exp.memo import fingerprint
from ssl_exp.tracking.client import StoreError, connect
from ssl_exp.tracking.location import ARTIFACTS, Location
from ssl_exp.tracking.record import (
    IDENTITY,
    MODEL,
    MODEL_FOLDER,
    PARENT,
    Record,
    Stored,
    model_uri,
)
from ssl_exp.tracking.sqlite_file import BESIDE_DATABASE
from ssl_exp.tracking.store import DeletedExperiment, NoSuchExperiment, Store, write_files

if TYPE_CHECKING:
    import pandas as pd
    from mlflow.entities import Metric, Run

#: MLflow's column holds 200 characters, of which a run's own folders take 43.
LONGEST_ARTIFACT_ROOT = 157


class ClientStore(Store):
    """A run takes several requests and is FINISHED by the last, so a kill can leave one RUNNING.

    The next write of that identity completes it in place.
    """

    def __init__(self, location: Location, create: bool) -> None:
        from filelock import FileLock
        from platformdirs import user_cache_path

        super().__init__(location)
        # Commands on this machine take turns, so that none takes another's run for a leftover.
        self._turn = FileLock(user_cache_path("ssl_exp") / "locks" / fingerprint(location.uri))
        with self.guarded(), self._turn:
            self.client = connect(location)
            experiment = self.client.get_experiment_by_name(location.experiment)
            if experiment is None and not create:
                raise NoSuchExperiment(location)
            if experiment is not None and experiment.lifecycle_stage != "active":
                raise DeletedExperiment(location)
            root = experiment.artifact_location if experiment else self._local_root()
            if not location.is_server:
                self._check_artifact_root(root)
            self.experiment_id = experiment.experiment_id if experiment else self._create()

    def finished(self, identities: Collection[str]) -> dict[str, Stored]:
        wanted = set(identities)
        which = f"= '{min(wanted)}'" if len(wanted) == 1 else "LIKE '%'"
        with self.guarded():
            return {
                identity: Stored(run.info.run_id, run.data.metrics, run.data.tags.get(MODEL))
                for run in self._search(
                    f"attributes.status = 'FINISHED' AND tags.`{IDENTITY}` {which}"
                )
                if (identity := run.data.tags[IDENTITY]) in wanted
            }

    def write(self, records: list[Record], again: bool = False) -> list[str]:
        with self.guarded(), self._turn:
            return [self._write_once(record, again) for record in records]

    def add_metrics(
        self,
        metrics_by_run_id: dict[str, dict[str, float]],
        tags_by_run_id: dict[str, dict[str, str]] | None = None,
    ) -> None:
        with self.guarded():
            # First, so that no metric is ever seen without its tags.
            for run_id, tags in (tags_by_run_id or {}).items():
                for name, value in tags.items():
                    self.client.set_tag(run_id, name, value)
            for run_id, metrics in metrics_by_run_id.items():
                present = self.client.get_run(run_id).data.metrics
                new = Record("", metrics={k: v for k, v in metrics.items() if k not in present})
                self.client.log_batch(run_id, _metrics(new))

    def results(self) -> "pd.DataFrame":
        import pandas as pd

        with self.guarded():
            rows = [
                {name: getattr(run.info, name) for name in ("run_id", "status", "start_time")}
                | {
                    f"{part}.{name}": value
                    for part in ("params", "metrics", "tags")
                    for name, value in getattr(run.data, part).items()
                }
                for run in self._search("")
            ]
        return pd.DataFrame(rows, columns=None if rows else ["run_id", "status", "start_time"])

    def series(self, name: str) -> "pd.DataFrame":
        import pandas as pd

        with self.guarded():
            points = [
                (run.info.run_id, point.step, point.value)
                for run in self._search(f"metrics.`{name}` > -1e300")
                for point in self.client.get_metric_history(run.info.run_id, name)
            ]
        return pd.DataFrame(points, columns=["run_id", "step", "value"]).drop_duplicates()

    def _local_root(self) -> str:
        return (self.location.folder / ARTIFACTS).as_uri()

    def _check_artifact_root(self, root: str) -> None:
        if root.startswith("mlflow-artifacts:"):
            raise StoreError(
                f"{self.location} is the database of an MLflow server, which keeps the files of "
                f"the experiment {self.location.experiment!r} itself. Use that server: "
                "tracking.uri=http://HOST:PORT."
            )
        if self.location.database is None and len(root) > LONGEST_ARTIFACT_ROOT:
            raise StoreError(
                f"The path of the runs' files is too long for {self.location}: {root} has "
                f"{len(root)} characters, and {LONGEST_ARTIFACT_ROOT} fit. Work in a folder with a "
                "shorter path."
            )

    def _create(self) -> str:
        root = None if self.location.is_server else self._local_root()
        tags = {BESIDE_DATABASE: "true"} if self.location.database else None
        return self.client.create_experiment(self.location.experiment, root, tags)

    def _search(self, condition: str) -> Iterator["Run"]:
        token = None
        while True:
            page = self.client.search_runs(
                [self.experiment_id], condition, order_by=["attributes.end_time"], page_token=token
            )
            yield from page
            if not (token := page.token):
                return

    def _write_once(self, record: Record, again: bool) -> str:
        identity = record.tags.get(IDENTITY)
        same = self._search(f"tags.`{IDENTITY}` = '{identity}'") if identity else ()
        by_status = {run.info.status: run for run in same}
        if (finished := by_status.get("FINISHED")) and not again:
            if record.model and MODEL not in finished.data.tags:
                self._add_files(finished.info.run_id, record)
            return finished.info.run_id
        if "RUNNING" not in by_status:
            return self._write(record)
        leftover = by_status["RUNNING"].info.run_id
        for child in list(self._search(f"tags.`{PARENT}` = '{leftover}'")):
            self.client.set_terminated(child.info.run_id, "KILLED")
            self.client.delete_run(child.info.run_id)
        return self._write(record, run_id=leftover)

    def _write(self, record: Record, run_id: str | None = None, parent: str | None = None) -> str:
        from mlflow.entities import Dataset, DatasetInput, Param

        if run_id is None:
            tags = dict(record.text_tags(parent))
            run_id = self.client.create_run(self.experiment_id, record.start_time, tags).info.run_id
        params = [Param(*pair) for pair in record.text_params()]
        self.client.log_batch(run_id, _metrics(record), params)
        if dataset := record.dataset:
            described = Dataset(dataset.name, dataset.digest, *dataset.source())
            self.client.log_inputs(run_id, [DatasetInput(described)])
        self._add_files(run_id, record)
        for child in record.children:
            self._write(child, parent=run_id)
        self.client.set_terminated(run_id, record.status, record.end_time)
        return run_id

    def _add_files(self, run_id: str, record: Record) -> None:
        if files := record.artifacts():
            with tempfile.TemporaryDirectory() as folder:
                write_files(Path(folder), files)
                self.client.log_artifacts(run_id, folder)
                if record.model:
                    self._list_model(run_id, record, Path(folder, MODEL_FOLDER))
                    self.client.set_tag(run_id, MODEL, model_uri(run_id))

    def _list_model(self, run_id: str, record: Record, folder: Path) -> None:
        """Under Models. MLflow chooses where such a model's files are, so they are stored twice."""
        from mlflow.entities import LoggedModelOutput
        from mlflow.exceptions import MlflowException

        try:
            model = self.client.create_logged_model(self.experiment_id, record.model_name, run_id)
        except MlflowException as error:
            if error.error_code == "ENDPOINT_NOT_FOUND":  # a server of MLflow 2 has no such page
                return
            raise
        self.client.log_model_artifacts(model.model_id, str(folder))
        self.client.log_outputs(run_id, [LoggedModelOutput(model.model_id, 0)])
        self.client.log_batch(run_id, _metrics(record, model.model_id))
        self.client.finalize_logged_model(model.model_id, "READY")


def _metrics(record: Record, model_id: str | None = None) -> list["Metric"]:
    from mlflow.entities import Metric

    points = record.points()
    return [Metric(name, value, record.end_time, step, model_id) for name, step, value in points]
