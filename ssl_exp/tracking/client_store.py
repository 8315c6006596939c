"""Any store that MLflow's client reaches, such as a tracking server."""

import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock
from platformdirs import user_cache_path

from ssl_exp.memo import fingerprint
from ssl_exp.tracking.location import Location
from ssl_exp.tracking.record import IDENTITY, MODEL, PARENT, Record, Stored
from ssl_exp.tracking.store import DeletedExperiment, NoSuchExperiment, Store, write_files

if TYPE_CHECKING:
    import pandas as pd
    from mlflow.entities import Run


class ClientStore(Store):
    """A run takes several requests and is FINISHED by the last, so a kill can leave one RUNNING.

    The next write of that identity completes it in place.
    """

    def __init__(self, location: Location, create: bool) -> None:
        super().__init__(location)
        # Commands on this machine take turns, so that none takes another's run for a leftover.
        self._turn = FileLock(user_cache_path("ssl_exp") / "locks" / fingerprint(location.uri))
        with self.guarded(), self._turn:
            experiment = self.client.get_experiment_by_name(location.experiment)
            if experiment is None and not create:
                raise NoSuchExperiment(location)
            if experiment is not None and experiment.lifecycle_stage != "active":
                raise DeletedExperiment(location)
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

    def add_files(self, run_id: str, folder: Path, tags: dict[str, str] | None = None) -> None:
        with self.guarded():
            self.client.log_artifacts(run_id, str(folder))
            for name, value in (tags or {}).items():
                self.client.set_tag(run_id, name, value)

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

    def _create(self) -> str:
        on_server = self.location.uri.startswith(("http", "databricks"))
        artifacts = None if on_server else (self.location.folder / "artifacts").as_uri()
        return self.client.create_experiment(self.location.experiment, artifacts)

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
        by_status = {run.info.status: run.info.run_id for run in same}
        if "FINISHED" in by_status and not again:
            return by_status["FINISHED"]
        if leftover := by_status.get("RUNNING"):
            for child in list(self._search(f"tags.`{PARENT}` = '{leftover}'")):
                self.client.set_terminated(child.info.run_id, "KILLED")
                self.client.delete_run(child.info.run_id)
        return self._write(record, run_id=leftover)

    def _write(self, record: Record, run_id: str | None = None, parent: str | None = None) -> str:
        from mlflow.entities import Metric, Param

        if run_id is None:
            tags = dict(record.text_tags(parent))
            run_id = self.client.create_run(self.experiment_id, record.start_time, tags).info.run_id
        self.client.log_batch(
            run_id,
            metrics=[
                Metric(name, value, record.end_time, step) for name, step, value in record.points()
            ],
            params=[Param(*pair) for pair in record.text_params()],
        )
        if record.files:
            with tempfile.TemporaryDirectory() as folder:
                write_files(Path(folder), record.files)
                self.client.log_artifacts(run_id, folder)
        for child in record.children:
            self._write(child, parent=run_id)
        self.client.set_terminated(run_id, record.status, record.end_time)
        return run_id
