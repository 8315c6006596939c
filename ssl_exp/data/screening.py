"""What a user's table is checked for before any learning."""

from collections.abc import Collection
from typing import NamedTuple

import pandas as pd

from ssl_exp.arrays import Codes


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
        return Screening(None, {}, [])
    return Screening(pd.factorize(cells[group])[0], {}, [])
