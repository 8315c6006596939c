"""For the suite `estimates`: public tables, with labels missing in the ways that people's are."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ssl_exp.data.bank import load_bank
from ssl_exp.io.downloads import data_folder

ROWS = 3_000


class Source(NamedTuple):
    """`column` is one of numbers, by which the table is sorted in one case."""

    table: pd.DataFrame
    truth: pd.Series
    column: str = ""


def _csv(name: str, target: Any, column: Any = "", drop: tuple = (), **options: Any) -> Source:
    table = pd.read_csv(data_folder() / name, skipinitialspace=True, **options)
    truth = table.pop(target).astype(str)
    return Source(table.drop(columns=list(drop)).rename(columns=str), truth, str(column))


def _bank() -> Source:
    table = load_bank()
    return Source(table.features, pd.Series(np.array(table.classes)[table.codes]), "age")


def _twenty() -> Source:
    """Made up: twenty overlapping classes of unequal size."""
    rng = np.random.default_rng(0)
    sizes = np.linspace(1, 3, 20)
    truth = rng.choice(20, 4 * ROWS, p=sizes / sizes.sum())
    rows = 1.1 * rng.normal(size=(20, 12))[truth] + rng.normal(size=(len(truth), 12))
    return Source(pd.DataFrame(rows).add_prefix("x"), pd.Series(truth).map("c{}".format))


_MACHINE = ("UDI", "Product ID", "TWF", "HDF", "PWF", "OSF", "RNF")
SOURCES: dict[str, Callable[[], Source]] = {
    "online shoppers": lambda: _csv("online_shoppers_intention.csv", "Revenue", "ExitRates"),
    "adult": lambda: _csv("adult.data", 14, 0, header=None),
    "bank": _bank,
    "spambase": lambda: _csv("spambase.data", 57, 56, header=None),
    "ai4i": lambda: _csv("ai4i2020.csv", "Machine failure", "Torque [Nm]", _MACHINE),
    "wine quality": lambda: _csv("winequality-red.csv", "quality", sep=";"),
    "pendigits": lambda: _csv("pendigits.tra", 16, header=None),
    "twenty classes": _twenty,
    "Banking77": lambda: _csv("text/banking77_train.csv", "label"),
}
TWO_CLASSES = list(SOURCES)[:5]
KINDS = (
    "random",
    "40 of each class",
    "100 positives, 10 negatives",
    "positives only",
    "no labels",
    "sorted",
    "easy rows",
    "leak",
    "copies",
    "groups",
)


class Case(NamedTuple):
    """`table` has the labels that the user has in its column `label`."""

    table: pd.DataFrame
    truth: pd.Series
    positive: str | None


@functools.cache
def _source(name: str) -> Source:
    return SOURCES[name]()


def case(name: str, kind: str, seed: int, n_labels: int = 150) -> Case:
    source, rng = _source(name), np.random.default_rng([seed, *kind.encode()])
    rows = rng.permutation(len(source.truth))[:ROWS]
    if kind in ("copies", "groups"):
        rows, n_labels = rows[: ROWS // 5].repeat(5), 2 * n_labels
    if kind == "sorted":
        rows = rows[np.argsort(-source.table[source.column].to_numpy()[rows], kind="stable")]
    table, truth = (part.iloc[rows].reset_index(drop=True) for part in source[:2])
    positive = source.truth.value_counts().index[-1] if truth.nunique() == 2 else None
    is_positive, place = truth == positive, truth.groupby(truth).cumcount()

    known = table.index < n_labels * (kind != "no labels")
    if kind == "40 of each class":
        known = place < 40
    elif kind == "5 of each class":
        known = place < 5
    elif kind == "100 positives, 10 negatives":
        known = place < np.where(is_positive, min(100, is_positive.sum() // 2), 10)
    elif kind == "positives only":
        known = is_positive & (place < min(100, is_positive.sum() // 2))
    elif kind == "easy rows":
        known = (easy := _easy(table, is_positive)) & (easy.cumsum() <= n_labels)
    elif kind == "leak":
        table["reason"] = np.where(known & is_positive, rng.choice(["price", "moved"], ROWS), "")
    elif kind == "groups":
        table[source.column] = table[source.column] * rng.normal(1, 0.02, ROWS)
        table["client"] = [f"C{row // 5}" for row in table.index]
    return Case(table.assign(label=truth.where(known)), truth, positive)


def _easy(table: pd.DataFrame, is_positive: pd.Series) -> np.ndarray:
    """The half of each class on which a forest that knows all the other labels is surest."""
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(30, min_samples_leaf=5, oob_score=True, random_state=0)
    chances = forest.fit(pd.get_dummies(table), is_positive).oob_decision_function_[:, 1]
    right = pd.Series(np.where(is_positive, chances, 1 - chances))
    return (right.groupby(is_positive).rank(pct=True, method="first") > 0.5).to_numpy()
