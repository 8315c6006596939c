"""The first stages: load the table, split it, hide labels and encode."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone

from ssl_exp.arrays import Features, Rows
from ssl_exp.data.split import Partition, labeling_order, split_rows
from ssl_exp.data.table import Table
from ssl_exp.errors import InputError
from ssl_exp.memo import shared
from ssl_exp.pipeline.components import build
from ssl_exp.pipeline.recipe import Sampling, Settings
from ssl_exp.pipeline.rows import Matrix
from ssl_exp.pipeline.seeds import stage_seed


@dataclass(frozen=True)
class Encoded:
    encoder: BaseEstimator
    train: Matrix
    test: Matrix


def load_table(dataset: Settings) -> Table:
    return build(dataset, seed=0)


@shared
def partition(table: Table, sampling: Sampling) -> Partition:
    splitting, hiding = (
        np.random.default_rng(stage_seed(sampling.seed, s)) for s in ("split", "hide")
    )
    train, test = split_rows(table.codes, sampling.split, splitting)
    order = labeling_order(table, train, sampling.hide, sampling.hide_along, hiding)
    n_classes = len(np.unique(table.codes[train[order]]))
    for part, count in (("training", n_classes), ("test", len(np.unique(table.codes[test])))):
        if count < 2:
            raise InputError(
                f"With dataset.split={sampling.split}, the labeled {part} rows hold only one "
                "class. The table has too few labels, or is sorted by class."
            )
    if sampling.fraction is not None:
        count = max(len(order) - round(sampling.fraction * len(order)), n_classes)
    elif sampling.labels is not None and n_classes <= sampling.labels <= len(order):
        count = sampling.labels
    else:
        raise InputError(
            f"labels must be from {n_classes} (one for each class) to {len(order):,} "
            f"(every label of the training rows), not {sampling.labels}."
        )
    return Partition(train, test, np.sort(order[:count]))


def raw_rows(table: Table, rows: Rows) -> Features:
    features = table.features
    return features.iloc[rows] if isinstance(features, pd.DataFrame) else features[rows]


def fit_encoder(table: Table, rows: Rows) -> tuple[BaseEstimator, Matrix]:
    """The table's encoder fitted on `rows`, and those rows encoded."""
    encoder = clone(table.encoder)
    X = encoder.fit_transform(raw_rows(table, rows))
    return encoder, Matrix(X, tuple(getattr(encoder, "source_columns_", ())))


@shared
def encode(table: Table, train: Rows, test: Rows) -> Encoded:
    encoder, matrix = fit_encoder(table, train)
    return Encoded(encoder, matrix, Matrix(encoder.transform(raw_rows(table, test))))
