"""What a round writes for people to read: labeled.csv, the page, and the rows to review."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ssl_exp.data.results import NEAREST, SOURCE
from ssl_exp.io.atomic import write_atomically
from ssl_exp.io.output import replacing
from ssl_exp.io.spreadsheet import write_csv
from ssl_exp.labeling.explain import nearest_labeled
from ssl_exp.labeling.folder import LABELED, REPORT, Folder
from ssl_exp.labeling.results import INFERRED
from ssl_exp.labeling.round import Round
from ssl_exp.labeling.table_rows import Question, with_results
from ssl_exp.report.label_page import label_page


def write_round(
    folder: Folder,
    current: Round,
    batch: Sequence[Question],
    say: Callable[[str], None],
    **context: Any,
) -> list[bool]:
    """Whether the batch and the review were replaced. `context` is that of `label_page`."""
    session, file = folder.session, folder.session.file
    results = current.results.assign(**{NEAREST: _nearest(current)})
    page = label_page(session, current, batch, **context)
    with replacing(folder.path, (LABELED, REPORT), "label", say):
        write_csv(with_results(file.sheet.cells, results, file.target), folder.path / LABELED)
        write_atomically(folder.path / REPORT, page.encode())
    folder.store_progress()
    return [folder.replace_batch(batch), folder.replace_review(current)]


def _nearest(current: Round) -> pd.Series:
    """Such as `12; 40; 7`, for each inferred row."""
    rows = np.flatnonzero(current.results[SOURCE] == INFERRED)
    with current.workbench.in_use():
        found = nearest_labeled(current.loop.train, current.labels.labeled, rows) + 1
    numbers = pd.DataFrame(found, index=rows).astype("str")
    listed = pd.Series("", index=rows, dtype="str")
    for position, column in numbers.items():
        listed += "; " * bool(position) + column
    return listed.reindex(current.results.index, fill_value="")
