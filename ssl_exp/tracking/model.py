"""A predictor as the files of an MLflow model. MLflow itself is too slow to import for this."""

import functools
import io
import json
import platform
import uuid
import warnings
import zipfile
import zlib
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ssl_exp.cells.names import unique_names
from ssl_exp.encoding.custom import base_of
from ssl_exp.errors import InputError
from ssl_exp.learning.predictor import Predictor
from ssl_exp.tracking import format_1, format_2

DATA, FORMAT_1_DATA = "data/predictor.zip", "data/model.skops"
#: What loading a model imports, beside this package. An object names more in `model_requirements`.
REQUIREMENTS = (
    "cachetools",
    "mlflow",
    "numpy",
    "pandas",
    "pyarrow",
    "scikit-learn",
    "scipy",
    "threadpoolctl",
    "xxhash",
)
PACKAGE = Path(__file__).resolve().parents[1]
LOADER = '''"""Opens the model with the installed ssl_exp, or else with the copy beside it."""

import sys
from importlib.util import find_spec
from pathlib import Path

if find_spec("ssl_exp") is None:
    sys.path.append(str(Path(__file__).with_name("ssl_exp.zip")))

from ssl_exp.tracking.model import _load_pyfunc
'''


def model_files(predictor: Predictor) -> dict[str, bytes]:
    """The model's files by relative path; none, with a warning, if it cannot be saved."""
    import yaml

    try:
        data, objects = format_2.dumps(predictor)
    except Exception as error:  # a user's own classifier may hold anything
        kind = type(predictor.classifier).__name__
        warnings.warn(f"No model is stored: {kind} cannot be saved ({error}).", stacklevel=2)
        return {}
    needed = {name for each in objects for name in getattr(each, "model_requirements", ())}
    versions = {name: version(name) for name in sorted({*REQUIREMENTS, *needed})}
    pins = [f"{name}=={number}" for name, number in versions.items()]
    python = platform.python_version()
    flavor = {
        "loader_module": "ssl_exp_model",
        "code": "code",
        "data": DATA,
        "env": {"conda": "conda.yaml", "virtualenv": "python_env.yaml"},
        "python_version": python,
    }
    documents = {
        "MLmodel": {
            "flavors": {"python_function": flavor},
            "mlflow_version": versions["mlflow"],
            "model_uuid": uuid.uuid4().hex,
            "signature": _signature(base_of(predictor.encoder)),
            "utc_time_created": str(datetime.now(UTC).replace(tzinfo=None)),
        },
        "conda.yaml": {
            "name": "mlflow-env",
            "channels": ["conda-forge"],
            "dependencies": [f"python={python}", "pip", {"pip": pins}],
        },
        "python_env.yaml": {
            "python": python,
            "build_dependencies": ["pip", "setuptools", "wheel"],
            "dependencies": ["-r requirements.txt"],
        },
    }
    return {name: yaml.safe_dump(content).encode() for name, content in documents.items()} | {
        "requirements.txt": "\n".join(pins).encode(),
        "code/ssl_exp_model.py": LOADER.encode(),
        "code/ssl_exp.zip": _zipped_package(),
        DATA: data,
    }


def holds_model(folder: Path) -> bool:
    return (folder / DATA).is_file() or (folder / FORMAT_1_DATA).is_file()


def load_predictor(folder: Path) -> Predictor:
    """The predictor in a model's folder. No code that the model carries is run."""
    is_old = (folder / FORMAT_1_DATA).is_file() and not (folder / DATA).is_file()
    try:
        return format_1.load(folder / FORMAT_1_DATA) if is_old else format_2.load(folder / DATA)
    except InputError:
        raise
    except (OSError, LookupError, ValueError, TypeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"The model is damaged: {error}") from error


def _load_pyfunc(path: str) -> Predictor:
    """Every stored model imports this name, and MLflow calls it with the path of the data."""
    return load_predictor(Path(path).parents[1])


@functools.cache
def _zipped_package() -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(
        content, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
    ) as archive:
        for source in sorted(PACKAGE.rglob("*.py")):
            archive.write(source, source.relative_to(PACKAGE.parent))
    return content.getvalue()


def _signature(encoder: Any) -> dict[str, str]:
    """Columns are of any type, since a raw frame may hold 7, 7.0, "007" or "?" in one of them."""
    inputs: list[dict[str, Any]]
    if hasattr(encoder, "feature_names_in_"):
        inputs = [
            {"type": "any", "name": name, "required": len(spellings) == 1}
            for spellings in _spellings(encoder)
            for name in spellings
        ]
    else:
        inputs = [{"type": "tensor", "tensor-spec": {"dtype": "float64", "shape": [-1, -1]}}]
    outputs = [
        {"type": "string", "name": "predicted_label", "required": True},
        {"type": "double", "name": "confidence", "required": True},
    ]
    return {"inputs": json.dumps(inputs), "outputs": json.dumps(outputs)}


def _spellings(encoder: Any) -> list[list[str | int]]:
    """The names that each column may have in a raw frame. MLflow passes on no others."""
    header = getattr(encoder, "header", None) or []
    if getattr(encoder, "target_position", None) is not None:
        return [[int(position), position] for position in header]
    typed = dict(zip(unique_names(header), header, strict=True))
    spellings: list[list[str | int]] = []
    for name in map(str, encoder.feature_names_in_):
        padded = (
            [typed[name]] if name != typed.get(name, name) and name == typed[name].strip() else []
        )
        as_number = [int(name)] if name.isdecimal() else []
        spellings.append([name, *padded, *as_number])
    return spellings
