"""The two sets of columns that co-training and co-EM learn from."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from ssl_exp.arrays import UNLABELED, Codes, Features, Mask, Rows
from ssl_exp.errors import InputError, did_you_mean
from ssl_exp.methods.balance import ClassScores
from ssl_exp.methods.columns import variances

Views: TypeAlias = Sequence[Sequence[int | str]] | None


def check_views(views: Any) -> None:
    is_pair = _is_list(views) and len(views) == 2 and all(_is_list(v) and len(v) for v in views)
    if views is not None and not is_pair:
        raise InputError(
            f"views must be two lists of columns, such as [[age, job], [balance]], not {views!r}."
        )


def view_columns(views: Views, X: Features, y: Codes, names: Sequence[str]) -> list[Rows]:
    """The positions of each view's columns."""
    if X.shape[1] < 2:
        raise InputError("X has 1 feature(s), and two views need a column each.")
    if views is None:
        return _dealt(X, y)
    positions = {name: position for position, name in enumerate(names)}
    first, second = (np.unique([_position(c, positions, X.shape[1]) for c in v]) for v in views)
    if len(both := np.intersect1d(first, second)):
        column = names[both[0]] if len(names) else int(both[0])
        raise InputError(f"The column {column!r} is in both views; keep it in one.")
    return [first, second]


def disagreement(scores: Sequence[ClassScores], unlabeled: Mask) -> float:
    """The share of the unlabeled rows, or of all if there are none, on which the views differ."""
    differ = scores[0].argmax(axis=0) != scores[1].argmax(axis=0)
    return float(np.mean(differ[unlabeled] if unlabeled.any() else differ))


def _is_list(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | dict)


def _position(column: Any, positions: dict[str, int], n_columns: int) -> int:
    if isinstance(column, str):
        if not positions:
            raise InputError(f"views names the column {column!r}, but X has no column names.")
        if column not in positions:
            raise InputError(f"views: X has no column {column!r}.{did_you_mean(column, positions)}")
        return positions[column]
    if isinstance(column, bool) or not isinstance(column, Integral):
        raise InputError(f"views holds {column!r}, which is no column name or position.")
    if not 0 <= int(column) < n_columns:
        raise InputError(f"views holds the position {column}; X has 0 to {n_columns - 1}.")
    return int(column)


def _dealt(X: Features, y: Codes) -> list[Rows]:
    """Deal the columns out in turn, most telling first, so that either view can learn alone."""
    counts = np.bincount(y[y != UNLABELED])
    means = ((y == np.arange(len(counts))[:, None]) / counts[:, None]) @ X
    spread = variances(X)
    telling = np.divide(means.var(axis=0), spread, out=-np.ones(len(spread)), where=spread > 1e-24)
    order = np.argsort(-telling, kind="stable")
    to_first = np.isin(np.arange(len(order)) % 4, [0, 3])
    return [np.sort(order[to_first]), np.sort(order[~to_first])]
