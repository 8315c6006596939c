"""The encoding of a user's table."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from ssl_exp.arrays import Features
from ssl_exp.cells.kinds import Reading, read_column
from ssl_exp.cells.names import match_column, name_key
from ssl_exp.encoding.columns import (
    ENCODERS,
    State,
    encode_vectors,
    fit_date,
    fit_levels,
    fit_number,
    fit_vectors,
    output_kinds,
)
from ssl_exp.encoding.words import count_of_terms, fit_words, weigh_words
from ssl_exp.errors import InputError, did_you_mean

#: The length of a text's words beside its embedding, whose length is about 1.
WORDS_BESIDE_EMBEDDING = 0.5


class TableEncoder(TransformerMixin, BaseEstimator):
    """Turn columns of numbers, dates, categories, vectors and text into numbers.

    It takes a DataFrame of text as typed, or of what pandas made of it. Columns are found by
    name, and others are ignored. The result is a float64 array, or a CSR matrix if it has words.
    Numbers, dates and categories come first, then embeddings, then words.

    Parameters
    ----------
    readings : dict
        For each column's name, its "kind" ("number", "date", "category", "vector" or "text") and
        how its values are spelled ("decimal", "unit", "day_first").
    header : list of str, optional
        All the file's column names as typed, or their positions if it has no header.
    target_position : int, optional
        Only for a file without a header, whose later columns move up if the target is left out.
    scale : bool
        Whether numbers and vectors are brought to a common scale.
    words : bool
        Whether text becomes words and character trigrams.
    model, digest : str, optional
        The name and content of the model that embeds text, as `find_model` gives them.

    Attributes
    ----------
    states_ : dict
        What was learned of each column.
    source_columns_, kinds_ : list of str of length n_features_out
        The input column behind each output column, and its kind.
    """

    def __init__(
        self,
        readings: dict[str, Reading],
        header: list[str] | None = None,
        target_position: int | None = None,
        scale: bool = True,
        words: bool = True,
        model: str | None = None,
        digest: str | None = None,
    ) -> None:
        self.readings = readings
        self.header = header
        self.target_position = target_position
        self.scale = scale
        self.words = words
        self.model = model
        self.digest = digest

    @property
    def text_columns(self) -> list[str]:
        return [name for name in self.readings if self._kind(name) == "text"]

    @property
    def source_columns_(self) -> list[str]:
        return [name for name, _, width in self._blocks() for _ in range(width)]

    @property
    def kinds_(self) -> list[str]:
        return [kind for _, kind, width in self._blocks() for _ in range(width)]

    @property
    def model_requirements(self) -> tuple[str, ...]:
        """What a saved model that holds this encoder needs installed."""
        embedding = (
            "huggingface-hub",
            "joblib",
            "onnxruntime",
            "platformdirs",
            "tokenizers",
            "tqdm",
        )
        return embedding if self.model else ()

    def fit(self, X: pd.DataFrame, y: None = None) -> Self:
        self.feature_names_in_ = np.array(list(self.readings), dtype=object)
        columns = self.read(X)
        levels = fit_levels({n: columns[n] for n in columns if self._kind(n) == "category"})
        # Sorted, so that the order of a file's columns changes no result.
        self.states_ = {
            name: levels[name] if name in levels else self._fit_column(name, columns[name])
            for name in sorted(columns, key=lambda name: name_key(name).zfill(5))
        }
        if not self._blocks():
            raise InputError("No column varies among the training rows, so nothing can be learned.")
        return self

    def transform(self, X: pd.DataFrame) -> Features:
        columns, blocks = self.read(X), self._blocks()
        dense = np.empty((len(X), sum(width for _, kind, width in blocks if kind != "words")))
        position, words = 0, []
        for name, state in self.states_.items():
            if encode := ENCODERS.get(self._kind(name)):
                for output in encode(columns[name], state):
                    dense[:, position] = output
                    position += 1
        for name, kind, width in blocks:
            column, state = columns[name], self.states_[name]
            if kind == "embedding":
                if self._kind(name) == "text":
                    column = self._embedded(column)
                dense[:, position : position + width] = encode_vectors(column, state)
                position += width
            elif kind == "words":
                weight = WORDS_BESIDE_EMBEDDING if "center" in state else 1.0
                words.append(weight * weigh_words(column, state))
        return sparse.hstack([sparse.csr_matrix(dense), *words], format="csr") if words else dense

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

    def read(self, X: pd.DataFrame) -> dict[str, pd.Series]:
        X = self.select(X).reset_index(drop=True)
        return {name: read_column(X[name], reading) for name, reading in self.readings.items()}

    def _kind(self, name: str) -> str:
        return self.readings[name]["kind"]

    def _fit_column(self, name: str, column: pd.Series) -> State:
        kind = self._kind(name)
        if kind == "number":
            return fit_number(column, self.scale)
        if kind == "date":
            return fit_date(column)
        if kind == "vector":
            return fit_vectors(column, self.scale)
        state = fit_words(column) if self.words else {}
        return state | fit_vectors(self._embedded(column), scaled=True) if self.model else state

    def _embedded(self, text: pd.Series) -> list[Any]:
        from ssl_exp.encoding.embedding import embed

        return embed(text, str(self.model), str(self.digest))

    def _blocks(self) -> list[tuple[str, str, int]]:
        """The source, kind and width of each run of output columns."""
        blocks = []
        for name, state in self.states_.items():
            blocks += [(name, kind, 1) for kind in output_kinds(state)]
            blocks.append((name, "embedding", len(state.get("center", ()))))
            blocks.append((name, "words", count_of_terms(state)))
        last = {"embedding": 1, "words": 2}
        return sorted((b for b in blocks if b[2]), key=lambda block: last.get(block[1], 0))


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
