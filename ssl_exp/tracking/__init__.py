"""The only code that knows MLflow. It imports MLflow late, and only where it is needed."""

import os

os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "WARNING")
os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
# With MLflow's seven retries, a mistyped address takes minutes to report.
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "3")
