"""From a run id or a model's URI to files on this machine."""

import re
from contextlib import closing
from pathlib import Path

from ssl_exp.errors import InputError
from ssl_exp.tracking import sqlite_file
from ssl_exp.tracking.client import cause_of, connect, guarded
from ssl_exp.tracking.location import ARTIFACTS, Location, local_path, without_password
from ssl_exp.tracking.relocation import follow_move

ADVICE = "Run the command where the run was made, or name its store with tracking.uri."


def fetch(location: Location, uri: str, scratch: str) -> Path:
    """The file or folder, in its place if that is local, else downloaded into `scratch`.

    `runs:/` and `models:/` are resolved here, because MLflow would ask its global store for them.
    """
    with guarded(location):
        if uri.startswith(("runs:", "models:")):
            require_store(location)
        if path := _in_sqlite_store(location, uri):
            return path
        from mlflow.artifacts import download_artifacts
        from mlflow.exceptions import MlflowException

        try:
            source = _storage_of(location, uri)
            return local_path(source) or Path(
                download_artifacts(source, dst_path=scratch, tracking_uri=location.uri)
            )
        except MlflowException as error:
            message = f"{without_password(uri)} cannot be fetched: {cause_of(error)}. {ADVICE}"
            raise InputError(message) from None


def require_store(location: Location) -> None:
    if location.database is not None and not sqlite_file.exists(location.database):
        raise InputError(f"There is no store {location}. {ADVICE}")


def _in_sqlite_store(location: Location, uri: str) -> Path | None:
    """The usual case needs no MLflow, and so works whichever MLflow made the store."""
    if location.database is None or not (run := re.fullmatch(r"runs:/+(\w+)/(.*)", uri)):
        return None
    with closing(sqlite_file.connect(location.database)) as connection:
        if sqlite_file.has_known_schema(connection):
            follow_move(connection, location.database)
        if not connection.execute("SELECT 1 FROM runs WHERE run_uuid = ?", [run[1]]).fetchone():
            raise InputError(f"There is no run {run[1]} in {location}. {ADVICE}")
    path = location.folder / ARTIFACTS / run[1] / ARTIFACTS / run[2]
    return path if path.exists() else None


def _storage_of(location: Location, uri: str) -> str:
    if run := re.fullmatch(r"runs:/+(\w+)/?(.*)", uri):
        return f"{connect(location).get_run(run[1]).info.artifact_uri}/{run[2]}"
    if not uri.startswith("models:"):
        return uri
    if not (parts := re.fullmatch(r"models:/([^/]+?)(?:@([^/@]+)|/([^/]+))?/?", uri)):
        raise InputError(f"{without_password(uri)} is not models:/NAME/VERSION or NAME@ALIAS.")
    client, (name, alias, version) = connect(location), parts.groups()
    if alias:
        version = client.get_model_version_by_alias(name, alias).version
    elif version is None:
        return client.get_logged_model(name).artifact_location
    elif not version.isdecimal():  # "latest", or a stage
        latest = client.get_registered_model(name).latest_versions
        wanted = [v for v in latest if version.lower() in ("latest", v.current_stage.lower())]
        if not wanted:
            raise InputError(f"The model {name} in {location} has no version {version!r}.")
        version = max(int(each.version) for each in wanted)
    return _storage_of(location, client.get_model_version_download_uri(name, str(version)))
