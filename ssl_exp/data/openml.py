"""A data set of openml.org, by its number."""

import http.client
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.datasets import fetch_openml

from ssl_exp.data.file import as_list, load_file
from ssl_exp.data.table import Table
from ssl_exp.data.target import describe_target, read_target
from ssl_exp.encoding.sparse import SparseEncoder
from ssl_exp.errors import InputError, first_line
from ssl_exp.io.downloads import data_folder
from ssl_exp.io.sheet import named_sheet
from ssl_exp.io.typed import frame_cells
from ssl_exp.settings import whole_number


def load_openml(
    id: int | None,
    target: str | None = None,
    positive: Any = None,
    unlabeled: Any = None,
    **settings: Any,
) -> Table:
    """Download the data set once, and read it as `read_file` reads a file with these settings.

    `target` is by default the column that OpenML names.
    """
    if id is None:
        raise InputError("Name the data set by its number on OpenML, such as dataset.id=31.")
    number = whole_number("dataset.id", id, 1)
    column = "default-target" if target is None else str(target)
    try:
        # The parser "pandas" fails where a nominal column's levels are numbers.
        found = fetch_openml(
            data_id=number, target_column=column, data_home=data_folder(), parser="liac-arff"
        )
    except KeyError as error:
        raise InputError(f"OpenML's data set {number} has no column {target!r}.") from error
    except (OSError, ValueError, EOFError, http.client.HTTPException) as error:
        raise InputError(
            f"Could not get OpenML's data set {number}: {first_line(error)}"
        ) from error
    source = f"OpenML's {found.details['name']!r} (data set {number})"
    if len(found.target_names) != 1:
        raise InputError(f"{source} has no single target. Name one with dataset.target.")
    (name,) = found.target_names
    if not sparse.issparse(found.data):
        sheet = named_sheet(frame_cells(found.frame), source)
        nominal = tuple(name.strip() for name in found.frame.select_dtypes("category"))
        return load_file(
            replace(sheet, nominal=nominal), name, positive, unlabeled=unlabeled, **settings
        )
    if given := [key for key, value in settings.items() if value is not None]:
        raise InputError(f"dataset.{given[0]} does not apply to {source}, which is sparse.")
    if np.isnan(found.data.data).any():
        raise InputError(f"{source} is sparse and has missing values, which cannot be filled in.")
    labels = frame_cells(pd.DataFrame({name: found.target}))[name]
    codes, classes = read_target(
        labels, positive, None if unlabeled is None else as_list(unlabeled)
    )
    notes = (
        f"Read {len(codes):,} sparse rows from {source}.",
        describe_target(name, codes, classes),
    )
    return Table(sparse.csr_matrix(found.data), codes, classes, SparseEncoder(0), notes)
