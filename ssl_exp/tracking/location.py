"""Which store a command means."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlparse

from ssl_exp.errors import InputError

SQLITE = "sqlite:///"
DATABASES = ("sqlite", "postgresql", "mysql", "mssql")
LOCAL_FOLDER = "mlruns"
ARTIFACTS = "artifacts"


@dataclass(frozen=True)
class Location:
    """A store and an experiment. `database` is the file behind `uri`, if that is a SQLite store."""

    uri: str
    experiment: str
    database: Path | None

    @property
    def folder(self) -> Path:
        """Where local files go: artifacts and studies."""
        return self.database.parent if self.database else Path(LOCAL_FOLDER).resolve()

    @property
    def is_server(self) -> bool:
        return self.uri.partition(":")[0].partition("+")[0] not in DATABASES

    @property
    def without_login(self) -> str:
        """The address as a link: a browser asks for the name and password itself."""
        return re.sub(r"://\S*@", "://", self.uri)

    def __str__(self) -> str:
        return str(self.database or without_password(self.uri))


def without_password(text: str) -> str:
    """Masks the secrets of any URI in `text`. A path, such as C:\\ann@corp, has none."""
    text = re.sub(r"(://[^\s:/]*|tracking\.uri=\W?\w[^\s:/]+(?!://)):\S+@", r"\1:***@", text)
    secret = r"((?:[?&;]|%3B)\w*(?:password|passwd|pwd|token|secret)(?:=|%3D))[^&;\s]*"
    return re.sub(r"://\S+", lambda uri: re.sub(secret, r"\1***", uri[0], flags=re.I), text)


def local_path(uri: str) -> Path | None:
    """The path that an artifact URI names, unless it is on another machine."""
    from urllib.request import url2pathname

    if uri.startswith("file:"):
        return Path(url2pathname(urlparse(uri).path))
    return Path(uri) if Path(uri).is_absolute() else None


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
        shown = re.sub(r"(?<=\w\w):[^/\\]\S*@", ":***@", uri)  # a mistyped server's password
        raise InputError(
            f"The tracking URI {shown} is no database or server, and MLflow does not keep runs in "
            "a plain folder. Give a database, such as mlruns/mlflow.db, or an http:// address."
        )
    database = database.expanduser().resolve()
    return Location(sqlite_uri(database), experiment, database)
