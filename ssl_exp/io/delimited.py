"""CSV and its kin: from bytes to rows of cells."""

import csv
import io
import re
from collections.abc import Iterator

from ssl_exp.errors import InputError
from ssl_exp.io.grid import Grid, to_grid

# Given more choice, detectors take a few Western accents for Mac Roman or Baltic letters.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "space"}
LONGEST_CELL = 2**24


def decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    from chardet import detect

    if encoding is None:
        found = detect(content, max_bytes=len(content) + 1, include_encodings=ENCODINGS)
        encoding = found["encoding"] or "utf-8"
    try:
        return content.decode(encoding).removeprefix("\ufeff"), encoding
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"The file is not CSV or another table that can be read ({error}). If it is text, "
            "save it as UTF-8, or name its encoding with dataset.encoding."
        ) from error


def find_separator(text: str) -> str:
    from clevercsv import Detector

    sample = "\n".join(text[:50_000].replace("\0", "").splitlines()[:60])
    marks = [mark for mark in ",;\t|" if mark in sample] or [" "]
    return getattr(sample and Detector().detect(sample, delimiters=marks), "delimiter", "") or ","


def read_delimited(text: str, separator: str, quoted: bool | None) -> Grid:
    """Quotes enclose cells, unless they do not pair up and every line is a row without them."""
    lines = _lines(text) if quoted is None and '"' in text else ()
    counts = [line.count(separator) for line in lines if line.strip()]
    is_even = len(set(counts)) == 1
    try:
        return to_grid(_rows(text, separator, quoted is not False, is_even and counts[0] > 0))
    except csv.Error as error:
        if is_even:
            return read_delimited(text, separator, quoted=False)
        raise InputError(
            f"Line {error} opens a quote that is not closed at the end of its cell. Correct the "
            "line, or pass dataset.quoted=false if quotes are ordinary characters in this file."
        ) from error


def _lines(text: str) -> Iterator[str]:
    # StringIO would copy the text at four bytes a character.
    return io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")


def _rows(text: str, separator: str, quoted: bool, lines_are_rows: bool) -> Iterator[list[str]]:
    if quoted and (' "' in text or '" ' in text):
        inside = rf"[^{re.escape(separator)}\r\n]"
        padding = "" if separator == " " else " *+"
        text = re.sub(
            rf'(?<!{inside}){padding}("(?:[^"]++|"")*+"){padding}(?!{inside})', r"\1", text
        )
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
    reader = csv.reader(
        _lines(text),
        delimiter=separator,
        quotechar='"' if quoted else None,
        skipinitialspace=separator == " ",
        strict=True,
    )
    line, swallowing = 1, 0
    try:
        for row in reader:
            if lines_are_rows and reader.line_num > line:
                swallowing = swallowing or line
            line = reader.line_num + 1
            yield row
    except csv.Error as error:
        raise csv.Error(line) from error
    if swallowing:
        raise InputError(
            f"A quote in line {swallowing} runs over lines that look like rows of their own. "
            "Pass dataset.quoted=false if they are, or dataset.quoted=true if not."
        )
