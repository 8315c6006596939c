"""Which store a command means."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from ssl_exp.errors import InputError

SQLITE = "sqlite:///"
LOCAL_FOLDER = "mlruns"


@dataclass(frozen=True)
class Location:
    """`database` is the file behind `uri`, if that is a SQLite store."""

    uri: str
    experiment: str
    database: Path | None

    @property
    def folder(self) -> Path:
        """Where local files go: artifacts and studies."""
        return self.database.parent if self.database else Path(LOCAL_FOLDER).resolve()

    def __str__(self) -> str:
        return str(self.database or without_password(self.uri))


def without_password(text: str) -> str:
    text = re.sub(r":[^\s/:]\S*@", ":***@", text)
    return re.sub(r"(?i)\b(password|pwd|token)=[^&;\s]*", r"\1=***", text)


def sqlite_uri(database: Path) -> str:
    # SQLAlchemy decodes the path, and ends it at a question mark.
    return SQLITE + re.sub(r"[%?]", lambda match: quote(match[0]), database.as_posix())


def locate_store(tracking: dict[str, Any]) -> Location:
    experiment = str(tracking["experiment"] if tracking["experiment"] is not None else "").strip()
    if not experiment:
        raise InputError("tracking.experiment needs a name.")
    uri = str(
        tracking["uri"] or os.environ.get("MLFLOW_TRACKING_URI") or f"{LOCAL_FOLDER}/mlflow.db"
    )
    if uri.startswith(SQLITE):
        database = Path(unquote(uri.removeprefix(SQLITE).partition("?")[0]))
    elif re.match(r"(?!file:)[\w+-]{2,}://|databricks$", uri):
        return Location(uri, experiment, None)
    elif uri.endswith((".db", ".sqlite")) and not uri.startswith("file:"):
        database = Path(uri)
    else:
        raise InputError(
            f"The tracking URI {uri!r} is no database or server, and MLflow does not keep runs in "
            "a plain folder. Give a database, such as mlruns/mlflow.db, or an http:// address."
        )
    database = database.expanduser().resolve()
    return Location(sqlite_uri(database), experiment, database)
