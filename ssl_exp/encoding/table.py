"""The encoding of a user's table."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from ssl_exp.arrays import Features, Scores
from ssl_exp.cells.kinds import Reading, read_column
from ssl_exp.cells.names import match_column, name_key
from ssl_exp.encoding.scaling import fit_scale, scale
from ssl_exp.encoding.words import fit_words, weigh_words
from ssl_exp.errors import InputError, did_you_mean

LEVELS_OF_A_COLUMN = 64
#: The one-hot columns of a table hold at most about this many numbers.
ONE_HOT_CELLS = 25_000_000
#: A share of rows below which a blank, or the rare levels together, get no column.
NOTABLE = 0.01
#: The parts of a date beside its place in time, as periods in days.
CYCLES = (365.2425, 7.0, 1.0)


class TableEncoder(TransformerMixin, BaseEstimator):
    """Turn columns of numbers, dates, categories and text into numbers.

    It takes a DataFrame of text as typed, or of what pandas made of it. Columns are found by
    name, and others are ignored. The result is a float64 array, or a CSR matrix if there is text.

    Parameters
    ----------
    readings : dict
        For each column's name, its "kind" ("number", "date", "category" or "text") and how its
        values are spelled ("decimal", "unit", "day_first").
    header : list of str, optional
        All the file's column names as typed, or their positions if it has no header.
    target_position : int, optional
        Only for a file without a header, whose later columns move up if the target is left out.

    Attributes
    ----------
    states_ : dict
        What was learned of each column, in the order of the output.
    source_columns_ : list of str of length n_features_out
        The input column behind each output column.
    """

    def __init__(
        self,
        readings: dict[str, Reading],
        header: list[str] | None = None,
        target_position: int | None = None,
    ) -> None:
        self.readings = readings
        self.header = header
        self.target_position = target_position

    def fit(self, X: pd.DataFrame, y: None = None) -> Self:
        self.feature_names_in_ = np.array(list(self.readings), dtype=object)
        columns = self._read(X)
        kinds = {name: self.readings[name]["kind"] for name in columns}
        levels = _fit_levels({name: columns[name] for name in columns if kinds[name] == "category"})
        fit = {"number": _fit_number, "date": _fit_date, "text": fit_words}
        # Sorted, so that the order of a file's columns changes no result.
        order = sorted(columns, key=lambda name: (kinds[name] == "text", name_key(name).zfill(5)))
        self.states_ = {
            name: levels[name] if name in levels else fit[kinds[name]](columns[name])
            for name in order
        }
        self.source_columns_ = [
            name for name in order for _ in range(self._width(name, columns[name]))
        ]
        if not self.source_columns_:
            raise InputError("No column varies among the training rows, so nothing can be learned.")
        return self

    def transform(self, X: pd.DataFrame) -> Features:
        columns = self._read(X)
        texts = [name for name in self.states_ if self.readings[name]["kind"] == "text"]
        width = len(self.source_columns_) - sum(len(self.states_[name]["idf"]) for name in texts)
        dense = np.empty((len(X), width))
        plain = (name for name in self.states_ if name not in texts)
        outputs = (output for name in plain for output in self._outputs(name, columns[name]))
        for position, output in enumerate(outputs):
            dense[:, position] = output
        if not texts:
            return dense
        words = [weigh_words(columns[name], **self.states_[name]) for name in texts]
        return sparse.hstack([sparse.csr_matrix(dense), *words], format="csr")

    def select(self, X: pd.DataFrame) -> pd.DataFrame:
        """The columns that are used, under the names that they were fitted with."""
        present = [str(name) for name in X.columns]
        positions = list(self.header or ())
        if self.target_position is not None and present == positions[:-1]:
            present = [name for name in positions if name != str(self.target_position)]
        return select_columns(X.set_axis(present, axis=1), list(self.readings))

    def unseen(self, features: pd.DataFrame) -> list[str]:
        """A note for each column of few categories that has new ones, such as yes for TRUE."""
        notes = []
        for name, state in self.states_.items():
            if state.get("seen") and len(
                new := features[name][~features[name].isin(["", *state["seen"]])]
            ):
                notes.append(
                    f"{name!r}: {len(new):,} of {len(features):,} rows have a value that the model "
                    f"never saw, such as {new.iloc[0][:40]!r}; it saw {state['seen'][-1][:40]!r}."
                )
        return notes

    def _read(self, X: pd.DataFrame) -> dict[str, pd.Series]:
        X = self.select(X).reset_index(drop=True)
        return {name: read_column(X[name], reading) for name, reading in self.readings.items()}

    def _outputs(self, name: str, column: pd.Series) -> Iterator[Scores]:
        encode = {"number": _encode_number, "date": _encode_date, "category": _encode_category}
        return encode[self.readings[name]["kind"]](column, self.states_[name])

    def _width(self, name: str, column: pd.Series) -> int:
        if self.readings[name]["kind"] == "text":
            return len(self.states_[name]["idf"])
        return len(list(self._outputs(name, column[:1])))


def select_columns(X: pd.DataFrame, wanted: list[str]) -> pd.DataFrame:
    """The wanted columns, however their names are spelled in `X`."""
    X = X.loc[:, ~X.columns.duplicated()].rename(columns=str)
    present = list(X.columns)
    exact = set(present)
    found = {name: name if name in exact else match_column(name, present) for name in wanted}
    if missing := [name for name in wanted if found[name] is None]:
        spare = exact.difference(found.values())
        raise InputError(
            f"The model needs columns that the table lacks: {', '.join(map(repr, missing[:20]))}."
            + did_you_mean(missing[0], sorted(spare))
        )
    return X[list(found.values())].set_axis(wanted, axis=1)


def _fit_number(column: pd.Series) -> dict[str, Any]:
    flag_blanks = NOTABLE <= column.isna().mean() < 1
    return {"scale": fit_scale(column.to_numpy()), "flag_blanks": bool(flag_blanks)}


def _encode_number(column: pd.Series, state: dict[str, Any]) -> Iterator[Scores]:
    if state["scale"]:
        yield scale(column.to_numpy(), *state["scale"])
    if state["flag_blanks"]:
        yield column.isna().to_numpy(np.float64)


def _days(column: pd.Series) -> pd.Series:
    return (column - pd.Timestamp(0).as_unit("s")) / pd.Timedelta(days=1).as_unit("s")


def _fit_date(column: pd.Series) -> dict[str, Any]:
    days = _days(column)
    seen = [p for p in CYCLES if days.max() - days.min() > p and (days % p).nunique() > 1]
    return _fit_number(days) | {"cycles": seen}


def _encode_date(column: pd.Series, state: dict[str, Any]) -> Iterator[Scores]:
    days = _days(column)
    yield from _encode_number(days, state)
    for period in state["cycles"]:
        for wave in (np.sin, np.cos):
            yield np.nan_to_num(wave(2 * np.pi * days.to_numpy() / period)) / 2


def _fit_levels(columns: dict[str, pd.Series]) -> dict[str, dict[str, Any]]:
    """The most common levels of each column. Long tables with many levels keep fewer."""
    counts = {name: _counts(column) for name, column in columns.items()}
    n_rows = max(map(len, columns.values()), default=1)
    most = LEVELS_OF_A_COLUMN
    while most > 4 and n_rows * sum(min(len(c), most) for c in counts.values()) > ONE_HOT_CELLS:
        most -= 1
    states = {}
    for name, count in counts.items():
        # Of two levels, one says it all.
        kept = count[1:] if len(count) <= 2 else count[count >= max(2, n_rows / 2000)][:most]
        many = len(count) > 2 and kept.sum() < (1 - 5 * NOTABLE) * n_rows
        repeated = count[count > 1] if many else count[:0]
        states[name] = {
            "levels": sorted(kept.index),
            "seen": sorted(count.index) if len(count) <= LEVELS_OF_A_COLUMN else [],
            # One string, as skops is slow with long lists. Keys hold no line breaks.
            "repeated": "\n".join(repeated.index),
            "commonness": np.log(repeated.to_numpy(np.float64)) / np.log(max(count.max(), 2)),
        }
    return states


def _counts(column: pd.Series) -> pd.Series:
    counts = column.value_counts(sort=False)
    counts.index = counts.index.astype("str")
    return counts[counts > 0].sort_values(ascending=False, kind="stable")


def _encode_category(column: pd.Series, state: dict[str, Any]) -> Iterator[Scores]:
    """A column for each common level and, if many rows have rare ones, how common a row's is."""
    levels, codes = column.cat.categories, column.cat.codes.to_numpy()
    for code in levels.get_indexer(state["levels"]):
        yield codes == code
    if len(state["commonness"]):
        commonness = pd.Series(state["commonness"], index=state["repeated"].split("\n"))
        yield commonness.reindex(levels, fill_value=0.0).to_numpy()[codes]
