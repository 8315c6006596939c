"""From what a user types after `model=` to the predictor."""

import re
import tempfile
from pathlib import Path
from typing import Any

from ssl_exp.errors import InputError
from ssl_exp.learning.predictor import Predictor
from ssl_exp.tracking.artifacts import fetch
from ssl_exp.tracking.location import locate_store, without_password
from ssl_exp.tracking.model import holds_model, load_predictor
from ssl_exp.tracking.record import model_uri


def fetch_predictor(model: str, tracking: dict[str, Any]) -> Predictor:
    """`model` is a run id, an MLflow model URI or a folder. No code that it carries is run."""
    run = re.fullmatch("(?:runs:/)?([0-9a-f]{32})", model)
    uri = model_uri(run[1]) if run else model
    with tempfile.TemporaryDirectory() as scratch:
        if re.match(r"[\w+-]{2,}:/", uri):
            folder = fetch(locate_store(tracking), uri, scratch)
        elif not (folder := Path(uri).expanduser()).is_dir():
            raise InputError(f"model={model} is no run id, model URI or folder.")
        if not holds_model(folder):
            raise InputError(
                f"{without_password(uri)} holds no model that ssl_exp saved. The runs of a sweep "
                "store none: task=repeat run=<run id> runs one alone, and stores its model."
            )
        return load_predictor(folder)
