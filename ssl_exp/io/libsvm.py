"""The LIBSVM format: a label, then `index:value` pairs."""

import io
import itertools
import re

import pandas as pd
from scipy import sparse

from ssl_exp.arrays import Features
from ssl_exp.errors import InputError
from ssl_exp.io.limits import check_limit

LABEL, PAIRS = "label", "features"
_LINE = re.compile(r"\s*([^\s:,;]+(\s+|$))?(qid:\d+\s+)?(\d+:[-+.\deE]+(\s+|$))*")


def is_libsvm(text: str) -> bool:
    uncommented = (line.partition("#")[0] for line in text[:1_000_000].splitlines())
    lines = list(itertools.islice(filter(str.strip, uncommented), 20))
    whole = lines[:-1] if len(text) > 1_000_000 and len(lines) > 1 else lines
    return any(":" in line for line in whole) and all(map(_LINE.fullmatch, whole))


def read_libsvm(text: str) -> pd.DataFrame:
    """Each line's label, which may be absent, and the rest of it."""
    check_limit("rows", text.count("\n") - 1)
    lines = pd.Series(text.splitlines(), dtype="str").str.strip()
    lines.index += 1
    lines = lines[(lines != "") & ~lines.str.startswith("#")]
    parts = lines.str.extract(r"^(?:([^\s:]+)(?:\s+|$))?(.*)").fillna("")
    return parts.set_axis([LABEL, PAIRS], axis=1)


def to_matrix(pairs: pd.Series, first_index: int | None = None) -> tuple[Features, int]:
    """The CSR matrix, and the index of its first column: 1, unless the file uses 0."""
    from sklearn.datasets import load_svmlight_file

    content = "\n".join("0 " + pairs).encode()
    try:
        matrix = load_svmlight_file(io.BytesIO(content), zero_based=True)[0]
    except (ValueError, OverflowError) as error:
        raise InputError(f"The file is not valid LIBSVM: {error}") from error
    check_limit("sparse columns", matrix.shape[1])
    if first_index is None:
        first_index = int(not (matrix.indices == 0).any())
    return sparse.csr_matrix(matrix[:, first_index:]), first_index
