"""The training and the test rows, encoded by what the training rows show."""

from dataclasses import dataclass

from sklearn.base import BaseEstimator

from ssl_exp.arrays import Rows
from ssl_exp.data.table import Table, fit_encoder, raw_rows
from ssl_exp.encoding.matrix import Matrix
from ssl_exp.memo import shared
from ssl_exp.settings import Settings


@dataclass(frozen=True)
class Encoded:
    encoder: BaseEstimator
    train: Matrix
    test: Matrix


@shared
def encode(table: Table, train: Rows, test: Rows, settings: Settings) -> Encoded:
    encoder, matrix = fit_encoder(table, train, settings)
    X_test = encoder.transform(raw_rows(table, test)) if len(test) else matrix.X[:0]
    return Encoded(encoder, matrix, Matrix(X_test))
