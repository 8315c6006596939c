"""MLflow's UI as a child process on loopback."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ssl_exp.errors import InputError
from ssl_exp.tracking.client import MLFLOW_DEFAULTS
from ssl_exp.tracking.location import ARTIFACTS, Location

HOST = "127.0.0.1"
USUAL_PORT = 5000


def free_port(wanted: int | None) -> int:
    for port in [USUAL_PORT, 0] if wanted is None else [wanted]:
        with suppress(OSError, OverflowError), socket.create_server((HOST, port)) as probe:
            return probe.getsockname()[1]
    raise InputError(f"Port {wanted} is not free. Choose another with port=<number>.")


@contextmanager
def serve(location: Location, port: int) -> Iterator[subprocess.Popen[bytes]]:
    """The server, once it answers. One worker and no job runner: a sixth of the usual memory."""
    command = [sys.executable, "-m", "mlflow", "server", "--host", HOST, "--port", str(port)]
    command += ["--default-artifact-root", (location.folder / ARTIFACTS).as_uri(), "--workers", "1"]
    command += ["--no-serve-artifacts", "--uvicorn-opts", "--log-level warning"]
    environment = MLFLOW_DEFAULTS | dict(os.environ)
    environment |= {
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        # Not an argument, because other users can read those, and the URI may hold a password.
        "MLFLOW_BACKEND_STORE_URI": location.uri,
    }
    server = subprocess.Popen(
        command, env=environment, stdout=subprocess.DEVNULL, start_new_session=True
    )
    try:
        while not _answers(port):
            if server.poll() is not None:
                raise InputError("The MLflow UI did not start; its own message is above.")
            time.sleep(0.1)
        yield server
    finally:
        if sys.platform == "win32":
            server.terminate()
        else:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGTERM)
        server.wait()


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
