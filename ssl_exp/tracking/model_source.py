"""From what a user types after `model=` to the predictor."""

import re
import tempfile
from pathlib import Path
from typing import Any

from ssl_exp.errors import InputError, first_line
from ssl_exp.learning.predictor import Predictor
from ssl_exp.tracking.location import locate_store, without_password
from ssl_exp.tracking.model import load_predictor


def fetch_predictor(model: str, tracking: dict[str, Any]) -> Predictor:
    """`model` is a run id, an MLflow model URI or a folder. No code that it carries is run."""
    uri = f"runs:/{model}/model" if re.fullmatch("[0-9a-f]{32}", model) else model
    with tempfile.TemporaryDirectory() as scratch:
        if re.match(r"[\w+-]{2,}:/", uri):
            folder = _download(uri, tracking, scratch)
        elif not (folder := Path(uri).expanduser()).is_dir():
            raise InputError(f"model={model} is no run id, model URI or folder.")
        return load_predictor(folder)


def _download(uri: str, tracking: dict[str, Any], scratch: str) -> Path:
    from mlflow.artifacts import download_artifacts
    from mlflow.exceptions import MlflowException

    location = locate_store(tracking)
    advice = "Run the command where the model was made, or name its store with tracking.uri."
    in_store = uri.startswith(("runs:", "models:"))
    if in_store and location.database is not None and not location.database.is_file():
        raise InputError(f"There is no store {location}. {advice}")
    store = {"tracking_uri": location.uri, "registry_uri": location.uri} if in_store else {}
    try:
        return Path(download_artifacts(artifact_uri=uri, dst_path=scratch, **store))
    except (MlflowException, OSError) as error:
        reason = first_line(error).rstrip(".")
        message = f"The model {uri} cannot be fetched: {reason}. {advice}"
        raise InputError(without_password(message)) from error
