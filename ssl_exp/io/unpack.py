"""From a path to the bytes of one table."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

from ssl_exp.errors import InputError, did_you_mean
from ssl_exp.io.limits import LIMITS, check_limit

BYTES = "bytes, unpacked"
TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".data", ".xlsx", ".parquet", ".libsvm", ".svm"}
TABLE_SUFFIXES |= {".xls", ".arff", ".dat", ".jsonl"}
XLS = b"\xd0\xcf\x11\xe0"
#: RuntimeError is how zipfile reports a password, or a method of compression that it lacks.
DAMAGED_ZIP = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)
#: How a compressed file starts, and what opens it.
COMPRESSIONS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
#: Read as text, these would give a table of nonsense, or an error that misleads.
NOT_READ = {
    rb"(?s).{257}ustar(\x0000|  \x00)": "a tar archive. Unpack it, and name a file in it",
    rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a": "a Zstandard, 7z or RAR file. Unpack it first",
    rb"(?s)PK.{28}mimetype": "an OpenDocument file. Save it as xlsx or CSV",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|table|\?xml)\b": (
        "HTML or XML, whatever its name says. Save it as xlsx or CSV"
    ),
    rb"ARROW1\0|\x93NUMPY|\x89HDF|\x80[\x02-\x05][\x95c]|SQLite format 3\0": (
        "a Feather, NumPy, HDF5, pickle or SQLite file. Save it as Parquet or CSV, or read it in "
        "Python and pass the DataFrame as table="
    ),
}


def unpack(path: Path, table: str | None) -> tuple[bytes, list[str]]:
    """The file, or the table that it holds as an archive, and notes on the choice."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file in it.")
    if not path.is_file():
        beside = [file.name for file in path.parent.glob("*")]
        raise InputError(f"There is no file {path}.{did_you_mean(path.name, beside)}")
    try:
        check_limit(BYTES, path.stat().st_size)
        content = path.read_bytes()
        for start, opener in COMPRESSIONS.items():
            if re.match(start, content):
                content = opener(io.BytesIO(content)).read(LIMITS[BYTES] + 1)
                check_limit(BYTES, len(content))
        for start, what in NOT_READ.items():
            if re.match(start, content):
                raise InputError(f"{path} is {what}.")
        if content.startswith(b"PK") and zipfile.is_zipfile(path) and not is_workbook(content):
            return _unzip(zipfile.ZipFile(io.BytesIO(content)), table)
    except (*DAMAGED_ZIP, lzma.LZMAError) as error:
        raise InputError(f"{path} cannot be read: {error}") from error
    return content, []


def is_workbook(content: bytes) -> bool:
    file = io.BytesIO(content)
    if content.startswith(b"PK") and zipfile.is_zipfile(file):
        return "xl/workbook.xml" in zipfile.ZipFile(file).namelist()
    return content.startswith(XLS)


def _unzip(archive: zipfile.ZipFile, table: str | None) -> tuple[bytes, list[str]]:
    paths = {
        member: PurePosixPath(member.filename)
        for member in archive.infolist()
        if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
    }
    if not paths:
        raise InputError("The zip archive holds no file.")
    tables = [member for member, path in paths.items() if path.suffix.lower() in TABLE_SUFFIXES]
    tables = tables or list(paths)
    names = ", ".join(paths[member].name for member in tables[:10])
    if table is not None and len(paths) > 1:
        tables = [member for member, path in paths.items() if table in (str(path), path.name)]
        if not tables:
            raise InputError(f"The zip archive has no {table!r} (dataset.table). It has {names}.")
    chosen = max(tables, key=lambda member: member.file_size)
    check_limit(BYTES, chosen.file_size)
    note = f"Read the largest of the archive's tables ({names}); dataset.table picks another."
    return archive.read(chosen), [note] if len(tables) > 1 else []
