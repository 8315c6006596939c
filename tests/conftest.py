import os
from pathlib import Path

import pytest

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ.pop("MLFLOW_TRACKING_URI", None)


@pytest.fixture(scope="session")
def data_file():
    """Find a public data file in SSL_EXP_DATA, or skip the test."""
    folder = Path(os.environ.get("SSL_EXP_DATA", "")).resolve()

    def find(name):
        if not (folder / name).is_file():
            pytest.skip(f"{name} is not in the folder that SSL_EXP_DATA names")
        return folder / name

    return find
