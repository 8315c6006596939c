"""CSV and its kin: from bytes to rows of cells."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from ssl_exp.cells.names import name_key
from ssl_exp.errors import InputError
from ssl_exp.io.grid import Grid, split_lines, to_grid

# Given more choice, detectors take a few Western accents for Mac Roman or Baltic letters.
UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
WESTERN = (*UNICODE, "cp1252")
CODE_PAGES = ["cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"]
CODE_PAGES += ["koi8-r", "gb18030", "big5", "cp932", "euc_jp", "cp949"]
SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "space"}
ONE_COLUMN = "\x1f"
LONGEST_CELL = 2**24


def decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    encoding = encoding or _guess_encoding(content)
    try:
        return content.decode(encoding).removeprefix("\ufeff"), encoding
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"The file is not CSV or another table that can be read ({error}). If it is text, "
            "save it as UTF-8, or name its encoding with dataset.encoding."
        ) from error


def _guess_encoding(content: bytes) -> str:
    from chardet import detect

    sample = content[:100_000] if content.isascii() else content
    found = detect(sample, max_bytes=len(sample) + 1, include_encodings=WESTERN)["encoding"]
    # Signs that stand alone, such as those of currencies, show no other script.
    if str(found).lower() not in UNICODE and re.search(rb"([\x80-\xff])(?!\1)[\x80-\xff]", sample):
        # Numbers, and the repeats of a few classes, would drown out what the words show.
        lines = itertools.filterfalse(bytes.isascii, sample.splitlines())
        cells = re.split(rb"[,;\t]", b",".join(itertools.islice(lines, 10_000)))
        words = b" ".join(dict.fromkeys(cell for cell in cells if not cell.isascii()))
        best, western = (detect(words, include_encodings=c) for c in (CODE_PAGES, ["cp1252"]))
        # Western accents often pass for others, and one Chinese character could be anything.
        if best["confidence"] > 2 * western["confidence"] and sum(b > 127 for b in words) > 2:
            found = best["encoding"]
    return found or "utf-8"


def check_guess(text: str, encoding: str) -> str:
    """A note on a guessed code page. A few words of another script may pass for Western text."""
    found = list(itertools.islice(re.finditer(r"[^\0-\x7f]+", text), 1000))
    # Western accents stand beside plain letters, and signs stand alone.
    words = [text[max(run.start() - 1, 0) : run.end() + 1] for run in found if len(set(run[0])) > 1]
    foreign = [word for word in words if not re.search("[A-Za-z]", word)]
    if encoding.lower() == "windows-1252" and len(foreign) > 0.4 * len(found):
        raise InputError(
            f"The file's encoding is not clear: read as Western text, it has {foreign[0]!r}. Save "
            "it as UTF-8, or pass dataset.encoding, such as gbk, shift_jis, cp949 or cp1252."
        )
    start = max(found[0].start() - 5, 0) if found else 0
    return f"If {text[start : start + 20]!r} looks wrong, pass dataset.encoding."


def find_separator(text: str, names: Sequence[str], position: int | None) -> str:
    """ONE_COLUMN if the first line is the only one of `names`, and no other row holds that."""
    lines = [line for line in text[:50_000].replace("\0", "").splitlines() if line.strip()][:60]
    sample, separator = "\n".join(lines), ","
    marks = [mark for mark in ",;\t|" if mark in sample] or [" "] * (" " in sample)
    if not names and position is None:
        marks = [mark for mark in marks if not _may_be_punctuation(mark, sample)]
    if marks not in ([], [","]):
        from clevercsv import Detector

        separator = getattr(Detector().detect(sample, delimiters=marks), "delimiter", "") or ","
    if len(names) == 1 and lines and name_key(lines[0].strip('"')) == name_key(names[0]):
        below = lines[1:2] if separator == " " else lines[1:]
        cells = (cell.strip('"') for line in below for cell in line.split(separator))
        if name_key(names[0]) not in map(name_key, cells):
            return ONE_COLUMN
    return separator


def _may_be_punctuation(mark: str, sample: str) -> bool:
    """Without a header or a target, the file may be one column of free text."""
    lines = re.sub(r'"[^"]*"', "_", sample).splitlines()
    if mark != " ":
        return sum(mark in line for line in lines) < len(lines) / 3
    widths = Counter(len(line.split()) for line in lines if re.search(r"\d", line))
    return max(widths.values(), default=0) < 0.8 * len(lines)


def read_delimited(text: str, separator: str, quoted: bool | None) -> Grid:
    """Quotes enclose cells, unless they do not pair up and every line is a row without them."""
    if separator != " " and separator.isascii():
        plain = text if quoted is False else _without_needless_quotes(text, separator)
        if plain is not None:
            return split_lines(plain, separator)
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


def _without_needless_quotes(text: str, separator: str) -> str | None:
    """None unless quotes are few, as around a header's names, and none of them protects a sign."""
    if '"' not in text:
        return text
    if (n_quotes := text.count('"')) > len(text) / 100:
        return None
    ends = rf"{re.escape(separator)}\r\n"
    plain, n_cells = re.subn(rf'"(?<![^{ends}]")([^"{ends}]*+)"(?![^{ends}])', r"\1", text)
    return plain if 2 * n_cells == n_quotes else None


def _lines(text: str) -> Iterator[str]:
    # StringIO would copy the text at four bytes a character.
    return io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")


def _rows(text: str, separator: str, quoted: bool, lines_are_rows: bool) -> Iterator[list[str]]:
    # The csv module would take a quote after a space for text, and refuse a space after a quote.
    if quoted and (' "' in text or '" ' in text):
        inside = rf"[^{re.escape(separator)}\r\n]"
        padding = "" if separator == " " else " *+"
        padded = rf'(?<!{inside}){padding}("(?:[^"]++|"")*+"){padding}(?!{inside})'
        text = re.sub(padded, r"\1", text)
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
