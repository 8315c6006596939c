"""Rows that are not independent: copies, and the rows of one client, patient or visit."""

import re

import numpy as np
import pandas as pd
from pandas.api import types
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ssl_exp.arrays import UNLABELED, Codes, Rows

FEWEST_GROUPS = 20
#: More equal rows than this share are a common kind of row, such as an empty one, and no copies.
LARGEST_SHARE = 0.05
COMPARED_PAIRS, COMPARED_COLUMNS = 1_000, 50
_SUBJECTS = "client|customer|user|patient|subject|person|participant|account|household|member"
_SUBJECT_NAME = re.compile(
    rf"(?i)({_SUBJECTS}|speaker|session)[\W_]*(id|no|nr|number|key|code|name)?"
)
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uid|key|group)$)|[a-z]I[dD]$")


def copy_groups(features: pd.DataFrame) -> Codes | None:
    """A number for each distinct row; None if no row repeats, or if repeats are natural."""
    levels, groups = [], np.zeros(len(features), np.intp)
    for _, column in features.items():
        levels.append(levels_of(column))
        groups = pd.factorize(groups * (levels[-1].max() + 1) + levels[-1])[0]
        if groups.max() == len(groups) - 1:
            return None
    sizes = np.bincount(groups)
    # With few distinct rows, independent columns alone would make about as many rows coincide.
    by_chance = np.prod([_coincidence(np.bincount(column)) for column in levels])
    has_text = any(isinstance(kind, pd.StringDtype) for kind in features.dtypes)
    if len(sizes) < len(groups) / 2 and not has_text and by_chance > _coincidence(sizes) / 20:
        return None
    is_common = sizes[groups] > max(LARGEST_SHARE * len(groups), FEWEST_GROUPS)
    return _unless_single(np.where(is_common, len(sizes) + np.arange(len(groups)), groups))


def column_groups(column: pd.Series) -> Codes | None:
    """A number for each value of a column of text. A row with a blank is on its own."""
    text = column.str.strip().str.casefold()
    groups = pd.factorize(text.mask(text == ""))[0]
    return _unless_single(np.where(groups < 0, len(groups) + np.arange(len(groups)), groups))


def joined(first: Codes | None, second: Codes | None) -> Codes | None:
    """The groups in which rows are together if they are in either."""
    if first is None or second is None:
        return second if first is None else first
    size = 2 * len(first)
    links = sparse.coo_array((np.ones(len(first)), (first, len(first) + second)), (size, size))
    return pd.factorize(connected_components(links, directed=False)[1][first])[0]


def obvious_group_column(cells: pd.DataFrame, features: pd.DataFrame, codes: Codes) -> str | None:
    """A column of many names whose rows are alike, or were labeled together, or name a person."""
    kinds = dict(zip(features.columns, features.dtypes, strict=True))
    for name in cells.columns:
        is_named = bool(_ID_NAME.search(name) or _SUBJECT_NAME.fullmatch(name))
        is_measured = name in kinds and not isinstance(kinds[name], pd.CategoricalDtype)
        if is_measured and not (is_named and types.is_float_dtype(kinds[name])):
            continue
        if cells[name].nunique() < FEWEST_GROUPS or (groups := column_groups(cells[name])) is None:
            continue
        sizes = np.bincount(groups)
        if len(sizes) > len(groups) / 1.2 or sizes.max() > 2 * LARGEST_SHARE * len(groups):
            continue
        one, other = _pairs(groups)
        names_a_person = _SUBJECT_NAME.fullmatch(name) and sizes.mean() < 50
        if (
            names_a_person
            or _are_alike(features.drop(columns=name, errors="ignore"), one, other, is_named)
            or (is_named and _were_labeled_together(codes != UNLABELED, one, other))
        ):
            return name
    return None


def levels_of(column: pd.Series) -> Codes:
    """A number for each distinct value, a blank among them."""
    if column.dtype == object:  # vectors
        column = column.map(lambda vector: np.asarray(vector).tobytes(), na_action="ignore")
    return pd.factorize(column, use_na_sentinel=False)[0]


def _coincidence(counts: Codes) -> float:
    """The chance that two different rows have the same value."""
    return float((counts * (counts - 1.0)).sum() / max(counts.sum() * (counts.sum() - 1.0), 1))


def _unless_single(groups: Codes) -> Codes | None:
    groups = pd.factorize(groups)[0]
    return None if groups.max() == len(groups) - 1 else groups


def _pairs(groups: Codes) -> tuple[Rows, Rows]:
    """Random pairs of rows from one group each."""
    generator = np.random.default_rng(0)
    order = generator.permutation(len(groups))
    order = order[np.argsort(groups[order], kind="stable")]
    found = generator.permutation(np.flatnonzero(np.diff(groups[order]) == 0))[:COMPARED_PAIRS]
    return order[found], order[found + 1]


def _are_alike(features: pd.DataFrame, one: Rows, other: Rows, is_named: bool) -> bool:
    """Whether the pairs are much closer than other rows, on average over the columns."""
    closeness = []
    for _, column in features.iloc[np.append(one, other), :COMPARED_COLUMNS].items():
        is_number = types.is_float_dtype(column)
        values = column.rank().fillna(0).to_numpy() if is_number else levels_of(column)
        left, right = np.split(values, 2)
        gaps = np.abs([left - right, left - np.roll(right, 1)])
        within, between = (gaps**2 if is_number else gaps > 0).mean(axis=1)
        if between:
            closeness.append(1 - within / between)
    return len(closeness) > 2 and np.mean(closeness) > (0.3 if is_named else 0.7)


def _were_labeled_together(labeled: np.ndarray, one: Rows, other: Rows) -> bool:
    mates = np.append(labeled[other][labeled[one]], labeled[one][labeled[other]])
    return len(mates) >= FEWEST_GROUPS and 1 - mates.mean() < (1 - labeled.mean()) / 2
