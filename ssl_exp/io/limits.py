"""The largest input that is read."""

from ssl_exp.errors import InputError

LIMITS = {
    "rows": 5_000_000,
    "columns": 10_000,
    "cells": 200_000_000,
    "bytes, unpacked": 2**30,
    "sparse columns": 50_000_000,
}


def check_limit(what: str, count: int) -> None:
    if count > LIMITS[what]:
        raise InputError(
            f"The file has more than {LIMITS[what]:,} {what}, which is the limit. Use a part of it."
        )


def check_shape(n_rows: int, n_columns: int) -> None:
    check_limit("rows", n_rows)
    check_limit("columns", n_columns)
    check_limit("cells", n_rows * n_columns)


def check_text_size(content: bytes) -> None:
    """Count lines and separators, to refuse a long file before it is decoded and split."""
    if len(content) > min(LIMITS["rows"], LIMITS["cells"]):
        check_limit("rows", (n_lines := content.count(b"\n")) - 1)
    if len(content) > LIMITS["cells"]:
        check_limit("cells", n_lines + max(map(content.count, b",;\t|")))
