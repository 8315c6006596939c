"""A run as it is stored, and the names of this package's tags."""

import json
import math
import re
import time
from dataclasses import dataclass, field
from typing import Any, NamedTuple

KIND = "ssl_exp.kind"
IDENTITY = "ssl_exp.identity"
DATA_HASH = "ssl_exp.data_hash"
CODE_HASH = "ssl_exp.code_hash"
PACKAGE_HASH = "ssl_exp.package_hash"
VERSION = "ssl_exp.version"
OVERRIDES = "ssl_exp.overrides"
ERROR = "ssl_exp.error"
SILHOUETTE = "ssl_exp.silhouette"
MODEL = "ssl_exp.model"
NOTE = "mlflow.note.content"
PARENT = "mlflow.parentRunId"
NAME = "mlflow.runName"
SOURCE = "mlflow.source.name"

#: MLflow's limits.
LONGEST_VALUE = 6000
LONGEST_NAME = 250

MODEL_FOLDER = "model"
CONFIG_FILE = "config.yaml"


def model_uri(run_id: str) -> str:
    return f"runs:/{run_id}/{MODEL_FOLDER}"


class Dataset(NamedTuple):
    """What MLflow's Dataset column shows. `path` is None unless the table came from a file."""

    name: str
    digest: str
    path: str | None = None

    def source(self) -> tuple[str, str]:
        """The type of MLflow's dataset source, and its JSON."""
        if self.path is None:
            return "code", json.dumps({"tags": {SOURCE: self.name}})
        return "local", json.dumps({"uri": self.path})


@dataclass
class Record:
    """A whole run, ready to be written.

    `files` become its artifacts, by relative path. `model` has the files of its model, if any.
    """

    name: str
    params: dict[str, Any] = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)
    series: dict[str, list[tuple[int, float]]] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    children: list["Record"] = field(default_factory=list)
    status: str = "FINISHED"
    end_time: int = field(default_factory=lambda: int(time.time() * 1000))
    dataset: Dataset | None = None
    model: dict[str, bytes] = field(default_factory=dict)

    @property
    def start_time(self) -> int:
        return self.end_time - int(1000 * self.metrics.get("seconds", 0))

    @property
    def model_name(self) -> str:
        """Such as `l2tsvm-svm`, without the characters that MLflow forbids."""
        method, classifier = (self.params.get(key, "none") for key in ("ssl_method", "classifier"))
        return re.sub(r"[^\w-]", "_", f"{method}-{classifier}")

    def artifacts(self) -> dict[str, bytes]:
        return self.files | {f"{MODEL_FOLDER}/{name}": file for name, file in self.model.items()}

    def text_params(self) -> list[tuple[str, str]]:
        return [(name, str(value)[:LONGEST_VALUE]) for name, value in self.params.items()]

    def text_tags(self, parent: str | None) -> list[tuple[str, str]]:
        tags = self.tags | {NAME: self.name[:LONGEST_NAME]} | ({PARENT: parent} if parent else {})
        return [(name, value[:LONGEST_VALUE]) for name, value in tags.items()]

    def points(self) -> list[tuple[str, int, float]]:
        """The name, step and value of each metric that is defined; a series by rising step."""
        points = [(name, 0, value) for name, value in self.metrics.items()]
        points += [(name, *point) for name, line in self.series.items() for point in sorted(line)]
        return [(name, step, float(value)) for name, step, value in points if math.isfinite(value)]


class Stored(NamedTuple):
    """A finished run."""

    run_id: str
    metrics: dict[str, float]
    model: str | None
