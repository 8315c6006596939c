"""CSV and its kin: from bytes to a grid of cells."""

import csv
import io
import itertools
import re
from collections.abc import Iterator

from ssl_exp.errors import InputError
from ssl_exp.io.grid import Grid, to_grid
from ssl_exp.io.limits import check_limit

# Given more choice, detectors take a few Western accents for Mac Roman or Cyrillic.
UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
ENCODINGS = (*UNICODE, "cp1252")
SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "space"}
SNIFFED_LINES = 60
LONGEST_CELL = 2**24


def decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    import chardet

    if encoding is None:
        found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=ENCODINGS)
        encoding = found["encoding"]
    if encoding is None:
        raise InputError(
            "The file is not CSV, TSV, xlsx, Parquet or LIBSVM. Save it as one of these; "
            "if it is text, name its encoding with dataset.encoding."
        )
    try:
        return content.decode(encoding).removeprefix("\ufeff"), encoding
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"The file cannot be read as {encoding} ({error}). "
            "Save it as UTF-8, or name its encoding with dataset.encoding."
        ) from error


def describe_guess(text: str, encoding: str) -> list[str]:
    """A code page can only be guessed, so show the user what came of it."""
    unusual = None if encoding.lower() in UNICODE else re.search(r"[^\x00-\x7f]+", text)
    if unusual is None:
        return []
    sample = text[max(unusual.start() - 5, 0) : unusual.end() + 5][:40]
    return [f"If {sample!r} looks wrong, save the file as UTF-8 or pass dataset.encoding."]


def read_delimited(text: str, separator: str | None, quoted: bool | None) -> tuple[Grid, str]:
    """The cells, and the separator between them."""
    check_limit("rows", max(text.count("\n"), text.count("\r")) - 1)
    separator = _named(separator) if separator else _sniff(text)
    if quoted is False:
        return to_grid(_rows(text, separator, csv.QUOTE_NONE)), separator
    try:
        grid = to_grid(_rows(text, separator))
    except csv.Error:
        return _with_stray_quotes(text, separator, quoted), separator
    if quoted is None and '"' in text:
        _check_no_row_is_swallowed(grid, text, separator)
    return grid, separator


def _named(separator: str) -> str:
    by_name = {name: mark for mark, name in SEPARATORS.items()} | {r"\t": "\t"}
    separator = by_name.get(separator, separator)
    if len(separator) != 1 or separator in '"\r\n':
        names = ", ".join(SEPARATORS.values())
        raise InputError(f"dataset.separator is one character, or one of {names}.")
    return separator


def _sniff(text: str) -> str:
    import clevercsv

    lines = itertools.islice(io.StringIO(text[:50_000], newline=None), SNIFFED_LINES)
    sample = "".join(lines).replace("\0", "")
    marks = [mark for mark in ",;\t|" if mark in sample] or [" "]
    dialect = clevercsv.Detector().detect(sample, delimiters=marks) if sample else None
    return (dialect and dialect.delimiter) or ","


def _lines(text: str) -> Iterator[str]:
    # StringIO would copy the text at four bytes a character.
    return io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")


def _rows(text: str, separator: str, quoting: int = csv.QUOTE_MINIMAL) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
    # Spaces are kept as typed, unless they would hide an opening quote.
    padded = separator == " " or (quoting != csv.QUOTE_NONE and _pads_quotes(text, separator))
    options = {"delimiter": separator, "skipinitialspace": padded, "quoting": quoting}
    reader = csv.reader(_lines(text), strict=True, **options)  # type: ignore[arg-type]
    last_line = 0
    try:
        for row in reader:
            last_line = reader.line_num
            check_limit("columns", len(row))
            yield row
    except csv.Error as error:
        raise csv.Error(last_line + 1) from error


def _pads_quotes(text: str, separator: str) -> bool:
    return '"' in text and re.search(rf'{re.escape(separator)} +"(?!")', text) is not None


def _with_stray_quotes(text: str, separator: str, quoted: bool | None) -> Grid:
    """Spaces follow closing quotes, or else quotes are ordinary characters in this file."""
    trimmed = re.sub(rf'" +(?=[{re.escape(separator)}\r\n]|\Z)', '"', text)
    try:
        return to_grid(_rows(trimmed, separator))
    except csv.Error as error:
        if not quoted and _lines_are_even(text, separator):
            return to_grid(_rows(text, separator, csv.QUOTE_NONE))
        raise InputError(
            f"Line {error} opens a quote that is not closed at the end of its cell. Correct the "
            "line, or pass dataset.quoted=false if quotes are ordinary characters in this file."
        ) from error


def _lines_are_even(text: str, separator: str) -> bool:
    return len({line.count(separator) for line in _lines(text) if line.strip()}) == 1


def _check_no_row_is_swallowed(grid: Grid, text: str, separator: str) -> None:
    """Two stray quotes make one cell of all the rows between them."""
    if grid.cells.shape[1] < 2 or not _lines_are_even(text, separator):
        return
    for _, column in grid.cells.items():
        spans = column.str.contains("[\r\n]") & column.str.contains(separator, regex=False)
        if spans.any():
            raise InputError(
                f"A quote in row {spans.idxmax()} runs over lines that look like rows of their "
                "own. Pass dataset.quoted=false if they are, or dataset.quoted=true if not."
            )
