"""What a user's table is checked for before any learning."""

from collections.abc import Collection
from typing import NamedTuple

import pandas as pd

from ssl_exp.arrays import Codes
from ssl_exp.data.groups import column_groups, copy_groups, joined, obvious_group_column
from ssl_exp.data.leaks import find_leaks
from ssl_exp.errors import listed


class Screening(NamedTuple):
    """`left_out` says why each of some columns is not to be learned from."""

    groups: Codes | None
    left_out: dict[str, str]
    notes: list[str]


def screen(
    cells: pd.DataFrame,
    features: pd.DataFrame,
    codes: Codes,
    group: str | None,
    keep: Collection[str],
) -> Screening:
    """`cells` are all columns but the target as typed, and `features` the usable ones as read."""
    if group is None:
        group = obvious_group_column(
            cells.drop(columns=list(keep), errors="ignore"), features, codes
        )
    leaks, notes = find_leaks(features.drop(columns=[group], errors="ignore"), codes), []
    left_out = {name: "it gives the labels away" for name in leaks.false if name not in keep}
    if left_out:
        notes.append(
            f"{listed(map(repr, left_out))}: tells the class on the labeled rows, but behaves "
            "differently on the others, so it is left out. dataset.keep brings it back."
        )
    if perfect := leaks.nearly_perfect:
        notes.append(
            f"{listed(map(repr, perfect))}: predicts the labels nearly perfectly on its own. "
            "If it is known only once the label is, leave it out with dataset.drop."
        )
    by_column = None if group is None else column_groups(cells[group])
    if by_column is not None:
        notes.append(
            f"The rows of each {group!r} ({by_column.max() + 1:,} groups) stay together in "
            "validation. dataset.group names another column."
        )
        if group in features and group not in keep:
            left_out[str(group)] = "it names the groups"
    copies = copy_groups(features.drop(columns=list(left_out), errors="ignore"))
    if copies is not None:
        n_copies = len(copies) - copies.max() - 1
        notes.append(f"Rows that repeat another, and stay with it in validation: {n_copies:,}.")
    return Screening(joined(by_column, copies), left_out, notes)
