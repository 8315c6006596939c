"""What a column of numbers, dates, categories or vectors becomes."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ssl_exp.arrays import Scores
from ssl_exp.encoding.scaling import fit_scale, scale

#: What was learned of a column, as plain data. Saved models hold it, so a key keeps its meaning.
State = dict[str, Any]

LEVELS_OF_A_COLUMN = 64
#: The one-hot columns of a table hold at most about this many numbers.
ONE_HOT_CELLS = 25_000_000
#: A share of rows below which a blank, or the rare levels together, get no column.
NOTABLE = 0.01
#: The parts of a date beside its place in time, as periods in days.
CYCLES = (365.2425, 7.0, 1.0)


def fit_number(column: pd.Series, scaled: bool = True) -> State:
    state: State = {"flag_blanks": bool(NOTABLE <= column.isna().mean() < 1)}
    if scaled:
        return state | {"scale": fit_scale(column.to_numpy())}
    return state | {"median": float(column.median()) if column.notna().any() else 0.0}


def encode_number(column: pd.Series, state: State) -> Iterator[Scores]:
    if "median" in state:
        yield column.fillna(state["median"]).to_numpy()
    elif state["scale"]:
        yield scale(column.to_numpy(), *state["scale"])
    if state["flag_blanks"]:
        yield column.isna().to_numpy(np.float64)


def _days(column: pd.Series) -> pd.Series:
    return (column - pd.Timestamp(0).as_unit("s")) / pd.Timedelta(days=1).as_unit("s")


def fit_date(column: pd.Series) -> State:
    days = _days(column)
    seen = [p for p in CYCLES if days.max() - days.min() > p and (days % p).nunique() > 1]
    return fit_number(days) | {"cycles": seen}


def encode_date(column: pd.Series, state: State) -> Iterator[Scores]:
    days = _days(column)
    yield from encode_number(days, state)
    for period in state["cycles"]:
        for wave in (np.sin, np.cos):
            yield np.nan_to_num(wave(2 * np.pi * days.to_numpy() / period)) / 2


def fit_levels(columns: dict[str, pd.Series]) -> dict[str, State]:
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


def encode_category(column: pd.Series, state: State) -> Iterator[Scores]:
    """A column for each common level and, if many rows have rare ones, how common a row's is."""
    levels, codes = column.cat.categories, column.cat.codes.to_numpy()
    for code in levels.get_indexer(state["levels"]):
        yield codes == code
    if len(state["commonness"]):
        commonness = pd.Series(state["commonness"], index=state["repeated"].split("\n"))
        yield commonness.reindex(levels, fill_value=0.0).to_numpy()[codes]


ENCODERS = {"number": encode_number, "date": encode_date, "category": encode_category}


def output_kinds(state: State) -> list[str]:
    """The kind of each column that one of `ENCODERS` yields."""
    return (
        ["number"] * bool(state.get("scale") or "median" in state)
        + ["category"] * (state.get("flag_blanks", 0) + len(state.get("levels", ())))
        + ["number"] * (2 * len(state.get("cycles", ())) + bool(len(state.get("commonness", ()))))
    )


def fit_vectors(cells: Iterable[Any], scaled: bool) -> State:
    """One center and one spread for all the elements, so that distances keep their proportions."""
    vectors = pd.DataFrame(np.array([cell for cell in cells if cell is not None], np.float64))
    center, spread = vectors.mean().fillna(0).to_numpy(), float(np.sqrt(vectors.var(ddof=0).sum()))
    if not scaled:
        return {"center": center}
    return {"center": center, "spread": spread} if spread > 1e-9 * np.linalg.norm(center) else {}


def encode_vectors(cells: Iterable[Any], state: State) -> NDArray[np.float64]:
    """A missing vector or element becomes the mean."""
    center = state["center"]
    filled = [center if cell is None else cell for cell in cells]
    vectors = np.array(filled, np.float64).reshape(len(filled), len(center))
    np.copyto(vectors, center, where=~np.isfinite(vectors))
    return (vectors - center) / state["spread"] if "spread" in state else vectors
