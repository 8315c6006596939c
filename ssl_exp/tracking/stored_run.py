"""One run, read back by its id from whichever experiment has it."""

import re
import tempfile
from dataclasses import dataclass

import yaml

from ssl_exp.errors import InputError
from ssl_exp.settings import Settings
from ssl_exp.tracking.artifacts import ADVICE, fetch, require_store
from ssl_exp.tracking.client import connect, guarded
from ssl_exp.tracking.location import Location
from ssl_exp.tracking.record import CONFIG_FILE


@dataclass(frozen=True)
class StoredRun:
    run_id: str
    experiment: str
    params: dict[str, str]
    metrics: dict[str, float]
    tags: dict[str, str]


def read_run(location: Location, run_id: str) -> StoredRun:
    if not re.fullmatch("[0-9a-f]{32}", run_id):
        raise InputError(f"{run_id!r} is no run id, which has 32 characters. task=ui shows them.")
    require_store(location)
    with guarded(location):
        from mlflow.exceptions import MlflowException

        client = connect(location)
        try:
            run = client.get_run(run_id)
        except MlflowException as error:
            if error.error_code != "RESOURCE_DOES_NOT_EXIST":
                raise
            raise InputError(f"There is no run {run_id} in {location}. {ADVICE}") from None
        experiment = client.get_experiment(run.info.experiment_id).name
    return StoredRun(run_id, experiment, run.data.params, run.data.metrics, run.data.tags)


def read_config(location: Location, run_id: str) -> Settings:
    with guarded(location), tempfile.TemporaryDirectory() as scratch:
        return yaml.safe_load(
            fetch(location, f"runs:/{run_id}/{CONFIG_FILE}", scratch).read_bytes()
        )
