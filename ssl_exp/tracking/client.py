"""MLflow's client: quiet, never migrating a database, and with failures that name their cause."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from ssl_exp.errors import InputError, first_line
from ssl_exp.tracking import sqlite_file
from ssl_exp.tracking.location import Location, without_password
from ssl_exp.tracking.relocation import follow_move

if TYPE_CHECKING:
    from mlflow import MlflowClient

#: These hold while we call MLflow, and for the UI that we start, unless the user has set them.
MLFLOW_DEFAULTS = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_LOGGING_LEVEL": "WARNING",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    # With MLflow's seven retries, a mistyped address takes minutes to report.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "3",
}
#: The links that MLflow prints after each run hold the server's password.
NO_LINKS = {"MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true"}


class StoreError(InputError):
    """The store cannot be read or written."""


@contextmanager
def guarded(location: Location) -> Iterator[None]:
    """Every use of a store. A failing disk, database or server becomes one clear error."""
    before = {name: os.environ.get(name) for name in MLFLOW_DEFAULTS | NO_LINKS}
    os.environ.update({k: v for k, v in MLFLOW_DEFAULTS.items() if before[k] is None} | NO_LINKS)
    try:
        yield
    except ModuleNotFoundError as error:
        raise StoreError(f"The store {location} needs {error.name}: install it.") from error
    except Exception as error:
        family = type(error).__module__.partition(".")[0]
        if not isinstance(error, OSError) and family not in ("sqlite3", "sqlalchemy", "mlflow"):
            raise
        # Not chained, because a traceback would show the password in the library's own message.
        raise StoreError(
            f"The store {location} cannot be used: {cause_of(error)}. The runs in it are kept; "
            "once that is put right, the same command does the rest."
        ) from None
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


def cause_of(error: BaseException) -> str:
    """In the database's own words, if SQLAlchemy and MLflow have wrapped them."""
    inner: BaseException | None = error
    while inner is not None and not hasattr(inner, "orig"):
        inner = inner.__cause__ or inner.__context__
    cause = without_password(first_line(getattr(inner, "orig", None) or error)).rstrip(".")
    return f"{cause} (is the disk full?)" if "disk I/O error" in cause else cause


def connect(location: Location) -> "MlflowClient":
    """To be called, like the client's own methods, within `guarded`."""
    from mlflow import MlflowClient

    if not location.is_server:
        _check_schema(location)
    if location.database is not None:
        with closing(sqlite_file.connect(location.database)) as connection:
            follow_move(connection, location.database)
    return MlflowClient(location.uri, registry_uri=location.uri)


def _check_schema(location: Location) -> None:
    """Left to itself, MLflow would migrate an older database in place."""
    import mlflow.store.db_migrations
    import sqlalchemy
    from alembic.migration import MigrationContext
    from alembic.script import ScriptDirectory

    with sqlalchemy.create_engine(location.uri, poolclass=sqlalchemy.NullPool).connect() as link:
        stored = MigrationContext.configure(link).get_current_revision()
    migrations = ScriptDirectory(mlflow.store.db_migrations.__path__[0])
    if stored in (None, migrations.get_current_head()):
        return
    installed = f"MLflow than the one installed ({mlflow.__version__}), and was left as it is"
    if stored in {migration.revision for migration in migrations.walk_revisions()}:
        raise StoreError(
            f"The store {location} was made by an older {installed}. Back it up and run "
            f"`mlflow db upgrade {without_password(location.uri)}`, or choose another tracking.uri."
        )
    raise StoreError(
        f"The store {location} was made by a newer {installed}. Upgrade MLflow, or choose another "
        "tracking.uri."
    )
