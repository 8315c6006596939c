"""Text formats that name their columns: ARFF with KEEL's dialect of it, and JSON Lines."""

import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

import pandas as pd

from ssl_exp.errors import InputError
from ssl_exp.io.limits import check_limit, check_shape
from ssl_exp.io.typed import frame_cells

_ATTRIBUTE = re.compile(r"""(?im)^[ \t]*@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)[ \t]*(.*)""")


def is_arff(text: str) -> bool:
    return re.match(r"(?i)(\s*+%.*+)*+\s*@relation\s", text) is not None


def is_json(text: str) -> bool:
    return re.match(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:', text) is not None


def read_arff(text: str) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The cells, and the nominal columns. `?` and KEEL's `<null>` and `unlabeled` are blanks."""
    import arff

    # Declared as strings, values stay as typed, and KEEL's ranges and dates are no obstacle.
    # A sparse row leaves out an attribute's first level, so there the levels must stay.
    is_nominal = [kind.startswith("{") for _, kind in _ATTRIBUTE.findall(text)]
    is_sparse = re.search(r"(?m)^\s*\{", text) is not None

    def declare(match: re.Match[str]) -> str:
        return f"@attribute {match[1]} {match[2] if is_sparse and '{' in match[2] else 'string'}"

    text = re.sub(r"(?i)@relation\s.*", "@relation table", _ATTRIBUTE.sub(declare, text), count=1)
    try:
        parsed = arff.loads(text)
    except (arff.ArffException, ValueError) as error:
        raise InputError(f"The ARFF file cannot be read: {error}") from error
    names = [name for name, _ in parsed["attributes"]]
    cells = frame_cells(pd.DataFrame(parsed["data"], columns=names, dtype=object))
    check_shape(*cells.shape)
    cells = cells.replace("<null>", "")
    if outputs := re.search(r"(?im)^\s*@outputs?\s+(\S+)", text):
        cells = cells.replace({outputs[1]: {"unlabeled": ""}})
    return cells, tuple(itertools.compress(names, is_nominal))


def read_json(text: str) -> pd.DataFrame:
    """An object for each row: one on each line, or all in an array."""
    check_limit("rows", text.count("\n") - 1)
    lines = [text] if text.lstrip().startswith("[") else text.split("\n")
    records = []
    for number, line in enumerate(lines):
        try:
            parsed = json.loads(line) if line.strip() else []
        except json.JSONDecodeError as error:
            raise InputError(
                f"Line {number + error.lineno} is not valid JSON ({error.msg}). The file must "
                "hold one object on each line, or one array of objects."
            ) from error
        records += parsed if isinstance(parsed, list) else [parsed]
    if not all(isinstance(record, dict) for record in records):
        raise InputError('Each row of a JSON file must be an object, such as {"age": 31}.')
    if len(records) == 1 and all(isinstance(cell, dict | list) for cell in records[0].values()):
        raise InputError(
            "The JSON file is one object, and not an object for each row. From pandas, write it "
            'with to_json(orient="records").'
        )
    records = [dict(_fields(record)) for record in records]
    check_shape(len(records), len(set().union(*records)))
    # As objects, whole numbers beside blanks keep all their digits.
    return frame_cells(pd.DataFrame(records, dtype=object))


def _fields(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested objects give columns such as `address.city`; `json_normalize` would round numbers."""
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
