"""A predictor as an MLflow model: saved with skops, and opened without running what it names."""

import inspect
import io
import json
import os
import pkgutil
import tempfile
import warnings
import zipfile
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import skops.io
from sklearn.base import BaseEstimator

from ssl_exp import __version__
from ssl_exp.cells.names import unique_names
from ssl_exp.errors import InputError
from ssl_exp.learning.predictor import Predictor

#: Raised only with a change that older releases cannot read. Every earlier format stays readable.
FORMAT = 1
MOVED = {
    "ssl_exp.data.encoder.TableEncoder": "ssl_exp.encoding.table.TableEncoder",
    "ssl_exp.data.libsvm.SparseEncoder": "ssl_exp.encoding.sparse.SparseEncoder",
    "ssl_exp.data.unit_range.UnitRangeEncoder": "ssl_exp.encoding.unit_range.UnitRangeEncoder",
    "ssl_exp.methods.auto.pooling.Pool": "ssl_exp.learning.calibration.Pool",
}
PARTS = "model.skops"
TRUST_VARIABLE = "SSL_EXP_TRUSTED_TYPES"
PLAIN_DATA = ("numpy.dtype", "scipy.sparse._csr.csr_array", "scipy.sparse._csr.csr_matrix")
#: What loading a model imports, beside this package.
REQUIREMENTS = (
    "cachetools",
    "mlflow",
    "numpy",
    "pandas",
    "pyarrow",
    "scikit-learn",
    "scipy",
    "skops",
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


def save_predictor(folder: Path, predictor: Predictor) -> bool:
    """Write an MLflow model into `folder`; False, with a warning, if skops cannot save it."""
    import mlflow.pyfunc
    from mlflow.models import Model

    parts = {"format": FORMAT, "version": __version__, **vars(predictor)}
    with tempfile.TemporaryDirectory() as name:
        data, loader, code = (Path(name, f) for f in (PARTS, "ssl_exp_model.py", "ssl_exp.zip"))
        try:
            skops.io.dump(parts, data, compression=zipfile.ZIP_DEFLATED, compresslevel=1)
        except Exception as error:  # a user's own classifier may hold anything
            kind = type(predictor.classifier).__name__
            warnings.warn(f"No model is stored: skops cannot save {kind} ({error}).", stacklevel=2)
            return False
        loader.write_text(LOADER)
        with zipfile.ZipFile(code, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for source in sorted(PACKAGE.rglob("*.py")):
                archive.write(source, source.relative_to(PACKAGE.parent))
        mlflow.pyfunc.save_model(
            str(folder),
            loader_module=loader.stem,
            data_path=str(data),
            code_paths=[str(loader), str(code)],
            mlflow_model=Model(signature=_signature(predictor)),
            pip_requirements=[f"{name}=={version(name)}" for name in REQUIREMENTS],
        )
    return True


def _with_present_names(path: Path) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(path) as stored, zipfile.ZipFile(content, "w") as renamed:
        for name in stored.namelist():
            member = stored.read(name)
            if name == "schema.json":
                member = json.dumps(json.loads(member, object_hook=_renamed)).encode()
            renamed.writestr(name, member)
    return content.getvalue()


def _renamed(node: dict[str, Any]) -> dict[str, Any]:
    if moved := MOVED.get(f"{node.get('__module__')}.{node.get('__class__')}"):
        node["__module__"], _, node["__class__"] = moved.rpartition(".")
    return node


def load_predictor(path: Path) -> Predictor:
    try:
        content = _with_present_names(path)
        named = skops.io.get_untrusted_types(data=content)
    except (OSError, KeyError, ValueError, TypeError, zipfile.BadZipFile) as error:
        raise InputError(f"The model's file {path.name} is damaged: {error}") from error
    allowed = os.environ.get(TRUST_VARIABLE, "").split(",")
    if foreign := [name for name in named if name not in allowed and not _is_own_class(name)]:
        raise InputError(
            "The model holds code that is not part of ssl_exp or scikit-learn. If you trust it, "
            f"set {TRUST_VARIABLE}={','.join(foreign)}"
        )
    parts = skops.io.loads(content, trusted=named)
    if parts["format"] > FORMAT:
        raise InputError(f"The model needs ssl_exp {parts['version']}; this is {__version__}.")
    return Predictor(parts["encoder"], parts["classifier"], tuple(parts["classes"]), parts["curve"])


def _load_pyfunc(path: str) -> Predictor:
    return load_predictor(Path(path))


def _is_own_class(name: str) -> bool:
    """Classes only, and by their true module: what a module merely imports is not trusted."""
    own = ("ssl_exp.", "sklearn.", "_loss.")  # scikit-learn's compiled losses call themselves so
    if not name.startswith(own):
        return name in PLAIN_DATA
    try:
        found = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError):
        return False
    return inspect.isclass(found) and f"{found.__module__}.".startswith(own)


def _signature(predictor: Predictor) -> Any:
    """Columns are of any type, since a raw frame may hold 7, 7.0, "007" or "?" in one of them."""
    from mlflow.models import ModelSignature
    from mlflow.types.schema import AnyType, ColSpec, Schema, TensorSpec

    outputs = Schema([ColSpec("string", "predicted_label"), ColSpec("double", "confidence")])
    if not hasattr(predictor.encoder, "feature_names_in_"):
        return ModelSignature(Schema([TensorSpec(np.dtype("float64"), (-1, -1))]), outputs)
    columns = [
        ColSpec(AnyType(), name, required=len(spellings) == 1)  # type: ignore[arg-type]
        for spellings in _spellings(predictor.encoder)
        for name in spellings
    ]
    return ModelSignature(Schema(columns), outputs)  # type: ignore[arg-type]


def _spellings(encoder: BaseEstimator) -> list[list[str | int]]:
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
