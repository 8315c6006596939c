"""A row's cells, in the order in which a person should read them."""

from collections.abc import Sequence

import pandas as pd

from ssl_exp.labeling.session import Session

#: Beside the texts, so many columns are in view; the others are a key away.
IN_VIEW = 12
GIST_COLUMNS, GIST_LENGTH = 4, 160
#: The eye learns where a column is, so they are ranked anew only when the labels have doubled.
GROWTH = 2


class Layout:
    """Free text first, then the columns that the model leans on, and last those that it lacks."""

    def __init__(self, session: Session) -> None:
        self._values, table = session.rows.values, session.file.table
        names = list(self._values.columns)
        used = set(getattr(table.features, "columns", names))
        self._texts = [name for name in getattr(table.encoder, "text_columns", ()) if name in names]
        others = [name for name in names if name not in self._texts]
        self._others = sorted(others, key=lambda name: name not in used)
        self._ranked_at = 0

    def rank(self, important: Sequence[str], n_labeled: int) -> None:
        if important and n_labeled >= GROWTH * self._ranked_at:
            places = {name: place for place, name in enumerate(important)}
            self._others.sort(key=lambda name: places.get(name, len(places)))
            self._ranked_at = n_labeled

    def cells(self, row: int) -> dict[str, list[tuple[str, str]]]:
        values = self._values.iloc[row].to_dict()
        parts = (self._texts, self._others[:IN_VIEW], self._others[IN_VIEW:])
        return {
            part: [(name, values[name]) for name in names]
            for part, names in zip(("texts", "fields", "rest"), parts, strict=True)
        }

    def gists(self, rows: list[int]) -> list[str]:
        """A line for each row, by which to know it in a list."""
        cells: pd.DataFrame = self._values[self._texts or self._others[:GIST_COLUMNS]].iloc[rows]
        leads = ["" if self._texts else f"{name}: " for name in cells.columns]
        return [
            "  ·  ".join(map(str.__add__, leads, line))[:GIST_LENGTH]
            for line in cells.to_numpy(object).tolist()
        ]
