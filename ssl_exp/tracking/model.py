"""A fitted encoder and classifier as an MLflow model."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import skops.io
from sklearn.base import BaseEstimator

from ssl_exp import __version__

TRUSTED = ("ssl_exp.", "sklearn.", "numpy.", "scipy.")


class TableModel:
    def __init__(
        self, encoder: BaseEstimator, classifier: BaseEstimator, classes: list[str]
    ) -> None:
        self.encoder, self.classifier, self.classes = encoder, classifier, classes

    def predict(self, frame: pd.DataFrame, params: Any = None) -> np.ndarray:
        return np.array(self.classes)[self.classifier.predict(self.encoder.transform(frame))]


def save_model(
    folder: Path,
    encoder: BaseEstimator,
    classifier: BaseEstimator,
    classes: tuple[str, ...],
    example: Any,
) -> None:
    """Write an MLflow model into `folder`. `example` is a few rows of the table's features."""
    import mlflow.pyfunc

    parts = folder.with_name("model.skops")
    skops.io.dump({"encoder": encoder, "classifier": classifier, "classes": list(classes)}, parts)
    mlflow.pyfunc.save_model(
        str(folder),
        loader_module=__name__,
        data_path=str(parts),
        pip_requirements=[f"ssl-exp=={__version__}"],
    )
    parts.unlink()


def _load_pyfunc(path: str) -> TableModel:
    trusted = [name for name in skops.io.get_untrusted_types(file=path) if name.startswith(TRUSTED)]
    return TableModel(**skops.io.load(path, trusted=trusted))
