"""Files of further rows, which are joined to the main file and then read as part of it."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ssl_exp.cells.names import match_column
from ssl_exp.errors import InputError
from ssl_exp.io.sheet import Form, Sheet, read_sheet


def append_rows(
    sheet: Sheet, path: str | Path, form: Form, target: str, dropped: Collection[str], is_test: bool
) -> Sheet:
    """`sheet` with the rows of `path` below its own. Only test rows keep their labels."""
    setting = f"dataset.{'test_path' if is_test else 'unlabeled_path'}={path}"
    names = list(sheet.cells)
    try:
        added = read_sheet(path, form, names if sheet.header else (), None, bool(sheet.header))
    except InputError as error:
        raise InputError(f"{setting}: {error}") from error
    if added.is_sparse != sheet.is_sparse:
        raise InputError(f"{setting}: either both files are LIBSVM files, or neither is.")
    cells, features = added.cells, [name for name in names if name != target]
    if not (sheet.header and added.header):
        # Columns go by position, and later ones move up if the target is left out.
        by_position = names if is_test or cells.shape[1] == len(names) else features
        if cells.shape[1] != len(by_position):
            raise InputError(f"{setting} has {cells.shape[1]} columns, and not {len(names)}.")
        cells = cells.set_axis(by_position, axis=1)
    found = {name: match_column(name, list(cells)) for name in (names if is_test else features)}
    if missing := [name for name in found if found[name] is None and name not in dropped]:
        raise InputError(f"{setting} lacks the columns {', '.join(map(repr, missing[:20]))}.")
    rows = pd.DataFrame({name: cells[typed] for name, typed in found.items() if typed})
    rows = rows.reindex(columns=names, fill_value="").astype("str")
    rows.index = rows.index.astype("str") + f" of {Path(str(path)).name}"
    return replace(sheet, cells=pd.concat([sheet.cells, rows]), notes=sheet.notes + added.notes)
